"""The stages of `earmark run`, from checking the audio to the finished run's data."""

from collections import Counter
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path

import msgspec

from earmark.config.system_spec import parse_specs
from earmark.execution.attempts import Plan, execute_plan
from earmark.execution.early_stop.rounds import Rounds
from earmark.execution.estimate import Estimate
from earmark.execution.judging import judge_run, rehearse_judge
from earmark.execution.noise_files import load_noises
from earmark.execution.pipeline_extras import audit_pipelines, export_denoised
from earmark.execution.preflight import approve, rehearse_plan, review_stored_steps
from earmark.execution.probe import probe_jobs, run_probe, without_speech
from earmark.execution.speaker_checks import with_speaker_sources
from earmark.execution.speech_times import find_speech_times
from earmark.execution.workbench import Workbench
from earmark.hardware import describe_machine
from earmark.keys import without_keys
from earmark.recipes.judging.judges import Judge
from earmark.recipes.subtitles.trace import AUDIT_TABLE
from earmark.recipes.system import System
from earmark.records import Attempt, RunRecord, SystemRecord
from earmark.runfolder.data import (
    ATTEMPTS_FILE,
    PROBE_TABLE,
    SPEECH_TABLE,
    RunData,
    index_attempts,
    write_rows,
)
from earmark.runfolder.folder import OutputFolder
from earmark.scoring.scorer import Scorer

_LIBRARIES = ("av", "soxr", "numpy", "rapidfuzz")


class Run:
    """Takes a plan through its stages, which fill in the plan and the record as they go."""

    def __init__(
        self, bench: Workbench, plan: Plan, judge: Judge | None, record: RunRecord, scorer: Scorer
    ) -> None:
        """`scorer` is used only for stopping early."""
        self._bench, self._plan, self._judge, self._record, self._scorer = bench, plan, judge, record, scorer
        self._rounds: Rounds | None = None
        self.cached: Counter[str] = Counter()
        """How many of each system's transcripts came from the store."""

    def execute(self, folder: OutputFolder | None) -> RunData | Estimate:
        """Checks the audio, then downloads, and only then spends. A dry run has no folder."""
        self._inspect_audio()
        self._bench.prepare([*self._plan.models, *(self._judge.models if self._judge else ())])
        return self._bench.run(self._run_models(folder))

    async def _run_models(self, folder: OutputFolder | None) -> RunData | Estimate:
        await self._drop_speech_from_probe()
        await self._set_up_early_stop()
        await review_stored_steps(self._bench, self._plan, timings=True)
        estimate = await self._estimate_and_approve()
        if folder is None:
            return estimate
        speech = await find_speech_times(self._bench, self._plan)
        attempts = folder.stage(f"data/{ATTEMPTS_FILE}")
        await self._transcribe_clips(attempts)
        probed = await run_probe(self._bench, self._plan.systems, self._plan.probe)
        audits = await audit_pipelines(self._bench, self._plan)
        await export_denoised(self._bench, self._plan, folder)
        data = index_attempts(self._finished_record(), self._plan.clips, attempts)
        data = (
            data.with_table(PROBE_TABLE, probed)
            .with_table(AUDIT_TABLE, audits)
            .with_table(SPEECH_TABLE, speech)
        )
        return await judge_run(self._bench, self._judge, data) if self._judge else data

    def _inspect_audio(self) -> None:
        bench, plan = self._bench, self._plan
        clips, noises = bench.media.inspect(plan.clips), load_noises(bench, plan.conditions)
        if noises.clips:
            digests = {clip.audio: clip.digest for clip in noises.clips}
            self._record = msgspec.structs.replace(
                self._record, details=self._record.details | {"noise": digests}
            )
        plan = replace(plan, clips=clips, noises=noises.sources, probe=probe_jobs(bench, noises.clips))
        self._plan = with_speaker_sources(bench, plan)

    async def _drop_speech_from_probe(self) -> None:
        if self._plan.probe:
            probe, notes = await without_speech(self._bench, self._plan.probe)
            self._plan = replace(self._plan, probe=probe)
            self._add_notes(notes)

    async def _set_up_early_stop(self) -> None:
        if self._bench.config.scale.until_decided:
            self._rounds = Rounds(self._bench, self._plan, self._record, self._scorer)
            self._plan = await self._rounds.cut_stretches()

    async def _estimate_and_approve(self) -> Estimate:
        rehearsal = await rehearse_plan(self._bench, self._plan)
        if self._judge:
            await rehearse_judge(self._bench, rehearsal, self._judge, self._plan)
        return approve(self._bench, self._plan, rehearsal)

    async def _transcribe_clips(self, attempts: Path) -> None:
        """Writes each attempt to the file as it finishes."""
        with attempts.open("wb") as file:

            def keep(attempt: Attempt) -> None:
                self.cached[attempt.system] += attempt.cached and attempt.status == "ok"
                write_rows(file, [attempt])

            for system in self._plan.file_systems:
                write_rows(file, system.attempts(self._plan.clips, self._plan.conditions, self._plan.repeats))
            if self._rounds:
                drops = tuple(await self._rounds.run(keep))
                self._record = msgspec.structs.replace(self._record, drops=drops)
                self._add_notes(self._rounds.notes)
            else:
                await execute_plan(self._bench, self._plan, keep)

    def _add_notes(self, notes: list[str]) -> None:
        self._record = msgspec.structs.replace(self._record, notes=(*self._record.notes, *notes))

    def _finished_record(self) -> RunRecord:
        return msgspec.structs.replace(
            self._record,
            systems=self._system_records(),
            conditions=tuple(self._plan.conditions),
            repeats=self._plan.repeats,
            machine=describe_machine(),
            versions=self._record.versions | {name: version(name) for name in _LIBRARIES},
            notes=(*self._record.notes, *self._bench.media.notes),
        )

    def _system_records(self) -> tuple[SystemRecord, ...]:
        """Lists the systems in the order that the user named them. A biased twin follows its system."""
        places = {spec.name: place for place, spec in enumerate(parse_specs(self._bench.config.systems))}
        placed, place = [(system.place, system.record) for system in self._plan.file_systems], 0
        for system in self._plan.systems:
            place = places.get(system.name, place)
            placed.append((place, self._system_record(system)))
        return tuple(record for _, record in sorted(placed, key=lambda each: each[0]))

    def _system_record(self, system: System) -> SystemRecord:
        model = system.recipe.model
        placement = {name: value for name, value in asdict(model.placement).items() if value is not None}
        return SystemRecord(
            system.name,
            model.kind,
            without_keys(model.backend.model),
            model.checkpoint.revision,
            without_keys(asdict(model.backend.options) | placement),
            without_keys(system.recipe.settings),
            model.traits.where,
            model.traits.price_key,
            model.traits.concurrency if model.hosted else None,
            None if model.hosted else self._bench.pool.footprint(model),
        )
