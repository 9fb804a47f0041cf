"""One system's texts beside the references, counted in words, characters and mixed units."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence, Set
from dataclasses import replace
from functools import cached_property
from itertools import compress, count, repeat
from operator import attrgetter, countOf, is_not, itemgetter, ne
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from rapidfuzz.distance import Postfix, Prefix

from earmark.arrays import Ints, Mask
from earmark.scoring import alignment
from earmark.scoring.alignment import Alignment, align, comparer
from earmark.scoring.counts import Counts
from earmark.scoring.edit_table import Confused, EditLog, EditTable, mixed_edits
from earmark.scoring.units import (
    characters,
    has_character_units,
    mixed_units,
    not_ascii,
    one_character_each,
    only_character_units,
)
from earmark.transcript import Text

Omitted: TypeAlias = list[tuple[int, str]]
"""The optional words that a hypothesis left out, in order, each with its place in the whole reference."""


class _Differences(NamedTuple):
    """The pairs that differ, less the words that both texts begin and end with: some 40% of the text."""

    clips: Mask
    refs: list[str]
    hyps: list[str]
    starts: list[int]
    """How many characters were left off the start of each."""


class TextLengths(NamedTuple):
    """The characters and the spaces of each of some normalised texts."""

    texts: Sequence[str]
    characters: Ints
    spaces: Ints

    @classmethod
    def of(cls, texts: Sequence[str]) -> "TextLengths":
        return cls(texts, _ints(map(len, texts)), _ints(map(str.count, texts, repeat(" "))))

    def changed_to(self, texts: Sequence[str]) -> "TextLengths":
        """Measures as many other texts, of which most are these."""
        changed = list(compress(count(), map(is_not, texts, self.texts)))
        characters, spaces = self.characters.copy(), self.spaces.copy()
        _, characters[changed], spaces[changed] = self.of([texts[at] for at in changed])
        return TextLengths(texts, characters, spaces)


class Tally:
    """Counts one system's errors in each clip.

    Words, characters and mixed units are each aligned when they are first asked for.
    """

    def __init__(
        self,
        refs: list[str],
        hyps: list[str],
        partial: dict[int, str],
        searched: dict[int, Alignment],
        confusions_in: Mask | None = None,
        omitted: dict[int, Omitted] | None = None,
        lengths: TextLengths | None = None,
    ) -> None:
        self.refs, self.hyps = refs, hyps
        """The normalised text of each pair: the chosen readings, and compounds as the reference has them."""
        self.partial = partial
        """For each clip whose reference covers only part of the recording, the stretch that was scored."""
        self.searched = searched
        """The alignments that are not plain edit distance, because of alternatives or sclite's costs."""
        self.omitted = {index: words for index, words in (omitted or {}).items() if words}
        """The words that `refs` lacks because they were free to omit. They count in the length."""
        self.reordered: dict[int, tuple[Text, Text]] = {}
        """The two sides that were normalised, where those are not as given, because people spoke at once."""
        self.untangled: dict[int, str] = {}
        """For each reference that was reordered, the hypothesis's words in the order that it had."""
        self.memo: dict[Hashable, Any] = {}
        """What metrics have worked out about these pairs and share with each other."""
        self._reworded: dict[int, tuple[str, str]] = {}
        self._confusions_in = confusions_in
        self._differences = _differences(refs, hyps)
        _, self._lengths, self._spaces = lengths.changed_to(refs) if lengths else TextLengths.of(refs)

    @cached_property
    def words(self) -> Counts:
        """The errors in words."""
        sizes = self._spaces + (self._lengths > 0)
        if self._confusions_in is None:
            words = _counted(sizes, self._differences, lambda texts: map(str.split, texts))
        else:
            has_said, has_written = self._log.units.T > 0
            kinds = has_said & has_written, ~has_written, ~has_said
            words = Counts(sizes, *(np.bincount(self._log.clips[own], minlength=len(sizes)) for own in kinds))
        words[list(self.searched)] = Counts.of([found.row for found in self.searched.values()]).columns
        words.size[list(self.omitted)] += _ints(map(len, self.omitted.values()))
        words.size[list(self._reworded)] += self._units_lost(str.split, self._reworded)
        return words

    def keep_lengths(self, texts: dict[int, tuple[str, str]]) -> None:
        """Takes some references, normalised as given and as compared, and counts them at their given length.

        Words normalise by their neighbours, so else a reference's length would depend on the system.
        """
        self._reworded |= texts

    def _units_lost(self, split: Callable[[str], Sequence[str]], clips: Iterable[int]) -> Ints:
        pairs = (self._reworded.get(index, ("", "")) for index in clips)
        return _ints(len(split(given)) - len(split(reordered)) for given, reordered in pairs)

    @cached_property
    def _log(self) -> EditLog:
        """The edits by word. Their places count from the start of what `_differences` kept."""
        return _logged(self._differences, str.split)

    @cached_property
    def chars(self) -> Counts:
        """The errors in characters. Spaces are not counted."""
        sizes = self._lengths - self._spaces
        sizes[list(self.omitted)] += _ints(sum(len(word) for _, word in own) for own in self.omitted.values())
        sizes[list(self._reworded)] += self._units_lost(characters, self._reworded)
        return _counted(sizes, self._differences, _without_spaces)

    @cached_property
    def _with_character_units(self) -> list[int]:
        """The clips in which either side has a letter of a script that is scored by character."""
        others = sorted({at for side in (self.refs, self.hyps) for at in not_ascii(side)})
        return [index for index in others if has_character_units(self.refs[index] + self.hyps[index])]

    @cached_property
    def mixed(self) -> Counts:
        """The errors in mixed units: characters of Chinese, Japanese, Korean or Thai, and words of other
        scripts.
        """
        by_character: list[int] = []
        clips: list[int] = []
        for index in self._with_character_units:
            (by_character if only_character_units(self.refs[index] + self.hyps[index]) else clips).append(
                index
            )
        refs, hyps = ([side[index] for index in clips] for side in (self.refs, self.hyps))
        if not by_character and not clips:
            return self.words
        counts = Counts.concatenate([self.words])
        counts[by_character] = self.chars[by_character].columns
        units = one_character_each(*refs, *hyps)
        sizes = _ints(map(len, units[: len(refs)])) + self._units_lost(mixed_units, clips)
        sizes += _ints(sum(len(mixed_units(word)) for _, word in self.omitted.get(at, ())) for at in clips)
        counts[clips] = _counted(sizes, _differences(units[: len(refs)], units[len(refs) :]), iter).columns
        return counts

    def align(self, index: int) -> Alignment:
        """Aligns one pair by word. An omitted word is a step that is no error, and has no hypothesis."""
        found = self.searched.get(index) or align(self.refs[index].split(), self.hyps[index].split())
        return found.with_omitted(self.omitted[index]) if index in self.omitted else found

    def whole_reference(self, index: int) -> str:
        """Returns one normalised reference with its omitted words put back."""
        if index not in self.omitted:
            return self.refs[index]
        words = self.refs[index].split()
        for at, word in self.omitted[index]:
            words.insert(at, word)
        return " ".join(words)

    def is_plain(self, index: int) -> bool:
        """Tells whether a pair's alignment is just the edit distance between its two texts."""
        return index not in self.searched and index not in self.omitted

    def confusions_by(self, split: Callable[[str], Sequence[str]], clips: Mask) -> dict[Confused, int]:
        """Counts how often each error was made in those clips, in other units than words."""
        log = _logged(self._differences, split)
        return log[clips[log.clips]].confusions()

    @cached_property
    def confusions(self) -> dict[Confused, int]:
        """How often each error was made, in the clips of `confusions_in`."""
        return self.commonest_confusions(None)

    def commonest_confusions(self, most: int | None) -> dict[Confused, int]:
        """Returns a part of `confusions` that has at least the `most` commonest, or all of it."""
        if (clips := self._confusions_in) is None:
            return {}
        steps = (step for at, found in self.searched.items() if clips[at] for step in found.steps)
        confusions = Counter((ref or "", hyp or "") for op, ref, hyp in steps if op != "ok")
        plainly = clips.copy()
        plainly[list(self.searched)] = False
        confusions.update(self._log[plainly[self._log.clips]].confusions(None if confusions else most))
        return confusions

    @cached_property
    def edits(self) -> EditTable:
        """Every edit, in mixed units."""
        return self._edits_in(self._differences.clips)

    def edits_near(self, words: Set[str]) -> EditTable:
        """Returns a table that has at least the clips in which one of those words is edited."""
        if self._confusions_in is None or len(self._with_character_units) > len(self.refs) / 2:
            return self.edits
        is_wanted = np.zeros(len(self.refs), dtype=bool)
        is_wanted[self._with_character_units] = is_wanted[self._log.clips[self._log.involves(words)]] = True
        return self._edits_in(is_wanted & self._differences.clips)

    def _edits_in(self, is_wanted: Mask) -> EditTable:
        """Makes the table of some differing pairs. Those that were logged by word are not aligned again."""
        if self._confusions_in is None:
            return EditTable.between(self.refs, self.hyps, np.flatnonzero(is_wanted).tolist())
        by_word = is_wanted.copy()
        by_word[self._with_character_units] = False
        starts = compress(self._differences.starts, by_word[self._differences.clips].tolist())
        skipped = np.zeros(len(self.refs), dtype=np.int64)
        skipped[by_word] = _ints(
            map(str.count, compress(self.refs, by_word.tolist()), repeat(" "), repeat(0), starts)
        )
        log = self._log[by_word[self._log.clips]]
        log = replace(log, places=log.places + skipped[log.clips, None])
        if others := np.flatnonzero(is_wanted & ~by_word).tolist():
            log = log.merged(mixed_edits(self.refs, self.hyps, others))
        return EditTable.of(self.refs, self.hyps, log)


