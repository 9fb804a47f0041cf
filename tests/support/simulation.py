"""Draws from real output, where the truth is known, to measure the intervals, the verdict and the gate."""

from itertools import combinations

import numpy as np

from earmark.analysis.stats.claims import Contrast, Tallies, gate_claims, strongest_claims
from earmark.analysis.stats.jackknife import Totals, interval
from earmark.analysis.stats.ranking import rank_by
from earmark.analysis.stats.samples import both_cuts, half_passages
from earmark.analysis.stats.swap_test import SwapTest
from earmark.analysis.stats.units import block_count
from tests.support.real_errors import earnings_calls, librispeech

PASSAGE = 200
"""Words that are swapped together. Passages keep errors in their real spells, and ignore the test's cuts."""


def rank(totals, unit, **options):
    """From each system's totals over the same units."""
    tallies = {name: Tallies((), each) for name, each in totals.items()}
    return rank_by(list(totals), lambda a, b: [Contrast.of(tallies[a], tallies[b])], unit, **options)


def speaker_trials(data, drawn, trials, seed=0):
    """How often intervals hold the truth, which is the rate over all 40 speakers."""
    speakers, sizes, errors = librispeech(data)
    sizes, errors = np.bincount(speakers, sizes), np.array([np.bincount(speakers, each) for each in errors])
    truth = errors.sum(axis=1) / sizes.sum()
    rates, differences = [], []
    for units in np.random.default_rng(seed).integers(len(sizes), size=(trials, drawn)):
        totals = [Totals(each[units], sizes[units]) for each in errors]
        rates.append([_holds(interval(each), true) for each, true in zip(totals, truth, strict=True)])
        if bounds := SwapTest(totals[1], totals[0]).interval:
            differences.append(_holds(bounds, truth[1] - truth[0]))
    return {"rates": np.mean(rates, axis=0), "difference": np.mean(differences) if differences else None}


def recording_trials(data, words, trials, seed=0):
    """The same for one recording of passages drawn from one call. The truth is the whole call's rate."""
    rng = np.random.default_rng(seed)
    results = []
    for errors in earnings_calls(data):
        size = errors.shape[1]
        truth = errors.sum(axis=1) / size
        for _ in range(trials):
            starts = rng.integers(size, size=words // PASSAGE + 2)
            shift = rng.integers(PASSAGE)
            drawn = errors[:2, ((starts[:, None] + np.arange(PASSAGE)) % size).ravel()[shift : shift + words]]
            blocks = np.arange(words) * block_count(words) // words
            rate = interval(Totals(np.bincount(blocks, drawn[0]), np.bincount(blocks).astype(float)))
            difference = contrast_of([drawn]).by_passage.interval
            results.append([_holds(rate, truth[0]), _holds(difference, truth[0] - truth[1])])
    return dict(zip(("rates", "difference"), np.mean(results, axis=0), strict=True))


def _holds(bounds, truth):
    return bounds[0] <= truth <= bounds[1]


def contrast_of(recordings):
    """Of two systems, from their errors at each word of each recording, cut as a run's are."""
    words = np.array([each.shape[1] for each in recordings], dtype=float)
    starts, ends, count = half_passages(np.arange(len(words)), words, 1)
    halves = np.zeros((3, count))
    for errors, size, start, end in zip(recordings, words, starts, ends, strict=True):
        pieces = max(round(end - start), 1)
        edges = np.ceil(np.arange(pieces) * size / max(end - start, 1) - 0.5).astype(int)
        own = slice(int(start), int(start) + pieces)
        halves[:2, own], halves[2, own] = np.add.reduceat(errors, edges, axis=1), np.diff(edges, append=size)
    whole = np.array([each.sum(axis=1) for each in recordings]).T
    return Contrast.of(
        *(Tallies(both_cuts(Totals(halves[n], halves[2])), Totals(whole[n], words)) for n in range(2))
    )


def swapped_by_passage(errors, rng):
    size = errors.shape[1]
    swaps = np.repeat(rng.random(size // PASSAGE + 2) < 0.5, PASSAGE)[rng.integers(PASSAGE) :][:size]
    return np.where(swaps, errors, errors[::-1])


def swapped_by_recording(errors, rng):
    return errors[:: rng.choice([1, -1])]


def verdict_trials(recordings, drawn, trials, seed=0):
    """The shares of false findings between equal systems, and of doubled errors that pass the gate.

    Each trial takes two of the real systems, on recordings drawn with replacement. The gate's margin is 0.
    """
    rng = np.random.default_rng(seed)
    pairs = [list(pair) for pair in combinations(range(len(recordings[0])), 2)]
    false, passed = [], []
    for trial in range(trials):
        real = [recordings[at][pairs[trial % len(pairs)]] for at in rng.integers(len(recordings), size=drawn)]
        verdict, gate = _claims([swapped_by_passage(each, rng) for each in real])
        here = [verdict.sign != 0, gate.sign > 0]
        verdict, gate = _claims([swapped_by_recording(each, rng) for each in real])
        is_wide = verdict.holds_for == "others like them"
        false.append([*here, is_wide and verdict.sign != 0, is_wide and gate.sign > 0])
        if sum(each[1].sum() for each in real) >= 50:
            _, gate = _claims(_doubled([each[1] for each in real], trial // len(pairs) % 3, rng))
            passed.append(gate.sign <= 0)
    names = "false winner here", "false alarm here", "false winner elsewhere", "false alarm elsewhere"
    return dict(zip(names, np.mean(false, axis=0), strict=True)) | {"doubled errors pass": np.mean(passed)}


def _claims(recordings):
    """The verdict's and the gate's."""
    contrast = contrast_of(recordings)
    return strongest_claims([[contrast]])[0], gate_claims([contrast])[0]


def _doubled(base, loops, rng):
    """A new system above its base, with twice the errors: in so many loops, or with none, everywhere."""
    if not loops:
        return [np.array([2 * each, each]) for each in base]
    pairs, total = [np.array([each, each]) for each in base], sum(each.sum() for each in base)
    for at in rng.integers(len(base), size=loops):
        pairs[at][0, rng.integers(len(base[at]))] += total / loops
    return pairs
