import csv
import json
from pathlib import Path

import pytest

import earmark
from tests.support.mock_services import MockService
from tests.support.tones import write_manifest

pytestmark = pytest.mark.slow

OPTIONS = "pipeline=subtitles&detector=polyglot:x&vad=off&denoise=off"
# Eight words last 3.2 s. See `tests.support.polyglot` for what the first one means.
REST = " ant bee cat hen jay koi owl"
TEXTS = [first + REST for first in ("ant", "dog", "eel", "fox", "gnu", "gnu")]


def gates(result):
    return {row.gate: row for row in result.pipeline[0].gates}


def test_each_gate_shows_what_it_removed_and_what_that_gained_or_cost():
    manifest = write_manifest("clips", TEXTS, language=["en", "de", "en", "cy", "en", "en"])
    rows = list(map(json.loads, manifest.read_text().splitlines()))
    rows[5]["text"] = ""
    rows[4]["text"] = "gnu ant"
    manifest.write_text("\n".join(map(json.dumps, rows)))
    result = earmark.run(manifest, f"p=polyglot:x?{OPTIONS}", language="en", output="run", normalizer="none")
    found, words = gates(result), 34
    assert (found["min_confidence"].changed, found["min_confidence"].gain) == (1, pytest.approx(8 / words))
    assert (found["languages"].dropped, found["languages"].gain) == (1, pytest.approx(-8 / words))
    # It spared 8 and 6 insertions, and lost 2 right words.
    assert (found["min_logprob"].dropped, found["min_logprob"].gain) == (2, pytest.approx(12 / words))
    assert (found["min_script"].dropped, found["min_script"].gain) == (0, 0)
    assert (found["vad"].off, found["vad"].gain) == ("by its setting", None)
    accuracy = result.pipeline[0].language_accuracy
    assert (accuracy.raw, accuracy.denoised, accuracy.kept) == (pytest.approx(5 / 6), None, pytest.approx(1))
    assert sum(result.pipeline[0].stages.values()) == pytest.approx(result.systems[0].inference_seconds)
    listed = list(csv.DictReader(Path("run/gates.csv").read_text("utf-8-sig").splitlines()))
    assert [(row["id"], row["gate"]) for row in listed] == [
        ("clip2", "min_confidence"),
        ("clip3", "languages"),
        ("clip4", "min_logprob"),
        ("clip5", "min_logprob"),
    ]
    assert listed[2]["text"] == TEXTS[4]
    assert "+23.53" in Path("run/report.md").read_text("utf-8")
    assert earmark.report("run", plot=False).pipeline == result.pipeline


def test_a_service_hears_only_what_passes_the_gates_and_those_it_cannot_support_are_off():
    with MockService() as service:
        system = f"{service.system('openai:gpt-4o-transcribe')}&{OPTIONS}"
        result = earmark.run(
            write_manifest("clips", TEXTS[:4]), system, language="en", output="run", plot=False
        )
    assert sorted(request.form["language"][0] for request in service.requests) == ["de", "en", "en"]
    found = gates(result)
    assert found["min_logprob"].off == found["both_ways"].off == "the back end gives no logprobs"
    assert found["min_seconds"].off == "the back end gives no times"
    assert (found["languages"].dropped, found["languages"].gain) == (1, None)
    assert "off: the back end gives no logprobs" in Path("run/report.md").read_text("utf-8")


def test_timed_labels_count_by_the_second_and_agreement_shows_no_gain():
    manifest = write_manifest("clips", TEXTS[1:2])
    labels = [{"start": 0, "end": 0.5, "language": "German"}, {"start": 1, "end": 2.5, "language": "en"}]
    manifest.write_text(json.dumps({"audio_filepath": "clip0.wav", "languages": labels}))
    result = earmark.run(manifest, f"polyglot:x?{OPTIONS}", language="en", output="run", plot=False)
    accuracy = result.pipeline[0].language_accuracy
    assert (accuracy.seconds, accuracy.raw) == pytest.approx((2, 0.25))
    assert {row.gain for row in gates(result).values()} == {None}


def test_transcribe_says_what_the_gates_left_out():
    result = earmark.transcribe(write_manifest("clips", TEXTS), f"p=polyglot:x?{OPTIONS}", language="en")
    (note,) = result.notes
    assert "p left out 3 segments" in note and "languages=off" in note and "min_logprob=off" in note


def test_keep_audio_is_refused_when_nothing_is_denoised():
    with pytest.raises(earmark.InputError, match="no system denoises"):
        earmark.run(write_manifest("clips", ["ant"]), "tones:x", keep_audio=True)