def _differences(refs: Sequence[str], hyps: Sequence[str]) -> _Differences:
    """Keeps the pairs that differ, less the words that both texts begin and end with.

    An alignment matches those words anyway, and splitting them off is most of its cost.
    """
    differs = list(map(ne, refs, hyps))
    found = _Differences(np.array(differs, dtype=bool), [], [], [])
    same_start, same_end, long = Prefix.similarity, Postfix.similarity, alignment.LONG
    for ref, hyp in zip(compress(refs, differs), compress(hyps, differs), strict=True):
        # A long pair stays whole, so that it is cut into the same pieces wherever it is aligned.
        start = 0
        if len(ref) < long:
            start = ref.rfind(" ", 0, same_start(ref, hyp)) + 1
            ref, hyp = ref[start:], hyp[start:]
            if (tail := same_end(ref, hyp)) and (end := ref.find(" ", -tail)) >= 0:
                ref, hyp = ref[:end], hyp[: end - len(ref)]
        found.refs.append(ref)
        found.hyps.append(hyp)
        found.starts.append(start)
    return found


def _logged(differences: _Differences, split: Callable[[str], Sequence[str]]) -> EditLog:
    clips, refs, hyps, _ = differences
    pairs = zip(map(split, refs), map(split, hyps), strict=True)
    return EditLog.of(np.flatnonzero(clips), pairs, comparer(refs))


