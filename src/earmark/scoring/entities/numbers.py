"""Finds the numbers in normalised text: amounts, percentages, dates, times and strings of digits.

A number takes in its sign, its unit and, in a date, its month and year.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import compress, pairwise

import numpy as np

from earmark.arrays import Ints
from earmark.scoring.edit_table import clip_of, position, unit_of
from earmark.scoring.entities.mentions import spans_of
from earmark.scoring.normalizers import has_number_rules
from earmark.scoring.normalizers.english_notation import MONTHS
from earmark.scoring.normalizers.english_numbers import ORDINALS, SMALL
from earmark.scoring.normalizers.memo import Memo
from earmark.scoring.normalizers.vocabulary import Vocabulary
from earmark.scoring.normalizers.word_sums import Lexicon, as_lines, batches, word_sums
from earmark.scoring.units import has_character_units, mixed_units

# The roles of words. `s` is a whole number below 100, `y` may be a year, and `n` is any other number. `1` is
# often no number, like "un" and "segundo". `u` is a unit, `b` one that comes before its number, and `c` the
# word for hours on a clock. `l` links, like "per" and "de", and `t` ends a unit's name, as in "por ciento".
# `m` is a month and `-` a minus sign. After an `x`, neither "one" nor the word for minus is one: "no one".
_UNIT = "(?:l{0,2}[uc]|l{1,2}t)"
_DATE = "m[s1](?:l?y)?(?![s1uc])|(?:sl?|1l)m(?:l?y)?|1?ml?y"
_AMOUNT = f"[s1]cs(?![s1uc])|(?:s[s1]*|1[s1]+|[yn]){_UNIT}*|1{_UNIT}+"
_NUMBER = f"{_DATE}|b?(?:(?<!x)-)?(?:{_AMOUNT}|(?<=b)1)"

_ENGLISH_UNITS = """percent point points celsius fahrenheit yen won pence am pm day days week weeks month
    months year years second minute hour half halves quarter quarters thirds fourths fifths eighths tenths"""
_BEFORE_A_PRONOUN = "the this that no any some every each which another other next last good little big"


class NumberFinder(ABC):
    """Finds the numbers of one language."""

    @abstractmethod
    def spans(self, texts: Sequence[str], clips: Sequence[int], vocabulary: Vocabulary) -> Ints:
        """Returns the start and stop of each number in those clips' texts, as positions."""

    def parted(self, spans: Ints, texts: Sequence[str], cuts: Ints, vocabulary: Vocabulary) -> Ints:
        """Reads each span with some of those sorted positions inside it again, piece by piece."""
        firsts, lasts = cuts.searchsorted(spans[:, 0], "right"), cuts.searchsorted(spans[:, 1])
        found = [spans[firsts >= lasts]]
        for at in np.flatnonzero(firsts < lasts).tolist():
            edges = np.array([spans[at, 0], *cuts[firsts[at] : lasts[at]], spans[at, 1]])
            units = mixed_units(texts[clip_of(int(edges[0]))])
            pieces = [" ".join(units[start:stop]) for start, stop in pairwise(unit_of(edges).tolist())]
            own = self.spans(pieces, range(len(pieces)), vocabulary)
            found.append(edges[clip_of(own)] + unit_of(own))
        return np.concatenate(found)

    @abstractmethod
    def may_change_a_number(self, unit: str) -> bool:
        """Tells whether writing this word or character can make a number, or make one longer."""

    @abstractmethod
    def value(self, units: Sequence[str]) -> Hashable:
        """Returns what two ways of writing one number have in common."""


class SpacedNumbers(NumberFinder):
    """Finds numbers by the role of each word, in a language whose numbers are normalised to digits.

    Args:
        roles: The words of each role, other than those in digits. A word has the last role that lists it.
        plain: Gives a word without an inflection that leaves its value the same.
        one_counts: Whether "one" alone is a number, as it is where the article is another word.
    """

    def __init__(
        self, roles: Mapping[str, Iterable[str]], plain: Callable[[str], str], *, one_counts: bool = False
    ) -> None:
        known = {word: role for role, words in roles.items() for word in words}
        self._role = Memo[str](lambda word: known.get(word) or _role_of_digits(word)).__getitem__
        # Passing over other words in one step is many times quicker than trying the pattern at each.
        self._pattern = re.compile(f"[^-1bmnsy]*+(?:({_NUMBER}{'|-1|(?<!x)1' * one_counts})|.|$)".encode())
        self._numerals = Lexicon(word for word, role in known.items() if role in "sn1")
        self._plain = plain

    def spans(self, texts: Sequence[str], clips: Sequence[int], vocabulary: Vocabulary) -> Ints:
        clips = list(compress(clips, self._may_have_numerals([texts[at] for at in clips])))
        own = map(texts.__getitem__, clips)
        units = vocabulary.number(
            [" ".join(mixed_units(text)) if has_character_units(text) else text for text in own]
        )
        roles = units.map(self._role, "S1")
        roles[units.ends] = b"\n"
        spans = spans_of(self._pattern, roles.tobytes())
        owners = units.texts_at(spans[:, :1])
        positions: Ints = position(np.array(clips, dtype=np.int64)[owners], spans - units.starts[owners])
        return positions

    def _may_have_numerals(self, texts: Sequence[str]) -> Iterator[bool]:
        """Sieves the texts in bulk, since most have no number."""
        for batch in batches(map(len, texts)):
            words = word_sums(as_lines(texts[batch]))
            is_numeral = self._numerals.may_hold(words) | (words.first_bytes - ord("0") < 10)
            yield from (np.bincount(words.texts[is_numeral], minlength=batch.stop - batch.start) > 0).tolist()

    def may_change_a_number(self, unit: str) -> bool:
        return self._role(unit) not in " xl"

    def value(self, units: Sequence[str]) -> Hashable:
        roles = "".join(map(self._role, units))
        words = [self._plain(word) for word, role in zip(units, roles, strict=True) if role != "l"]
        return tuple(sorted(words) if "m" in roles else words)


@cache
def number_finder(language: str | None) -> NumberFinder | None:
    """Returns the finder for text that `auto` has normalised, or None if the language has no number rules."""
    if language == "en":
        return _english()
    if not language or not has_number_rules(language):
        return None
    from earmark.scoring.entities.numbers_by_language import finder_for

    return finder_for(language)


def _english() -> NumberFinder:
    from earmark.scoring.normalizers.english_quantities import UNITS

    roles = {
        "u": [*UNITS.values(), *_ENGLISH_UNITS.split()],
        "s": SMALL,
        "n": [*ORDINALS.values(), "dozen", "hundreds", "thousands", "millions", "billions"],
        "1": ["one"],
        "l": ["per", "basis", "percentage"],
        "m": MONTHS,
        "-": ["minus"],
        "x": _BEFORE_A_PRONOUN.split(),
    }
    return SpacedNumbers(
        roles, lambda word: word.removesuffix("s") if word.isalpha() else word, one_counts=True
    )


def _role_of_digits(word: str) -> str:
    if not word[:1].isdigit():
        return " "
    whole = word.partition("-")[0].rstrip(".")
    if whole.isdigit() and len(whole) in (1, 2, 4):
        return "y" if len(whole) == 4 else "s"
    return "n"
