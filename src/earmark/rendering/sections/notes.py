"""How the input was read, and which clips failed or were skipped."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from earmark.analysis.evaluation import Evaluation
from earmark.analysis.findings import Findings
from earmark.records import DECIDED_EARLY
from earmark.rendering.blocks import Bullets, Section
from earmark.rendering.figures import counted, shortened

_REASONS_SHOWN = 5
_REASON_LENGTH = 400


def sections(findings: Findings, evaluation: Evaluation) -> Iterator[Section]:
    notes = [*findings.notes, *(line for name in evaluation.names for line in _unfinished(name, evaluation))]
    if notes:
        yield Section("notes", "Notes", [Bullets(notes)])


def _unfinished(name: str, evaluation: Evaluation) -> Iterator[str]:
    reasons: Counter[tuple[str, str | None]] = Counter()
    noun = "clip" if len(evaluation.data.series) == len(evaluation.names) else "attempt"
    first: dict[tuple[str, str | None], str] = {}
    for key in (key for key in evaluation.data.series if key[0] == name):
        series = evaluation.series(*key)
        for index in np.flatnonzero(~series.ok).tolist():
            attempt = series.attempts[index]
            if attempt.reason == DECIDED_EARLY:
                continue
            reasons[attempt.status, attempt.reason] += 1
            first.setdefault((attempt.status, attempt.reason), attempt.clip)
    for (status, reason), times in reasons.most_common(_REASONS_SHOWN):
        example = first[status, reason] + (", …" if times > 1 else "")
        why = shortened(reason or "no reason given", _REASON_LENGTH)
        yield f"{name}: {counted(times, noun)} {status} ({example}): {why}"
    if len(reasons) > _REASONS_SHOWN:
        yield f"{name}: {counted(len(reasons) - _REASONS_SHOWN, 'more reason')} in clips.jsonl."
