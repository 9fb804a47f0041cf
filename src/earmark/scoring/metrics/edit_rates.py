"""Edits over reference units: the word, character and mixed error rates."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import attrgetter

import numpy as np

from earmark.scoring.alignment import Alignment, align, list_edits
from earmark.scoring.counts import Counts
from earmark.scoring.edit_table import position, unit_of
from earmark.scoring.metrics.base import Metric, Pairs, Places
from earmark.scoring.tally import Tally
from earmark.scoring.units import characters, mixed_units


@dataclass(frozen=True, eq=False)
class EditRate(Metric):
    """A metric that divides the edits between two texts by the length of the reference."""

    name: str
    label: str
    unit: str
    split: Callable[[str], Sequence[str]]
    """Cuts a normalised text into its units."""
    counts_in: Callable[[Tally], Counts]

    def count(self, pairs: Pairs) -> Counts:
        return self.counts_in(pairs.tally)

    def align(self, tally: Tally, index: int) -> Alignment:
        """Aligns one reference and hypothesis in these units."""
        reference, hypothesis = tally.refs[index], tally.hyps[index]
        units = self.split(reference), self.split(hypothesis)
        return tally.align(index) if units == (reference.split(), hypothesis.split()) else align(*units)

    def places(self, pairs: Pairs, index: int) -> Places:
        tally = pairs.tally
        if not tally.is_plain(index) and self.count(pairs) is tally.words:
            ops = np.array([step.op for step in tally.align(index).steps])
            before = (np.cumsum(ops != "ins") - (ops != "ins"))[ops != "ok"]
            size = int(np.count_nonzero(ops != "ins"))
        elif self.count(pairs) is tally.words is tally.mixed:
            side = tally.edits.reference
            spans = (
                (each, *each.searchsorted([position(index), position(index + 1)]))
                for each in (side.edited, side.gaps)
            )
            before = np.sort(unit_of(np.concatenate([each[start:stop] for each, start, stop in spans])))
            size = int(tally.words.size[index])
        else:
            reference = self.split(tally.refs[index])
            before = np.array([at for _, at, _ in list_edits(reference, self.split(tally.hyps[index]))])
            size = len(reference)
        errors = np.minimum(before, size - 1).clip(0)
        return Places((np.arange(size) + 0.5) / max(size, 1), (errors + 0.5) / max(size, 1))


WER = EditRate("wer", "WER", "word", str.split, attrgetter("words"))
CER = EditRate("cer", "CER", "character", characters, attrgetter("chars"))
MIXED = EditRate("mixed", "mixed error rate", "token", mixed_units, attrgetter("mixed"))
