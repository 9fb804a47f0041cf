"""OpenAI's transcription API, which Groq, Mistral and many self-hosted servers also speak."""

import math
from dataclasses import dataclass, replace
from typing import Any, Literal

import msgspec

from earmark.backends.add_ons import TermLimits, as_prompt, whisper_prompt
from earmark.backends.base import Reply, Traits
from earmark.backends.hosted.service import (
    PIECE_SECONDS,
    HttpService,
    ServiceOptions,
    given,
    optional,
    short_code,
)
from earmark.datasets.transcripts.vendors import whisper
from earmark.errors import InputError
from earmark.transcript import Seconds, Usage

# The GPT models stop at this many tokens without saying so. Five minutes of speech is about half of it.
_OUTPUT_TOKEN_CAP = 2000
_NEAR_THE_CAP = 0.975
_DIARIZED_CHUNK_SECONDS: Seconds = 30
_GPT_PIECE_SECONDS: Seconds = 300
_LARGEST_UPLOAD_SECONDS: Seconds = 780  # 25 MB of WAV.
_MISTRAL_SECONDS: Seconds = 3 * 3600
# Some servers, `transformers serve` among them, silently drop all but the first 30 s.
_UNKNOWN_PIECE_SECONDS: Seconds = 30
# Twice the one token for each 100 ms that OpenAI documents.
_MOST_AUDIO_TOKENS_A_SECOND = 20
_MOST_FRAMING_TOKENS = 100


@dataclass(frozen=True)
class OpenAIOptions(ServiceOptions):
    prompt: str | None = None
    keywords: tuple[str, ...] | None = None
    temperature: float | None = None
    response_format: Literal["json", "verbose_json", "diarized_json"] | None = None


class _TokenDetails(msgspec.Struct):
    audio_tokens: int | None = None


class _Reported(msgspec.Struct):
    seconds: float | None = None
    prompt_audio_seconds: float | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    input_token_details: _TokenDetails | None = None


class _Language(msgspec.Struct):
    code: str


class _Span(msgspec.Struct):
    end: float
    start: float = 0.0


