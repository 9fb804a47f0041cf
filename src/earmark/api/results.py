"""The results of `run`, `score`, `judge` and `report`, and the one way that they are made and written."""

import gc
import platform
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager, nullcontext
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from earmark.analysis.by_ear import corrections
from earmark.analysis.by_ear.outcomes import WRITTEN_FILE
from earmark.analysis.choice.limits import rate_limits
from earmark.analysis.evaluation import Evaluation
from earmark.analysis.findings import Findings, analyse
from earmark.api.result import Result
from earmark.config.fields import optional_path
from earmark.config.schema import Config
from earmark.datasets.dataset import Dataset
from earmark.datasets.frames import Frame
from earmark.datasets.word_lists import given_terms, read_equivalences
from earmark.errors import InputError
from earmark.keys import without_keys
from earmark.records import OVER_THE_CAP, Attempt, Clip, RunRecord, SystemRecord
from earmark.rendering.blocks import Paragraph, Section
from earmark.runfolder.data import ATTEMPTS_FILE, FORMAT, PROBE_TABLE, RunData, open_run
from earmark.scoring.metrics import metric_named
from earmark.scoring.scorer import Scorer
from earmark.version import __version__

if TYPE_CHECKING:
    from earmark.runfolder.folder import OutputFolder


@dataclass
class _Presentation:
    """The part of `Results` that is not in its JSON. `conclude` fills it in."""

    folder: Path | None = None
    is_incomplete: bool = False
    sections: Callable[[], Sequence[Section]] = tuple
    evaluation: Callable[[], AbstractContextManager[Evaluation]] | None = None


class Results(Findings, Result, frozen=True, dict=True):
    """What `run`, `score`, `judge` and `report` return. Its fields are those of `results.json`.

    `systems` has one row of figures per system. `to_dict` gives the JSON, and `to_frame` a data frame.

    >>> import earmark
    >>> results = earmark.score("the cat sat down", "the cat sat")
    >>> results.systems[0].deletions, results.to_dict()["systems"][0]["wer"]
    (1, 0.25)
    """

    @cached_property
    def _presentation(self) -> _Presentation:
        return _Presentation()

    @property
    def folder(self) -> Path | None:
        """Where the report was written."""
        return self._presentation.folder

    @property
    def exit_status(self) -> int:
        return int(self._presentation.is_incomplete)

    def sections(self) -> Sequence[Section]:
        return self._presentation.sections()

    def _further_tables(self) -> dict[str, Callable[[], list[dict[str, Any]]]]:
        from earmark.rendering.clip_rows import alignment_rows, clip_rows

        def table(rows_of: Callable[[Evaluation], Iterator[dict[str, Any]]]) -> list[dict[str, Any]]:
            assert self._presentation.evaluation
            with self._presentation.evaluation() as evaluation:
                return list(rows_of(evaluation))

        return {"clips": partial(table, clip_rows), "alignments": partial(table, alignment_rows)}


def new_record(
    command: str, config: Config, systems: Sequence[SystemRecord], notes: Sequence[str]
) -> RunRecord:
    created = datetime.now(UTC).isoformat(timespec="seconds")
    versions = {"earmark": __version__, "python": platform.python_version()}
    record = RunRecord(FORMAT, command, created, {}, tuple(systems), versions=versions, notes=tuple(notes))
    return with_config(record, config)


def with_config(record: RunRecord, config: Config) -> RunRecord:
    """Reads the user's word lists into the record, and raises now for settings that scoring would refuse."""
    scoring = config.scoring
    terms = given_terms(scoring.terms) if scoring.terms else record.terms
    same = read_equivalences(Path(scoring.equivalences)) if scoring.equivalences else record.equivalences
    if scoring.uem:
        from earmark.datasets.transcripts.rttm import read_uem

        record = msgspec.structs.replace(record, scored_regions=read_uem(Path(scoring.uem)))
    Scorer(scoring.normalizer, scoring.costs, same, terms)
    if config.headline:
        metric_named(config.headline)
    rate_limits(config.decision)
    settings = msgspec.to_builtins(config)
    settings |= {name: without_keys(settings[name]) for name in ("systems", "judge", "diarisation", "modes")}
    return msgspec.structs.replace(record, config=settings, terms=terms, equivalences=same)


