"""Each mode's errors beside its built-in delay."""

from collections.abc import Iterator

from earmark.analysis.evaluation import Evaluation
from earmark.analysis.findings import Findings
from earmark.rendering.blocks import Cell, Paragraph, Section, Table
from earmark.rendering.cells import points_cell
from earmark.rendering.figures import UNKNOWN, percent
from earmark.rendering.sections.summary import rate_name


def sections(findings: Findings, evaluation: Evaluation) -> Iterator[Section]:
    if not findings.modes:
        return
    rates = {row.name: row.rate(findings.headline)[0] for row in findings.systems}
    rows: list[list[str | Cell]] = [
        [
            row.system,
            row.mode,
            UNKNOWN if row.delay_seconds is None else f"{row.chunk_seconds:g} s in {row.buffer_seconds:g} s",
            "the whole clip" if row.delay_seconds is None else f"{row.delay_seconds:g} s",
            percent(rates[row.system]),
            points_cell(row.change, row.change_interval),
        ]
        for row in findings.modes
    ]
    columns = [
        "system",
        "mode",
        "chunk in buffer",
        "built-in delay",
        rate_name(findings),
        "points from offline (95%)",
    ]
    about = "The delay is how long a chunk's first sound waits for its buffer to fill. Computing adds to it."
    yield Section("modes", "Modes", [Table(columns, rows, text_columns=2), Paragraph(about, "small")])
