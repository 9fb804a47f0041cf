import random

import pytest

from earmark.scoring.partial import _end_of_match
from earmark.scoring.scorer import Scorer
from earmark.transcript import Segment, Transcript
from tests.support.lattices import distance
from tests.support.speech import speech

TALK = speech(1200, seed=1)
HEARD = ["wrong" if index % 10 == 5 else word for index, word in enumerate(TALK)]


def count(ref, hyp, others=(), duration=None, **settings):
    ref, hyp, *others = (" ".join(text) if isinstance(text, list) else text for text in (ref, hyp, *others))
    references = Scorer("none", **settings).prepare([ref], [None], [duration])
    return references.count([hyp], lambda _: others)


@pytest.mark.parametrize(("start", "end"), [(0, 300), (400, 700), (900, 1200)])
def test_a_reference_for_one_stretch_is_scored_on_it(start, end):
    tally = count(TALK[start:end], HEARD)
    assert (tally.words.size, tally.words.substitutions, tally.words.errors) == (300, 30, 30)
    assert tally.partial == {0: f"words {start + 1} to {end:,} of 1,200"}
    assert tally.chars.rate < 0.3


@pytest.mark.parametrize("dropped", [(300, 450), (750, 900), (700, 860), (620, 900)])
def test_a_passage_dropped_at_an_edge_of_the_stretch_is_deletions(dropped):
    talk = speech(2000, seed=7)
    tally = count(talk[300:900], talk[: dropped[0]] + talk[dropped[1] :])
    assert tally.partial
    assert tally.words.errors == tally.words.deletions == dropped[1] - dropped[0]


def test_a_long_reference_may_leave_only_a_little_of_its_recording():
    talk = speech(4000, seed=8)
    assert count(talk[:3400], talk).words.errors == 0
    assert count(talk[:3700], talk).words.insertions == 300


def test_a_wrong_last_word_is_a_substitution():
    words = count(TALK[:296], HEARD).words
    assert (words.substitutions, words.errors) == (30, 30)


def test_a_few_invented_words_before_the_stretch_still_count():
    assert count(TALK[:300], ["thank", "you", *TALK]).words.insertions == 2


@pytest.mark.parametrize(
    "rest",
    [
        ["thank", "you"] * 300,
        TALK[260:300] * 10,
        TALK[:300],
        speech(60, seed=2) * 8,
        random.Random(3).choices(["la", "da", "na", "oh", "ah", "hey", "yeah", "mm"], k=300),
        speech(90, seed=2),
    ],
    ids=["phrase", "last sentences", "all again", "new paragraph", "babble", "short ramble"],
)
def test_loops_and_rambling_are_insertions(rest):
    tally = count(TALK[:300], TALK[:300] + rest)
    assert (tally.partial, tally.words.insertions) == ({}, len(rest))


def test_a_loop_counts_even_where_the_reference_is_partial():
    tally = count(TALK[:300], TALK[:800] + ["thank", "you"] * 50 + TALK[800:])
    assert tally.words.insertions == 98
    assert tally.partial == {0: "words 1 to 300 of 1,300, and 98 more that loop"}


def test_a_passage_that_returns_much_later_is_no_loop():
    assert count(TALK[:300], TALK + TALK[100:150]).words.errors == 0


def test_a_short_clip_is_never_partial():
    assert count(TALK[:40], TALK).words.insertions == 1160


def test_a_reference_for_other_speech_is_not_partial():
    assert count(speech(300, seed=4), TALK).partial == {}


def test_other_systems_show_whether_the_recording_goes_on():
    assert count(TALK[:300], TALK, others=[HEARD[:300]]).partial == {}
    assert count(TALK[:300], TALK, others=[HEARD]).partial
    assert count(TALK[:300], TALK, others=[None, ""]).partial
    assert count(TALK[:600], TALK, others=[HEARD[:450], HEARD[:400]]).partial


def test_words_that_had_no_time_to_be_said_are_insertions():
    def timed(rest_ends):
        parts = Segment(" ".join(TALK[:300]), 0, 120), Segment(" ".join(TALK[300:]), 120, rest_ends)
        return Transcript(" ".join(TALK), parts)

    assert count(TALK[:300], timed(480)).partial == {0: "words 1 to 300 of 1,200 (0:00 to 2:00)"}
    assert count(TALK[:300], timed(125)).partial == {}
    assert count(TALK[:300], TALK, duration=125).partial == {}


def test_text_without_spaces_is_cut_by_characters():
    rng = random.Random(5)
    talk = "".join(chr(0x4E00 + rng.randrange(800)) for _ in range(900))
    tally = count(talk[:300], talk)
    assert (tally.chars.size, tally.chars.errors) == (300, 0)
    assert tally.partial == {0: "characters 1 to 300 of 900"}


@pytest.mark.parametrize("settings", [{"partial_references": False}, {"costs": "sclite"}])
def test_it_can_be_turned_off(settings):
    assert count(TALK[:300], TALK, **settings).words.insertions == 900


def test_the_bit_vector_search_finds_the_nearest_stretch():
    rng = random.Random(6)
    for _ in range(40):
        probe, text = rng.choices("abc", k=5), rng.choices("abc", k=9)
        nearest = [min(distance(probe, text[start:end]) for start in range(end + 1)) for end in range(10)]
        assert nearest[_end_of_match(probe, text)] == min(nearest)


def test_a_system_that_drops_as_much_as_lies_beyond_the_reference_changes_no_score():
    talk = speech(4000, seed=9)
    dropper = talk[:1000] + talk[1800:]
    assert count(talk[:3200], talk, others=[dropper]).words.errors == 0
    assert count(talk[:3200], dropper, others=[talk]).words.errors == 800
