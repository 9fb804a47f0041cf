"""`whisper:MODEL`: Earmark's own engine."""

from __future__ import annotations

import json
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from earmark.backends.add_ons import TermLimits
from earmark.backends.base import Checkpoint, Runtime, Task, Traits
from earmark.backends.checkpoints import is_local
from earmark.backends.devices import CTRANSLATE2, DeviceBackend, DeviceOptions
from earmark.backends.int8.processor import fallback_remarks
from earmark.backends.operations import DetectLanguage, Transcribe, TranscribeEach, TranscriptsByLanguage
from earmark.backends.whisper.catalog import HUB_IDS, LANGUAGES, fetch_source, source_of, whisper_code
from earmark.backends.whisper.convert import converted
from earmark.errors import InputError, StepFailed, did_you_mean
from earmark.hardware import usable_cores
from earmark.transcript import SAMPLE_RATE

if TYPE_CHECKING:
    from earmark.backends.whisper.network import Network
    from earmark.backends.whisper.transcriber import Window
    from earmark.backends.whisper.vocabulary import WhisperVocabulary

WhisperPrecision = Literal["auto", "int8", "float32", "float16"]

_WINDOW_SECONDS = 30
_GPU_STREAMS = 4
_LIKELIEST_LANGUAGES = 10
_INT8_VERSION = 2
"""Raise it when int8 alone rounds otherwise, so that steps stored at other precisions still apply."""


@dataclass(frozen=True)
class WhisperOptions(DeviceOptions):
    beam_size: int = 1
    precision: WhisperPrecision = "auto"
    threads: int | None = None
    batch_size: int | None = None
    repetition_penalty: float = 1.0
    no_repeat_ngram_size: int = 0
    cut_window: bool = False
    """Encode a clip and six seconds of silence, not the whole window: faster, and less accurate."""
    revision: str | None = None


_RANGES = {
    "beam_size": (1, 32),
    "threads": (1, 1024),
    "batch_size": (1, 256),
    "repetition_penalty": (0.1, 10),
    "no_repeat_ngram_size": (0, 224),
}