def described_clips(clips: Sequence[Clip], config: Config, frame: Frame | None = None) -> Dataset:
    """The clips with the fields of the user's table of metadata, if there is one."""
    source = frame or optional_path(config.slices.metadata)
    if source is None:
        return Dataset(list(clips))
    from earmark.datasets.metadata import with_metadata

    return with_metadata(clips, source, config.reading.encoding)


@contextmanager
def collector_paused() -> Iterator[None]:
    """Pauses the garbage collector. Its searches for cycles among new records take a fifth of a large job."""
    was_running = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_running:
            if not gc.get_freeze_count():
                # This ages the records unexamined, or the next collection would search them all after all.
                gc.freeze()
                gc.unfreeze()
            gc.enable()


@collector_paused()
def conclude(
    data: RunData, config: Config, folder: "OutputFolder | None", *, refuse_doubt: bool = False
) -> Results:
    """Scores and analyses; with a folder, writes it whole and closes `data`.

    Where references may be partial there are no rates, which with `refuse_doubt` is an error.
    """
    if folder and (earlier := folder.earlier_table(corrections.TABLE)):
        data = corrections.after_corrections(data, earlier)
    evaluation = Evaluation(data, config)
    if evaluation.doubt and refuse_doubt:
        raise InputError(evaluation.doubt)
    findings = analyse(evaluation)
    results = Results(**msgspec.structs.asdict(findings))
    presentation = results._presentation
    presentation.folder = folder.path if folder else None
    presentation.is_incomplete = is_incomplete(evaluation) or bool(
        findings.judging and findings.judging.unfinished
    )
    presentation.sections = partial(_shown, findings, evaluation)
    presentation.evaluation = (
        partial(_reopened, folder.path.absolute(), data.record.created, config)
        if folder and data.attempts_file
        else lambda: nullcontext(evaluation)
    )
    if folder:
        from earmark.rendering.run_files import write_run_files

        is_reopened = data.attempts_file == folder.path / "data" / ATTEMPTS_FILE
        folder.stage_data(data)
        write_run_files(folder, findings, evaluation)
        shown = _shown(findings, evaluation)
        data.close()
        last_lines = [
            *folder.commit(keep=(WRITTEN_FILE, "denoised/") if is_reopened else (WRITTEN_FILE,)),
            f"Open {folder.path / 'report.html'}, or read report.md beside it.",
        ]
        presentation.sections = lambda: [
            *shown,
            Section("report", "Report", [Paragraph(line) for line in last_lines]),
        ]
    return results


@contextmanager
def _reopened(folder: Path, created: str, config: Config) -> Iterator[Evaluation]:
    """Scores a run's folder again, since a large run is not kept in memory."""
    with closing(open_run(folder)) as data:
        if data.record.created != created:
            raise InputError("holds another run by now, so these results' clips are not there.", folder)
        yield Evaluation(data, config)


def _shown(findings: Findings, evaluation: Evaluation) -> Sequence[Section]:
    from earmark.rendering.outline import terminal_sections

    return terminal_sections(findings, evaluation)


def is_incomplete(evaluation: Evaluation) -> bool:
    """Whether a clip failed or was over the spend cap, or no rate could be given."""
    if evaluation.doubt:
        return True
    for key in evaluation.data.series:
        series = evaluation.series(*key)
        skipped = (series.attempts[index] for index in series.skipped.nonzero()[0].tolist())
        if series.failed.any() or any(attempt.reason == OVER_THE_CAP for attempt in skipped):
            return True
    return any(each.status != "ok" for each in evaluation.data.table(PROBE_TABLE, Attempt))
