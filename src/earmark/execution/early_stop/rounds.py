"""Runs the race: one round of clips for the systems still in it, then a look."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import lru_cache

import msgspec
import numpy as np

from earmark.datasets.dataset import some
from earmark.errors import InputError
from earmark.execution.attempts import Plan, hear, turns
from earmark.execution.early_stop.race import FIRST_LOOK, Race, next_look
from earmark.execution.early_stop.stretches import ReferenceIndex
from earmark.execution.media import SPOOL_SECONDS
from earmark.execution.workbench import Workbench
from earmark.recipes.pieces import find_pieces
from earmark.records import DECIDED_EARLY, Attempt, Clip, Drop, RunRecord
from earmark.scoring.metrics import headline_for
from earmark.scoring.metrics.base import Pairs
from earmark.scoring.regions import scored_regions
from earmark.scoring.scorer import References, Scorer
from earmark.transcript import plain

STRETCH_SECONDS = 30.0
"""The longest stretch. It is Whisper's window, so that stretches are the very pieces of a full run."""

_LONG_SECONDS = 120.0
_ENOUGH_CLIPS = 5 * FIRST_LOOK


class Rounds:
    """Runs the systems a round of clips at a time, until the answer is known."""

    def __init__(self, bench: Workbench, plan: Plan, record: RunRecord, scorer: Scorer) -> None:
        if len(plan.systems) < 2 or len(plan.conditions) > 1 or plan.repeats > 1:
            raise InputError(
                "--until-decided compares two or more systems, under one condition and without repeats."
            )
        if all(clip.reference is None for clip in plan.clips):
            raise InputError("--until-decided needs references: agreement cannot say which system is better.")
        self._bench, self._plan, self._record, self._scorer = bench, plan, record, scorer
        self._race = Race([system.name for system in plan.systems], bench.config.scale.tie_margin)
        self._clips: list[Clip] = []
        self._whole_references: dict[int, str] = {}
        self._unfound: list[str] = []
        self._index = lru_cache(maxsize=_ENOUGH_CLIPS)(ReferenceIndex)
        self._headline = headline_for([self._prepared(plan.clips)], bench.config.headline)

    @property
    def notes(self) -> list[str]:
        note = (
            f"Not found in the reference, and so not scored: {some(self._unfound)}. If the reference is "
            "whole, these are the hardest stretches, and the rates are too low. A full run scores them."
        )
        return [note] * bool(self._unfound)

    async def cut_stretches(self) -> Plan:
        """Returns the plan with long recordings cut into stretches, if it has too few clips to stop early."""
        for clip in self._plan.clips:
            sound = self._bench.media.sound(clip)
            if (
                len(self._plan.clips) >= _ENOUGH_CLIPS
                or sound.duration < _LONG_SECONDS
                or clip.reference is None
                or self._needs_more_than_words(clip)
            ):
                self._clips.append(clip)
                continue
            for start, end in await find_pieces(self._bench.runner(), sound, STRETCH_SECONDS):
                self._whole_references[len(self._clips)] = plain(clip.reference)
                offset = clip.offset + start
                place = {"offset": offset, "duration": end - start, "recording": clip.recording or clip.id}
                self._clips.append(
                    msgspec.structs.replace(clip, id=f"{clip.id}@{offset:.2f}", reference=None, **place)
                )
        return replace(self._plan, clips=self._clips)

    async def run(self, keep: Callable[[Attempt], None]) -> list[Drop]:
        """Runs rounds until one system is left or the clips end, and returns the systems that were dropped.

        It fills in the reference of each stretch that it transcribes.
        """
        shuffled = np.random.default_rng(self._bench.config.seed).permutation(len(self._clips)).tolist()
        order = [i for i in shuffled if i in self._whole_references or self._clips[i].reference is not None]
        stopped_at: dict[str, int] = {}
        clips_done = 0
        with self._bench.observer.task("Until decided", len(order)) as advance:
            while clips_done < len(order) and len(self._race.running) > 1:
                batch = self._within_spool(order[clips_done : next_look(clips_done)])
                running = list(self._race.running)
                self._score(batch, await self._hear(batch, keep))
                self._race.look()
                clips_done += len(batch)
                stopped_at |= dict.fromkeys(running, clips_done)
                advance(len(batch))
                if running != self._race.running:
                    await self._bench.pool.release()
                self._bench.media.make_room()
        for name, count in stopped_at.items():
            for index in set(shuffled).difference(order[:count]):
                clip = self._clips[index]
                keep(
                    Attempt(
                        name, clip.id, status="skipped", reason=DECIDED_EARLY, audio_seconds=clip.duration
                    )
                )
        return self._race.drops

    def _prepared(self, clips: Sequence[Clip]) -> References:
        languages = [clip.language or self._bench.config.language for clip in clips]
        references = [clip.reference or "" for clip in clips]
        return self._scorer.prepare(references, languages, scored_regions(self._record, clips))

    def _needs_more_than_words(self, clip: Clip) -> bool:
        """Tells whether the metric needs speakers or times, which a stretch's plain reference lacks."""
        as_text = msgspec.structs.replace(clip, reference=plain(clip.reference))
        return self._headline.obstacle(self._prepared([as_text])) is not None

    def _within_spool(self, indices: list[int]) -> list[int]:
        seconds = np.cumsum([self._clips[index].duration or 0.0 for index in indices])
        return indices[: int(np.searchsorted(seconds, SPOOL_SECONDS)) + 1]

    async def _hear(
        self, indices: Sequence[int], keep: Callable[[Attempt], None]
    ) -> dict[str, list[Attempt]]:
        clips = [self._clips[index] for index in indices]
        found: dict[tuple[str, str], Attempt] = {}

        def collect(attempt: Attempt) -> None:
            found[attempt.system, attempt.clip] = attempt
            keep(attempt)

        for group in turns([system for system in self._plan.systems if system.name in self._race.running]):
            await hear(self._bench, group, self._plan.jobs(self._bench, clips), collect)
        return {name: [found[name, clip.id] for clip in clips] for name in self._race.running}

    def _score(self, indices: Sequence[int], attempts: dict[str, list[Attempt]]) -> None:
        for position, index in enumerate(indices):
            if index in self._whole_references:
                texts = [plain(each[position].transcript) for each in attempts.values()]
                passage = self._index(self._whole_references[index]).passage(texts)
                self._unfound += [self._clips[index].id] * (passage is None and any(texts))
                self._clips[index] = msgspec.structs.replace(self._clips[index], reference=passage)
        clips = [self._clips[index] for index in indices]
        references = self._prepared(clips)
        unscored = np.array([clip.reference is None for clip in clips])
        unscored |= np.array([[a.status == "skipped" for a in each] for each in attempts.values()]).any(
            axis=0
        )
        for name, each in attempts.items():
            hypotheses = [attempt.transcript for attempt in each]
            counts = self._headline.count(Pairs(references, hypotheses, references.count(hypotheses)))[
                ~unscored
            ]
            ok = np.array([attempt.status == "ok" for attempt in each])[~unscored]
            errors, sizes = (column / self._headline.error_size for column in (counts.errors, counts.size))
            self._race.add(name, errors.tolist(), sizes.tolist(), ok.tolist())
