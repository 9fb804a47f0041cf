"""ElevenLabs' real-time Scribe."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from earmark.backends.add_ons import TermLimits
from earmark.backends.hosted.elevenlabs import MAY_TRAIN, ElevenLabsBackend
from earmark.backends.hosted.service import ServiceOptions, given
from earmark.backends.live.service import LiveService
from earmark.backends.live.session import LiveSession, SocketMessage, StreamRefused
from earmark.transcript import Seconds, bare_code

_STATUSES = {
    **dict.fromkeys(("auth_error", "unaccepted_terms"), 401),
    "quota_exceeded": 402,
    **dict.fromkeys(("rate_limited", "queue_overflow", "resource_exhausted", "commit_throttled"), 429),
    **dict.fromkeys(("input_error", "invalid_request", "session_time_limit_exceeded"), 400),
    **dict.fromkeys(("chunk_size_exceeded", "insufficient_audio_activity"), 400),
}


@dataclass(frozen=True)
class ElevenLabsLiveOptions(ServiceOptions):
    no_verbatim: bool | None = None
    vad_silence_threshold_secs: float | None = None
    enable_logging: bool | None = None


class ElevenLabsSession(LiveSession):
    frame_seconds = 0.1
    # The service also commits by itself, and that text cannot be told from the answer to our commit.
    linger = 1.0

    def frame(self, pcm: bytes, commit: bool = False) -> SocketMessage:
        return {
            "message_type": "input_audio_chunk",
            "audio_base_64": b64encode(pcm).decode(),
            "sample_rate": self.sample_rate,
            "commit": commit,
        }

    def ending(self) -> Sequence[SocketMessage]:
        return (self.frame(b"", commit=True),)

    def read(self, message: dict[str, Any], at: Seconds) -> None:
        match kind := message["message_type"]:
            case "session_started":
                self.is_ready = True
            case "partial_transcript" | "final_transcript":  # Only a commit closes a stretch of text.
                self.captions.show(at, message["text"], False)
            case "committed_transcript":
                self.captions.show(at, message["text"], True)
                self.is_over = self.has_signalled
            case "commit_throttled" | "insufficient_audio_activity" if (
                self.has_signalled and self.captions.is_final
            ):
                self.is_over = True  # Too little is left to commit.
            case _ if kind in _STATUSES or "error" in message:
                raise StreamRefused(_STATUSES.get(kind, 500), f"{kind}: {message.get('error', '')}")


class ElevenLabsLive(LiveService[ElevenLabsLiveOptions]):
    Options = ElevenLabsLiveOptions
    vendor, key_variable = ElevenLabsBackend.vendor, ElevenLabsBackend.key_variable
    home, key_header = ElevenLabsBackend.home, ElevenLabsBackend.key_header
    route = "/v1/speech-to-text/realtime"
    example_model = "scribe_v2_realtime"
    account_options = ("enable_logging",)
    default_concurrency = 4

    @property
    def training_policy(self) -> str | None:
        return None if self.options.enable_logging is False else MAY_TRAIN

    def term_limits(self) -> TermLimits:
        return TermLimits(terms=50, characters=20)

    def billed_add_ons(self) -> list[str]:
        return ["live_terms"] * bool(self.add_ons.terms)

    def query(self, language: str | None, find_end: bool) -> dict[str, Any]:
        return given(
            model_id=self.model,
            audio_format=f"pcm_{ElevenLabsSession.sample_rate}",
            commit_strategy="vad" if find_end else "manual",
            language_code=bare_code(language),
            keyterms=self.add_ons.terms or None,
            no_verbatim=self.options.no_verbatim,
            vad_silence_threshold_secs=self.options.vad_silence_threshold_secs,
            enable_logging=self.options.enable_logging,
        )

    def session(self, language: str | None, find_end: bool) -> LiveSession:
        return ElevenLabsSession()
