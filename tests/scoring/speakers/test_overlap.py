"""The words of overlapping turns may interleave: against brute force, and on real meetings."""

import json
import random
from itertools import product
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

import earmark
from earmark.scoring.scorer import Scorer
from earmark.transcript import Segment, Transcript
from tests.support.conversations import scored, stm, turns

KITCHEN = [("A", 0, 6, "we should paint the kitchen blue"), ("B", 2, 3.2, "good idea")]


def interleavings(voices):
    if not any(voices):
        yield []
    for at, words in enumerate(voices):
        for rest in interleavings([*voices[:at], words[1:], *voices[at + 1 :]]) if words else ():
            yield [words[0], *rest]


def fewest_errors(reference, hypothesis):
    groups, ended = [], -1
    for who, start, end, words in reference:
        groups += [{}] * (start >= ended)
        groups[-1].setdefault(who, []).extend(words.split())
        ended = max(ended, end)
    orders = product(*(list(interleavings(list(group.values()))) for group in groups))
    return min(
        Levenshtein.distance([word for part in order for word in part], hypothesis) for order in orders
    )


def errors(reference, hypothesis, normalizer="none"):
    transcript = Transcript.of(
        Segment(words, start, end, speaker=who) for who, start, end, words in reference
    )
    return int(Scorer(normalizer).prepare([transcript], [None]).count([hypothesis]).mixed.errors[0])


@pytest.mark.slow
@pytest.mark.parametrize("seconds", [3, 12])
@given(st.data(), st.lists(st.sampled_from(["a", "bb", "c", "dddd", "e"]), min_size=3, max_size=11))
def test_the_errors_are_the_fewest_of_any_interleaving(seconds, drawn, hypothesis):
    reference = sorted(
        drawn.draw(turns("ABCD", seconds, most=4, words=3).filter(lambda own: len(own) > 1)),
        key=lambda turn: turn[1],
    )
    assert errors(reference, " ".join(hypothesis)) == fewest_errors(reference, hypothesis)


def ctm(words):
    Path("hyp.ctm").write_text("".join(f"m 1 {start:.4f} 0.01 {word}\n" for start, word in words))
    return Path("hyp.ctm")


def test_a_perfect_stream_scores_zero_except_as_sclite_scores_it():
    times = (0, 0.6, 1.2, 2.1, 2.7, 3.5, 4.2, 5.2)
    files = (
        stm("ref", KITCHEN),
        ctm(zip(times, "we should paint good idea the kitchen blue".split(), strict=True)),
    )
    results = earmark.score(*files)
    assert (results.systems[0].ref_words, results.systems[0].wer, results.systems[0].cer) == (8, 0, 0)
    assert "overlap:interleaved" in results.signature
    as_sclite = earmark.score(*files, costs="sclite")
    assert as_sclite.systems[0].wer == 0.5 and "overlap" not in as_sclite.signature


@pytest.mark.parametrize(
    ("reference", "hypothesis", "expected"),
    [
        (KITCHEN, "we should paint idea good the kitchen blue", 2),
        ([KITCHEN[0], ("B", 6, 7, "good idea")], "we should paint good idea the kitchen blue", 4),
        (
            [("A", 0, 4, "it costs twenty five dollars today"), ("B", 1, 2, "oh really")],
            "It costs, oh really, $25 today.",
            0,
        ),
        (
            [("A", 0, 4, "it costs twenty five dollars"), ("B", 1, 2, "right")],
            "it costs twenty right five dollars",
            0,
        ),
        ([("A", 0, 4, "we need twenty five"), ("B", 1, 2, "um")], "we need twenty um five", 0),
        ([("A", 0, 4, "我们明天去北京开会"), ("B", 1, 2, "好的")], "我们明天好的去北京开会", 0),
    ],
)
def test_each_speaker_keeps_their_order_and_the_normaliser_still_applies(reference, hypothesis, expected):
    assert errors(reference, hypothesis, "auto") == expected