class WhisperBackend(DeviceBackend[WhisperOptions]):
    Options = WhisperOptions
    example_model = "base"
    version = 2
    gpu_library = CTRANSLATE2

    def __init__(self, model: str, options: WhisperOptions) -> None:
        super().__init__(model, options)
        self._source = source_of(model)
        for name, (least, most) in _RANGES.items():
            if (value := getattr(options, name)) is not None and not least <= value <= most:
                raise InputError(f"{name} must be from {least} to {most}, not {value}.")

    @property
    def _precision(self) -> WhisperPrecision:
        if self.options.precision != "auto":
            return self.options.precision
        if self.device == "cpu":
            return "int8"
        return "float16" if "float16" in self.gpu_trial().precisions else "float32"

    @property
    def _runs_own_int8(self) -> bool:
        return (self.device, self._precision) == ("cpu", "int8")

    @property
    def _streams(self) -> int:
        return self.options.threads or (usable_cores() if self.device == "cpu" else _GPU_STREAMS)

    def traits(self) -> Traits:
        batch_size = self.options.batch_size or max(self._streams, min(8 * self._streams, 16))
        return Traits(
            _WINDOW_SECONDS,
            batch_size,
            word_times=True,
            logprobs=True,
            detects_language=True,
            word_times_by_default=True,
        )

    def term_limits(self) -> TermLimits:
        """Sets no limit, since `prepare` counts the list's tokens exactly."""
        return TermLimits()

    def check(self) -> None:
        self.check_precision("precision", self._precision)

    def settled_options(self) -> WhisperOptions:
        return replace(super().settled_options(), precision=self._precision)

    def remarks(self) -> list[str]:
        return super().remarks() + (fallback_remarks() if self._runs_own_int8 else [])

    def check_language(self, language: str) -> None:
        code = whisper_code(language)
        if self._source.endswith(".en") and code != "en":
            raise InputError(f"{self.model} knows only English, not '{language}'. Use a model without '.en'.")
        before_cantonese = self._source in HUB_IDS.values() and "large-v3" not in self._source
        if code == "yue" and before_cantonese:
            raise InputError(f"{self.model} has no language '{language}'. Use zh, or large-v3 or turbo.")
        if code not in LANGUAGES:
            raise InputError(f"Whisper has no language '{language}'. {did_you_mean(code, sorted(LANGUAGES))}")

    def hub_models(self) -> list[str]:
        return [] if is_local(self._source) else [self._source]

    def identity(self) -> dict[str, Any]:
        """The checkpoint's revision stands for the model, under whichever name."""
        unrelated = ("threads", "batch_size", "revision")
        options = {name: value for name, value in asdict(self.options).items() if name not in unrelated}
        if self._runs_own_int8:
            options["int8_version"] = _INT8_VERSION
        return {**options, "device": self.device.partition(":")[0], "precision": self._precision}

    def prepare(self) -> Checkpoint:
        source = fetch_source(self.model, self.options.revision)
        self._converted(source)
        if self.add_ons.terms:
            self._vocabulary(Path(str(source.path)))
        return source

    def _vocabulary(self, source: Path) -> WhisperVocabulary:
        from earmark.backends.whisper.vocabulary import WhisperVocabulary

        size = json.loads((source / "config.json").read_bytes())["vocab_size"]
        return WhisperVocabulary(source, size, self.add_ons.terms)

    def _converted(self, source: Checkpoint) -> Path:
        return converted(source, "int8.model" if self._runs_own_int8 else "ctranslate2_model")

    def load(self, checkpoint: Checkpoint) -> Runtime:
        from earmark.backends.whisper.features import WhisperLogMel
        from earmark.backends.whisper.network import Search
        from earmark.backends.whisper.transcriber import WhisperTranscriber

        options, source = self.options, Path(str(checkpoint.path))
        config = json.loads((source / "config.json").read_bytes())
        vocabulary = self._vocabulary(source)
        network, libraries = self._network(self._converted(checkpoint), vocabulary)
        log_mel = WhisperLogMel(config["num_mel_bins"])
        search = Search(options.beam_size, options.repetition_penalty, options.no_repeat_ngram_size)
        self._transcriber = WhisperTranscriber(
            network, vocabulary, log_mel, search, self._streams, options.cut_window
        )
        return Runtime(self.device, self._precision, ("faster-whisper", *libraries))

    def _network(self, folder: Path, vocabulary: WhisperVocabulary) -> tuple[Network, tuple[str, ...]]:
        if self._runs_own_int8:
            from earmark.backends.whisper.int8.network import Int8Network

            return Int8Network(folder, self._streams, vocabulary), ("onnxruntime", "numba")
        from earmark.backends.whisper.ctranslate2_network import CTranslate2Network

        network = CTranslate2Network(
            folder, self.device, self._precision, self._streams, vocabulary.suppressed
        )
        return network, ("ctranslate2",)

    def warm_up(self) -> None:
        self._transcriber.warm_up()

    def execute(self, tasks: Sequence[Task]) -> list[Any]:
        """`transcribe_each` gives `transcripts` in its `languages`, and their `shares`, from one encoding."""
        from earmark.backends.whisper.transcriber import Request

        if any(len(task.audio) > _WINDOW_SECONDS * SAMPLE_RATE for task in tasks):
            raise StepFailed(f"Whisper hears at most {_WINDOW_SECONDS} s at once.")
        windows = list(self._transcriber.pool.map(self._transcriber.encode, [task.audio for task in tasks]))
        spoken = list(self._transcriber.pool.map(self._languages, tasks, windows))
        requests = [
            Request(window, language, task.params.get("word_times", False))
            for task, window, languages in zip(tasks, windows, spoken, strict=True)
            if task.operation != DetectLanguage.name
            for language in languages
        ]
        transcripts = iter(self._transcriber.transcribe(requests))
        values: list[Any] = []
        for task, window, languages in zip(tasks, windows, spoken, strict=True):
            if task.operation == DetectLanguage.name:
                values.append(languages)
            elif task.operation == TranscribeEach.name:
                each = [next(transcripts) for _ in languages]
                values.append(TranscriptsByLanguage(each, self._likeliest(window)))
            else:
                values.append(next(transcripts))
        return values

    def _languages(self, task: Task, window: Window) -> Collection[str]:
        """Returns the languages that the task is about: as given, or as detected."""
        match task.operation, task.params:
            case DetectLanguage.name, _:
                return self._likeliest(window)
            case TranscribeEach.name, {"languages": languages}:
                return list(map(whisper_code, languages))
            case Transcribe.name, {"language": str(language)}:
                return [whisper_code(language)]
            case Transcribe.name, _:
                return [next(iter(self._transcriber.languages(window)))]
        raise StepFailed(f"Whisper has no operation '{task.operation}'.")

    def _likeliest(self, window: Window) -> dict[str, float]:
        return dict(islice(self._transcriber.languages(window).items(), _LIKELIEST_LANGUAGES))
