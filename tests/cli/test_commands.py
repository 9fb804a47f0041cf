import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import earmark
from earmark.cli.app import COMMANDS
from tests.support.commands import earmark_command
from tests.support.tones import sentence, write_manifest, write_speech

pytestmark = pytest.mark.slow

COUNTS = {"ref_words", "substitutions", "deletions", "insertions", "wer"}
SYSTEM_KEYS = {
    "name",
    "clips",
    "failed",
    "wer_interval",
    "cer",
    "audio_seconds",
    "inference_seconds",
    "cost_usd",
    "judge",
}


def test_run_keeps_the_public_contract():
    manifest = write_manifest("set", [sentence(8, seed) for seed in range(6)], gender=["f", "m"] * 3)
    systems = ["-s", "b=tones:a?deaf_to=ant,bee", "-s", "tones:b?deaf_to=cat"]
    done = earmark_command(
        "run", manifest, *systems, "--by=gender", "--noise=white", "--snr=20", "-o", "out", "--json"
    )
    printed = json.loads(done.stdout)
    assert printed == json.loads(Path("out/results.json").read_text()) == earmark.report("out").to_dict()
    assert (printed["format"], printed["basis"]) == (2, "reference")
    assert [row["name"] for row in printed["systems"]] == ["b", "tones:b?deaf_to=cat"]
    assert printed["systems"][0].keys() >= SYSTEM_KEYS | COUNTS
    assert {"accuracy", "speed", "cost"} <= printed["winners"].keys()
    assert {"system", "field", "value"} | COUNTS <= printed["slices"][0].keys()
    assert {"system", "condition"} | COUNTS <= printed["conditions"][0].keys()
    for name in (
        "report.html",
        "report.md",
        "report.csv",
        "timings.csv",
        "clips.jsonl",
        "transcripts/b/clip0.txt",
    ):
        assert Path("out", name).stat().st_size
    assert list(Path("out/charts").glob("*.png"))
    provenance = json.loads(Path("out/run.json").read_text())
    assert len(provenance["inputs"]) == 6
    assert provenance["price_date"] and provenance["machine"] and provenance["versions"]["earmark"]


def test_without_a_reference_every_output_says_agreement():
    write_speech("talk.wav", "ant bee cat dog")
    done = earmark_command(
        "run", "talk.wav", "-s", "a=tones:a", "-s", "b=tones:b?deaf_to=ant", "--baseline=b", "-o", "out"
    )
    results = json.loads(Path("out/results.json").read_text())
    assert (results["basis"], results["baseline"], results["winners"]["accuracy"]) == ("agreement", "b", [])
    assert results["systems"][0]["wer"] == 0.25
    for text in (
        done.stdout,
        *(Path("out", name).read_text() for name in ("report.md", "report.csv", "clips.jsonl")),
    ):
        assert "agreement" in text
    assert "WER" not in done.stdout


def test_a_reference_copied_from_a_contestant_is_agreement():
    results = earmark.score({"x": "a b c"}, {"x": "a b d"}, {"x": "a  b c\n"})
    assert (results.basis, results.baseline, results.winners.accuracy) == (
        "agreement",
        results.systems[1].name,
        [],
    )


def test_bad_input_exits_2_with_a_message_and_no_folder():
    done = earmark_command("run", "absent.mp4", "-s", "tones:a", "--json", status=2)
    assert "absent.mp4" in done.stderr
    assert not done.stdout and not list(Path().glob("runs/*"))


def test_piped_output_and_no_color_have_no_escape_codes():
    Path("ref.txt").write_text("a b c")
    Path("hyp.txt").write_text("a \x1b]0;title\x07 c")
    assert "\x1b" not in earmark_command("score", "ref.txt", "hyp.txt", "--show", "--normalizer=none").stdout
    forced = earmark_command(
        "score", "ref.txt", "hyp.txt", env=os.environ | {"FORCE_COLOR": "1", "NO_COLOR": "1"}
    )
    assert "\x1b[3" not in forced.stdout.replace("\x1b[3m", "")


def test_version_help_and_completion():
    assert earmark_command("--version").stdout == f"earmark {earmark.__version__}\n"
    assert all(name in earmark_command("--help").stdout for name in COMMANDS)
    typed = {"_EARMARK_COMPLETE": "bash_complete", "COMP_WORDS": "earmark run --norm", "COMP_CWORD": "2"}
    assert "--normalizer" in earmark_command(env=os.environ | typed).stdout


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_is_a_public_function_and_its_help_prints(name):
    assert getattr(earmark, name).__doc__
    assert COMMANDS[name].summary in " ".join(earmark_command(name, "--help").stdout.split())


def test_scoring_small_files_imports_nothing_heavy():
    program = "import earmark, sys; earmark.score(['a b', 'c'], ['a', 'd']).sections(); print(*sys.modules)"
    imported = set(subprocess.check_output([sys.executable, "-c", program], text=True).split())
    assert not imported & {
        "av",
        "scipy",
        "numba",
        "matplotlib",
        "httpx",
        "jinja2",
        "asyncio",
        "huggingface_hub",
    }


def test_results_become_a_data_frame():
    frame = earmark.score(["a b", "c"], ["a", "d"]).to_frame()
    assert frame[["ref_words", "deletions", "substitutions"]].values.tolist() == [[3, 1, 1]]


def test_stored_predictions_never_stand_in_for_systems_that_were_asked_for():
    with pytest.raises(earmark.InputError, match="stored predictions"):
        earmark.run("talk.wav", "tones:a", overrides=["predictions=old.jsonl"])
