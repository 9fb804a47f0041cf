"""One clip's reference and hypothesis, as tokens that know who said them and when."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple, cast

import numpy as np

from earmark.arrays import Floats, Ints, Mask
from earmark.scoring.alignment import Step
from earmark.scoring.metrics.base import Pairs
from earmark.scoring.metrics.edit_rates import MIXED
from earmark.scoring.numbering import Numbering
from earmark.scoring.speakers.assignment import best_pairs
from earmark.scoring.speakers.matching import aligned_places
from earmark.scoring.tokens import Tokens
from earmark.transcript import as_transcript
from earmark.turns import overlap_groups


class Speech(NamedTuple):
    """One side's tokens, with a number for each spelling and for each speaker."""

    tokens: Tokens
    codes: Ints
    """For each token, a number that both sides give to its spelling."""
    speakers: Ints
    """For each token, the index of its speaker in `labels`."""
    labels: list[str | None]
    """The speakers in the order of their first words. Words without a label are one speaker's, None."""
    required: Mask
    """For each token, whether it counts. An optional word that the system left out does not."""

    def by_speaker(self) -> list[Ints]:
        """Returns the places of each speaker's required tokens."""
        places = np.flatnonzero(self.required)
        order = places[np.argsort(self.speakers[places], kind="stable")]
        ends = np.cumsum(np.bincount(self.speakers[places], minlength=len(self.labels)))
        return np.split(order, ends[:-1]) if self.labels else []


class Conversation:
    """The two sides of one clip as they were scored: normalised, in the readings and order that fit best.

    Tokens are words, or characters in the scripts that are scored by character.
    """

    def __init__(self, pairs: Pairs, index: int) -> None:
        self._references, _, self._tally = pairs
        self._index, self._sources = index, pairs.sources(index)
        self._codes = Numbering[str]()

    @staticmethod
    def of(pairs: Pairs, index: int) -> "Conversation":
        """Returns the clip's conversation, which every metric shares."""
        memo, key = pairs.tally.memo, (Conversation, index)
        if key not in memo:
            memo[key] = Conversation(pairs, index)
        return cast("Conversation", memo[key])

    @cached_property
    def steps(self) -> list[Step]:
        """The alignment of the two sides, whoever spoke."""
        return MIXED.align(self._tally, self._index).steps

    @cached_property
    def reference(self) -> Speech:
        if self._tally.is_plain(self._index):
            return self._speech(0, MIXED.split(self._tally.refs[self._index]))
        steps = [step for step in self.steps if step.ref]
        required = np.array([step.op != "ok" or step.hyp is not None for step in steps], dtype=bool)
        return self._speech(0, [step.ref or "" for step in steps])._replace(required=required)

    @cached_property
    def hypothesis(self) -> Speech:
        return self._speech(1, MIXED.split(self._tally.hyps[self._index]))

    @cached_property
    def step_speakers(self) -> list[str | None]:
        """For each step, who said its reference token. An insertion goes with whoever spoke last."""
        speakers = self.reference.tokens.speakers or [None]
        before = accumulate(step.ref is not None for step in self.steps)
        return [speakers[max(each - 1, 0)] for each in before]

    @cached_property
    def aligned(self) -> tuple[Ints, Ints]:
        """The places, in the reference and in the hypothesis, of the tokens that are right or substituted."""
        if self._tally.is_plain(self._index):
            return aligned_places(self.reference.tokens.texts, self.hypothesis.tokens.texts)
        in_reference = np.array([step.ref is not None for step in self.steps], dtype=bool)
        in_hypothesis = np.array([step.hyp is not None for step in self.steps], dtype=bool)
        return np.flatnonzero(in_hypothesis[in_reference]), np.flatnonzero(in_reference[in_hypothesis])

    @cached_property
    def partners(self) -> Ints:
        """For each of the hypothesis's speakers, the reference's speaker whom it stands for, or -1.

        They are paired one to one, so that the most aligned tokens have the right speaker.
        """
        reference, hypothesis = self.reference, self.hypothesis
        shared = np.zeros((len(reference.labels), len(hypothesis.labels)), dtype=np.int64)
        np.add.at(shared, (reference.speakers[self.aligned[0]], hypothesis.speakers[self.aligned[1]]), 1)
        partners = np.full(len(hypothesis.labels), -1)
        rows, columns = best_pairs(shared)
        partners[columns] = rows
        return partners

    @cached_property
    def speaker_names(self) -> dict[str | None, str | None]:
        """The reference's label for each of the hypothesis's labels that stands for somebody."""
        right = np.unique(self.hypothesis.speakers[self.aligned[1][~self.misattributed]]).tolist()
        return {self.hypothesis.labels[each]: self.reference.labels[self.partners[each]] for each in right}

    @cached_property
    def misattributed(self) -> Mask:
        """For each aligned pair of tokens, whether the hypothesis gives it to the wrong speaker."""
        here, there = self.aligned
        spoke, given = self.reference.speakers[here], self.partners[self.hypothesis.speakers[there]]
        wrong: Mask = given != spoke
        # Where two people say one word at once, the text cannot tell which is which, so the speakers do.
        codes = self.reference.codes[here]
        doubtful = np.flatnonzero(wrong & (codes == self.hypothesis.codes[there]))
        if len(doubtful) and (groups := self._overlap_groups()) is not None:
            words = list(zip(groups[here[doubtful]].tolist(), codes[doubtful].tolist(), strict=True))
            said = Counter(zip(words, spoke[doubtful].tolist(), strict=True))
            for at, key in zip(doubtful, zip(words, given[doubtful].tolist(), strict=True), strict=True):
                wrong[at], said[key] = said[key] <= 0, said[key] - 1
        return wrong

    @cached_property
    def timed(self) -> tuple[Ints, Floats, Floats]:
        """The rightly heard tokens whose times both sides state.

        Gives their places in the reference, their starts and ends there, and how much later the hypothesis
        has each of those.
        """
        reference, hypothesis = self.reference, self.hypothesis
        here, there = self.aligned
        if reference.tokens.spans is None or hypothesis.tokens.spans is None:
            return here[:0], np.empty((0, 2)), np.empty((0, 2))
        kept = reference.tokens.is_measured[here] & hypothesis.tokens.is_measured[there]
        kept &= reference.codes[here] == hypothesis.codes[there]
        spans = reference.tokens.spans[here[kept]]
        return here[kept], spans, (hypothesis.tokens.spans[there[kept]] - spans).round(6)

    def _overlap_groups(self) -> Ints | None:
        """Numbers each reference token by its group of overlapping turns. None if no turns overlap."""
        source, spans = as_transcript(self._references.sources[self._index]), self.reference.tokens.spans
        if spans is None or not (groups := overlap_groups(source)):
            return None
        starts = np.full(max(groups) + 1, np.inf)
        np.minimum.at(starts, groups, [segment.start for segment in source.timed_segments])
        numbers: Ints = np.searchsorted(starts, spans.mean(axis=1), side="right")
        return numbers

    def _speech(self, side: int, texts: Sequence[str]) -> Speech:
        tokens = self._references.link(self._index, self._sources[side], texts)
        codes = self._codes(texts)
        labels = Numbering[str | None]()
        turns = tokens.turns[tokens.first] if texts else codes
        speakers = np.zeros(len(tokens.segments), dtype=np.int64)
        spoken = np.flatnonzero(np.bincount(turns)).tolist()
        speakers[spoken] = labels(tokens.segments[turn].speaker for turn in spoken)
        return Speech(tokens, codes, speakers[turns], list(labels.numbers), np.ones(len(texts), dtype=bool))
