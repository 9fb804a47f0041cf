import json
import subprocess
import sys
import venv
from pathlib import Path

import numpy as np
import pytest

import earmark
from earmark.backends import environments
from earmark.backends.registry import BUILT_IN
from earmark.errors import InputError, MissingRequirement
from tests.support.local_runs import model_of, run_texts
from tests.support.tones import write_manifest


def names(*requirements):
    return sorted(each.name for each in environments.packages_of(requirements))


def test_an_extra_stands_for_its_packages():
    assert names("earmark[nemo]", "soynlp") == ["nemo-toolkit", "soynlp"]
    assert names("earmark[qwen]") == ["torch", "transformers"]
    assert "mlx-whisper" in names("earmark[mlx]")


def test_a_package_that_earmark_itself_needs_keeps_its_bounds():
    (package,) = environments.packages_of(["faster-whisper"])
    assert "1.2.1" in package.specifier
    assert "2.0" not in package.specifier


def test_a_missing_toolkit_comes_with_its_install_command(monkeypatch):
    monkeypatch.setattr(environments.metadata, "distributions", lambda name: iter(()))
    monkeypatch.setattr(environments.metadata, "requires", lambda name: ["nemo-toolkit; extra == 'nemo'"])
    with pytest.raises(
        MissingRequirement, match=r'needs nemo-toolkit\. Run pip install "\.\[nemo\]".*python=auto'
    ):
        model_of("nemo:canary-1b").check()


@pytest.mark.parametrize(("python", "message"), [("/no/such/python", "not a Python"), ("uv", "Python 3.10")])
def test_something_else_than_python_is_refused(python, message):
    with pytest.raises(InputError, match=message):
        model_of(f"nemo:canary-1b?python={python}").check()


@pytest.mark.slow
def test_another_interpreter_with_only_numpy():
    venv.create("other", symlinks=True)
    with pytest.raises(
        MissingRequirement, match=r'other/bin/python -m pip install "numpy.*"nemo-toolkit\[asr\]'
    ):
        model_of("nemo:canary-1b?python=other").check()
    (packages,) = Path("other").glob("lib/*/site-packages")
    for part in Path(np.__file__).parent.parent.glob("numpy*"):
        (packages / part.name).symlink_to(part)
    (packages / "only_there.py").write_text("import sys\ndef hear(audio): return sys.prefix")
    _, texts = run_texts(
        write_manifest("clips", ["ant"]), "there=python:only_there:hear?python=other/bin/python"
    )
    assert texts == {"there": [str(Path("other").absolute())]}


@pytest.mark.slow
def test_an_environment_that_cannot_be_made_is_not_kept(own_models, monkeypatch):
    monkeypatch.setenv("UV_OFFLINE", "1")
    for _ in range(2):
        with pytest.raises(MissingRequirement, match="uv could not make an environment for mine:"):
            environments.made_interpreter("mine", ["numpy<0"])


def test_the_listing_says_what_is_missing(monkeypatch):
    monkeypatch.setenv("DEEPGRAM_API_KEY", "a-key-for-the-test")
    listing = earmark.systems().to_dict()
    rows = {row["name"]: row for row in listing["systems"]}
    assert set(rows) >= {*BUILT_IN, "tones"}
    for name in ("whisper", "faster-whisper", "command", "python", "deepgram", "tones"):
        assert (rows[name]["ready"], rows[name]["needs"], rows[name]["plug_in"]) == (
            True,
            None,
            name == "tones",
        )
    assert not rows["openai"]["ready"]
    assert "OPENAI_API_KEY" in rows["openai"]["needs"]
    assert "a-key-for-the-test" not in json.dumps(listing)


def test_a_broken_plug_in_is_listed_with_its_fault(monkeypatch, tmp_path):
    record = tmp_path / "broken-1.dist-info"
    record.mkdir()
    (record / "METADATA").write_text("Name: broken\nVersion: 1\n")
    (record / "entry_points.txt").write_text("[earmark.backends]\nbroken = no_such_module:Backend\n")
    monkeypatch.syspath_prepend(tmp_path)
    rows = {row.name: row for row in earmark.systems().systems}
    assert "no_such_module" in rows["broken"].needs
    assert rows["whisper"].ready


@pytest.mark.slow
def test_the_command_prints_the_same_listing():
    assert json.loads(subprocess.check_output([sys.executable, "-m", "earmark", "systems", "--json"])) == (
        earmark.systems().to_dict()
    )
