"""What the commands that run models share: reading the input, the workbench, and the dry run's result."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Self, TypeAlias

import msgspec

from earmark.analysis.finding import Finding
from earmark.api.result import Result
from earmark.api.results import described_clips
from earmark.config.fields import optional_path
from earmark.config.schema import Config
from earmark.datasets.dataset import Dataset, some
from earmark.datasets.inputs import load_clips
from earmark.errors import InputError
from earmark.execution.estimate import Estimate, PlannedModel
from earmark.execution.workbench import Workbench
from earmark.rendering.blocks import Cell, Paragraph, Section, Table
from earmark.rendering.figures import counted, dollars, duration
from earmark.rendering.progress import TerminalObserver

Inputs: TypeAlias = str | Path | Sequence[str | Path]


class DryRun(Finding, Result, frozen=True, kw_only=True):
    """What a command would do. Steps that are already in the store are not in it."""

    dry_run: bool = True
    systems: list[PlannedModel]
    clips: int
    audio_seconds: float
    cost_usd: float | None

    @classmethod
    def of(cls, estimate: Estimate) -> Self:
        return cls(**msgspec.structs.asdict(estimate))

    def sections(self) -> Sequence[Section]:
        rows: list[list[Any]] = [
            [
                each.name,
                each.where,
                f"{each.steps:,}",
                duration(each.audio_seconds),
                Cell(dollars(each.cost_usd), each.origin) if each.where != "local" else "no bill",
            ]
            for each in self.systems
        ]
        size = f"{counted(self.clips, 'clip')}, {duration(self.audio_seconds)} of audio."
        unpriced = some([each.name for each in self.systems if each.cost_usd is None])
        cost = (
            f"Its cost is unknown until you give a --price for {unpriced}."
            if self.cost_usd is None
            else f"It would cost about {dollars(self.cost_usd)}.".replace("about <", "under ")
        )
        table = Table(["model", "runs at", "steps to run", "audio", "cost"], rows, text_columns=2)
        plan = table if rows else Paragraph("Every step is in the cache.")
        return [
            Section(
                "plan",
                "Plan",
                [Paragraph(size), plan, Paragraph(f"{cost} Nothing was run or spent.", "lead")],
            )
        ]


def open_workbench(config: Config) -> Workbench:
    return Workbench(config, TerminalObserver(config.execution.progress))


def load_dataset(config: Config) -> Dataset:
    if not config.inputs:
        raise InputError("no input. Name a recording, a folder or a manifest.")
    dataset = load_clips(
        config.inputs,
        reference=optional_path(config.reference),
        alternatives=optional_path(config.scoring.alternatives),
        reading=config.reading,
        limit=config.limit,
    )
    described = described_clips(dataset.clips, config)
    return replace(dataset, clips=described.clips, notes=dataset.notes + described.notes)
