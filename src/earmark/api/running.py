"""`earmark.run`: systems hear the same recordings, and a report says which to use."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, overload

import msgspec

from earmark.analysis.evaluation import check_baseline, scorer_for
from earmark.analysis.slicing import check_fields
from earmark.api.misread_references import refuse_misread_references, without_references
from earmark.api.planning import DryRun, Inputs, load_dataset, open_workbench
from earmark.api.results import Results, conclude, new_record
from earmark.api.scoring import score
from earmark.api.set_runs import run_sets
from earmark.api.tabulating import Leaderboard
from earmark.audio.conditions import plan_conditions
from earmark.config.load import load_config
from earmark.config.schema import Config, settings_of
from earmark.config.system_spec import FILE_BACKEND, parse_specs, refuse_namesakes
from earmark.datasets.dataset import Dataset, some
from earmark.errors import InputError
from earmark.execution.attempts import Plan
from earmark.execution.estimate import Estimate
from earmark.execution.file_systems import FileSystem, read_file_systems
from earmark.execution.pipeline_extras import check_keep_audio
from earmark.execution.run import Run
from earmark.recipes.aligning import WordAligner
from earmark.recipes.judging.judges import Judge, build_judge
from earmark.recipes.spoken_languages import (
    check_assumed_english,
    check_contestant_languages,
    check_listener_languages,
)
from earmark.recipes.system import build_systems
from earmark.records import Condition, RunRecord
from earmark.rendering.figures import counted
from earmark.runfolder.data import RunData
from earmark.runfolder.earlier_runs import has_transcripts, unused_folder
from earmark.runfolder.folder import OutputFolder

DEFAULT_SYSTEMS = ("whisper:tiny", "whisper:base")

_FAILED_FOLDER = "failed"


@overload
def run(
    inputs: Inputs = (), systems: str | Sequence[str] = (), *, dry_run: Literal[True], **settings: Any
) -> DryRun: ...
@overload
def run(inputs: Inputs = (), systems: str | Sequence[str] = (), **settings: Any) -> Results: ...
def run(
    inputs: Inputs = (),
    systems: str | Sequence[str] = (),
    *,
    config: str | Path | None = None,
    overrides: Sequence[str] = (),
    **settings: Any,
) -> Results | DryRun | Leaderboard:
    """Run speech-to-text systems on recordings, compare them and write a run folder.

    Args:
        inputs: Recordings, folders of them, or manifests.
        systems: Each is `[name=]backend:model[?option=value&...]`. By default, Whisper tiny and base.
        config: A YAML file of settings. If it names `sets`, each is run, and a leaderboard is returned.
        overrides: Settings written as `key.path=value`.
        **settings: The flags of `earmark run` as keywords, such as `output=`. With `dry_run=True` only
            the plan and its cost are returned.

    >>> import earmark
    >>> results = earmark.run("calls/", ["whisper:tiny", "whisper:base"], output="trial")  # doctest: +SKIP
    >>> [(system.name, system.wer) for system in results.systems]  # doctest: +SKIP
    """
    resolved = load_config("run", {"inputs": inputs, "systems": systems, **settings}, config, overrides)
    if not resolved.predictions:
        resolved = msgspec.structs.replace(resolved, systems=resolved.systems or DEFAULT_SYSTEMS)
        if resolved.sets and not inputs:
            return run_sets(resolved, _output(resolved.output), _run)
        return _run(msgspec.structs.replace(resolved, sets=None))
    if inputs or systems:
        raise InputError("the config scores stored predictions. Remove that key to run systems instead.")
    if resolved.judge.judge:
        raise InputError("a judge needs the audio of a run, not only a manifest of predictions.")
    scoring = {name: value for name, value in settings.items() if name in settings_of("score")}
    scoring["output"] = _output(resolved.output)
    return score(Path(resolved.predictions), config=config, overrides=overrides, **scoring)


def _run(config: Config, on_spent: Callable[[float], object] = float) -> Results | DryRun:
    """Runs one job. `on_spent` is told what it counted toward the spend cap."""
    plan, judge, record, dataset = _read_job(config)
    with ExitStack() as opened:
        writes = not config.execution.dry_run
        folder = opened.enter_context(OutputFolder(_output(config.output))) if writes else None
        with open_workbench(config) as bench:
            job = Run(bench, plan, judge, record, scorer_for(record, config))
            data = job.execute(folder)
        on_spent(bench.budget.spent)
        if isinstance(data, Estimate):
            return DryRun.of(data)
        opened.enter_context(closing(data))
        if cached := +job.cached:
            bench.observer.note(
                f"{counted(cached.total(), 'transcript')} came from the cache ({some(list(cached))}). "
                "To run them afresh, add --no-cache."
            )
        if folder and not _finished_any(data) and has_transcripts(folder.path):
            bench.observer.note(f"No clip was finished, so the earlier run in {folder.path} stands.")
            folder = opened.enter_context(OutputFolder(folder.path / _FAILED_FOLDER))
        try:
            refuse_misread_references(dataset, data)
        except InputError as refusal:
            kept = conclude(without_references(data, refusal), config, folder).folder
            raise InputError(f"{refusal} What was heard is kept in {kept}.") from None
        return conclude(data, config, folder)


def _read_job(config: Config) -> tuple[Plan, Judge | None, RunRecord, Dataset]:
    """Builds the systems and reads the input. Raises for all that can be told without opening a recording."""
    systems = build_systems(config.systems, config, skip_files=True)
    judge = build_judge(config.judge.judge, config) if config.judge.judge else None
    check_keep_audio(config, systems)
    if (config.decision.max_latency or config.modes.aligner) and not any(each.is_live for each in systems):
        raise InputError("--max-latency and --aligner are for systems that are played live. Add --mode live.")
    conditions = plan_conditions(config.conditions)
    dataset = load_dataset(config)
    file_systems = _file_systems(config, dataset, conditions)
    names = [*(system.name for system in systems), *(system.record.name for system in file_systems)]
    refuse_namesakes(names, "systems", "a=whisper:base")
    check_baseline(config.baseline, names)
    check_fields(config.slices, dataset.clips)
    for system in systems:
        check_contestant_languages(system, dataset.clips)
        check_assumed_english(system, dataset.clips)
    if judge:
        check_listener_languages(judge.model, dataset.clips, config.language)
    aligner = WordAligner(config.modes.aligner, config, systems) if config.modes.aligner else None
    plan = Plan(
        systems, dataset.clips, conditions, config.repeats, file_systems=file_systems, aligner=aligner
    )
    notes = [*dataset.notes, *(note for system in file_systems for note in system.notes)]
    record = new_record("run", config, [], notes)
    return (
        plan,
        judge,
        msgspec.structs.replace(record, reference_notes=tuple(dataset.reference_notes)),
        dataset,
    )


def _file_systems(config: Config, dataset: Dataset, conditions: Sequence[Condition]) -> list[FileSystem]:
    specs = parse_specs(config.systems)
    if not (names := [spec.name for spec in specs if spec.backend == FILE_BACKEND]):
        return []
    if conditions[0].effects:
        problem = "would be compared on the audio as it is with systems that hear it augmented"
        raise InputError(f"{names[0]} {problem}. Leave it out, or add the effects as a condition.")
    if config.scale.until_decided:
        raise InputError(f"{names[0]} has its transcripts already. Leave out either it or --until-decided.")
    # Among only the first clips, another clip's transcript could be taken for theirs.
    whole = load_dataset(msgspec.structs.replace(config, limit=None)) if config.limit else dataset
    return list(read_file_systems(specs, whole.clips, config.reading))


def _finished_any(data: RunData) -> bool:
    return any(attempt.status == "ok" for attempts in data.series.values() for attempt in attempts)


def _output(given: str | None) -> Path:
    return Path(given) if given else unused_folder(Path("runs"), datetime.now())
