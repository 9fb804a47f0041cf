"""The int8 engines on processors other than this one.

To time them with AVX2 alone on a newer processor, set for Numba `NUMBA_CPU_NAME=haswell NUMBA_CPU_FEATURES=`,
for CTranslate2 `CT2_FORCE_CPU_ISA=AVX2 ONEDNN_MAX_CPU_ISA=AVX2`, and for NumPy
`NPY_DISABLE_CPU_FEATURES="X86_V4 AVX512_ICL AVX512_SPR"`. ONNX Runtime has no such setting, so a debugger
must hide AVX-512 and VNNI from its `cpuid` calls.
"""

import os
import platform
import shutil
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest

from earmark.transcript import Transcript
from tests.support.both_engines import hear
from tests.support.local_runs import model_of
from tests.support.parakeet import save_tiny

ROOT = Path(__file__).parents[3]

on_x86 = pytest.mark.skipif(platform.machine() != "x86_64", reason="needs an x86 processor")


@pytest.mark.slow
@on_x86
def test_kernels_are_right_when_compiled_for_avx2_alone():
    tests = [ROOT / "tests/backends" / name for name in ("int8/test_products.py", "whisper/test_kernels.py")]
    settings = {**os.environ, "NUMBA_CPU_NAME": "haswell", "NUMBA_CPU_FEATURES": "+avx2,+fma"}
    subprocess.run([sys.executable, "-m", "pytest", *tests], env=settings, check=True)


@pytest.mark.parametrize("system", ["whisper:base?device=cpu", "parakeet:v3?device=cpu"])
@pytest.mark.parametrize(
    ("machine", "has_vnni", "precision", "falls_back"),
    [
        ("x86_64", True, "auto", False),
        ("AMD64", False, "auto", True),
        ("arm64", False, "auto", True),
        ("arm64", False, "float32", False),
    ],
)
def test_an_engine_says_when_it_falls_back(monkeypatch, system, machine, has_vnni, precision, falls_back):
    monkeypatch.setattr(platform, "machine", lambda: machine)
    monkeypatch.setattr("llvmlite.binding.get_host_cpu_features", lambda: {"avx512vnni": has_vnni})
    remarks = model_of(f"{system}&precision={precision}").remarks
    assert ["ONNX Runtime's int8 kernels" in remark for remark in remarks] == [True] * falls_back


def emulated_python(machine):
    if machine == "aarch64":
        return [os.environ.get("EARMARK_TEST_ARM_PYTHON") or pytest.skip("needs qemu-user and micromamba")]
    return [shutil.which("qemu-x86_64") or pytest.skip("needs qemu-user"), "-cpu", "Haswell", sys.executable]


@pytest.mark.heavy
@pytest.mark.parametrize("machine", ["aarch64", pytest.param("x86_64", marks=on_x86)])
def test_both_engines_convert_and_hear_the_same_on_an_emulated_processor(
    data, tmp_path, monkeypatch, machine
):
    arguments = data / "librispeech/test-clean/6930-75918-0000.flac", save_tiny(tmp_path)
    settings = {
        **os.environ,
        "PYTHONPATH": os.pathsep.join([str(ROOT / "src"), str(ROOT)]),
        "EARMARK_MODELS": str(tmp_path / "emulated"),
    }
    command = [
        *emulated_python(machine),
        "-X",
        "faulthandler",
        "-m",
        "tests.support.both_engines",
        *arguments,
    ]
    printed = subprocess.check_output(command, env=settings)
    ran_on, emulated = msgspec.json.decode(printed, type=tuple[str, dict[str, tuple[Transcript, list[str]]]])
    assert ran_on == machine
    monkeypatch.setenv("EARMARK_MODELS", str(tmp_path / "native"))
    for name, (expected, _) in hear(*arguments).items():
        found, remarks = emulated[name]
        assert len(remarks) == ("float32" not in name)
        assert found.text == expected.text != ""
        for word, native in zip(found.words, expected.words, strict=True):
            assert (word.start, word.end) == pytest.approx((native.start, native.end), abs=0.05)
            assert word.probability == pytest.approx(native.probability, abs=0.05)
