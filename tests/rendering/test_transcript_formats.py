import json
from itertools import pairwise
from pathlib import Path

import pysubs2
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rich.cells import cell_len

from earmark.datasets.dataset import ReadOptions
from earmark.datasets.formats import read_file
from earmark.records import Attempt
from earmark.rendering.cues import LONGEST, cues_of
from earmark.rendering.transcript_formats import writers
from earmark.transcript import Segment, Transcript, Word, plain


def written(suffix, *segments, text=None, seconds=4000.0):
    transcript = Transcript(text or " ".join(each.text for each in segments), segments)
    return writers(42)[suffix](Attempt("s", "talk", transcript=transcript, audio_seconds=seconds))


TWO = Segment("안녕하세요", 1.0, 2.5, "ko"), Segment("Hello there.", 3599.9996, 3602.0, "en", speaker="A")


def test_each_format():
    assert written("txt", *TWO) == "안녕하세요\nHello there.\n"
    assert written("md", *TWO) == (
        "# talk\n\n[00:00:01.0~00:00:02.5|ko] 안녕하세요\n\n[01:00:00.0~01:00:02.0|A|en] Hello there.\n"
    )
    assert written("srt", *TWO) == (
        "1\n00:00:01,000 --> 00:00:02,500\n안녕하세요\n\n2\n01:00:00,000 --> 01:00:02,000\nHello there.\n\n"
    )
    assert written("vtt", TWO[0]) == "WEBVTT\n\n00:00:01.000 --> 00:00:02.500\n안녕하세요\n\n"
    assert [each["language"] for each in json.loads(written("json", *TWO))["segments"]] == ["ko", "en"]


@pytest.mark.parametrize("suffix", ["txt", "srt", "vtt", "json"])
def test_earmark_reads_its_own_files(suffix):
    file = Path(f"talk.{suffix}")
    file.write_text(written(suffix, *TWO), "utf-8")
    [clip] = read_file(file, ReadOptions(is_reference=True)).clips
    assert plain(clip.reference).split() == ["안녕하세요", "Hello", "there."]


@pytest.mark.parametrize("suffix", ["txt", "srt", "vtt", "json"])
@pytest.mark.parametrize(
    "names", ["010", "AB", ["Ann", "Bo", "Ann"], ["channel 1", "channel 2"], ["note", "<b>a: x\n", "1.A"]]
)
def test_speakers_are_written_so_that_they_read_back_as_speakers(suffix, names):
    texts = ["We will start with the figures for the third quarter.", "Fine.", "Thanks."][: len(names)]
    turns = [Segment(texts[n], 5.0 * n, 5.0 * n + 4, speaker=name) for n, name in enumerate(names)]
    Path(f"talk.{suffix}").write_text(written(suffix, *turns), "utf-8")
    [clip] = read_file(Path(f"talk.{suffix}"), ReadOptions(is_reference=True)).clips
    assert plain(clip.reference).split() == " ".join(texts).split()
    speakers = [segment.speaker for segment in clip.reference.segments]
    assert list(map(speakers.index, speakers)) == list(map(names.index, names))
    assert "Ann" not in names or speakers == names


def test_silence_gives_valid_empty_files():
    assert [written(suffix) for suffix in ("txt", "srt", "vtt")] == ["", "", "WEBVTT\n\n"]


def test_text_stays_text():
    said = Segment("<i>a</i>\n\n2\n00:00:05,000 --> 00:00:06,000\x00 [x](y) R&D", 0, 2)
    [event] = pysubs2.SSAFile.from_string(written("srt", said))
    assert "<i>" in event.plaintext.replace("\u2060", "")
    assert written("srt", said).count("-->") == written("vtt", said).count("-->") == 1
    assert "&lt;i&gt;a" in written("vtt", said) and "R&amp;D" in written("vtt", said)
    assert r"\<i\>a" in written("md", said) and r"\[x\](y)" in written("md", said)


def test_long_text_breaks_at_a_sentence_and_follows_the_word_times():
    text = (
        "The meeting is on Tuesday in the large room. Bring the figures for last year and for this year too."
    )
    bare = text.lower().replace(".", "").split()
    words = tuple(Word(word, n / 4 + 9 * (n > 8), n / 4 + 9 * (n > 8) + 0.2) for n, word in enumerate(bare))
    events = pysubs2.SSAFile.from_string(
        written("srt", Segment(" ".join(bare), 0, 14, words=words), text=text)
    )
    assert [event.plaintext.replace("\n", " ") for event in events] == [text[:44], text[45:]]
    assert [(event.start, event.end) for event in events] == [
        pytest.approx((0, 2200), abs=2),
        pytest.approx((11_250, 13_950), abs=2),
    ]


def test_text_without_times_is_spread_over_the_clip():
    events = pysubs2.SSAFile.from_string(written("srt", text="word " * 64, seconds=20.0))
    assert [(event.start, event.end) for event in events] == [(n * 5000, n * 5000 + 5000) for n in range(4)]


WORDS = st.sampled_from(
    ["a", "word,", "인공지능", "今日は、「晴れ」です。", "ภาษาไทย" * 12, "x" * 100, "…", "é"]
)
SEGMENTS = st.builds(
    lambda words, start, length: Segment(" ".join(words), start, start + length),
    st.lists(WORDS, min_size=1, max_size=30),
    st.floats(0, 60),
    st.floats(0, 40),
)


@given(st.lists(SEGMENTS, max_size=4), st.sampled_from([32, 42]))
def test_cues_are_short_in_order_and_lose_nothing(segments, width):
    cues = cues_of(segments, 100, width)
    assert all(0 < cue.end - cue.start <= LONGEST + 0.002 for cue in cues)
    assert all(first.end <= second.start for first, second in pairwise(cues))
    assert all(len(cue.lines) <= 2 and 0 < cell_len(line) <= width for cue in cues for line in cue.lines)
    said = "".join(each.text for each in sorted(segments, key=lambda each: each.start))
    assert "".join(line for cue in cues for line in cue.lines).replace(" ", "") == said.replace(" ", "")
