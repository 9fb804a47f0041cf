"""What is done for many texts at once equals what is done for one."""

import random

import pytest

from earmark.scoring.normalizers import get_normalizer, guess_language, vocabulary
from earmark.scoring.normalizers.guessing import _in_doubt


def texts(pieces, number=6000):
    rng = random.Random(1)
    return ["".join(rng.choices(pieces, k=rng.randint(0, 8))) for _ in range(number)]


def test_none_leaves_single_spaces_whatever_the_white_space():
    some = texts(["a", "word", "b?", "가", "\ud800", " ", " ", *"\t\n\x1c\x00\x85\xa0\u2009\u3000"])
    assert get_normalizer("none").normalize_all(some, None) == [" ".join(text.split()) for text in some]


@pytest.mark.parametrize("name", ["auto", "whisper-english"])
def test_no_text_is_read_with_its_neighbours(name):
    words = (
        "one twenty oh point $ 5 . % and a half the he 's she'd been uh huh mm hmm dr st no. Ann é [noise]"
        " (a b) * ' HM ERM THE He's\tGONE hálf <x> \ud800 \0 \xa0 "
        "supercalifragilisticexpialidocious $1,234,567.89"
    )
    some, normalizer = texts([*(f"{word} " for word in words.split(" ")), "\n"], 3000), get_normalizer(name)
    # Beside many plain texts, tokens are marked one by one. Else each text is marked whole.
    for batch in (some, [*some, *["plain"] * len(some)]):
        assert normalizer.normalize_all(batch, "en") == list(map(normalizer.rules_for("en"), batch))


def test_a_vocabulary_numbers_the_words_that_split_finds(monkeypatch):
    monkeypatch.setattr(vocabulary, "_SLOT_BITS", 6)
    pieces = ["a", "b", "\0", "seven77", "eight888", "가", "\ud800", "x" * 23, *"    "]
    known = vocabulary.Vocabulary()
    for some in (texts(pieces), texts([*pieces, *"\n\t\x1c\xa0"]), texts(pieces, 9), []):
        found = known.number(some)
        assert known.spelled(found.numbers) == [word for text in some for word in [*text.split(), ""]]
        assert found.sizes.tolist() == [len(text.split()) for text in some]
        assert found.map(len, int).tolist() == list(map(len, known.spelled(found.numbers)))
    assert len(set(known.words)) == len(known.words)


def test_a_text_that_is_taken_as_english_at_a_glance_is_guessed_as_english():
    some = texts(["the ", "het ", "Und ", "nicht", "que, ", "cat", "été ", "123", *" .-\n\t\x1c"])
    doubted = set(_in_doubt(some))
    assert 0 < len(doubted) < len(some)
    assert {guess_language(text) for at, text in enumerate(some) if at not in doubted} == {"en"}
