"""OpenAI's Realtime API, in a session that only transcribes."""

from base64 import b64encode
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from earmark.backends.add_ons import TermLimits
from earmark.backends.hosted.openai import OpenAIBackend
from earmark.backends.hosted.service import ServiceOptions, given, short_code
from earmark.backends.live.service import LiveService
from earmark.backends.live.session import LiveSession, SocketMessage, StreamRefused
from earmark.transcript import Seconds

_TRANSCRIPTION = "conversation.item.input_audio_transcription."
_STATUSES = {"invalid_api_key": 401, "rate_limit_exceeded": 429, "invalid_request_error": 400}


@dataclass(frozen=True)
class OpenAILiveOptions(ServiceOptions):
    prompt: str | None = None


class OpenAISession(LiveSession):
    sample_rate = 24_000

    def __init__(self, opening: Sequence[SocketMessage] = ()) -> None:
        super().__init__(opening)
        self._is_between_turns = False
        """The service has found the end of a turn, and no speech has begun since."""
        self._open: dict[str, str] = {}
        """The text so far of each item that is not complete."""
        self._complete: set[str] = set()
        self._is_committed = False

    def frame(self, pcm: bytes) -> SocketMessage:
        return {"type": "input_audio_buffer.append", "audio": b64encode(pcm).decode()}

    def ending(self) -> Sequence[SocketMessage]:
        """Silence after the last turn is dropped: it would be billed, and might be given words."""
        return ({"type": f"input_audio_buffer.{'clear' if self._is_between_turns else 'commit'}"},)

    def read(self, message: dict[str, Any], at: Seconds) -> None:
        item, error = message.get("item_id", ""), message.get("error") or {}
        match message["type"].removeprefix(_TRANSCRIPTION):
            case "session.updated" | "transcription_session.updated":
                self.is_ready = True
            case "input_audio_buffer.speech_started" | "input_audio_buffer.speech_stopped" as kind:
                self._is_between_turns = kind.endswith("stopped")
            case "input_audio_buffer.cleared":
                self._is_committed = self.has_signalled
            case "input_audio_buffer.committed":
                self._is_committed = self.has_signalled
                if item not in self._complete:  # Its place is fixed now: items may complete in any order.
                    self.captions.show(at, self._open.setdefault(item, ""), False, item)
            case "delta":
                self._open[item] = self._open.get(item, "") + (message.get("delta") or "")
                self.captions.show(at, self._open[item], False, item)
            case "completed":
                self._open.pop(item, None)
                self._complete.add(item)
                self.is_unlike_vendor = "usage" not in message
                self.captions.show(at, message["transcript"], True, item)
            case "error" if error.get("code") == "input_audio_buffer_commit_empty":
                self._is_committed = self.has_signalled
            case "error" | "failed":
                status = _STATUSES.get(error.get("code", "")) or _STATUSES.get(error.get("type", ""), 500)
                raise StreamRefused(status, f"{error.get('code')}: {error.get('message')}")
        self.is_over = self._is_committed and not self._open


class OpenAILive(LiveService[OpenAILiveOptions]):
    Options = OpenAILiveOptions
    vendor, key_variable, home = OpenAIBackend.vendor, OpenAIBackend.key_variable, OpenAIBackend.home
    route = "/realtime"
    example_model = "gpt-live-transcribe"

    @property
    def _takes_lists(self) -> bool:
        return self.model.startswith(("gpt-transcribe", "gpt-live-transcribe"))

    def finds_end(self) -> bool:
        return not self.model.startswith(("gpt-live-transcribe", "gpt-realtime-whisper"))

    def term_limits(self) -> TermLimits | None:
        return TermLimits(forbidden="<>") if self._takes_lists else None

    def query(self, language: str | None, find_end: bool) -> dict[str, Any]:
        return {"intent": "transcription"}

    def session(self, language: str | None, find_end: bool) -> LiveSession:
        code = short_code(language)
        transcription = given(
            model=self.model,
            languages=[code] if code and self._takes_lists else None,
            language=None if self._takes_lists else code,
            keywords=self.add_ons.terms or None,
            prompt=self.options.prompt,
        )
        audio = {
            "format": {"type": "audio/pcm", "rate": OpenAISession.sample_rate},
            "transcription": transcription,
            "turn_detection": {"type": "server_vad"} if find_end else None,
        }
        settings = {"type": "transcription", "audio": {"input": audio}}
        return OpenAISession([{"type": "session.update", "session": settings}])
