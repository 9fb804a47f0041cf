"""What a command writes holds no key, and keeps every script."""

import codecs
import os
import sys
from pathlib import Path

import pytest

import earmark
from earmark.errors import InputError
from earmark.keys import without_keys
from tests.support.commands import clip_rows, earmark_command
from tests.support.tones import write_manifest

GIVEN, FROM_ENVIRONMENT, FROM_FILE = "given-4f9a1c77", "env+8d2e/60b1==", "file-73c0aa19"
ECHO = """
import os, sys
said = " ".join([*sys.argv[2:], os.environ["ACME_API_KEY"]])
sys.exit(said) if "--fail" in said else print("ant" if "given-4f9a1c77" in said else "no key", said)
"""


@pytest.mark.parametrize(
    "arguments",
    [
        "--api-key {}",
        "--api_key={}",
        "--token '{}'",
        "--password 'two {}'",
        "ACME_API_KEY={} run",
        "-H 'Authorization: Bearer {}'",
        '--header="xi-api-key: {}"',
        "-u apikey:{}",
        "-u me:{}",
        "--bearer {}",
        "--key=-{}",
        "-k sk-{}AbCdEfGhIjKlMnOpQrSt",
        "--licence 9f2c41d0a7be5c3391e8d4f60b7a2c15",
        "--account=1b4e28ba-2fa1-3391-883f-0016d3cca427",
        "wJalrXUtnFEMI/K7MDENG/bPxRfiCY3391KEY",
    ],
)
def test_a_key_on_a_command_line_is_hidden(arguments, monkeypatch):
    monkeypatch.setattr("earmark.keys._met", set())  # Or one case's key would be known to the next.
    shown = without_keys(f"command:asr {arguments.format('pw-3391')} {{audio}}")
    assert "3391" not in shown and "[key]" in shown and shown.endswith(" {audio}")


@pytest.mark.parametrize(
    "system",
    [
        "turkey=whisper:large-v3",
        "my key=whisper:large-v3",
        "python:auth:transcribe",
        "whisper:base?revision=e37978b90ca9030d5170a5c07aadb050351a65bb",
        "command:asr -m facebook/wav2vec2-base-960h,Qwen/Qwen3-ASR-1.7B --url http://127.0.0.1:8080/v1",
        "command:asr --max-tokens 100000 --key-file secret.txt --no-auth {audio}",
        "openai:gpt-transcribe?api_key_env=ACME_API_KEY&keywords=anything",
    ],
)
def test_what_is_no_key_stays(system, monkeypatch):
    monkeypatch.setenv("ACME_API_KEY", "anything")
    assert without_keys(system) == system


@pytest.mark.slow
def test_no_file_holds_a_key(monkeypatch, tmp_path):
    monkeypatch.setenv("ACME_API_KEY", FROM_ENVIRONMENT)
    Path(".env").write_text(f"OTHER_TOKEN={FROM_FILE}\n")
    Path("echo.py").write_text(ECHO)
    command = (
        f"command:{sys.executable} echo.py {{audio}} --api-key {GIVEN} -k {FROM_ENVIRONMENT} {FROM_FILE}"
    )
    systems, manifest = [command, f"broken={command} --fail"], write_manifest("clips", ["ant"])
    results = earmark.run(manifest, systems, judge=f"listen:{command}", output=tmp_path / "run", plot=False)
    assert clip_rows(tmp_path / "run")[0]["pred_text"].startswith("ant ")
    assert [row.failed for row in results.systems] == [0, 1]
    earmark.report(tmp_path / "run", output=tmp_path / "again")
    earmark.transcribe(manifest, systems, output=tmp_path / "texts")
    earmark.cost(manifest, systems, output=tmp_path / "cost", plot=False)
    files = [*tmp_path.rglob("*"), *Path(os.environ["EARMARK_CACHE"]).rglob("*")]
    for file in filter(Path.is_file, files):
        content = bytes(file) + file.read_bytes()
        assert not [key for key in (b"4f9a1c77", b"env+8d2e", b"73c0aa19") if key in content], file
    with pytest.raises(InputError, match="its key was not stored"):
        earmark.judge(tmp_path / "run", "listen:broken")


@pytest.mark.slow
def test_a_key_on_a_diarisers_line_is_not_stored():
    diariser = f"command:{sys.executable} -c pass {{audio}} --api-key {GIVEN}-2"
    earmark.run(write_manifest("clips", ["ant"]), "tones:a", diariser=diariser, output="run", plot=False)
    assert not [
        file for file in filter(Path.is_file, Path("run").rglob("*")) if GIVEN.encode() in file.read_bytes()
    ]


def test_korean_survives_a_redirect_and_a_spreadsheet():
    Path("reference.txt").write_text("안녕하세요", "utf-8")
    Path("한국어.txt").write_text("안녕", "utf-8")
    windows = {"env": os.environ | {"PYTHONIOENCODING": "cp1252"}, "encoding": "utf-8"}
    done = earmark_command("score", "reference.txt", "한국어.txt", "-o", "out", "--no-plot", **windows)
    assert "한국어" in done.stdout
    assert "없음" in earmark_command("score", "reference.txt", "없음.txt", status=2, **windows).stderr
    assert {file.read_bytes()[:3] for file in Path("out").glob("*.csv")} == {codecs.BOM_UTF8}