def test_a_hypothesis_may_cut_its_own_overlapping_turns_otherwise():
    reference = [("A", 0, 4, "north east"), ("B", 1, 2, "right"), ("A", 5, 9, "south west")]
    assert scored(reference, [("x", 0, 9, "north east south west"), ("y", 1, 2, "right")]).wer == 0


def test_a_reference_of_timed_words_may_be_written_turn_by_turn(write):
    words = [
        ("A", 0, "we"),
        ("A", 0.5, "should"),
        ("B", 0.8, "good"),
        ("A", 1.3, "paint"),
        ("B", 1.6, "idea"),
    ]
    rows = [
        {"session_id": "m", "speaker": who, "start_time": at, "end_time": at + 0.2, "words": word}
        for who, at, word in words
    ]
    assert earmark.score(write("ref.json", json.dumps(rows)), "we should paint good idea").systems[0].wer == 0


def as_heard(reference):
    """One stream of all the words, each at a random time within its turn."""
    dice, latest, heard = random.Random(0), {}, []
    for who, start, end, words in reference:
        start = max(start, latest.get(who, 0))
        times = sorted(dice.uniform(start, max(start, end)) for _ in words.split())
        latest[who] = times[-1]
        heard += zip(times, words.split(), strict=True)
    return " ".join(word for _, word in sorted(heard, key=lambda each: each[0]))


@pytest.mark.slow
@pytest.mark.parametrize("normalizer", ["none", "auto"])
def test_a_perfect_stream_of_a_real_meeting_scores_zero(data, normalizer):
    lines = (data / "conversations/ami-words/EN2002b.ref.stm").read_text().splitlines()
    reference = [
        (who, float(start), float(end), words)
        for _, _, who, start, end, words in (line.split(None, 5) for line in lines)
    ]
    assert errors(reference, as_heard(reference), normalizer) == 0


@pytest.mark.slow
def test_forty_people_who_never_stop_talking_are_scored_in_bounded_time():
    dice = random.Random(1)
    reference = [
        (f"s{n}", n / 100, 60, " ".join(f"w{dice.randrange(3000)}" for _ in range(50))) for n in range(40)
    ]
    assert errors(reference, as_heard(reference)) == 0


@pytest.mark.parametrize(
    ("hypothesis", "wrong"),
    [
        ("Pay Ann Lee $25 today. Oh really.", (0, 0, 0)),
        ("pay ann oh lee twenty really five dollars today", (0, 0, 0)),
        ("pay ann oh li twenty really six dollars today", (1, 1, 1)),
    ],
)
def test_an_interrupted_number_name_or_term_is_still_one(hypothesis, wrong):
    reference = [("A", 0, 6, "pay Ann Lee twenty five dollars today"), ("B", 1, 4, "oh really")]
    found = (
        earmark.score(stm("ref", reference), hypothesis, terms=["Ann Lee"], language="en").systems[0].entities
    )
    kinds = found.numbers, found.names, found.terms
    assert [(each.count, each.wrong, each.invented) for each in kinds] == [(1, each, 0) for each in wrong]


def test_the_references_length_is_the_same_in_whichever_order_a_system_writes():
    reference = [("A", 0, 4, "it costs twenty five dollars"), ("B", 1, 2, "right")]
    streams = "it costs twenty right five dollars", "it costs $25 right"
    rows = [scored(reference, [("x", 0, 4, each)], language="en") for each in streams]
    assert [(row.wer, row.ref_words, row.ref_chars) for row in rows] == [(0, 5, 21)] * 2
    assert [row.rates["cpwer"].ref_units for row in rows] == [5, 5]


@pytest.mark.parametrize("start", [2, 5])
@pytest.mark.parametrize(
    ("numbers", "wrong"), [("12 14", 0), ("12 40", 1), ("120 14", 1), ("14", 1), ("2 4", 2)]
)
def test_the_numbers_of_two_speakers_are_two(start, numbers, wrong):
    reference = [("A", 0, 4, "I make it twelve"), ("B", start, 6, "fourteen I think")]
    found = earmark.score(stm("ref", reference), f"I make it {numbers} I think", language="en")
    counts = found.systems[0].entities.numbers
    assert (counts.count, counts.wrong, counts.invented) == (2, wrong, 0)
