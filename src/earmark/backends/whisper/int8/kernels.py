"""A transformer's arithmetic, on rows (tokens or frames). No row's result depends on the other rows.

Indices with an offset are unsigned, since Numba would test a signed one each time and not vectorise.
"""

import numpy as np
from numpy import float32, int32
from numpy.typing import NDArray

from earmark.backends.whisper.int8.intrinsics import larger
from earmark.backends.whisper.int8.matrix import Matrix, compiled, multiply, part
from earmark.backends.whisper.network import Floats

_QUERIES_AT_ONCE = 24


@compiled
def project(x: Floats, norm: Floats, matrix: Matrix) -> Floats:
    """How each block of the decoder begins."""
    return multiply(mixed(normed(x, norm)), matrix)


@compiled
def add_projected(x: Floats, found: Floats, matrix: Matrix) -> None:
    """How each block of the decoder ends."""
    change = multiply(mixed(found), matrix)
    for row in range(x.shape[0]):
        for at in range(x.shape[1]):
            x[row, at] += change[row, at]


@compiled
def attend_to_text(
    projected: Floats, memory: Floats, slots: NDArray[np.int32], positions: NDArray[np.int32], heads: int
) -> Floats:
    """Stores each row's key and value, and lets its query attend to its text so far.

    `memory[slots[row, position]]` holds the key and value of the row's token at that position.
    """
    rows, width = len(projected), projected.shape[1] // 3
    size = width // heads
    for row in range(rows):
        for channel in range(2 * width):
            memory[slots[row, positions[row]], channel] = projected[row, width + channel]
    attended, scores = np.zeros((rows, width), float32), np.empty((heads, slots.shape[1]), float32)
    scales = np.empty((heads, 1), float32)
    for row in range(rows):
        length = positions[row] + 1
        for position in range(length):
            slot = slots[row, position]
            for head in range(heads):
                score = float32(0)
                for at in range(np.uint64(head * size), np.uint64(head * size + size)):
                    score += projected[row, at] * memory[slot, at]
                scores[head, position] = score
        for head in range(heads):
            scales[head, 0] = _exponentiate(scores[head, :length])
        for position in range(length):
            slot = slots[row, position]
            for head in range(heads):
                share = scores[head, position] * scales[head, 0]
                for at in range(np.uint64(head * size), np.uint64(head * size + size)):
                    attended[row, at] += share * memory[slot, np.uint64(width) + at]
    return attended


@compiled
def attend_to_audio(queries: Floats, keys: Matrix, values: Matrix, attended: Floats) -> None:
    """Fills `attended`. `keys` and `values` are stacks, with a matrix for each head."""
    rows, width = attended.shape
    heads = len(keys[0])
    size = width // heads
    scales = np.empty((_QUERIES_AT_ONCE, 1), float32)
    for head in range(heads):
        start = np.uint64(head * size)
        for first in range(0, rows, _QUERIES_AT_ONCE):
            asked = np.empty((min(_QUERIES_AT_ONCE, rows - first), size), float32)
            for row in range(len(asked)):
                for at in range(np.uint64(size)):
                    asked[row, at] = queries[first + row, start + at]
            scores = multiply(asked, part(keys, head))
            for row in range(len(asked)):
                scales[row, 0] = _exponentiate(scores[row])
            answers = multiply(scores, part(values, head))
            for row in range(len(asked)):
                for at in range(np.uint64(size)):
                    attended[first + row, start + at] = answers[row, at] * scales[row, 0]


@compiled
def normed(x: Floats, gain_and_bias: Floats) -> Floats:
    rows, width = x.shape
    result = np.empty((rows, width), float32)
    for row in range(rows):
        mean = variance = float32(0)
        for at in range(width):
            mean += x[row, at] / float32(width)
        for at in range(width):
            variance += (x[row, at] - mean) ** 2 / float32(width)
        scale = float32(1) / np.sqrt(variance + float32(1e-5))
        for at in range(width):
            result[row, at] = (x[row, at] - mean) * scale * gain_and_bias[0, at] + gain_and_bias[1, at]
    return result


@compiled
def gelu(x: Floats) -> Floats:
    """In place. It is the tanh form, which is within 0.0005 of the exact one."""
    for row in range(x.shape[0]):
        for at in range(x.shape[1]):
            value = x[row, at]
            tail = _decay(abs(value) * (float32(1.5957691) + float32(0.0713548) * value * value))
            x[row, at] = value * (tail if value < 0 else float32(1)) / (float32(1) + tail)
    return x


@compiled
def mixed(x: Floats) -> Floats:
    """Spreads each channel over 64, so that no outlier sets a row's step. It keeps dot products."""
    rows, width = x.shape
    result, spare = np.empty((rows, width), float32), np.empty((2, width), float32)
    for row in range(rows):
        _mix_fours(x[row], spare[0])
        _mix_fours(spare[0], spare[1])
        _mix_fours(spare[1], result[row])
    return result


@compiled
def _mix_fours(x: Floats, result: Floats) -> None:
    """A Hadamard matrix of order four. Its outputs go side by side, so that the next round takes others."""
    quarter = len(x) // 4
    for at in range(quarter):
        a, b, c, d = x[at], x[at + quarter], x[at + 2 * quarter], x[at + 3 * quarter]
        half = (a + b + c + d) * float32(0.5)
        result[4 * at], result[4 * at + 1] = half - a, half - b
        result[4 * at + 2], result[4 * at + 3] = half - c, half - d


@compiled
def to_bytes(x: Floats) -> tuple[NDArray[np.uint8], Floats]:
    """Mixed rows as levels around 128, and each row's step."""
    rows, width = x.shape
    levels, steps = np.empty((rows, width), np.uint8), np.empty((rows, 1), float32)
    for row in range(rows):
        values, largest = mixed(x[row : row + 1]), float32(1e-20)  # One at a time stays in the cache.
        for at in range(width):
            largest = larger(largest, abs(values[0, at]))
        steps[row, 0] = step = largest / float32(127)
        for at in range(width):
            levels[row, at] = int32(values[0, at] / step + float32(128.5))
    return levels, steps


@compiled
def from_sums(x: Floats, steps: Floats, step_and_bias: Floats) -> Floats:
    """In place: `x` arrives holding the bits of 32-bit integers."""
    for row in range(x.shape[0]):
        step = steps[row, 0]
        for at in range(x.shape[1]):
            total = float32(float32(x[row, at]).view(int32))
            x[row, at] = total * step * step_and_bias[0, at] + step_and_bias[1, at]
    return x


@compiled
def _exponentiate(scores: Floats) -> float32:
    """Softmax in place, but for the last multiplication, whose factor it gives."""
    highest, total = scores[0], float32(0)
    for at in range(len(scores)):
        highest = larger(highest, scores[at])
    for at in range(len(scores)):
        scores[at] = share = _decay(highest - scores[at])
        total += share
    return float32(1) / total


@compiled
def _decay(x: float32) -> float32:
    """`exp(-x)` for x from 0 up, as a series that the compiler can vectorise; a call to `exp` is not."""
    power = min(x, float32(32)) * float32(-1 / np.log(2))
    whole = np.rint(power)
    rest, value = (power - whole) * float32(np.log(2)), float32(1 / 24)
    for coefficient in (1 / 6, 1 / 2, 1.0, 1.0):
        value = value * rest + float32(coefficient)
    return int32(float32(value).view(int32) + (int32(whole) << 23)).view(float32)  # Adds to the exponent.
