import numpy as np
import pytest
from scipy import stats

from earmark.analysis.stats.averages import RateEstimate, average_interval
from earmark.analysis.stats.jackknife import Totals
from tests.support.average_trials import average_trials, contrast_of_averages, speaker_set, winner_of
from tests.support.real_errors import fleurs_sets


def made_set(rng, units, words, *rates):
    sizes = rng.integers(words // 2, 2 * words, units)
    return sizes.astype(float), np.array([rng.binomial(sizes, rate) for rate in rates], dtype=float)


def test_the_interval_and_the_test_agree_with_a_bootstrap_within_each_set():
    rng = np.random.default_rng(0)
    sets = [made_set(rng, 1000, 20, 0.1, 0.102), made_set(rng, 200, 400, 0.3, 0.299)]

    def averages(*units):
        rates = [
            errors[:, at].sum(axis=1) / sizes[at].sum()
            for (sizes, errors), at in zip(sets, units, strict=True)
        ]
        first, second = np.mean(rates, axis=0)
        return first, first - second

    every = [np.arange(len(sizes)) for sizes, _ in sets]
    peer = stats.bootstrap(every, averages, n_resamples=1000, method="percentile", rng=rng, vectorized=False)
    own, difference = np.transpose(peer.confidence_interval)
    bounds = average_interval([RateEstimate.of(Totals(errors[0], sizes)) for sizes, errors in sets])
    contrast = contrast_of_averages(sets)
    assert bounds == pytest.approx(own.tolist(), abs=6e-4)
    assert contrast.value == pytest.approx(averages(*every)[1])
    assert contrast.by_recording.interval == pytest.approx(difference.tolist(), abs=6e-4)


def test_a_set_without_errors_still_widens_the_interval():
    low, high = average_interval([RateEstimate.of(Totals(np.zeros(10), np.full(10, 10.0)))] * 2)
    assert low == 0 and high == pytest.approx(np.hypot(-np.log(0.025) / 100 / np.sqrt(2), 1 / 11 / 2))


def test_a_lead_must_survive_the_leaders_worst_clip_once_more_and_no_loop_of_the_losers_dilutes_it():
    def winner(worst, loop=0):
        own, rivals = np.array([worst, *[0] * 29]), np.array([0, *[1] * 28, loop])
        return winner_of([(np.full(15, 20.0), np.array([own[at::2], rivals[at::2]], float)) for at in (0, 1)])

    assert (winner(4), winner(4, loop=500), winner(10)) == (-1, -1, 0)


@pytest.mark.slow
def test_on_real_output_intervals_cover_and_false_winners_are_rare(data):
    languages = fleurs_sets(data)
    by_clip = average_trials([*languages.values()], [100] * 12, 500)
    uneven = average_trials([languages["de"], languages["en"]], [20, 1000], 3000)
    by_speaker = average_trials([speaker_set(data)] * 3, [5, 10, 40], 1000, by_speaker=True)
    for shares in (by_clip, uneven, by_speaker):
        assert 0.93 <= shares["interval"] <= 0.98
        assert max(shares["swapped"], shares["level"]) <= 0.06 and shares["power"] > 0.5
