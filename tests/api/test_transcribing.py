import json
from pathlib import Path

import pytest

import earmark
from earmark.datasets.inputs import load_clips
from tests.support.commands import earmark_command
from tests.support.mock_services import MockService
from tests.support.tones import write_manifest, write_speech


@pytest.fixture
def talk():
    return write_speech("talk.wav", "ant bee cat")


def files(folder):
    found = (path.relative_to(folder).as_posix() for path in Path(folder).rglob("*") if path.is_file())
    return sorted(name for name in found if not name.startswith(".earmark"))


@pytest.mark.slow
def test_the_command_writes_every_format(talk):
    result = json.loads(earmark_command("transcribe", talk, "-s", "tones:x", "--json").stdout)
    assert files("transcripts") == ["talk.json", "talk.md", "talk.srt", "talk.txt", "talk.vtt"]
    assert Path("transcripts/talk.srt").read_text() == "1\n00:00:00,050 --> 00:00:01,100\nant bee cat\n\n"
    assert result == earmark.transcribe(talk, "tones:x").to_dict()


@pytest.mark.slow
def test_a_failed_clip_gets_no_file_and_a_system_without_times_is_noted():
    manifest = write_manifest("clips", ["ant", "bee"])
    result = earmark.transcribe(
        manifest, ["a=tones:x?raise_on=bee", "../b=tones:x?times=false"], format="SRT,.txt", output="out"
    )
    assert [name.partition("/")[2] for name in files("out") if name.startswith("a/")] == [
        "clip0.srt",
        "clip0.txt",
    ]
    assert len(files("out")) == 6
    assert [each.status for each in result.transcripts] == ["ok", "failed", "ok", "ok"]
    assert result.exit_status == 1
    assert [note.partition(",")[0] for note in result.notes] == ["../b gave no times"]


@pytest.mark.slow
def test_subtitles_keep_to_the_line_width(talk):
    earmark.transcribe(talk, "tones:x", format="srt", line_width=10)
    assert sorted(map(len, Path("transcripts/talk.srt").read_text().splitlines()[2:4])) == [3, 7]


def test_the_users_subtitles_stop_it_before_anything_is_spent(talk):
    Path("talk.srt").write_text("mine")
    with MockService() as service, pytest.raises(earmark.InputError, match=r"talk\.srt: is already there"):
        earmark.transcribe(talk, service.system(), output=".")
    assert (Path("talk.srt").read_text(), service.requests) == ("mine", [])


@pytest.mark.slow
def test_an_edited_file_and_earlier_files_are_kept_and_nothing_is_paid_twice(talk):
    with MockService() as service:
        assert earmark.transcribe(talk, service.system(), output=".", dry_run=True).cost_usd > 0
        assert (files("."), service.requests) == (["talk.wav"], [])
        earmark.transcribe(talk, service.system(), output=".", format=["srt", "vtt"])
        Path("talk.srt").write_text("corrected")
        earmark.transcribe(talk, service.system(), output=".", format="srt")
    assert files(".") == ["talk.srt", "talk.vtt", "talk.wav", "talk.yours.srt"]
    assert (Path("talk.yours.srt").read_text(), len(service.requests)) == ("corrected", 1)


@pytest.mark.parametrize(
    ("settings", "message"),
    [({}, "no system"), ({"systems": "tones:x", "format": "str"}, "Did you mean 'srt'")],
)
def test_bad_settings_are_explained(talk, settings, message):
    with pytest.raises(earmark.InputError, match=message):
        earmark.transcribe(talk, **settings)


@pytest.mark.slow
def test_another_recording_of_that_name_does_not_replace_a_transcript(talk):
    earmark.transcribe(talk, "tones:x", format=["txt", "srt"])
    assert not earmark.transcribe(talk, "tones:x?deaf_to=bee", format="txt").notes
    earmark.transcribe(write_speech("talk.wav", "dog"), "tones:x", format="txt")
    assert files("transcripts") == ["talk.earlier.srt", "talk.earlier.txt", "talk.txt"]
    assert Path("transcripts/talk.earlier.txt").read_text() == "ant huh cat\n"


@pytest.mark.slow
def test_a_transcript_becomes_a_reference_only_once_it_is_edited(talk):
    earmark.transcribe(talk, "tones:x", output=".")
    assert earmark.score(Path("talk.txt"), Path("talk.md")).systems[0].wer == 0
    assert [clip.reference for clip in load_clips(["."]).clips] == [None]
    Path("talk.txt").write_text("ant bee dog")
    assert [clip.reference for clip in load_clips(["."]).clips] == ["ant bee dog"]
