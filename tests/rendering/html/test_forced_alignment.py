from itertools import product

import numpy as np
import pytest

from earmark.rendering.html import forced_alignment
from earmark.rendering.html.forced_alignment import aligned_starts
from earmark.rendering.html.sound_classes import FRAMES_A_SECOND, USUAL_FRAMES, likenesses, sounds_of


def by_every_timing(words, rough, reach, decibels):
    """Tries each start and length for words of one sound, in a clip that is shorter than the reach."""
    likeness, edges = likenesses(decibels), range(len(decibels) + 1)
    best = np.full((len(words), len(edges)), -np.inf)
    for timing in product(edges, repeat=2 * len(words)):
        if list(timing) != sorted(timing):
            continue
        starts, ends = timing[::2], timing[1::2]
        score = -forced_alignment._GAP_COST * sum(
            start > end for start, end in zip(starts[1:], ends, strict=False)
        )
        for (sound,), near, start, end in zip(words, rough, starts, ends, strict=True):
            score += likeness[sound, start:end].sum()
            score -= 2 * np.log1p(((start / FRAMES_A_SECOND - near) / (forced_alignment._NEAR * reach)) ** 2)
            is_spoken = end > start
            score -= (
                2 * np.log((end - start) / USUAL_FRAMES[sound]) ** 2
                if is_spoken
                else forced_alignment._UNSPOKEN_SOUND_COST
            )
        np.maximum.at(best, (range(len(words)), starts), score)
    return np.argmax(best >= best.max() - forced_alignment._NEARLY_AS_GOOD, axis=1) / FRAMES_A_SECOND


@pytest.mark.parametrize("seed", range(4))
def test_it_finds_what_trying_every_timing_finds(seed):
    chance = np.random.default_rng(seed)
    words = [(sound,) for sound in chance.integers(len(USUAL_FRAMES), size=2)]
    case = words, np.sort(chance.uniform(0, 0.24, 2)), 0.3, chance.uniform(40, 90, (12, 4))
    assert aligned_starts(*case).tolist() == by_every_timing(*case).tolist()


def test_words_keep_their_rough_times_where_no_audio_was_measured_even_out_of_order():
    decibels = np.full((1000, 4), np.nan)
    decibels[:10] = 60
    rough = np.array([10.0, 15.0, 5.0, 18.0])
    assert aligned_starts([(1,)] * 4, rough, 0.3, decibels) == pytest.approx(rough, abs=0.1)


@pytest.mark.parametrize(
    ("word", "language", "alike"),
    [("мама", "ru", "mama"), ("소", "ko", "so"), ("night", "en", "nit"), ("made", "en", "mad")],
)
def test_sounds_follow_the_spelling_in_any_script(word, language, alike):
    assert sounds_of(word, language) == sounds_of(alike, "es")
