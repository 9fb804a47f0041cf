"""Loaded `whisper:` engines and random arrays, shared between tests."""

from functools import cache

import numpy as np

from earmark.backends.base import Task
from earmark.backends.whisper.backend import WhisperBackend, WhisperOptions


@cache
def engine(model="tiny", **options):
    backend = WhisperBackend(model, WhisperOptions(device="cpu", **options))
    backend.load(backend.prepare())
    backend.warm_up()
    return backend


def transcribe(backend, recordings, **params):
    return backend.execute([Task("transcribe", audio, params) for audio in recordings])


def normal(*shape):
    return np.random.default_rng(shape).normal(size=shape).astype(np.float32)
