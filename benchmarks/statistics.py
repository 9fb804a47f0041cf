"""Intervals and every paired test, for 10 systems on 50,000 utterances, beside SciPy's bootstrap.

With `coverage` or `verdicts`, it prints the simulations' tables in docs/verified.md instead.
"""

import sys
from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import Any

import numpy as np
from scipy.stats import bootstrap

from benchmarks.harness import DATA, Figure, best_times, show
from earmark.analysis.choice.contests import rank_accuracy
from earmark.analysis.evaluation import Evaluation
from earmark.analysis.stats.jackknife import interval
from earmark.analysis.stats.units import units_of
from earmark.api.results import new_record
from earmark.config.load import load_config
from earmark.records import BASE_CONDITION, Attempt, Clip, SystemRecord
from earmark.runfolder.data import RunData
from tests.support.real_errors import (
    as_recording,
    by_speaker,
    earnings_calls,
    fleurs_sets,
    librispeech,
    librispeech_rnnt,
    librispeech_speakers,
    rev16_episodes,
)
from tests.support.simulation import recording_trials, speaker_trials, verdict_trials

SYSTEMS, UTTERANCES, RESAMPLES = 10, 50_000, 1000


def _evaluation() -> Evaluation:
    """Each utterance has the length and the errors of a real one."""
    _, sizes, errors = librispeech(DATA)
    rng = np.random.default_rng(0)
    drawn = rng.integers(len(sizes), size=UTTERANCES)
    words = sizes[drawn].astype(int).tolist()
    clips = [Clip(str(index), reference="a " * size) for index, size in enumerate(words)]
    series = {}
    for name in map(str, range(SYSTEMS)):
        wrong = errors[rng.integers(len(errors), size=UTTERANCES), drawn].astype(int).tolist()
        series[name, BASE_CONDITION, 0] = [
            Attempt(name, clip.id, transcript="b " * count + "a " * (size - count))
            for clip, size, count in zip(clips, words, wrong, strict=True)
        ]
    config = load_config("score", {"normalizer": "none"})
    record = new_record("score", config, [SystemRecord(name) for name, _, _ in series], [])
    return Evaluation(RunData(record, clips, series), config)


def measure() -> Iterator[Figure]:
    evaluation = _evaluation()
    every = [evaluation.series(name) for name in evaluation.names]
    errors, sizes = np.array([series.words.errors for series in every], dtype=float), every[0].words.size
    first, second = np.array(list(combinations(range(SYSTEMS), 2))).T

    def earmark() -> None:
        units = units_of(evaluation)
        for series in every:
            interval(units.errors(series))
        rank_accuracy(evaluation)

    def rates_and_differences(sample: np.ndarray) -> np.ndarray:
        weights = np.bincount(sample, minlength=UTTERANCES)
        rates = errors @ weights / (sizes @ weights)
        return np.concatenate([rates, rates[first] - rates[second]])

    def scipy() -> None:
        """One set of resamples serves all 55 figures, which is SciPy at its quickest."""
        clips = (np.arange(UTTERANCES),)
        bootstrap(clips, rates_and_differences, n_resamples=RESAMPLES, method="percentile", batch=50)

    ours, theirs = best_times(earmark, scipy, rounds=2)
    yield Figure(
        f"Intervals and 45 paired tests, {SYSTEMS} systems on {UTTERANCES:,} utterances",
        f"{ours:.2f} s",
        f"SciPy bootstrap, {RESAMPLES:,} resamples: {theirs:.2f} s",
        theirs / ours,
        "under 3 s",
        ours < 3,
    )


def coverage() -> Iterator[str]:
    """How often intervals hold the truth."""
    for count in (3, 5, 10, 40):
        yield _row(f"{count} speakers", speaker_trials(DATA, count, 1000))
    for words in (300, 1500, 6000):
        yield _row(f"one recording, {words:,} words", recording_trials(DATA, words, 100))


def verdicts() -> Iterator[str]:
    """How often equal systems yield a winner or trip the gate, and how often doubled errors pass it."""
    sets = {
        "test-clean speakers": librispeech_speakers(DATA),
        "test-other speakers": by_speaker(*librispeech_rnnt(DATA, "test-other")),
        "Earnings-21 calls": earnings_calls(DATA),
        "FLEURS languages": [as_recording(*each) for each in fleurs_sets(DATA).values()],
        "Rev16 podcasts": rev16_episodes(DATA),
    }
    for name, recordings in sets.items():
        for count in (1, 2, 3, 5, 40):
            yield _row(f"{name}: {count}", verdict_trials(recordings, count, 3000 if count < 40 else 1000))


def _row(name: str, shares: Mapping[str, Any]) -> str:
    cells = (
        "none" if share is None else ", ".join(f"{each:.1%}" for each in np.atleast_1d(share))
        for share in shares.values()
    )
    return f"| {name} | {' | '.join(cells)} |"


if __name__ == "__main__":
    if sys.argv[1:]:
        for row in {"coverage": coverage, "verdicts": verdicts}[sys.argv[1]]():
            print(row, flush=True)
    else:
        show(measure())
