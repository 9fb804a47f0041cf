"""The pipeline's options, and the models that the preset picks for each kind of back end."""

import math
import re
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import Any

from earmark.backends.local.qwen import ALIGNED_LANGUAGES
from earmark.backends.model import Model, resolve_model
from earmark.backends.registry import backend_class
from earmark.backends.whisper.catalog import source_of
from earmark.config.schema import Config
from earmark.config.system_spec import SystemSpec, option_names, parse_spec, take_options
from earmark.errors import InputError
from earmark.recipes.speech_regions import RegionRules
from earmark.recipes.subtitles.trace import GATES
from earmark.scoring.normalizers.scripts import SCRIPTS, language_code
from earmark.transcript import Seconds

WINDOW_SECONDS = 30.0

_LANGUAGES = "en es it fr de pt ko ja zh ru nl pl tr ca uk ar he hi id ms vi el hu cs fi sv da no".split()
_FOR_WHISPER = {
    "beam_size": "5",
    "num_beams": "5",
    "condition_on_previous_text": "false",
    "repetition_penalty": "1.2",
    "no_repeat_ngram_size": "3",
}
_FOR_QWEN = {
    "detector": "whisper:large-v3-turbo",
    "languages": ",".join(ALIGNED_LANGUAGES),
    "neighbours": "true",
    "relabel": "true",
    "word_times": "true",
}
_RANGES = {
    "denoise": (1, 100),
    "min_confidence": (0, 1),
    "short_seconds": (0, WINDOW_SECONDS),
    "both_ways": (-math.inf, 0),
    "min_logprob": (-math.inf, 0),
    "min_seconds": (0, WINDOW_SECONDS),
    "min_script": (0, 1),
}


@dataclass(frozen=True)
class SubtitleOptions:
    """The subtitle pipeline's options. None turns a stage or gate off."""

    language: str | None = None
    """The main language. Without one, it is whichever a recording has most of."""
    word_times: bool = False
    detector: str = "auto"
    denoise: float | None = 30.0
    """The most decibels by which noise is turned down."""
    vad: float | None = 0.5
    min_speech: Seconds = 0.25
    min_silence: Seconds = 0.3
    padding: Seconds = 0.2
    languages: tuple[str, ...] | None = tuple(_LANGUAGES)
    min_confidence: float | None = 0.5
    short_seconds: Seconds = 3.0
    neighbours: bool | None = None
    both_ways: float | None = -0.6
    min_logprob: float | None = -1.0
    min_seconds: Seconds | None = 0.2
    relabel: bool | None = None
    min_script: float | None = 0.3

    def __post_init__(self) -> None:
        for name, (least, most) in _RANGES.items():
            if (value := getattr(self, name)) is not None and not least <= value <= most:
                raise ValueError(f"{name} must be from {least:g} to {most:g}, or off")
        if self.vad is not None and not 0 < self.vad <= 1:
            raise ValueError("vad must be above 0 and at most 1, or off")
        for tag in self.languages or ():
            if language_code(tag) not in SCRIPTS:
                raise ValueError(f"languages takes codes such as en,de,ja, not '{tag}'")
        _ = self.region_rules

    @property
    def region_rules(self) -> RegionRules:
        return RegionRules(self.vad or 1, self.min_speech, self.min_silence, self.padding, WINDOW_SECONDS)


def take_subtitle_options(spec: SystemSpec) -> tuple[SubtitleOptions, SystemSpec]:
    """Returns the user's options on top of the preset's, and the rest of the spec for the model."""
    given = (_FOR_QWEN if spec.backend == "qwen" else {}) | dict(spec.options)
    if _is_whisper(spec):
        given = _decoding_for(spec.backend) | given
    off: dict[str, Any] = {}
    for name in "denoise", *GATES:
        word = given.get(name, "").lower()
        if word in ("off", "none", "false"):
            off[name] = None
        if name in off or (word in ("on", "true") and getattr(SubtitleOptions, name) is not None):
            del given[name]
    options, rest = take_options(SubtitleOptions, spec._replace(options=given))
    return replace(options, **off), rest


def resolve_detector(text: str, system: SystemSpec, config: Config) -> Model:
    spec = parse_spec(_usual_detector(system) if text == "auto" else text)
    if spec.backend == "whisper":
        spec = spec._replace(options=_beside(system, spec.model) | dict(spec.options))
    detector = resolve_model(spec, config.models)
    if not detector.traits.detects_language:
        raise InputError(
            f"{system.name}: {detector.label} cannot detect languages. Try detector=whisper:small."
        )
    return detector


def _beside(system: SystemSpec, detector: str) -> dict[str, str]:
    """Returns the options for a language detector.

    With the preset's decoding, it shares a worker with the same model.
    """
    options = _decoding_for("whisper")
    if re.fullmatch(r"cpu|cuda(:\d+)?", system.options.get("device", "")):
        options["device"] = system.options["device"]
    if system.backend != "whisper" or source_of(system.model) != source_of(detector):
        # It decodes one token, so a larger batch would only take memory.
        return options | {"batch_size": "2"}
    placing = ("threads", "batch_size", "timeout")
    return options | {name: value for name, value in system.options.items() if name in placing}


def _decoding_for(backend: str) -> dict[str, str]:
    known = option_names(backend_class(backend).Options)
    return {name: value for name, value in _FOR_WHISPER.items() if name in known}


def _usual_detector(system: SystemSpec) -> str:
    """Picks the default language detector from three sizes.

    So like models share one, and a small model never waits for a large one.
    """
    sizes = set(re.findall("[a-z]+", PurePath(system.model).name.lower())) if _is_whisper(system) else set()
    if sizes & {"tiny", "base"}:
        return "whisper:base"
    return "whisper:large-v3-turbo" if sizes & {"medium", "large", "turbo"} else "whisper:small"


def _is_whisper(spec: SystemSpec) -> bool:
    """Tells whether the system is a local Whisper. A hosted service's decoding is its own."""
    in_transformers = spec.backend == "transformers" and "whisper" in spec.model.lower()
    return in_transformers or spec.backend in ("whisper", "faster-whisper", "mlx")
