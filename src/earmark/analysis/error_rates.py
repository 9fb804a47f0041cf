"""The counts and rates that every table of errors has, be its rows systems, conditions or slices."""

from typing import Any

from earmark.analysis.evaluation import Series
from earmark.analysis.finding import Finding
from earmark.analysis.stats.jackknife import Interval, interval
from earmark.analysis.stats.units import Units
from earmark.arrays import Ints, Mask


class ErrorRates(Finding, frozen=True, kw_only=True):
    """Being keyword-only, these come after the fields that name a row."""

    clips: int
    failed: int
    ref_words: int
    substitutions: int
    deletions: int
    insertions: int
    wer: float | None
    wer_interval: Interval | None
    cer: float | None
    cer_interval: Interval | None

    def rate(self, measure: str) -> tuple[float | None, Interval | None]:
        return (self.cer, self.cer_interval) if measure == "cer" else (self.wer, self.wer_interval)


def error_rates(series: Series, units: Units, attempted: Mask | Ints) -> dict[str, Any]:
    """The fields of `ErrorRates`. The rates are over the clips that `units` covers and the series scored."""
    failed = series.failed[attempted]
    scored = units.clips[series.scored[units.clips]]
    words = series.words[scored]
    return {
        "clips": len(failed),
        "failed": int(failed.sum()),
        "ref_words": int(words.size.sum()),
        "substitutions": int(words.substitutions.sum()),
        "deletions": int(words.deletions.sum()),
        "insertions": int(words.insertions.sum()),
        "wer": words.rate,
        "wer_interval": interval(units.errors(series, measure="wer")),
        "cer": series.chars[scored].rate,
        "cer_interval": interval(units.errors(series, measure="cer")),
    }
