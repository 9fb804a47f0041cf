"""Short audio, held whole."""

import numpy as np

from earmark.audio.decode import decode_blocks
from earmark.audio.sound import Sound


def decode_whole(path):
    return np.concatenate(list(decode_blocks(path)))


class InMemory(Sound):
    def __init__(self, samples, key):
        self._samples, self.key, self.length = samples, key, len(samples)

    def read(self, start, stop):
        return self._samples[start:stop]
