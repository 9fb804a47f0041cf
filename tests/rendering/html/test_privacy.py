"""The page holds no local path, with or without audio."""

from pathlib import Path

import pytest

from earmark.records import Attempt, Clip
from earmark.rendering.html.privacy import redactor
from tests.support.listener import write_run

PATHS = [
    "/srv/Patient Files/Jane Doe/visit.wav",
    "/srv/Dr. O'Brien, Jane (2)/Jane - old/visit.wav",
    "~/Patient Files/Jane Doe/visit.wav",
    "file:///srv/Patient%20Files/Jane%20Doe/visit.wav",
    "file://nas/Patient Files/Jane Doe/visit.wav",
    "FILE:///C:/Users/Jane Doe/visit.wav",
    "C:\\Users\\Jane Doe\\Patient Files\\visit.wav",
    "C:\\\\Users\\\\Jane Doe\\\\visit.wav",
    "d:/환자 기록/Jane Doe/visit.wav",
    "\\\\nas\\Patient Files\\Jane Doe\\visit.wav",
    "//nas/Patient Files/Jane Doe/visit.wav",
    "patients/Jane Doe/visit.wav",
    "../Patient Files/Jane Doe/visit.wav",
]


@pytest.mark.parametrize("path", PATHS)
@pytest.mark.parametrize(
    "sentence", ["{}", "a: cannot open '{}' (errno 2), 3/4 done", "a: cannot copy {0} to {0}: full"]
)
def test_a_path_keeps_its_last_part_alone(path, sentence):
    assert redactor([])(sentence.format(path)) == sentence.format("visit.wav")


@pytest.mark.parametrize(
    "text",
    [
        "and/or 3/4 / 5",
        "whisper:openai/whisper-tiny.en",
        "qwen:Qwen/Qwen3-ASR-1.7B",
        "It costs $3/month, as in results.json",
        "$0.20/h or $3/month",
        "nemo:nvidia/parakeet-tdt-0.6b-v3",
        "openai:base?base_url=http://127.0.0.1:8080/v1/audio",
        "https://example.org/talks/one.wav",
        "Check the path in base_url (often /v1).",
    ],
)
def test_what_is_no_path_stays(text):
    assert redactor([])(text) == text


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("see ../Jane Doe/notes.pdf", "see notes.pdf"),
        ("Jane Doe/notes of May.docx", "notes of May.docx"),
        (
            "command:python jane/asr.py --model=jane/best.safetensors",
            "command:python asr.py --model=best.safetensors",
        ),
        ("file:exports/jane/north.csv", "file:north.csv"),
        ("whisper:here/jane/tuned", "whisper:tuned"),
    ],
)
def test_a_relative_path_is_known_by_its_suffix_or_its_folder(text, shown):
    Path("here").mkdir()
    assert redactor([])(text) == shown


def test_systems_that_differ_only_in_their_folders_stay_apart():
    names = ["whisper:/old/model", "whisper:/new/model", "command:/opt/my tools/asr --model large/v3"]
    assert redactor(names)("{} beats {} on 3/4, and {}".format(*names)) == (
        "whisper:model (1) beats whisper:model (2) on 3/4, and command:asr --model large/v3"
    )


@pytest.mark.parametrize("audio", [True, False])
def test_the_page_holds_no_path(tmp_path, audio):
    metadata = {f"source {number}": path for number, path in enumerate([*PATHS, "Patient Files/Jane/a.wav"])}
    clips = [Clip(name, reference="ant bee", metadata=metadata) for name in ("one", "/srv/Jane Doe/two")]
    failed = Attempt("b", "one", status="failed", reason=f"cannot open {PATHS[0]}")
    systems = {"a": ["ant", "bee"], "b": [failed, "ant"]}
    run = write_run(tmp_path / "run", systems, clips=clips, audio=audio, plot=False)
    page = (run / "report.html").read_text("utf-8")
    assert "cannot open visit.wav" in page
    assert not [word for word in ("Jane", "Patient", "srv", "file://") if word in page]
