import json
import unicodedata
from pathlib import Path

import pytest

from earmark.datasets.inputs import load_clips
from earmark.errors import InputError
from earmark.records import Clip


def jsonl(*rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def here(name):
    return str(Path(name).absolute())


def references(*inputs, **options):
    return {clip.id: clip.reference for clip in load_clips(inputs, **options).clips}


def test_a_folder_takes_txt_but_not_captions(write):
    for name in (
        "talk.MP4",
        "deep/call.wav",
        "deep/call.srt",
        "._talk.mp4",
        "out/data/run.json",
        "out/x.wav",
    ):
        write(f"in/{name}")
    write("in/talk.TXT", "Ann: hello\nBo: there")
    dataset = load_clips(["in"])
    assert {c.id: c.reference and c.reference.text for c in dataset.clips} == {
        "talk": "hello there",
        "call": None,
    }
    assert dataset.notes[0] == "talk.TXT is taken as the reference of talk.MP4."
    assert dataset.notes[-1].endswith(f"{Path('deep/call.srt')}.")


def test_a_named_file_takes_only_a_named_reference(write):
    write("talk.txt", "beside")
    assert references("talk.xyz") == {"talk": None}
    assert references("talk.xyz", reference=write("other.txt", "named")) == {"talk": "named"}


def test_equal_stems_get_distinct_ids_in_any_order(write):
    files = ["a/intro.wav", "b/intro.wav", "talk.mp4", "talk.wav"]
    expected = ["a/intro", "b/intro", "talk.mp4", "talk.wav"]
    assert list(references(*files, "a/../a/intro.wav")) == expected
    assert list(references(*reversed(files))) == expected[::-1]
    with pytest.raises(InputError, match="could belong"):
        load_clips(files, reference=write("intro.txt", "hello"))


def test_a_limit_does_not_make_two_singles(write):
    assert references("a.wav", "b.wav", reference=write("b.txt", "bee"), limit=1) == {"a": None}


def test_a_limit_stops_reading(write):
    path = write("m.jsonl", jsonl({"audio_filepath": "a.wav"}, {"audio_filepath": "b.wav"}) + "broken\n")
    assert list(references(path, limit=2)) == ["a", "b"]


def test_nemo_manifest(write):
    first = {"audio_filepath": "t.wav", "duration": 2, "text": "", "speaker_id": 7, "lang": "de", "snr": 1.5}
    second = {"audio_filepath": "t.wav", "offset": 2.5, "duration": 1.0, "rttm_filepath": "t.rttm"}
    metadata = {"speaker": "7", "language": "de", "snr": 1.5}
    assert load_clips([write("set/m.json", jsonl(first, second))]).clips == [
        Clip("t", here("set/t.wav"), 0, 2, "", "t", metadata, approximate_duration=True),
        Clip("t@2.5", here("set/t.wav"), 2.5, 1, None, "t", {"rttm_filepath": here("set/t.rttm")}),
    ]


def test_paths_from_other_systems(write):
    decomposed = unicodedata.normalize("NFD", "회의.wav")
    write(decomposed)
    path = write("m.jsonl", jsonl({"audio_filepath": decomposed}, {"audio_filepath": "sub\\a.wav"}))
    assert [(c.id, c.audio) for c in load_clips([path]).clips] == [
        ("회의", here(decomposed)),
        ("a", here("sub/a.wav")),
    ]


def test_table_numbers_are_numbers_only_where_that_is_safe(write):
    table = (
        "Our calls\nFile;Text;Start;End;Speaker;SNR;zip;call_id;version\n"
        "a.wav;hi, 1,5;1,5;0:04;007;2,5;01234;12;1.1\nb.wav;;0;1;8;10;99999;13;1.10\n"
    )
    first, second = load_clips([write("m.csv", table)]).clips
    metadata = {"speaker": "007", "SNR": 2.5, "zip": "01234", "call_id": "12", "version": "1.1"}
    assert first == Clip("a@1.5", here("a.wav"), 1.5, 2.5, "hi, 1,5", None, metadata)
    assert (second.reference, second.metadata["SNR"]) == (None, 10)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("m.jsonl", jsonl({"audio_filepath": "a.wav"}, {"text": "b"}), "line 2: names no audio file"),
        ("m.jsonl", jsonl(*[{"audio_filepath": "a.wav"}] * 2), "line 2: duplicate id 'a'"),
        ("m.jsonl", jsonl(*({"id": "x", "audio": n} for n in "ab")), "line 2: duplicate id 'x'"),
        ("m.jsonl", jsonl({"audio_filepath": "a.wav", "offset": -1}), "line 1: `offset` must be seconds"),
        ("m.csv", 'path,duration\na.wav,"1,234"\n', "line 2: `duration` must be seconds"),
        ("m.jsonl", "", "no recordings"),
        ("talk.srt", "", "--reference"),
    ],
)
def test_faults(write, name, content, message):
    with pytest.raises(InputError, match=message):
        load_clips([write(name, content)])


def test_librispeech_folder(write):
    write("LS/SPEAKERS.TXT", ";ID |SEX| SUBSET\n19  | F | test-clean | 8.1 | A\n")
    write("LS/test-clean/19/198/19-198.trans.txt", "19-198-0000 HELLO\n19-198-0001 NOT COPIED\n")
    audio = write("LS/test-clean/19/198/19-198-0000.flac")
    metadata = {"speaker": "19", "gender": "female"}
    assert load_clips(["LS/test-clean"]).clips == [
        Clip("19-198-0000", here(audio), 0, None, "HELLO", "19-198", metadata)
    ]


