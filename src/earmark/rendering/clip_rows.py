"""A run's results as flat rows: one for each attempt, or one for each aligned word."""

from collections.abc import Iterator
from typing import Any

from earmark.analysis.evaluation import Evaluation
from earmark.scoring.counts import share
from earmark.transcript import plain


def alignment_rows(evaluation: Evaluation) -> Iterator[dict[str, Any]]:
    """Yields each step of each system's alignments, in the units that are scored."""
    for name in evaluation.names:
        series = evaluation.series(name)
        for clip in series.scored.nonzero()[0].tolist():
            place = {"system": name, "id": evaluation.clips[clip].id}
            for op, reference, hypothesis in evaluation.edit_rate.align(*series.tally(clip)).steps:
                yield place | {"op": op, "reference": reference, "hypothesis": hypothesis}


def clip_rows(evaluation: Evaluation) -> Iterator[dict[str, Any]]:
    """Yields a row in NeMo's format for each attempt.

    Without a reference the rates are disagreement with the baseline, and `basis` says so.
    """
    for key in evaluation.data.series:
        series = evaluation.series(*key)
        words, chars = series.words, series.chars
        columns = (
            series.scored,
            words.size,
            words.substitutions,
            words.deletions,
            words.insertions,
            chars.size,
            chars.errors,
        )
        figures = zip(*(column.tolist() for column in columns), strict=True)
        for clip, attempt, (scored, size, subs, dels, ins, letters, slips) in zip(
            evaluation.clips, series.attempts, figures, strict=True
        ):
            size, letters = (size, letters) if scored else (0, 0)
            row = {
                "system": attempt.system,
                "condition": attempt.condition,
                "repeat": attempt.repeat,
                "id": clip.id,
                "audio_filepath": clip.audio,
                "offset": clip.offset,
                "duration": clip.duration,
                "text": None if clip.reference is None else plain(clip.reference),
                "pred_text": plain(attempt.transcript) if attempt.status == "ok" else None,
                "status": attempt.status,
                "reason": attempt.reason,
                "basis": evaluation.basis,
                "tokens": size if scored else None,
                "errors": subs + dels + ins if scored else None,
                "substitutions": subs if scored else None,
                "deletions": dels if scored else None,
                "insertions": ins if scored else None,
                "wer": share(subs + dels + ins, size),
                "cer": share(slips, letters),
                "ins_rate": share(ins, size),
                "del_rate": share(dels, size),
                "sub_rate": share(subs, size),
            }
            yield row | {name: value for name, value in clip.metadata.items() if name not in row}
