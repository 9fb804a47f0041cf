"""A model as Transformers saves it, read without PyTorch."""

import json
from functools import cached_property
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from tokenizers import Tokenizer

from earmark.errors import InputError

Tensor = NDArray[Any]


class SavedModel:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        if not folder.is_dir():
            raise InputError("is a file. Give the folder that holds the model and its config.json.", folder)
        if (folder / "adapter_config.json").exists() and not any(folder.glob("model*.safetensors")):
            raise InputError(
                "holds only an adapter. Merge it with PEFT's merge_and_unload(), and save the whole model.",
                folder,
            )
        self.config = self.settings("config.json")

    def settings(self, name: str) -> dict[str, Any]:
        """Reads one of the model's JSON files."""
        try:
            return dict(json.loads((self.folder / name).read_bytes()))
        except FileNotFoundError:
            raise InputError(
                f"has no {name}. Copy it from the model that this one came from.", self.folder
            ) from None
        except (ValueError, TypeError) as error:
            raise InputError(f"is damaged ({error}). Copy it again.", self.folder / name) from None

    def read_tokenizer(self) -> Tokenizer:
        tokens = json.dumps(self.settings("tokenizer.json"))
        try:
            tokenizer: Tokenizer = Tokenizer.from_str(tokens)
        except Exception as error:  # The library raises nothing more specific.
            raise InputError(
                f"is damaged ({error}). Copy it again.", self.folder / "tokenizer.json"
            ) from None
        return tokenizer

    def __contains__(self, name: str) -> bool:
        return name in self._places

    def __getitem__(self, name: str) -> Tensor:
        """Reads a tensor: in float16 if it was saved so, else in float32."""
        if name not in self:
            raise InputError(f"lacks the weights '{name}'. Copy all of the model's files again.", self.folder)
        file, stored_name = self._places[name]
        with _opened(file) as shard:  # Each time, or all that has been read would stay in memory.
            tensor: Tensor = shard.get_tensor(stored_name)
        return tensor.astype(np.float32) if tensor.dtype == ml_dtypes.bfloat16 else tensor

    @cached_property
    def _places(self) -> dict[str, tuple[Path, str]]:
        """Each tensor's file, and its name there."""
        folder = self.folder
        files = [*folder.glob("model.safetensors")] or sorted(folder.glob("model-*-of-*.safetensors"))
        if not files:
            raise InputError("has no model.safetensors. Save the model in the safetensors format.", folder)
        return {
            name.removeprefix("model."): (file, name)
            for file in files
            for name in _opened(file).offset_keys()
        }


def _opened(file: Path) -> Any:
    try:
        return safe_open(file, "numpy")
    except SafetensorError as error:
        raise InputError(f"is damaged or incomplete ({error}). Copy it again.", file) from None