def test_common_voice_folder(data):
    clips = load_clips([data / "multilingual" / "common-voice"]).clips
    assert len(clips) == len({clip.metadata["speaker"] for clip in clips}) == 20
    assert all(Path(clip.audio).is_file() and clip.metadata["language"] == "en" for clip in clips)
    assert clips[0].reference == "In this phase, the party was based in Eastern Norway."


def test_kaldi_folder(write):
    audio = write("recipe/audio/my call.wav")
    write("recipe/data/test/wav.scp", "call audio/my call.wav\n")
    write("recipe/data/test/segments", "one call 0.5 2\ntwo call 2 -1\n")
    write("recipe/data/test/text", "one hello there\ntwo\n")
    write("recipe/data/test/utt2spk", "one ann\ntwo bo\n")
    assert load_clips(["recipe/data/test"]).clips == [
        Clip("one", here(audio), 0.5, 1.5, "hello there", "call", {"speaker": "ann"}),
        Clip("two", here(audio), 2, None, "", "call", {"speaker": "bo"}),
    ]
    write("recipe/data/test/text", "one hello\nthree what\n")
    with pytest.raises(InputError, match="text, line 2: unknown id"):
        load_clips(["recipe/data/test"])


def test_kaldi_commands_are_never_run(write):
    write("k/wav.scp", "a a.wav\nb touch ran |\n")
    with pytest.raises(InputError, match="line 2: is a command"):
        load_clips(["k"])
    assert not Path("ran").exists()


def test_a_text_beside_a_named_recording_is_pointed_out(write):
    for name in ("a.mp4", "a.txt", "b.mp4", "b.mp4.TXT"):
        write(f"talks/{name}", "hello")
    one = load_clips(["talks/a.mp4"])
    assert one.clips[0].reference is None
    assert one.notes == [f"a.txt is not used. To score against it, add --reference {Path('talks/a.txt')}"]
    (note,) = load_clips(["talks/a.mp4", "talks/b.mp4"]).notes
    assert note.lower().startswith("a.txt, b.mp4.txt are not used.")


@pytest.mark.parametrize(
    ("names", "times"),
    [
        ("start_ms,end_ms", "1500,4000"),
        ("startMs,Duration (ms)", "1500.0,2500"),
        ("start_sec,end_s", "1.5,4"),
        ("Begin Time [s],stop", "1.5,4"),
        ("offset,duration_seconds", "1.5,2.5"),
    ],
)
def test_a_span_is_read_in_the_unit_that_its_columns_name(write, names, times):
    (clip,) = load_clips([write("m.csv", f"file,{names},text\na.wav,{times},hi\n")]).clips
    assert (clip.offset, clip.duration) == (1.5, 2.5)


@pytest.mark.parametrize(
    ("name", "content"),
    [("m.tsv", "x/a.wav\thi\n"), ("m.jsonl", jsonl({"audio": {"path": "x/a.wav"}, "sentence": "hi"}))],
)
def test_other_ways_to_name_the_audio(write, name, content):
    assert load_clips([write(name, content)]).clips == [Clip("a", here("x/a.wav"), reference="hi")]


def test_an_empty_text_beside_a_recording_is_named(write):
    write("in/a.wav")
    write("in/a.txt", "\n")
    assert load_clips(["in"]).notes[-1] == "An empty reference says that nobody speaks: a.txt."


@pytest.mark.parametrize("time", ["1.500", "0:01", "2s"])
def test_what_may_not_be_milliseconds_is_refused(write, time):
    with pytest.raises(InputError, match="line 2: `end_ms` must be milliseconds"):
        load_clips([write("m.csv", f"file,end_ms\na.wav,{time}\n")])


@pytest.mark.parametrize("text", ["ant bee cat\tdog", "0 19200 ant bee cat dog\n"])
def test_a_sidecar_keeps_its_words_and_gains_none(write, text):
    write("set/a.wav"), write("set/a.txt", text)
    assert references("set")["a"].split() == ["ant", "bee", "cat", "dog"]


def test_a_recording_that_a_kaldi_folder_lists_is_heard_once(write):
    write("set/r.wav"), write("set/other.wav"), write("set/data/test/wav.scp", "call r.wav")
    assert list(references("set")) == ["other", "call"]


@pytest.mark.parametrize(
    ("field", "files", "values", "channels"),
    [
        ("channel", "aa", [0, 1], [0, 1]),
        ("channel", "ab", [0.0, 1.0], [0, 1]),
        ("Channel", "aa", ["1", "2"], [0, 1]),
        ("channel", "ab", ["Right", "left"], [1, 0]),
        ("channel_selector", "ab", [1, "average"], [1, None]),
        ("channel", "aa", ["phone", "web"], [None, None]),
    ],
)
def test_which_channel_a_row_names(write, field, files, values, channels):
    rows = [{"id": f"u{n}", "audio_filepath": f"{files[n]}.wav", field: values[n]} for n in (0, 1)]
    assert [clip.channel for clip in load_clips([write("m.jsonl", jsonl(*rows))]).clips] == channels


def test_a_limit_does_not_change_how_channels_are_numbered(write):
    table = write("m.csv", "id,file,channel\na1,a.wav,1\nb1,b.wav,1\na2,a.wav,2\nall,c.wav,mixed\n")
    assert [clip.channel for clip in load_clips([table]).clips] == [0, 0, 1, None]
    assert [clip.channel for clip in load_clips([table], limit=1).clips] == [0]


def test_short_codes_in_a_recordings_own_text_are_speech(write):
    write("set/a.wav"), write("set/a.txt", said := "Q1 was strong.\nQ2 was weak.")
    assert references("set") == references("set/a.wav", reference=Path("set/a.txt")) == {"a": said}
