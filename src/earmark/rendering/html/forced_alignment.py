"""Finds where each word starts in the audio, near a rough time for it, with no model but its spelling.

The words are a chain of sounds, with a gap allowed between two words. A timing is scored by how well the
audio fits each sound, how usual the sounds' lengths are, and how near the words stay to their rough times.
"""

from collections.abc import Sequence

import numpy as np

from earmark.arrays import Float32s, Floats, Ints
from earmark.rendering.html.sound_classes import FRAMES_A_SECOND, USUAL_FRAMES, likenesses
from earmark.scoring.compiling import fit_for
from earmark.transcript import Seconds

_GAP, _WORD_START = -1, -2
"""The links of the chain that are no sounds."""
_LONGEST_SOUND_FRAMES = 16
_GAP_COST, _UNSPOKEN_SOUND_COST, _OVERLAP_COST = 6.0, 8.0, 1000.0
_NEARLY_AS_GOOD = 2.0
_NEAR = 0.2
"""A rough time is taken to be off by about this share of its reach."""


def aligned_starts(words: Sequence[Sequence[int]], rough: Floats, reach: Seconds, decibels: Floats) -> Floats:
    """Returns each word's earliest start among the timings that are nearly as good as the best.

    `words` holds each word's sounds, which are sought within `reach` of its `rough` start.
    """
    gains = np.pad(likenesses(decibels).cumsum(axis=1), ((0, 0), (1, 0)))
    width = min(round(2 * reach * FRAMES_A_SECOND), gains.shape[1])
    last = gains.shape[1] - width
    firsts = np.round((rough - reach) * FRAMES_A_SECOND).astype(np.int64).clip(0, last)
    chain = np.array([link for sounds in words for link in (_GAP, _WORD_START, *sounds)][1:])
    windows = firsts[np.cumsum(chain == _WORD_START) - 1]
    offsets = np.add.outer(firsts - rough * FRAMES_A_SECOND, np.arange(width), dtype=np.float32)
    nearness = -2 * np.log1p(np.square(offsets / (_NEAR * reach * FRAMES_A_SECOND)))
    lengths = -2 * np.log(np.arange(1, _LONGEST_SOUND_FRAMES + 1) / USUAL_FRAMES[:, None]) ** 2
    scores = nearness.copy()
    add = fit_for(_add_best_scores, 2 * len(chain) * width * _LONGEST_SOUND_FRAMES)
    add(scores, chain, windows, gains, lengths, nearness)
    # What follows a word's start is scored in the same way, with time running backwards.
    backwards = chain[::-1].copy(), last - windows[::-1], -gains[:, ::-1].copy()
    add(scores[::-1, ::-1], *backwards, lengths, nearness[::-1, ::-1])
    earliest = np.argmax(scores >= scores.max(axis=1, keepdims=True) - _NEARLY_AS_GOOD, axis=1)
    starts: Floats = (firsts + earliest) / FRAMES_A_SECOND
    return starts


def _add_best_scores(
    scores: Float32s, chain: Ints, windows: Ints, gains: Floats, lengths: Floats, nearness: Float32s
) -> None:
    """Adds, for each word and each frame of its window, the best score of the chain up to its start there.

    `windows` has the first frame of each link's window, and `gains` each class's summed likeness by frame.
    """
    width = scores.shape[1]
    best, word = np.zeros(width), 0
    for link, sound in enumerate(chain):
        if sound == _WORD_START:
            best -= best.max()
            scores[word] += best
            best += nearness[word]
            word += 1
        elif sound == _GAP:
            shift = windows[link + 1] - windows[link - 1]
            before, best = best, np.empty(width)
            # Going back in time is the last resort, for speakers who overlap.
            after_gap = before.max() - _OVERLAP_COST
            for frame in range(min(shift, width)):
                after_gap = max(after_gap, before[frame] - _GAP_COST)
            for frame in range(width):
                without_gap = before[frame + shift] if 0 <= frame + shift < width else -np.inf
                after_gap = max(after_gap, without_gap - _GAP_COST)
                best[frame] = max(without_gap, after_gap)
        else:
            gain = gains[sound, windows[link] : windows[link] + width]
            before = best - gain
            best = before - _UNSPOKEN_SOUND_COST
            for length in range(1, min(lengths.shape[1] + 1, width)):
                later, cost = best[length:], lengths[sound, length - 1]
                for frame in range(width - length):
                    later[frame] = max(later[frame], before[frame] + cost)
            best += gain
