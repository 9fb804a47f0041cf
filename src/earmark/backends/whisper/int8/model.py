"""Writes Whisper's weights as the files of the int8 engine."""

from collections.abc import Callable
from itertools import chain, product
from pathlib import Path

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from earmark.backends.whisper.int8 import kernels
from earmark.backends.whisper.int8.intrinsics import PANEL
from earmark.backends.whisper.int8.matrix import blank, fill
from earmark.backends.whisper.int8.stored import Parts, Shape, store
from earmark.backends.whisper.weights import Tensor, Weights

_BLOCKS = {
    "self": (
        "self_attn_layer_norm",
        "self_attn.q_proj self_attn.k_proj self_attn.v_proj",
        "self_attn.out_proj",
    ),
    "audio": ("encoder_attn_layer_norm", "encoder_attn.q_proj", "encoder_attn.out_proj"),
    "mlp": ("final_layer_norm", "fc1", "fc2"),
}
"""What Transformers calls each block's normalisation, first layers and last layer."""


def write(weights: Weights, folder: Path) -> None:
    config = weights.config
    shape = Shape(
        config["encoder_layers"],
        config["encoder_attention_heads"],
        config["decoder_layers"],
        config["decoder_attention_heads"],
        weights.alignment_heads,
    )
    store(folder, shape, chain(_encoder(weights), _decoder(weights)))


def _encoder(weights: Weights) -> Parts:
    for name in ("encoder.conv1", "encoder.conv2"):
        weight, bias = weights.linear(name)
        yield from _matrix(name, weight.swapaxes(1, 2).reshape(len(weight), -1), bias, np.int16)
    yield from _layers(weights, "encoder", ["self", "mlp"], _graph)
    yield "encoder.final_norm", _norm(weights, "encoder.layer_norm")
    for index in range(weights.config["decoder_layers"]):
        weight, bias = _linear(weights, "decoder", index, "encoder_attn.k_proj encoder_attn.v_proj")
        yield from _graph(f"encoder.memory.{index}", weight, bias)


def _decoder(weights: Weights) -> Parts:
    yield "decoder.tokens", weights["decoder.embed_tokens.weight"]
    yield from _layers(weights, "decoder", ["self", "audio", "mlp"], _matrix)
    # What all tokens share would waste levels, so it is an output of its own, after theirs.
    projection = weights.vocabulary_projection
    shared = projection.mean(axis=0, keepdims=True, dtype=np.float32)
    vocabulary = np.concatenate([projection, shared])
    vocabulary[:-1] -= shared
    # So would the few channels in which tokens differ most. Their size moves into the normalisation.
    spread = np.sqrt(np.einsum("tc,tc->c", vocabulary, vocabulary) / len(vocabulary)) + 1e-6
    vocabulary /= spread
    yield "decoder.final_norm", _norm(weights, "decoder.layer_norm") * spread
    yield from _matrix("decoder.vocabulary", kernels.mixed(vocabulary), np.zeros(len(vocabulary)))


def _layers(
    weights: Weights, stack: str, blocks: list[str], parts: Callable[[str, Tensor, Tensor], Parts]
) -> Parts:
    yield f"{stack}.positions", weights[f"{stack}.embed_positions.weight"].astype(np.float32)
    for index, block in product(range(weights.config[f"{stack}_layers"]), blocks):
        name, (norm, first, last) = f"{stack}.{index}.{block}", _BLOCKS[block]
        yield f"{name}_norm", _norm(weights, f"{stack}.layers.{index}.{norm}")
        yield from parts(f"{name}_in", *_linear(weights, stack, index, first))
        yield from parts(f"{name}_out", *_linear(weights, stack, index, last))


def _norm(weights: Weights, name: str) -> Tensor:
    return np.array(weights.linear(name), np.float32)


def _linear(weights: Weights, stack: str, index: int, sources: str) -> tuple[Tensor, Tensor]:
    """Several layers side by side, for mixed inputs. Queries come first, and get attention's scale here."""
    names = [f"{stack}.layers.{index}.{source}" for source in sources.split()]
    weight, bias = (np.asarray(each, np.float32) for each in weights.linear(*names))
    if names[0].endswith("q_proj"):
        width = weights.config["d_model"]
        for each in (weight, bias):
            each[:width] *= (width / weights.config[f"{stack}_attention_heads"]) ** -0.5
    return kernels.mixed(weight), bias


def _matrix(name: str, weight: Tensor, bias: Tensor, kind: type[np.integer] = np.int8) -> Parts:
    outputs, inputs = weight.shape
    levels, step_and_bias = matrix = blank(inputs, outputs, kind)
    by_input = np.empty((inputs, outputs), np.float32)
    for start in range(0, outputs, PANEL):  # Several times as fast as transposing it whole.
        by_input[:, start : start + PANEL] = weight[start : start + PANEL].T
    fill(matrix, by_input)
    step_and_bias[1, :outputs] = bias
    yield f"{name}.levels", levels
    yield f"{name}.step_and_bias", step_and_bias


def _graph(name: str, weight: Tensor, bias: Tensor) -> Parts:
    """A layer for ONNX Runtime, which takes the levels of `kernels.to_bytes`."""
    levels, steps = quantised_without_overflow(weight)
    yield f"{name}.step_and_bias", np.array([steps, bias], np.float32)
    graph = helper.make_graph(
        [helper.make_node("MatMulInteger", ["levels", "weights", "zero"], ["sums"])],
        name,
        [helper.make_tensor_value_info("levels", TensorProto.UINT8, ["frames", levels.shape[1]])],
        [helper.make_tensor_value_info("sums", TensorProto.INT32, ["frames", len(levels)])],
        [
            numpy_helper.from_array(levels.T, "weights"),
            numpy_helper.from_array(np.array(128, np.uint8), "zero"),
        ],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 21)], ir_version=10)
    yield name, model.SerializeToString()


def quantised_without_overflow(weight: Tensor) -> tuple[Tensor, Tensor]:
    """Int8 rows and their steps, such that no two neighbours add up to more than 128.

    AVX2 adds the products of neighbours in 16 bits. The usual cure, 7-bit weights, costs accuracy;
    this costs almost none, and gives the same sums on every processor.
    """
    pairs = weight[:, ::2] + weight[:, 1::2]
    step = np.maximum(np.abs(weight).max(axis=1), np.abs(pairs).max(axis=1)) / 127 + 1e-20
    return np.rint(weight / step[:, None]).astype(np.int8), step
