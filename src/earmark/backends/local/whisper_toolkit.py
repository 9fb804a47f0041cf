"""What the libraries modelled on OpenAI's Whisper package share."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, TypeVar

from earmark.backends.add_ons import TermLimits, as_prompt, whisper_prompt
from earmark.backends.base import Traits
from earmark.backends.local.toolkit import Toolkit, ToolkitOptions
from earmark.backends.whisper.catalog import whisper_code
from earmark.transcript import Segment, Transcript, Word

if TYPE_CHECKING:
    from earmark.audio.sound import Samples

# The libraries slide their own window over any length, but hold the spectrogram of all of it.
_LONGEST_SECONDS = 1200
_LIKELIEST_LANGUAGES = 10


@dataclass(frozen=True)
class DecodingOptions(ToolkitOptions):
    """Whisper's decoding options, with the libraries' own names and defaults."""

    task: Literal["transcribe", "translate"] = "transcribe"
    temperature: tuple[float, ...] = (0.0, 0.2, 0.4, 0.6, 0.8, 1.0)
    compression_ratio_threshold: float | None = 2.4
    no_speech_threshold: float | None = 0.6
    condition_on_previous_text: bool = True
    initial_prompt: str | None = None
    prefix: str | None = None
    suppress_blank: bool = True
    suppress_tokens: tuple[int, ...] = (-1,)
    max_initial_timestamp: float = 1.0
    word_timestamps: bool = False
    prepend_punctuations: str = "\"'“¿([{-"
    append_punctuations: str = "\"'.。,，!！?？:：”)]}、"
    hallucination_silence_threshold: float | None = None


DecodingOptionsT = TypeVar("DecodingOptionsT", bound=DecodingOptions)


class WhisperToolkit(Toolkit[DecodingOptionsT]):
    def traits(self) -> Traits:
        return Traits(_LONGEST_SECONDS, word_times=True, logprobs=True, detects_language=True)

    def term_limits(self) -> TermLimits:
        return whisper_prompt("initial_prompt", self.model)

    def check_language(self, language: str) -> None:
        check_whisper_language(self.source, language)

    def transcribe(self, audio: Samples, language: str | None = None, word_times: bool = False) -> Transcript:
        return self._transcribe(
            audio,
            language=language and whisper_code(language),
            word_timestamps=word_times or self.options.word_timestamps,
            initial_prompt=as_prompt(self.add_ons.terms)
            if self.add_ons.terms
            else self.options.initial_prompt,
        )

    @abstractmethod
    def _transcribe(self, audio: Samples, **settings: Any) -> Transcript:
        """Transcribes with the library. `settings` take precedence over the options."""


def check_whisper_language(source: str, language: str) -> None:
    from earmark.backends.whisper.backend import WhisperBackend, WhisperOptions

    WhisperBackend(source, WhisperOptions()).check_language(language)


def transcript_of(
    segments: Iterable[Mapping[str, Any]], language: str, text: str | None = None
) -> Transcript:
    """Makes a transcript from the libraries' rows, whose text carries its own spaces."""
    rows = list(segments)
    spoken = tuple(
        Segment(
            row["text"].strip(),
            row["start"],
            row["end"],
            language,
            row["avg_logprob"],
            words=tuple(
                Word(word["word"].strip(), word["start"], word["end"], word["probability"])
                for word in row.get("words") or ()
            ),
        )
        for row in rows
        if row["text"].strip()
    )
    whole = "".join(row["text"] for row in rows) if text is None else text
    return Transcript(whole.strip(), spoken, language)


def likeliest(languages: Mapping[str, float]) -> dict[str, float]:
    return dict(sorted(languages.items(), key=lambda pair: -pair[1])[:_LIKELIEST_LANGUAGES])
