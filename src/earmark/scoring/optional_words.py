"""The words of an English reference that a system may leave out, such as its stutters.

They depend on the reference alone, and still count in its length, which is thus the same for all systems.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, compress, count, groupby, pairwise
from operator import attrgetter, eq

import numpy as np

from earmark.scoring.alignment import edits
from earmark.scoring.normalizers.english_numbers import NUMBER_WORDS
from earmark.scoring.normalizers.word_sums import as_lines, batches, word_sums
from earmark.sound_tags import without_sound_tags
from earmark.transcript import Choice, Lattice, Transcript, first_reading

LONGEST_REPEAT = 3
_REPEAT_LENGTHS = range(1, LONGEST_REPEAT + 1)
NEW_SPEAKER = "\u2029"
"""Stands for the space at which somebody else begins. To echo another's word is no stutter."""

# A hyphen that waits for its second half, as in "short- and long-term", cuts nothing off.
_CUT_OFF = re.compile(
    r"[-‐‑](?<=[^\W\d].)(?=[,.?!…\"”]*(?:\s|$))(?!,?(?: \w+-,?)* (?:and|or|to|and/or|&) \w+-\w)"
)
_SENTENCE_END = re.compile(r"[.?!](?<![.A-Z].)[\"”]?\s+(?=\S)")
_NUMBERS = NUMBER_WORDS - {"point"}
_BACK_CHANNELS = frozenset("mhm mm huh yeah yep yup okay oh ah".split())
_ASIDES = {("you", "know"), ("i", "mean"), ("uh", "huh")}
_BEFORE_A_REAL_VERB = frozenset("do did not if as what how would will let".split())


def by_turn(transcript: Transcript) -> str:
    """Returns a transcript's text, with `NEW_SPEAKER` at each change of speaker."""
    turns = [Transcript.of(turn).text for _, turn in groupby(transcript.segments, attrgetter("speaker"))]
    return NEW_SPEAKER.join(turns) if len(turns) > 1 else transcript.text


class OptionalWords:
    """Finds the optional words of normalised references.

    Args:
        normalize: The rules that normalised the references.
        conversational: Whether asides and back-channels are optional too.
    """

    def __init__(self, normalize: Callable[[str], str], conversational: bool) -> None:
        self._normalize, self._conversational = normalize, conversational

    def in_each(self, written: Sequence[str], texts: Sequence[str]) -> dict[int, list[int]]:
        """Returns the places of the optional words, for each of the normalised texts that has any."""
        lengths = _repeat_lengths(texts)
        hyphened = [at for at, text in enumerate(written) if "-" in text or not text.isascii()]
        suspects = sorted({*lengths, *(at for at in hyphened if _has_cut_off(written[at]))})
        found = (
            (index, self.places(written[index], texts[index].split(), lengths.get(index, ())))
            for index in (range(len(texts)) if self._conversational else suspects)
        )
        return {index: places for index, places in found if places}

    def places(self, written: str, words: list[str], lengths: Iterable[int] = _REPEAT_LENGTHS) -> list[int]:
        """Returns the places of the optional words in one text, whose repeats have only those `lengths`."""
        written = without_sound_tags(written)
        optional: set[int] = set()
        if _has_cut_off(written):
            edges = [
                edge for match in _CUT_OFF.finditer(written) for edge in _word_at(written, match.start())
            ]
            bounds = self._words_before(edges, written, words)
            cut_off = chain.from_iterable(map(range, bounds[::2], bounds[1::2]))
            optional.update(at for at in cut_off if not _is_number(words[at]))
        if self._conversational:
            optional.update(_asides(words))
        # "The c- the cat" repeats a word too.
        places = [at for at in range(len(words)) if at not in optional] if optional else range(len(words))
        rest = [words[at] for at in places] if optional else words
        if not (repeats := list(_repeats(rest, _REPEAT_LENGTHS if optional else lengths))):
            return sorted(optional)
        edges = [match.end() for match in _SENTENCE_END.finditer(written)]
        sentence_starts = {0, *self._words_before(edges, written, words)} if edges else ()
        edges = [match.end() for match in re.finditer(NEW_SPEAKER, written)] if NEW_SPEAKER in written else []
        turn_starts = set(self._words_before(edges, written, words) if edges else ())
        for start, stop in repeats:
            if turn_starts and not turn_starts.isdisjoint(
                range(places[start] + 1, places[2 * stop - start - 1] + 1)
            ):
                continue
            # "I saw it. It was red" is no repeat, but "Yes. Yes." is.
            if places[stop] not in sentence_starts or places[start] in sentence_starts:
                optional.update(places[start:stop])
        return sorted(optional)

    def marked(self, written: str, lattice: Lattice) -> Lattice:
        """Makes the optional words of a normalised lattice deletable, as found in its first reading."""
        optional = set(self.places(written, first_reading(lattice).split()))
        parts: list[str | Choice] = []
        start = 0
        for part in lattice:
            words = first_reading([part]).split()
            if isinstance(part, Choice):
                is_optional = words and optional.issuperset(range(start, start + len(words)))
                parts.append(replace(part, deletable=True) if is_optional else part)
            else:
                for is_optional, run in groupby(enumerate(words, start), lambda each: each[0] in optional):
                    text = " ".join(word for _, word in run)
                    parts.append(Choice(((text,),), deletable=True) if is_optional else text)
            start += len(words)
        return parts

    def _words_before(self, edges: list[int], written: str, words: list[str]) -> list[int]:
        """Counts the normalised words before each of some places in the written text."""
        alone: list[str] = []
        counts = []
        for start, stop in pairwise([0, *edges]):
            alone += self._normalize(written[start:stop]).split()
            counts.append(len(alone))
        if alone == words[: len(alone)]:
            return counts
        alone += self._normalize(written[edges[-1] :]).split()
        # Some words, such as those of a number, read otherwise when they are cut apart.
        places = [
            min(run.dest_start + step, run.dest_end)
            for run in edits(alone, words).as_opcodes()
            for step in range(run.src_end - run.src_start)
        ] + [len(words)]
        return [places[at] for at in counts]


