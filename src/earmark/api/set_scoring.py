"""Reads and scores a leaderboard's test sets, several at once where they are large."""

import signal
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import msgspec

from earmark.analysis.evaluation import Evaluation
from earmark.analysis.leaderboard.scored_set import ScoredSet, score_set
from earmark.api.results import collector_paused, is_incomplete
from earmark.api.scoring import read_scoring
from earmark.config.schema import Config
from earmark.datasets.prediction_manifests import read_predictions
from earmark.datasets.sets import SetSource
from earmark.errors import InputError
from earmark.execution.waiting import finished
from earmark.records import BASE_CONDITION, RunRecord, SystemRecord
from earmark.runfolder.data import RunData, open_run

_BYTES_A_PROCESS = 15e6
"""A process takes about as long to start as a third of this takes to score."""
_MOST_PROCESSES = 4
"""Each holds a whole set in memory."""


class SetJob(NamedTuple):
    """A test set, with the settings and the word lists to score it by."""

    source: SetSource
    config: Config
    record: RunRecord


def score_sets(jobs: Sequence[SetJob]) -> list[tuple[ScoredSet, bool]]:
    """Each set's scores, and whether any of its clips failed."""
    processes = min(int(sum(job.source.size for job in jobs) / _BYTES_A_PROCESS), len(jobs), _MOST_PROCESSES)
    if processes < 2:
        return list(map(_scored, jobs))
    import loky  # Unlike multiprocessing, it does not run the caller's script again in each process.

    ignore_ctrl_c = partial(signal.signal, signal.SIGINT, signal.SIG_IGN)
    pool = loky.ProcessPoolExecutor(min(processes, loky.cpu_count()), initializer=ignore_ctrl_c)
    try:
        # `map` would cancel the waiting jobs after an error, which loky's shutdown reports with a traceback.
        futures = [pool.submit(_scored, job) for job in jobs]
        return [finished(future).result() for future in futures]
    finally:
        pool.shutdown(kill_workers=True)


@collector_paused()
def _scored(job: SetJob) -> tuple[ScoredSet, bool]:
    source = job.source
    with closing(_read(job)) as data:
        if all(clip.reference is None for clip in data.clips):
            fix = "Give it one with `earmark report RUN --reference FILE`."
            raise InputError(
                f"has no reference, so its rates are agreement, not accuracy. {fix}", source.place
            )
        try:
            evaluation = Evaluation(data, job.config)
            if evaluation.doubt:
                raise InputError(evaluation.doubt)
            scored = score_set(source.name, evaluation, str(source.run) if source.run else None)
        except InputError as error:
            raise InputError(str(error), source.name) from None
        return scored, is_incomplete(evaluation)


def _read(job: SetJob) -> RunData:
    source, config, record = job
    if source.run:
        return replace(open_run(source.run), record=record)
    if source.reference:
        return read_scoring(source.reference, source.hypotheses, config)
    clips, attempts = read_predictions(source.manifests, config.reading.encoding)
    record = msgspec.structs.replace(record, systems=tuple(map(SystemRecord, attempts)))
    return RunData(record, clips, {(model, BASE_CONDITION, 0): own for model, own in attempts.items()})
