"""Speechmatics' real-time API."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal

from msgspec import Meta

from earmark.backends.add_ons import TermLimits
from earmark.backends.hosted.service import ServiceOptions, given
from earmark.backends.hosted.speechmatics import (
    SpeechmaticsBackend,
    is_multilingual,
    transcription_config,
    vocabulary_limits,
)
from earmark.backends.live.service import LiveService
from earmark.backends.live.session import LiveSession, SocketMessage, StreamRefused
from earmark.transcript import Seconds

_STATUSES = {
    **dict.fromkeys(("not_authorised", "not_allowed"), 401),
    **dict.fromkeys(("timelimit_exceeded", "insufficient_funds"), 402),
    "invalid_model": 404,
    "quota_exceeded": 429,
    **dict.fromkeys(("invalid_config", "invalid_language", "invalid_audio_type", "protocol_error"), 400),
}
_CLOSE_STATUSES = {1003: 400, 4001: 401, 4003: 403, 4004: 404, 4005: 429, 4006: 402}
_END_OF_TURN: Seconds = 0.5


@dataclass(frozen=True)
class SpeechmaticsLiveOptions(ServiceOptions):
    region: Literal["eu", "us"] = "eu"
    max_delay: Annotated[Seconds, Meta(ge=0.7, le=4)] | None = None
    """How long it may wait before a word is final. Its own default is 4 s."""
    end_of_utterance_silence_trigger: Annotated[Seconds, Meta(ge=0, le=2)] | None = None


class SpeechmaticsSession(LiveSession):
    _frames = 0

    def frame(self, pcm: bytes) -> SocketMessage:
        self._frames += 1
        return pcm

    def status_of(self, code: int, reason: str) -> int:
        return _CLOSE_STATUSES.get(code, 500)

    def ending(self) -> Sequence[SocketMessage]:
        return {"message": "ForceEndOfUtterance"}, {"message": "EndOfStream", "last_seq_no": self._frames}

    def read(self, message: dict[str, Any], at: Seconds) -> None:
        match kind := message["message"]:
            case "RecognitionStarted":
                self.is_ready = True
            case "AddPartialTranscript" | "AddTranscript":
                self.captions.show(at, message["metadata"]["transcript"], kind == "AddTranscript")
            case "EndOfTranscript" if self.has_signalled:
                self.is_over = True
            case "Error":
                raise StreamRefused(_STATUSES.get(message["type"], 500), str(message.get("reason")))


class SpeechmaticsLive(LiveService[SpeechmaticsLiveOptions]):
    Options = SpeechmaticsLiveOptions
    vendor, key_variable = SpeechmaticsBackend.vendor, SpeechmaticsBackend.key_variable
    route = "/v2"
    example_model = SpeechmaticsBackend.example_model
    default_concurrency = 2
    retry_after = 5

    def home_url(self) -> str:
        return f"https://{self.options.region}.rt.speechmatics.com"

    def term_limits(self) -> TermLimits | None:
        return vocabulary_limits(self.model)

    def assumes_english(self) -> bool:
        return not is_multilingual(self.model)

    def query(self, language: str | None, find_end: bool) -> dict[str, Any]:
        return {}

    def session(self, language: str | None, find_end: bool) -> LiveSession:
        silence = self.options.end_of_utterance_silence_trigger
        silence = _END_OF_TURN if find_end and silence is None else silence
        language = language or ("en" if self.assumes_english() else None)
        settings = transcription_config(self.model, language, self.add_ons.terms) | given(
            enable_partials=True,
            max_delay=self.options.max_delay,
            conversation_config={"end_of_utterance_silence_trigger": silence} if silence else None,
        )
        audio = {"type": "raw", "encoding": "pcm_s16le", "sample_rate": SpeechmaticsSession.sample_rate}
        start = {"message": "StartRecognition", "audio_format": audio, "transcription_config": settings}
        return SpeechmaticsSession([start])
