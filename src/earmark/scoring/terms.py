"""Recall and precision of the user's key terms."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from earmark.arrays import Mask
from earmark.scoring.alignment import edits
from earmark.scoring.compounds import may_join
from earmark.scoring.counts import Hits
from earmark.scoring.scorer import References
from earmark.scoring.tally import Tally
from earmark.scoring.units import mixed_units


def term_hits(references: References, tally: Tally, scored: Mask) -> dict[str, Hits]:
    """A term is correct where all of it is in the reference and aligned, unbroken, with the same words."""
    finders = {language: _Finder(references, language) for language in set(references.languages)}
    correct: Counter[str] = Counter()
    expected: Counter[str] = Counter()
    given: Counter[str] = Counter()
    for index in np.flatnonzero(scored).tolist():
        ref, hyp = mixed_units(tally.refs[index]), mixed_units(tally.hyps[index])
        finder = finders[references.languages[index]]
        wanted, found = list(finder.find(ref)), set(finder.find(hyp))
        expected.update(term for term, _, _ in wanted)
        given.update(term for term, _, _ in found)
        if wanted and found:
            blocks = edits(ref, hyp).as_matching_blocks()
            partner = {block.a + k: block.b + k for block in blocks for k in range(block.size)}
            correct.update(
                term for term, first, last in wanted if (term, partner.get(first), partner.get(last)) in found
            )
    return {term: Hits(correct[term], expected[term], given[term]) for term in references.scorer.terms}


class _Finder:
    """The terms as one language's rules spell them, filed under their first unit."""

    def __init__(self, references: References, language: str | None) -> None:
        normalizer, terms = references.scorer.normalizer, list(dict.fromkeys(references.scorer.terms))
        self._spellings: dict[str, list[tuple[str, list[str]]]] = defaultdict(list)
        for term, text in zip(terms, normalizer.normalize_all(terms, language), strict=True):
            units = mixed_units(text)
            for spelling in _compound_spellings(units) if normalizer.merges_compounds else [units]:
                if spelling:
                    self._spellings[spelling[0]].append((term, spelling))

    def find(self, units: Sequence[str]) -> Iterator[tuple[str, int, int]]:
        """Each term, with the places of its first and last units."""
        for at, unit in enumerate(units):
            for term, spelling in self._spellings.get(unit, ()):
                if units[at : at + len(spelling)] == spelling:
                    yield term, at, at + len(spelling) - 1


def _compound_spellings(words: list[str]) -> Iterator[list[str]]:
    """The words, then each with one split or join, as a reference may spell a term either way."""
    yield words
    for at, word in enumerate(words):
        if at + 1 < len(words) and may_join(words[at : at + 2]):
            yield [*words[:at], word + words[at + 1], *words[at + 2 :]]
        for cut in range(1, len(word)):
            if may_join([word[:cut], word[cut:]]):
                yield [*words[:at], word[:cut], word[cut:], *words[at + 1 :]]
