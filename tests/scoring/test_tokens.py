import random

import pytest

from earmark.scoring.scorer import Scorer
from earmark.scoring.units import mixed_units
from earmark.transcript import Choice, Segment, Transcript, Word
from earmark.turns import text_of


def linked(source, language="en", normalizer="auto", split=str.split):
    references = Scorer(normalizer).prepare([source], [language])
    return references.link(0, source, split(references.texts[0]))


def spellings(tokens):
    return [(text, tokens.spelling(at, at + 1)) for at, text in enumerate(tokens.texts)]


def spoken(text):
    return Transcript.of([Segment.of(Word(word, at, at + 0.5) for at, word in enumerate(text.split()))])


@pytest.mark.parametrize("normalizer", ["auto", "whisper-english"])
def test_a_number_knows_all_its_words_and_a_filler_belongs_to_nothing(normalizer):
    tokens = linked("Well, um, pay one hundred and five now. Don't!", normalizer=normalizer)
    assert spellings(tokens) == [
        ("well", "Well,"),
        ("pay", "pay"),
        ("105", "one hundred and five"),
        ("now", "now."),
        ("do", "Don't!"),
        ("not", "Don't!"),
    ]


@pytest.mark.parametrize(
    ("text", "parts", "language"),
    [
        ("Pay $1.75 for the e-mail.", "Pay $1 .75 for the e -mail.", "en"),
        ("Pay $1 .75 for it.", "Pay $1 .75 for it.", "en"),
        ("你好世界 OK", "你好 世 界 OK", "zh"),
    ],
)
def test_timed_parts_of_a_word_are_spaced_as_the_text_has_them(text, parts, language):
    segments = (Segment("Well", 0, 0), *spoken(parts).segments, Segment("so", 9, 10))
    source = Transcript(f"Well {text} so", segments)
    tokens = linked(source, language, split=mixed_units)
    assert tokens.spelling(0, len(tokens.texts)) == f"Well {text} so"
    assert tokens.spelling(1, len(tokens.texts) - 1) == text


def test_times_are_the_words_own():
    tokens = linked(spoken("Well, um, pay twenty five now, don't"))
    assert tokens.spans[:4].tolist() == [[0, 0.5], [2, 2.5], [3, 4.5], [5, 5.5]]
    assert tokens.is_measured.tolist() == [True] * 4 + [False] * 2


def test_times_within_a_turn_are_estimates_and_speakers_are_kept():
    tokens = linked(
        Transcript.of([Segment("ab cdef", 10, 16, speaker="A"), Segment("Go.", 20, 21, speaker="B")])
    )
    assert tokens.spans.tolist() == [[10, 12], [12, 16], [20, 21]]
    assert tokens.bounds.tolist() == [[10, 16], [10, 16], [20, 21]]
    assert (tokens.speakers, tokens.is_measured.any()) == (["A", "A", "B"], False)


def test_text_without_times_has_no_spans():
    assert linked("hello").spans is None
    assert linked("").spans is None


def test_characters_know_their_words():
    tokens = linked(spoken("你好， 世界。 OK"), "zh", split=mixed_units)
    assert [word for _, word in spellings(tokens)] == ["你好，", "你好，", "世界。", "世界。", "OK"]


def test_another_reading_and_a_respelt_compound_know_their_words():
    reference = text_of(["Call", Choice((("Jon",), ("John Paul",))), "about healthcare now"])
    hypothesis = "call John Paul about health care now"
    references = Scorer().prepare([reference], ["en"])
    tally = references.count([hypothesis])
    assert [word for _, word in spellings(references.link(0, reference, tally.refs[0].split()))][:4] == [
        "Call",
        "Jon",
        "Jon",
        "about",
    ]
    assert ("healthcare", "health care") in spellings(references.link(0, hypothesis, tally.hyps[0].split()))


def test_a_part_of_a_text_is_linked_to_that_part():
    source = spoken(" ".join(f"w{number}x" for number in range(500)))
    tokens = Scorer("none").prepare([""], [None]).link(0, source, source.text.split()[200:300])
    assert tokens.spans[:, 0].tolist() == list(range(200, 300))


@pytest.mark.parametrize("normalizer", ["auto", "basic", "whisper-english"])
def test_each_group_of_words_normalises_to_its_own_tokens(normalizer):
    phrases = [
        "the cat,",
        "Um,",
        "twenty five dogs",
        "$5 million more",
        "won't",
        "Mr. Lee",
        "—",
        "well-known",
    ]
    rng = random.Random(1)
    for _ in range(100):
        source = " ".join(rng.choices(phrases, k=8))
        references = Scorer(normalizer).prepare([source], ["en"])
        tokens = references.link(0, source, references.texts[0].split())
        groups = {}
        for text, first, stop in zip(tokens.texts, tokens.first, tokens.stop, strict=True):
            groups.setdefault((first, stop), []).append(text)
        for (first, stop), texts in groups.items():
            assert stop - first <= 3
            assert references.words(0, " ".join(tokens.written[first:stop])) == texts