class OpenAIBackend(HttpService[OpenAIOptions]):
    Options = OpenAIOptions
    vendor = "openai"
    reader = whisper.read
    home = "https://api.openai.com/v1"
    key_variable = "OPENAI_API_KEY"
    example_model = "gpt-transcribe"
    route = "/audio/transcriptions"

    def __init__(self, model: str, options: OpenAIOptions) -> None:
        super().__init__(model, options)
        for name in self.lacks:
            if getattr(options, name):
                others = {"prompt", "keywords"}.difference(self.lacks)
                advice = f" For names and terms, use {others.pop()}=." if others else ""
                raise InputError(f"{self.vendor}:{self.model} takes no {name}.{advice}")

    @property
    def lacks(self) -> tuple[str, ...]:
        """The options that this model is known not to take."""
        if self.model.endswith("-diarize"):
            return "keywords", "prompt"
        return ("keywords",) if self.known or self.model.startswith("gpt-4o") else ()

    def traits(self) -> Traits:
        if self.model.startswith("gpt-"):
            seconds = _GPT_PIECE_SECONDS
        else:
            seconds = PIECE_SECONDS if self.known else _UNKNOWN_PIECE_SECONDS
        return replace(super().traits(), max_seconds=seconds, word_times=self.format == "verbose_json")

    def speaker_seconds(self) -> Seconds | None:
        return _LARGEST_UPLOAD_SECONDS if self.format == "diarized_json" else None

    def term_limits(self) -> TermLimits | None:
        if self._takes_keywords:
            return TermLimits(forbidden="<>", displaces="keywords")
        if "prompt" in self.lacks:
            return None
        return (
            TermLimits(displaces="prompt")
            if self.model.startswith("gpt-")
            else whisper_prompt("prompt", self.model)
        )

    @property
    def _takes_keywords(self) -> bool:
        return self.model.startswith("gpt-transcribe")

    @property
    def _prompt(self) -> str | None:
        terms = self.add_ons.terms
        return as_prompt(terms) if terms and not self._takes_keywords else self.options.prompt

    @property
    def known(self) -> bool:
        """Whether the server is known to give times and to hear long audio whole."""
        return self.model == "whisper-1"

    @property
    def format(self) -> str:
        usual = (
            "diarized_json" if self.model.endswith("-diarize") else "verbose_json" if self.known else "json"
        )
        return self.options.response_format or usual

    def form(self, params: dict[str, Any]) -> dict[str, Any]:
        language_field = "languages[]" if self.model.startswith("gpt-transcribe") else "language"
        word_times = params.get("word_times") and self.format == "verbose_json"
        return given(
            model=self.model,
            response_format=self.format,
            prompt=self._prompt,
            temperature=self.options.temperature,
            chunking_strategy="auto" if self.model.endswith("-diarize") else None,
            **{
                language_field: short_code(params.get("language")),
                "keywords[]": (self._takes_keywords and self.add_ons.terms) or self.options.keywords,
                "timestamp_granularities[]": ["word", "segment"] if word_times else None,
            },
        )

    async def send(self, wav: bytes, seconds: Seconds, params: dict[str, Any]) -> Reply:
        # whisper.cpp takes all speech for English unless it is told `auto`, which other servers refuse.
        says_auto = self._needs_auto(params)
        document, latency = await self.connection.request(
            "POST",
            self.route,
            self.timeout(seconds),
            data=self.form(params) | given(language="auto" if says_auto else None),
            files={"file": ("audio.wav", wav, "audio/wav")},
        )
        if self._needs_auto(params) and not says_auto:  # Only its first answer shows what it is.
            return await self.send(wav, seconds, params)
        detected = optional(document.get("languages"), list[_Language])
        parts = {name: document[name] for name in document.keys() & {"text", "segments", "words", "language"}}
        if optional(parts.get("segments"), list[_Span]) is None:  # Mistral's may have no times.
            parts.pop("segments", None)
        transcript = self.transcript(parts, detected[0].code if detected else params.get("language"))
        usage = _usage(optional(document.get("usage"), _Reported) or _Reported(), seconds)
        written = usage.output_tokens or 0
        capped = self.model.startswith("gpt-") and written >= _NEAR_THE_CAP * self._token_cap(seconds)
        has_bill = document.get("usage") or document.get("x_groq")
        return Reply(replace(transcript, truncated=capped), usage, latency, unlike_vendor=not has_bill)

    def _needs_auto(self, params: dict[str, Any]) -> bool:
        return self.connection.server == "whisper.cpp" and not params.get("language")

    def worst_usage(self, seconds: Seconds, params: dict[str, Any]) -> Usage:
        """Returns the most that a request can consume.

        No field limits the output, and a model that loops fills it on the shortest clip.
        """
        if not self.model.startswith("gpt-"):
            return super().worst_usage(seconds, params)
        audio = math.ceil(seconds) * _MOST_AUDIO_TOKENS_A_SECOND
        text = _MOST_FRAMING_TOKENS + len((self._prompt or "").encode())
        return Usage(math.ceil(seconds), audio + text, audio, self._token_cap(seconds))

    def _token_cap(self, seconds: Seconds) -> int:
        """Returns the most tokens that the model may write.

        The diarizing model is given the audio in chunks, each with a cap of its own.
        """
        chunks = math.ceil(seconds / _DIARIZED_CHUNK_SECONDS) if self.model.endswith("-diarize") else 1
        return max(chunks, 1) * _OUTPUT_TOKEN_CAP


class GroqBackend(OpenAIBackend):
    vendor = "groq"
    home = "https://api.groq.com/openai/v1"
    key_variable = "GROQ_API_KEY"
    example_model = "whisper-large-v3-turbo"
    default_concurrency = 4

    @property
    def known(self) -> bool:
        return True


class MistralBackend(OpenAIBackend):
    vendor = "mistral"
    home = "https://api.mistral.ai/v1"
    key_variable = "MISTRAL_API_KEY"
    example_model = "voxtral-mini-transcribe-3-0"
    default_concurrency = 4

    @property
    def lacks(self) -> tuple[str, ...]:
        return "prompt", "response_format"

    def traits(self) -> Traits:
        return replace(super().traits(), max_seconds=PIECE_SECONDS)

    def speaker_seconds(self) -> Seconds:
        return _MISTRAL_SECONDS

    def term_limits(self) -> TermLimits:
        return TermLimits(terms=100, forbidden=",", displaces="keywords")

    def form(self, params: dict[str, Any]) -> dict[str, Any]:
        """Builds the request's form.

        Mistral's guide allows times or a language, not both, and speakers come only with times.
        """
        language = None if self.add_ons.speakers else short_code(params.get("language"))
        return given(
            model=self.model,
            language=language,
            temperature=self.options.temperature,
            context_bias=[term.replace(" ", "_") for term in self.add_ons.terms] or self.options.keywords,
            diarize=self.add_ons.speakers or None,
            timestamp_granularities=None if language else "segment",
        )


def _usage(reported: _Reported, seconds: Seconds) -> Usage:
    details = reported.input_token_details or _TokenDetails()
    billed = reported.seconds or reported.prompt_audio_seconds or seconds
    return Usage(billed, reported.input_tokens, details.audio_tokens, reported.output_tokens)
