"""Draws test sets from real output, where the true averages are known, to measure a leaderboard."""

import numpy as np

from earmark.analysis.stats.averages import RateEstimate, average_contrast, average_interval, condensed
from earmark.analysis.stats.claims import Tallies, strongest_claims
from earmark.analysis.stats.jackknife import Totals
from tests.support.real_errors import earnings_calls, librispeech


def speaker_set(data):
    """LibriSpeech test-clean as a set: each speaker's words, and each system's errors on them."""
    speakers, sizes, errors = librispeech(data)
    return np.bincount(speakers, sizes), np.array([np.bincount(speakers, each) for each in errors])


def call_set(data):
    """Earnings-21, with a call as the unit."""
    calls = earnings_calls(data)
    return np.array([each.shape[1] for each in calls], dtype=float), np.array(
        [each.sum(1) for each in calls]
    ).T


def average_trials(sets, drawn, trials, seed=0, by_speaker=False):
    """How often the interval holds the truth, equal averages yield a winner, and real ones the right winner.

    `drawn` says how many units are drawn from each set. Two real systems are made equal in two ways: by
    swapping them on random units, and by adding the same errors to every word of the better one's first set.
    """
    rng = np.random.default_rng(seed)
    truth = np.mean([errors.sum(axis=1) / sizes.sum() for sizes, errors in sets], axis=0)
    held, swapped, level, power = [], [], [], []
    for _ in range(trials):
        units = [rng.integers(len(sizes), size=count) for (sizes, _), count in zip(sets, drawn, strict=True)]
        better, worse = sorted(rng.choice(len(truth), 2, replace=False), key=truth.__getitem__)
        sample = [
            (sizes[at], errors[[better, worse]][:, at])
            for (sizes, errors), at in zip(sets, units, strict=True)
        ]
        for side, system in enumerate((better, worse)):
            low, high = average_interval(
                [RateEstimate.of(Totals(pair[side], sizes)) for sizes, pair in sample]
            )
            held.append(low <= truth[system] <= high)
        power.append(winner_of(sample, by_speaker) < 0)
        swaps = [(sizes, np.where(rng.random(len(sizes)) < 0.5, pair, pair[::-1])) for sizes, pair in sample]
        swapped.append(winner_of(swaps, by_speaker) != 0)
        sample[0][1][0] += sample[0][0] * (truth[worse] - truth[better]) * len(sets)
        level.append(winner_of(sample, by_speaker) != 0)
    return {
        "interval": np.mean(held),
        "swapped": np.mean(swapped),
        "level": np.mean(level),
        "power": np.mean(power),
    }


def contrast_of_averages(sets):
    return average_contrast(
        [tuple(condensed(Tallies((), Totals(errors, sizes))) for errors in pair) for sizes, pair in sets]
    )


def winner_of(sets, by_speaker=False):
    """Returns -1 if the first system wins, 1 if the second does, and else 0.

    Swapping whole speakers can make one system truly better on those, so there only the wide claim counts.
    """
    (claim,) = strongest_claims([[contrast_of_averages(sets)]])
    return claim.sign if not by_speaker or claim.holds_for == "others like them" else 0
