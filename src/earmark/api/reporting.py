"""`earmark.report`: a finished run, analysed again."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec

from earmark.analysis.by_ear.corrections import with_corrections
from earmark.analysis.early_stop import RESCORED
from earmark.api.corrections_file import read_corrections
from earmark.api.misread_references import refuse_misread_references
from earmark.api.results import Results, conclude, described_clips, with_config
from earmark.config.fields import optional_path
from earmark.config.load import load_config
from earmark.config.schema import Config
from earmark.datasets.pairing import attach_references
from earmark.errors import InputError
from earmark.journal import is_run_folder
from earmark.records import RunRecord
from earmark.runfolder.data import RunData, open_run, read_record
from earmark.runfolder.folder import OutputFolder

_COPY = "copy"

# These were about one invocation, or name files whose content the run folder now holds.
_NOT_INHERITED = {
    "": ("output", "reference", "reading", "execution"),
    "scoring": ("alternatives", "equivalences", "terms", "uem", "show"),
    "slices": ("metadata",),
    "report": ("corrections",),
}


def report(
    run: str | Path, *, config: str | Path | None = None, overrides: Sequence[str] = (), **settings: Any
) -> Results:
    """Write a run's report again, with another reference, normaliser, price or corrections. No model runs.

    Args:
        run: The run folder. Its stored settings hold unless new ones are given.
        config: A YAML file of settings.
        overrides: Settings written as `key.path=value`.
        **settings: The flags of `earmark report` as keywords. With `output=`, a copy is written there.

    >>> import earmark
    >>> earmark.score("Hello, world", "hello world", output="trial").systems[0].wer
    0.0
    >>> earmark.report("trial", normalizer="none").systems[0].wer
    0.5
    """
    with reopened("report", run, settings, config, overrides) as (data, resolved, folder):
        if resolved.reference:
            data = _with_reference(data, resolved)
        elif resolved.scoring.alternatives:
            raise InputError("--alternatives applies as a reference is read. Give --reference too.")
        for file in resolved.report.corrections:
            data = with_corrections(data, read_corrections(Path(file), data, resolved))
        return conclude(data, resolved, folder)


@contextmanager
def reopened(
    command: str,
    run: str | Path,
    settings: Mapping[str, Any],
    config: str | Path | None,
    overrides: Sequence[str],
) -> Iterator[tuple[RunData, Config, OutputFolder]]:
    """Opens a run, and yields its data, its settings with the new ones on top, and the folder to write."""
    with closing(open_run(Path(run))) as data:
        inherited = inherited_settings(data.record)
        if load_config(command, settings, config, overrides, inherited).reference:
            # That the run's references were partial says nothing of a new one.
            inherited["scoring"].pop("partial_references", None)
        resolved = load_config(command, settings, config, overrides, inherited)
        with OutputFolder(Path(resolved.output or run)) as folder:
            record = with_config(data.record, resolved)
            if record.drops and (resolved.reference or _scored_by(record) != _scored_by(data.record)):
                record.details[RESCORED] = True
            if folder.path.resolve() != Path(run).resolve():
                _check_room_for_copy(folder.path, record)
                record.details[_COPY] = True
            described = described_clips(data.clips, resolved)
            record = msgspec.structs.replace(record, notes=(*record.notes, *described.notes))
            yield replace(data, record=record, clips=described.clips), resolved, folder


def _scored_by(record: RunRecord) -> list[object]:
    config, scoring = record.config, record.config["scoring"]
    ways = (scoring[name] for name in ("normalizer", "optional_words", "costs", "partial_references"))
    of_time = scoring.get("collar"), record.scored_regions
    of_headline = {"terms": record.terms, "der": of_time, "jer": of_time}.get(config["headline"])
    return [config["headline"], of_headline, config["language"], record.equivalences, *ways]


def _check_room_for_copy(folder: Path, record: RunRecord) -> None:
    """Refuses to copy a run over another run, whose transcripts may have been paid for."""
    if is_run_folder(folder):
        there = read_record(folder)
        if _COPY not in there.details and (there.created, there.systems) != (record.created, record.systems):
            raise InputError("holds another run. Remove it, or choose another -o.", folder)


def inherited_settings(record: RunRecord) -> dict[str, Any]:
    """Returns the run's stored settings that also apply to a later command."""

    def kept(section: str, values: dict[str, Any]) -> dict[str, Any]:
        return {key: value for key, value in values.items() if key not in _NOT_INHERITED.get(section, ())}

    return {
        key: kept(key, value) if isinstance(value, dict) else value
        for key, value in kept("", record.config).items()
    }


def _with_reference(data: RunData, config: Config) -> RunData:
    alternatives = optional_path(config.scoring.alternatives)
    is_sample = bool(data.record.config.get("limit") or data.record.drops is not None)
    dataset = attach_references(
        data.clips, Path(str(config.reference)), alternatives, config.reading, is_sample
    )
    data = replace(data, clips=dataset.clips)
    refuse_misread_references(dataset, data)
    kept = [note for note in data.record.notes if note not in data.record.reference_notes]
    record = msgspec.structs.replace(
        data.record, notes=(*kept, *dataset.notes), reference_notes=tuple(dataset.notes)
    )
    return replace(data, record=record)
