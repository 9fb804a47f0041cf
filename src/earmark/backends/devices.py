"""Which device a local model runs on. `auto` takes a GPU only after the model's library has worked on it."""

from __future__ import annotations

import json
import platform
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import ClassVar, TypeVar

from earmark.backends.base import LocalBackend
from earmark.errors import InputError, MissingRequirement


@dataclass(frozen=True)
class GpuLibrary:
    name: str
    """The name of its trial in `gpu_trial.py`."""
    remedy: str
    """How to make it use an NVIDIA GPU. `{python}` stands for the model's interpreter."""


CTRANSLATE2 = GpuLibrary(
    "ctranslate2", "run {python} -m pip install nvidia-cublas-cu12, with an NVIDIA driver of 525 or later"
)
TORCH = GpuLibrary("torch", "install a build of PyTorch that supports it into {python}")


@dataclass(frozen=True)
class GpuTrial:
    """The outcome of trying a library on a GPU."""

    precisions: Sequence[str] = ()
    """The precisions that the card takes, where the library refuses some."""
    problem: str | None = None


@dataclass(frozen=True)
class DeviceOptions:
    device: str = "auto"


DeviceOptionsT = TypeVar("DeviceOptionsT", bound=DeviceOptions)


class DeviceBackend(LocalBackend[DeviceOptionsT]):
    """A local back end with the option `device`."""

    accelerators: ClassVar[tuple[str, ...]] = ("cuda",)
    gpu_library: ClassVar[GpuLibrary | None] = TORCH
    """The library to try on the GPU, or None for a back end that works on every GPU that is found."""

    def __init__(self, model: str, options: DeviceOptionsT) -> None:
        super().__init__(model, options)
        devices = ("auto", "cpu", *self.accelerators)
        if re.sub(r"^cuda:\d+$", "cuda", options.device) not in devices:
            raise InputError(f"device must be one of {', '.join(devices)}, not '{options.device}'.")

    @property
    def device(self) -> str:
        if self.options.device != "auto":
            return self.options.device
        return self._gpu if self._gpu and not self.gpu_trial().problem else "cpu"

    def settled_options(self) -> DeviceOptionsT:
        """Returns the options with the device resolved, so that the worker and the key cannot disagree."""
        return replace(self.options, device=self.device)

    def remarks(self) -> list[str]:
        passed_over = self.options.device == "auto" and self.gpu_trial().problem
        return [f"runs on the CPU, as {self._gpu_advice()}"] if passed_over else []

    def gpu_trial(self) -> GpuTrial:
        """How the library fared on the GPU that is asked for, or that `auto` would take."""
        if not (self._gpu and self.gpu_library):
            return GpuTrial()
        return _trial(self._interpreter, self.gpu_library.name, self._gpu)

    def check_precision(self, option: str, precision: str) -> None:
        """Raises unless the device works and takes this precision. `option` is the one that asks for it."""
        if self.device == "cpu":
            if "float16" in precision:
                advice = f", and {self._gpu_advice()}" if self.gpu_trial().problem else "."
                raise InputError(
                    f"{option}={precision} needs an NVIDIA GPU{advice} On a CPU use int8 or float32."
                )
        elif self.gpu_trial().problem:
            raise MissingRequirement(f"device={self.device} is asked for, but {self._gpu_advice()}")
        elif precision not in ("auto", "default", *(taken := self.gpu_trial().precisions)):
            raise InputError(f"this GPU does not take {option}={precision}. It takes {', '.join(taken)}.")

    @property
    def _gpu(self) -> str | None:
        from earmark.hardware import gpu_names

        if self.options.device != "auto":
            return None if self.options.device == "cpu" else self.options.device
        if "cuda" in self.accelerators and gpu_names():
            return "cuda"
        on_apple_silicon = (sys.platform, platform.machine()) == ("darwin", "arm64")
        return "mps" if "mps" in self.accelerators and on_apple_silicon else None

    @property
    def _interpreter(self) -> str:
        from earmark.backends.environments import interpreter

        return interpreter(self.python, self.model, self.requirements)

    def _gpu_advice(self) -> str:
        from earmark.backends.environments import shell_word

        assert self.gpu_library
        remedy = self.gpu_library.remedy.format(python=shell_word(self._interpreter))
        return f"the GPU cannot be used ({self.gpu_trial().problem}). To use it, {remedy}."


@cache
def _trial(python: str, library: str, device: str) -> GpuTrial:
    from earmark.backends.environments import run_script

    answer = run_script(python, Path(__file__).with_name("gpu_trial.py"), library, device)
    return GpuTrial(**json.loads(answer)) if answer.startswith("{") else GpuTrial(problem="its trial crashed")
