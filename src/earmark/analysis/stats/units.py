"""Which stretches of speech count as independent samples, and any figure's totals over them.

    units = units_of(evaluation, clips)            # a mask or indices; by default, all with a reference
    interval(units.errors(series))                 # of the headline rate
    units.difference(a, b, both)
    interval(units.totals(score * seconds, seconds))    # a weighted mean is a pooled ratio too

`interval` and `paired_difference` are in `jackknife.py`. Verdicts start from `samples.py`.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from earmark.analysis.evaluation import Evaluation, Series
from earmark.analysis.stats.jackknife import Difference, Totals, paired_difference
from earmark.arrays import Floats, Ints, Mask
from earmark.config.decision import Unit
from earmark.errors import InputError
from earmark.scoring.metrics.base import Metric
from earmark.scoring.metrics.edit_rates import CER
from earmark.transcript import as_transcript

FEWEST_WORDS = 250
"""The fewest words that are cut into blocks."""
_FEW_UNITS = 5
_MOST_BLOCKS = 30
_CHARACTERS_A_WORD = 2
"""How many characters count as a word, in the languages that are scored by character."""
WORDS_A_SECOND = 2.5
"""How many words a second of speech counts as, where there is no text to count."""


@dataclass(frozen=True, eq=False)
class Units:
    """A division of some clips into independent samples: speakers, recordings, clips or blocks."""

    kind: Unit
    count: int
    clips: Ints
    """Indices of the clips that are covered."""
    starts: Floats
    ends: Floats
    """Where each of those clips lies among the units. A clip may span several blocks."""
    metric: Metric
    """What `errors` and `difference` count: the headline, unless replaced."""
    _divided: dict[tuple[Series, Metric, int], Totals | None] = field(default_factory=dict)

    def count_in(self, mask: Mask) -> int:
        """Returns how many units hold any of those clips."""
        return self.count if self.kind == "block" else len({*self.starts[mask[self.clips]].tolist()})

    def totals(
        self, amounts: NDArray[Any], sizes: NDArray[Any], mask: Mask | None = None, *, counted: bool = False
    ) -> Totals:
        """Sums two per-clip columns over the units. Here a clip is never divided."""
        kept = slice(None) if mask is None else mask[self.clips]
        amounts, sizes = (self._summed(column[self.clips], kept) for column in (amounts, sizes))
        return Totals(amounts, sizes, counted)

    def errors(self, series: Series, mask: Mask | None = None, metric: Metric | None = None) -> Totals:
        """A metric's errors and reference units, on those clips of `mask` that the series has scored."""
        metric = metric or self.metric
        counts = series.counts(metric)[self.clips]
        kept = series.scored[self.clips] if mask is None else series.scored[self.clips] & mask[self.clips]
        spanning = np.flatnonzero(kept & (self.ends > np.floor(self.starts) + 1)).tolist()
        divided = {at: parts for at in spanning if (parts := self._parts(series, metric, at))}
        kept[list(divided)] = False
        errors, sizes = self._summed(counts.errors, kept), self._summed(counts.size, kept)
        for at, parts in divided.items():
            blocks = slice(first := int(self.starts[at]), first + len(parts.sizes))
            errors[blocks] += parts.amounts
            sizes[blocks] += parts.sizes
        return Totals(errors, sizes, error_size=metric.error_size)

    def difference(self, first: Series, second: Series, mask: Mask | None = None) -> Difference | None:
        """Returns the first's rate less the second's, on those clips of `mask`."""
        return paired_difference(self.errors(first, mask), self.errors(second, mask))

    def _summed(self, column: NDArray[Any], kept: Mask | slice) -> Floats:
        """Sums the kept entries of a column over the units. Both have an entry for each covered clip."""
        return np.bincount(self.starts[kept].astype(np.intp), column[kept], self.count).astype(float)

    def _parts(self, series: Series, metric: Metric, at: int) -> Totals | None:
        """One clip's totals in each block that it spans. None where the metric keeps clips whole."""
        key = series, metric, at
        if key not in self._divided:
            self._divided[key] = None
            if places := metric.places(*series.pairs(int(self.clips[at]))):
                start, width = self.starts[at] % 1, self.ends[at] - self.starts[at]
                blocks = math.ceil(self.ends[at]) - int(self.starts[at])
                sizes, errors = (
                    np.histogram(start + width * each, blocks, (0, blocks), weights=weights)[0]
                    for each, weights in (
                        (places.units, places.unit_weights),
                        (places.errors, places.error_weights),
                    )
                )
                self._divided[key] = Totals(errors.astype(float), sizes.astype(float))
        return self._divided[key]


def units_of(evaluation: Evaluation, clips: Mask | Ints | None = None, unit: Unit | None = None) -> Units:
    """Divides clips into units: speakers, else recordings, else clips; within one recording, blocks.

    `--unit` overrides the choice.
    """
    clips = evaluation.has_reference if clips is None else clips
    indices = np.flatnonzero(clips) if clips.dtype == np.bool_ else clips.astype(np.int64)
    groups = _groups_of(evaluation)
    kind = unit or _chosen_unit(evaluation, groups, indices)
    if kind == "block":
        return _blocks(evaluation, units_of(evaluation, indices, "recording"))
    labels, codes = np.unique(groups[kind][indices], return_inverse=True)
    return Units(kind, len(labels), indices, codes.astype(float), codes.astype(float), evaluation.headline)


