"""The int8 engine's arithmetic against NumPy's."""

import os
import subprocess
import sys

import numpy as np
import pytest
from scipy.special import erf, softmax

from earmark.backends.whisper.int8 import encoder, kernels, model
from earmark.backends.whisper.int8.matrix import blank, fill, multiply, part
from earmark.backends.whisper.int8.stored import Shape, Stored, store
from tests.support.whisper import normal

pytestmark = pytest.mark.slow


def matrix_of(weights, kind):
    matrix = blank(*weights.shape, kind)
    fill(matrix, weights)
    return matrix


def relative_error(found, expected):
    return np.linalg.norm(found - expected, axis=-1) / np.linalg.norm(expected, axis=-1)


@pytest.mark.parametrize(("kind", "tolerance"), [(np.int8, 0.02), (np.int16, 0.002)])
def test_a_product_matches_floats_even_at_the_largest_sum_and_level(kind, tolerance):
    x, weights = normal(13, 5120), normal(5120, 70)
    x[0] = weights[:, 0] = 1
    x[1] = weights[:, 1] = np.eye(1, 5120)
    matrix = matrix_of(weights, kind)
    matrix[1][1, :70] = bias = normal(70)
    found = multiply(x, matrix)[:, :70]
    assert relative_error(found, x @ weights + bias).max() < tolerance


def test_a_row_does_not_depend_on_the_others():
    x, matrix = normal(13, 64), matrix_of(normal(64, 96), np.int8)
    alone = np.concatenate([multiply(row[None], matrix) for row in x])
    for rows in range(1, 14):
        np.testing.assert_array_equal(multiply(x[:rows], matrix), alone[:rows])


def test_products_are_right_on_a_processor_without_wide_vectors(tmp_path):
    settings = {**os.environ, "NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}
    tests = [sys.executable, "-m", "pytest", __file__, "-k", "test_a_product or test_a_row"]
    subprocess.run(tests, env=settings, check=True)


def test_mixing_keeps_products_and_spreads_a_channel_evenly():
    mix = kernels.mixed(np.eye(384, dtype=np.float32))
    np.testing.assert_array_equal(mix @ mix.T, np.eye(384))
    assert abs(mix).max() == 1 / 8


def test_a_stored_linear_layer_matches_floats_despite_an_outlying_channel(tmp_path):
    x, weight, bias = normal(5, 384), normal(96, 384), normal(96)
    x[:, 7], weight[:, 7] = 40, 0
    store(tmp_path, Shape(0, 0, 0, 0, []), model._graph("layer", kernels.mixed(weight), bias))
    found = encoder._Linear(Stored(tmp_path), "layer")(x)
    assert relative_error(found, x @ weight.T + bias).max() < 0.03


def test_gelu():
    x = np.linspace(-30, 30, 601, dtype=np.float32)[None]
    np.testing.assert_allclose(kernels.gelu(x.copy()), x * (1 + erf(x / 2**0.5)) / 2, atol=5e-4)


@pytest.mark.parametrize("size", [16, 64])
def test_attention_to_audio_leaves_out_the_padding(size):
    queries, (keys, values) = normal(30, 2, size) / 4, normal(2, 2, 77, size)
    [memory] = encoder._memories(1, 2, 77, 2 * size, np.int16)
    for head in range(2):
        fill(part(memory[0], head), keys[head].T.copy())
        fill(part(memory[1], head), np.pad(values[head], ((0, 19), (0, 0))))
    attended = np.empty((30, 2 * size), np.float32)
    kernels.attend_to_audio(queries.reshape(30, -1), *memory, attended)
    expected = np.einsum("rhf,hfc->rhc", softmax(np.einsum("rhc,hfc->rhf", queries, keys), 2), values)
    np.testing.assert_allclose(attended, expected.reshape(30, -1), atol=2e-3)


def test_attention_to_text_sees_only_the_tokens_so_far():
    projected, slots = normal(5, 3 * 128) / 2, np.tile(np.int32([4, 0, 6, 2, 1]), (5, 1))
    memory, positions = np.full((7, 256), np.nan, np.float32), np.arange(5, dtype=np.int32)
    attended = kernels.attend_to_text(projected, memory, slots, positions, 2)
    queries, keys, values = projected.reshape(5, 3, 2, 64).transpose(1, 2, 0, 3)
    shares = softmax(queries @ keys.mT + np.triu(np.full((5, 5), -np.inf), 1), 2)
    np.testing.assert_allclose(attended, np.hstack(shares @ values), atol=1e-3)
