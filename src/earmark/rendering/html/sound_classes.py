"""Broad classes of speech sound: which letters spell each, and how much a moment of audio is like it.

The figures are means over 47 clips of LibriSpeech's test-other, cut into sounds between known word times.
"""

import re
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from anyascii import anyascii
from numpy.lib.stride_tricks import sliding_window_view

from earmark.arrays import Floats
from earmark.audio.sound import Samples
from earmark.transcript import SAMPLE_RATE

FRAMES_A_SECOND = 50
BAND_STARTS_HZ = (60, 400, 1000, 3000)


class _SoundClass(NamedTuple):
    letters: str
    """A pattern for its spellings."""
    frames: float
    """Its usual length."""
    levels: tuple[float, ...]
    """Its usual level in each band, from 0 for the recording's quietest to 1 for its loudest."""


_CLASSES = [
    _SoundClass("[aeiouy]{2,}", 6.0, (0.79, 0.76, 0.71, 0.58)),  # Long vowels
    _SoundClass("[aeiouy]", 3.9, (0.76, 0.77, 0.71, 0.57)),  # Short vowels
    _SoundClass("[sc]h|c(?=[eiy])|[szxj]+", 5.0, (0.25, 0.2, 0.4, 0.8)),  # Hisses
    _SoundClass("[tp]h|[fvh]+", 3.3, (0.36, 0.27, 0.38, 0.43)),  # Weak fricatives
    _SoundClass("[ptkcq]+", 3.6, (0.29, 0.27, 0.38, 0.4)),  # Voiceless stops
    _SoundClass("[bdg]+", 2.2, (0.42, 0.29, 0.28, 0.26)),  # Voiced stops
    _SoundClass("ng|[mn]+", 3.1, (0.81, 0.58, 0.46, 0.28)),  # Nasals
    _SoundClass("[lrw]+", 2.3, (0.69, 0.65, 0.52, 0.33)),  # Glides
]
_SILENCE = (0.12, 0.04, 0.09, 0.07)
_WHITENING = np.array(
    [[6.1, 0.0, 0.0, 0.0], [-4.0, 7.6, 0.0, 0.0], [0.4, -4.2, 6.0, 0.0], [-0.1, 0.6, -3.6, 5.0]]
)
"""Makes the levels' deviations from their class independent, with a variance of one."""

_ANY_SOUND = len(_CLASSES)
_SOUNDS_IN_A_DIGIT = 4
_SPELLINGS = re.compile("|".join(f"({each.letters})" for each in _CLASSES) + "|(#)")
_SILENT_IN_ENGLISH = re.compile(r"(?<=[aeiouy][^aeiouy])e(?=d?$)|(?<=\w)gh|(?<=w)h")
_WINDOW = np.hanning(512).astype(np.float32)
_WIDEST_RANGE_DB = 45
_UNWRITTEN_SPEECH_COST = 1.0
_ANY_SOUND_COST = 0.5
_WORST_FIT = -2.8

USUAL_FRAMES = np.array([*(each.frames for each in _CLASSES), 4])


@lru_cache(maxsize=100_000)
def sounds_of(word: str, language: str | None) -> tuple[int, ...]:
    """Returns the class of each sound of a word, going by its spelling in Latin letters."""
    letters = re.sub(r"\d", "#" * _SOUNDS_IN_A_DIGIT, anyascii(word).lower())
    if language == "en":
        letters = _SILENT_IN_ENGLISH.sub("", letters)
    return tuple((each.lastindex or 0) - 1 for each in _SPELLINGS.finditer(letters)) or (_ANY_SOUND,)


def band_levels(samples: Samples) -> bytes:
    """Measures each band of each frame, as one byte of decibels above the inaudible."""
    step, size = SAMPLE_RATE // FRAMES_A_SECOND, len(_WINDOW)
    frames = sliding_window_view(np.pad(samples, ((size - step) // 2, size)), size)[::step]
    powers = np.abs(np.fft.rfft(frames[: len(samples) // step + 1] * _WINDOW)) ** 2
    bands = np.add.reduceat(powers, [hertz * size // SAMPLE_RATE for hertz in BAND_STARTS_HZ], axis=1)
    return bytes((10 * np.log10(1 + 1e10 * bands)).round().clip(0, 255).astype(np.uint8))


def likenesses(decibels: Floats) -> Floats:
    """Returns, by class and frame, the log odds of that sound against a gap between words.

    A gap is silence or, at a cost, speech that the text lacks. A frame has even odds if it
    was not measured, or is like neither speech nor silence, as a beep is.
    """
    low, high = np.nanpercentile(decibels, [5, 98], axis=0)
    low = np.maximum(low, high - _WIDEST_RANGE_DB)
    levels = ((decibels - low) / np.maximum(high - low, 1)).clip(0, 1) @ _WHITENING
    usual = np.array([_SILENCE, *(each.levels for each in _CLASSES)]) @ _WHITENING
    # Student's t, so that one odd frame cannot outweigh many.
    silence, *sounds = (-2 * np.log1p(np.square(levels - each).sum(axis=1) / 4) for each in usual)
    speech = np.max(sounds, axis=0)
    gap = np.maximum(silence, speech - _UNWRITTEN_SPEECH_COST)
    odds = np.array([*sounds, speech - _ANY_SOUND_COST]) - gap
    return np.where(np.maximum(silence, speech) > _WORST_FIT, odds, 0)