def _chosen_unit(evaluation: Evaluation, groups: dict[str, Ints], clips: Ints) -> Unit:
    asked = evaluation.config.decision.unit
    if asked != "auto" and (asked in ("clip", "block") or _distinct(groups[asked], clips) > 1):
        return asked
    recordings = _distinct(groups["recording"], clips)
    speakers = _distinct(groups["speaker"], clips) if "speaker" in groups else 0
    if speakers >= (2 if recordings > 1 else _FEW_UNITS):
        return "speaker"
    return "block" if recordings < 2 else "recording" if recordings < len(clips) else "clip"


def _distinct(labels: Ints, clips: Ints) -> int:
    return len(np.unique(labels[clips], return_counts=True)[0])


_groups: WeakKeyDictionary[Evaluation, dict[str, Ints]] = WeakKeyDictionary()


def _groups_of(evaluation: Evaluation) -> dict[str, Ints]:
    """For each kind of unit, a number for each clip. A clip with no speaker goes with its recording."""
    if evaluation not in _groups:
        clips = evaluation.clips
        own = np.arange(len(clips))
        recordings = _numbered((clip.recording for clip in clips), own)
        groups = {"clip": own, "recording": recordings}
        speakers = _numbered((clip.metadata.get("speaker") for clip in clips), recordings)
        if (speakers != recordings).any():
            groups["speaker"] = speakers
        elif evaluation.config.decision.unit == "speaker":
            raise InputError("--unit speaker needs a 'speaker' field in the input, and no clip has one.")
        _groups[evaluation] = groups
    return _groups[evaluation]


def _numbered(labels: Iterable[object], otherwise: Ints) -> Ints:
    seen: dict[str, int] = {}
    codes = np.array([-1 if x is None or x == "" else seen.setdefault(str(x), len(seen)) for x in labels])
    return np.where(codes < 0, otherwise, codes + otherwise.max(initial=0) + 1).astype(np.int64)


def block_count(words: int) -> int:
    """Returns how many blocks to cut so many words into.

    With more speech blocks grow longer as well as more, since errors come in spells. Too little is one.
    """
    return 1 if words < FEWEST_WORDS else min(math.isqrt(words // 25), _MOST_BLOCKS)


def _blocks(evaluation: Evaluation, recordings: Units) -> Units:
    """Cuts the reference into blocks of equal length, in the order spoken."""
    order, words = spoken_order(evaluation, recordings)
    starts, ends, count = into_blocks(np.zeros_like(order), words)
    return Units("block", count, recordings.clips[order], starts, ends, evaluation.headline)


def into_blocks(groups: Ints, words: Floats) -> tuple[Floats, Floats, int]:
    return cut(groups, words, block_count(int(words.sum())))


def cut(groups: Ints, sizes: Floats, wanted: int) -> tuple[Floats, Floats, int]:
    """Cuts each group into equal pieces, none longer than the whole over `wanted`.

    Each item has a size and a group, and the groups come in order. Returns where each item starts and ends
    among the pieces, and how many pieces there are.
    """
    totals = np.bincount(groups, sizes)
    pieces = np.maximum(np.ceil(totals * wanted / (sizes.sum() + 1e-6)), 1)
    stretch = (pieces / (totals + 1e-6))[groups]
    before = np.cumsum(sizes) - sizes - (np.cumsum(totals) - totals)[groups]
    starts = (np.cumsum(pieces) - pieces)[groups] + before.clip(0) * stretch
    return starts, starts + sizes * stretch, max(int(pieces.sum()), 1)


_spoken: WeakKeyDictionary[Evaluation, tuple[Floats, Floats]] = WeakKeyDictionary()


def spoken_order(evaluation: Evaluation, units: Units) -> tuple[Ints, Floats]:
    """The order of the units' clips, unit by unit as they were spoken, and their words in that order."""
    if evaluation not in _spoken:
        split, every = evaluation.edit_rate.split, map(evaluation.prepared, range(len(evaluation.clips)))
        sizes = np.array([len(split(references.texts[index])) for references, index in every], dtype=float)
        for clip in np.flatnonzero(sizes == 0).tolist():
            turns = as_transcript(evaluation.references[clip]).speaker_turns
            sizes[clip] = WORDS_A_SECOND * sum(turn.end - turn.start for turn in turns)
        offsets = np.array([clip.offset for clip in evaluation.clips], dtype=float)
        _spoken[evaluation] = offsets, sizes / (_CHARACTERS_A_WORD if evaluation.edit_rate is CER else 1)
    offsets, words = (column[units.clips] for column in _spoken[evaluation])
    order = np.lexsort((offsets, _groups_of(evaluation)["recording"][units.clips], units.starts))
    return order, words[order]
