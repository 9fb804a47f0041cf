"""A first look at what each system wrote. The page has the error explorer in its place."""

from collections.abc import Iterator

from earmark.analysis.evaluation import Evaluation
from earmark.analysis.findings import Findings
from earmark.rendering.blocks import Block, Paragraph, Section, Subheading, Table
from earmark.rendering.figures import shortened
from earmark.transcript import Text, plain

_CLIPS_SHOWN = 20
_CHARACTERS_SHOWN = 3000


def sections(findings: Findings, evaluation: Evaluation) -> Iterator[Section]:
    total = len(evaluation.clips)
    which = f"These are the first {_CLIPS_SHOWN} of {total:,} clips. " if total > _CLIPS_SHOWN else ""
    blocks: list[Block] = [Paragraph(f"{which}Every transcript is in full under transcripts/.", "small")]
    for index, clip in enumerate(evaluation.clips[:_CLIPS_SHOWN]):
        rows = [] if clip.reference is None else [["reference", _opening(clip.reference)]]
        for name in evaluation.names:
            attempt = evaluation.data.attempts(name)[index]
            rows.append(
                [name, _opening(attempt.transcript) if attempt.status == "ok" else f"({attempt.status})"]
            )
        blocks += [Subheading(clip.id), Table(["from", "text"], rows, text_columns=2)]
    yield Section("transcripts", "Transcripts", blocks)


def _opening(text: Text | None) -> str:
    return shortened(plain(text), _CHARACTERS_SHOWN)
