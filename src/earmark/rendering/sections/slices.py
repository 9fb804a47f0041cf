"""Error rates by slice."""

from collections import defaultdict
from collections.abc import Iterator

from earmark.analysis.evaluation import Evaluation
from earmark.analysis.findings import Findings
from earmark.analysis.slices import FEWEST_UNITS, SliceRow
from earmark.rendering.blocks import (
    Axis,
    Block,
    Bullets,
    Cell,
    Chart,
    ChartSeries,
    Paragraph,
    Section,
    Subheading,
    Table,
)
from earmark.rendering.cells import rate_cell
from earmark.rendering.figures import counted, p_value, percent
from earmark.rendering.sections.summary import amount, rate_name, side_metrics, size_heading
from earmark.runfolder.file_names import file_names
from earmark.scoring.metrics import METRICS

_SLICES_LISTED = 30
_SLICES_DRAWN = 12


def sections(findings: Findings, evaluation: Evaluation) -> Iterator[Section]:
    rows = [row for row in findings.slices if row.system != findings.baseline]
    if not rows:
        return
    fields: dict[str, list[SliceRow]] = defaultdict(list)
    slotted = {row.field for row in rows if row.kind == "slot"}
    for row in rows:
        fields[
            f"{row.field}, each value" if row.kind == "class" and row.field in slotted else row.field
        ].append(row)
    gaps = [_gap(row, findings) for row in rows if row.gap]
    tested = {row.field for row in rows if row.gap_tested}
    sample = counted(findings.units, findings.unit)
    no_gap = f"With {sample} to go by, chance could explain each gap between slices."
    blocks: list[Block] = [Bullets(gaps)] if gaps else [Paragraph(no_gap)] if tested else []
    if untested := [field for field in dict.fromkeys(row.field for row in rows) if field not in tested]:
        needs = f"{FEWEST_UNITS} {findings.unit}s or more on each side"
        blocks.append(Paragraph(f"No gap by {' or '.join(untested)} was tested: that takes {needs}."))
    for (title, some), file in zip(fields.items(), file_names(fields), strict=True):
        blocks += [Subheading(f"By {title}"), *_field(title, file, some, findings)]
    yield Section("slices", "Slices", blocks)


def _field(title: str, file: str, rows: list[SliceRow], findings: Findings) -> Iterator[Block]:
    by_slice: dict[str, list[SliceRow]] = defaultdict(list)
    for row in rows:
        by_slice[row.label].append(row)
    labels = list(by_slice)
    if len(labels) > _SLICES_LISTED:
        labels = sorted(
            labels, key=lambda label: -max(row.rate(findings.headline)[0] or 0 for row in by_slice[label])
        )
        yield Paragraph(f"The worst {_SLICES_LISTED} of {len(labels):,}; results.json has them all.", "small")
    others = [rate_name(findings, other) for other in side_metrics(findings)]
    size, rate = size_heading(findings.headline), f"{rate_name(findings)} (95%)"
    columns = [title, "system", "clips", size, rate, *METRICS[findings.headline].kinds, *others]
    yield Table(
        columns, [_cells(row, findings) for label in labels[:_SLICES_LISTED] for row in by_slice[label]], 2
    )
    if 1 < len(labels) <= _SLICES_DRAWN:
        traces = []
        for of_system in zip(*by_slice.values(), strict=True):
            rates, bounds = zip(*(row.rate(findings.headline) for row in of_system), strict=True)
            traces.append(ChartSeries(of_system[0].system, rates, intervals=bounds))
        name = "slices-" + "".join(letter if letter.isalnum() else "-" for letter in file)
        axis = Axis(rate_name(findings), "lower", "percent")
        yield Chart(name, f"{rate_name(findings)} by {title}", "bars", traces, axis, Axis(title), labels)


def _cells(row: SliceRow, findings: Findings) -> list[str | Cell]:
    rate, bounds = row.rate(findings.headline)
    clips = Cell(f"{row.clips:,}", aside=f"{row.failed:,} failed" if row.failed else "")
    kinds = map(percent, (row.sub_rate, row.del_rate, row.ins_rate))
    return [
        row.label,
        row.system,
        clips,
        amount(findings.headline, row.rates[findings.headline].ref_units),
        rate_cell(rate, bounds),
        *kinds,
        *(percent(row.rate(other)[0]) for other in side_metrics(findings)),
    ]


def _gap(row: SliceRow, findings: Findings) -> str:
    assert row.gap
    return (
        f"{row.system}, where {row.field} is {row.label}: {rate_name(findings)} {percent(row.gap.rate)} "
        f"against {percent(row.gap.rest)} on the other clips (corrected p {p_value(row.gap.p)})."
    )
