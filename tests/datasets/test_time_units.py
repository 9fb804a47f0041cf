import pytest

from earmark.datasets.dataset import ReadOptions
from earmark.datasets.formats import read_transcripts
from earmark.datasets.parts import as_recording

TURNS = [("Hello there.", 250, 1000, "A"), ("Hi.", 2400, 2900, "B"), ("Well.", 3000, 3400, "A")]


def rows(start="start", end="end", per_second=1, text="text", **fields):
    return [
        {text: t, start: s / per_second, end: e / per_second, "speaker": who, **fields}
        for t, s, e, who in TURNS
    ]


@pytest.mark.parametrize(
    "content",
    [
        rows(),
        {"segments": rows()},
        {"words": rows()},
        [{"text": text, "start": start} for text, start, *_ in TURNS],
        rows("start_time", "end_time", text="words", session_id="a"),
    ],
)
def test_milliseconds_are_never_taken_for_seconds(read, content):
    found = read(content)
    assert found.text == "Hello there. Hi. Well."
    assert {part.start for turn in found.segments for part in (turn, *turn.words)} == {None}


def test_nor_are_those_of_numbered_segments(write):
    file = write("a.csv", "id,start,end,text\n0,0,2500,a b\n1,2500,4000,c\n")
    found = as_recording(read_transcripts(file, ReadOptions()))
    assert not found.texts[0].timed_segments
    assert "`start_ms`" in found.notes[-1]


@pytest.mark.parametrize("named", [rows("start_ms", "end_ms"), rows(per_second=1000)])
def test_times_in_a_known_unit_are_kept(read, named):
    for content in named, {"segments": named}:
        assert [turn.start for turn in read(content).segments] == [0.25, 2.4, 3.0]


def test_a_word_in_a_whole_window_keeps_its_times(read):
    assert read({"segments": [{"start": 0, "end": 30, "text": "you"}]}).segments[0].end == 30


@pytest.mark.parametrize(("per_unit", "starts"), [(1, [0.25, 2.4, 3.0]), (10, [None] * 3)])
def test_whispers_columns_are_milliseconds_only_if_speech_fits_them(read, per_unit, starts):
    lines = "".join(f"{start // per_unit},{end // per_unit},{text}\n" for text, start, end, _ in TURNS)
    assert [turn.start for turn in read("start,end,text\n" + lines, "a.csv").segments] == starts


def test_an_end_alone_is_no_span(read):
    assert not read({"segments": [{"end": 2, "text": "a"}, {"end": 4, "text": "b"}]}).timed_segments


def test_times_that_cannot_be_read_are_noted(write):
    found = read_transcripts(
        write("a.tsv", "start\tend\ttext\n0\t1,500\ta\n1,500\t3,200\tb\n"), ReadOptions()
    )
    assert "times are not used, as line 3" in found.notes[0]
