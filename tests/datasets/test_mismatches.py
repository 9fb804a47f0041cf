"""Files whose other side shows a misread: each is refused with its line and with flags that work."""

import pytest

from earmark.config.reading import ReadingConfig
from earmark.datasets.pairing import pair_transcripts
from earmark.errors import InputError
from earmark.transcript import plain


def vtt(*cues):
    return "WEBVTT\n\n" + "".join(f"00:{n:02}.000 --> 00:{n + 1:02}.000\n{c}\n\n" for n, c in enumerate(cues))


def said(reference, hypothesis, **flags):
    paired = pair_transcripts(reference, [hypothesis], reading=ReadingConfig(**flags))
    return " ".join(" ".join(plain(clip.reference) for clip in paired.clips).split())


@pytest.mark.parametrize(
    ("name", "content", "line", "readings"),
    [
        ("a.vtt", vtt("Sam Zhang: got it"), 4, {"meeting": "got it", "prose": "Sam Zhang: got it"}),
        (
            "a.vtt",
            vtt("Sam Z: a", "b", "yuki wang: c", "Sam Z: d"),
            10,
            {"meeting": "a b c d", "prose": "a b yuki wang: c d"},
        ),
        (
            "a.txt",
            "Sam Z: a\nb\nyuki wang: c\nSam Z: d",
            3,
            {"meeting": "a b c d", "text": "a b yuki wang: c d"},
        ),
        (
            "a.txt",
            "Intro\n0:00\na b\n0:03\nc\nThe setup\n0:07\nd",
            6,
            {"youtube": "a b c d", "text": "a b c The setup d"},
        ),
        (
            "a.txt",
            "Is it on? Good.\n[00:00] Ann: a b\n[00:04] Bo: c",
            1,
            {"untitled": "Is it on? Good. a b c", "text": "a b c"},
        ),
        (
            "a.txt",
            "good day\nAnn: a\nBo: b\nAnn: c".title(),
            1,
            {"untitled": "Good Day A B C", "text": "A B C"},
        ),
    ],
)
def test_words_in_doubt_are_refused_only_if_the_other_side_disagrees(write, name, content, line, readings):
    file, (other, usual) = write(name, content), readings.values()
    assert said(file, usual) == usual
    with pytest.raises(InputError, match=f"line {line}: .*" + ".*".join(f"-format {n}" for n in readings)):
        said(file, other)
    with pytest.raises(InputError, match="--hypothesis-format"):
        said(other, file)
    for layout, words in readings.items():
        assert said(file, other, reference_format=layout) == words


def test_a_misheard_word_before_a_colon_stays_speech(write):
    assert said(write("a.vtt", vtt("Paris: a city")), "Harris a city") == "Paris: a city"


def test_a_lower_case_name_that_comes_back_is_a_speaker(read):
    found = read(vtt("Sam Z: a", "b", "yuki wang: c", "d", "yuki wang: e"), "a.vtt")
    assert found.text == "a b c d e"
    assert [turn.speaker for turn in found.segments if turn.speaker] == ["Sam Z", "yuki wang", "yuki wang"]


def test_otters_notice_beside_speech(write):
    file = write("a.txt", "We stop. Transcribed by https://otter.ai\n")
    assert said(file, "we stop") == "We stop."
    with pytest.raises(InputError, match=r"line 1: .*meeting.*prose"):
        said("we stop", file)
    for layout, words in ("meeting", 2), ("prose", 5):
        paired = pair_transcripts("we stop", [file], reading=ReadingConfig(hypothesis_format=layout))
        assert len(plain(paired.hypotheses["a"][0]).split()) == words
    assert said(write("b.txt", "Ann  0:01\na\nBo  0:04\nb Transcribed by https://otter.ai"), "a b") == "a b"


@pytest.mark.parametrize(
    "content",
    [
        "BA123 climb\nLH456 hold\nAF789 land",
        "ba123 climb\nlh456 hold\naf789 land",
        "2 cups\n3 eggs\n1 lime",
        "".join(f"DLH{1000 + n * 377 % 999} climb\n" for n in range(12)),
    ],
)
def test_call_signs_and_amounts_on_both_sides_are_not_taken_for_ids(write, content):
    sides = write("r.txt", content), write("h.txt", content)
    with pytest.raises(InputError, match=r"line 1: .*kaldi.*prose"):
        said(*sides)
    assert len(said(*sides, reference_format="prose", hypothesis_format="prose").split()) == len(
        content.split()
    )
    assert len(said(*sides, reference_format="kaldi").split()) == len(content.split()) // 2


@pytest.mark.parametrize("content", ["Mix it [3:1] with water.", "[3:1] is the mix.\n[4:1] is too thin."])
def test_a_ratio_is_no_time_stamp(read, content):
    assert read(content, "a.txt").text == content


@pytest.mark.parametrize("numbers", [range(3, 60, 5), [*range(7, 13), *range(1, 7)]])
def test_a_long_list_may_have_gaps_or_be_shuffled(write, numbers):
    content = "".join(f"Q{number} go\n" for number in numbers)
    assert said(write("r.txt", content), write("h.txt", content)).split() == ["go"] * 12


@pytest.mark.parametrize("first", ["u1", "alpha"])
def test_what_may_be_a_header_is_a_clip_only_if_the_other_side_has_it(write, first):
    sides = [write(f"{name}.csv", f"take,{name}\n{first},yes\n{first}b,no\n") for name in ("gold", "acme")]
    with pytest.raises(
        InputError, match=r"line 1: .*take, gold.*--reference-column.*--reference-format table"
    ):
        said(*sides)
    assert said(*sides, reference_column="gold", hypothesis_column="acme") == "yes no"
    assert said(*sides, reference_format="table") == "gold yes no"
    assert said(sides[0], {"take": "x", first: "y"}) == "gold yes no"


def test_an_unknown_header_above_speakers_is_refused(write):
    with pytest.raises(InputError, match="may be a header"):
        said(write("r.csv", "Wer,Was\n" + "Ann,ja\nBo,nein\n" * 3), "ja nein")


def test_a_file_that_both_folders_fail_on_is_not_left_out(write):
    for side in "rh":
        folder = write(f"{side}/a.txt", "go").parent
        write(f"{side}/b.txt", "".join(f"BA{n * 377 % 999 + 1} climb\n" for n in range(12)))
    with pytest.raises(InputError, match=r"b\.txt, line 1: .*prose"):
        said(folder.with_name("r"), folder)