def _counted(
    sizes: Ints, differences: _Differences, split: Callable[[list[str]], Iterable[Sequence[str]]]
) -> Counts:
    """Counts the errors in the units that `split` gives. `sizes` are the whole references' lengths."""
    clips, refs, hyps, _ = differences
    found = list(map(comparer(refs), split(refs), split(hyps)))
    errors = _ints(map(len, found))
    surplus = _ints(map(attrgetter("dest_len"), found)) - _ints(map(attrgetter("src_len"), found))
    # Edits beyond the difference in length are substitutions, or deletions paired with insertions.
    substitutions = errors - abs(surplus)
    unsure = substitutions > 1
    tag = itemgetter(0)
    substitutions[unsure] = [countOf(map(tag, each.as_list()), "replace") for each in compress(found, unsure)]
    gaps = errors - substitutions
    counts = Counts(sizes, *np.zeros((3, len(sizes)), dtype=np.int64))
    counts[clips] = sizes[clips], substitutions, (gaps - surplus) // 2, (gaps + surplus) // 2
    return counts


def _without_spaces(texts: list[str]) -> Iterable[str]:
    """Gives the `characters` of each text, without the cost of a call for each."""
    return map(str.replace, texts, repeat(" "), repeat(""))


def _ints(numbers: Iterable[int]) -> Ints:
    return np.fromiter(numbers, np.int64)