def _has_cut_off(written: str) -> bool:
    return ("-" in written or "‐" in written or "‑" in written) and bool(_CUT_OFF.search(written))


def _word_at(written: str, hyphen: int) -> tuple[int, int]:
    """Returns the start and stop of the word that ends with a hyphen."""
    start = hyphen
    while start and (written[start - 1].isalnum() or written[start - 1] in "'’"):
        start -= 1
    return start, hyphen + 1


def _repeats(words: list[str], lengths: Iterable[int]) -> Iterator[tuple[int, int]]:
    """Yields the start and stop of each short phrase that is said again at once."""
    for length in lengths:
        for start in compress(count(), map(eq, words, words[length:])):
            stop = start + length
            if words[start:stop] != words[stop : stop + length]:
                continue
            for at in range(start, stop):
                if _is_number(words[at]) or (len(words[at]) == 1 and _is_spelled(words, at)):
                    break
            else:
                yield start, stop


def _is_number(word: str) -> bool:
    return word in _NUMBERS or word[0].isdigit()


def _is_spelled(words: list[str], at: int) -> bool:
    """Tells whether a letter spells a name or code. "A" and "I" are, beside a letter or a number."""
    if words[at] not in ("a", "i"):
        return True
    near = words[max(at - 1, 0) : at + 3]
    return any(word not in ("a", "i") and (len(word) == 1 or _is_number(word)) for word in near)


def _asides(words: list[str]) -> Iterator[int]:
    for at, word in enumerate(words):
        if word in _BACK_CHANNELS:
            yield at
        elif tuple(words[at : at + 2]) in _ASIDES and _BEFORE_A_REAL_VERB.isdisjoint(words[at - 1 : at]):
            yield from (at, at + 1)


def _repeat_lengths(texts: Sequence[str]) -> dict[int, set[int]]:
    """Sieves many texts at once for those that may hold a repeat, and of how many words."""
    found = defaultdict(set)
    for batch in batches(map(len, texts)):
        text, sums, _ = word_sums(as_lines(texts[batch]))
        for length in _REPEAT_LENGTHS:
            again = sums[length:] == sums[:-length]
            for _ in range(length - 1):
                again = again[1:] & again[:-1]
            for index in (batch.start + text[np.flatnonzero(again)]).tolist():
                found[index].add(length)
    return found
