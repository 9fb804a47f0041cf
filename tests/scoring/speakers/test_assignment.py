"""Speakers are paired as SciPy pairs them, with or without it."""

import sys

import numpy as np

from earmark.scoring.speakers.assignment import best_pairs


def test_the_pairs_are_scipys_even_where_gains_tie():
    from scipy.optimize import linear_sum_assignment

    rng = np.random.default_rng(0)
    for _ in range(500):
        gains = rng.integers(rng.choice([3, 100]), size=rng.integers(5, size=2))
        assert np.array_equal(best_pairs(gains), linear_sum_assignment(gains, maximize=True))


def test_scipy_is_not_needed_where_each_speaker_has_a_favourite_of_their_own(monkeypatch):
    monkeypatch.setitem(sys.modules, "scipy.optimize", None)
    assert np.array_equal(best_pairs(np.array([[1, 9], [2, 3], [8, 0]])), [[0, 2], [1, 0]])
