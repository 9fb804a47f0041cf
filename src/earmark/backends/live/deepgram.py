"""Deepgram's streaming API: Nova and older models at /v1/listen, and Flux at /v2/listen."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from earmark.backends.hosted.deepgram import DeepgramModel, DeepgramOptions, DeepgramService
from earmark.backends.hosted.service import given, optional
from earmark.backends.live.service import LiveService
from earmark.backends.live.session import LiveSession, SocketMessage, StreamRefused
from earmark.transcript import Seconds

_UNREADABLE_AUDIO = 1008


@dataclass(frozen=True)
class DeepgramLiveOptions(DeepgramOptions):
    endpointing: int | None = None
    """The milliseconds of silence after which Nova ends a turn."""
    eot_threshold: float | None = None
    """How sure Flux must be that a turn has ended."""


class NovaSession(LiveSession):
    is_ready = True

    def ending(self) -> Sequence[SocketMessage]:
        """Closing flushes the text. `Finalize` would add nothing, and WhisperLiveKit refuses it."""
        return ({"type": "CloseStream"},)

    def read(self, message: dict[str, Any], at: Seconds) -> None:
        match message.get("type"):
            case "Results":
                text = message["channel"]["alternatives"][0]["transcript"]
                self.captions.show(at, text, bool(message.get("is_final")))
                if model := optional((message.get("metadata") or {}).get("model_info"), DeepgramModel):
                    self.is_unlike_vendor = model.generation is None
            case "Metadata":  # Some servers also send one, of no duration, at the start.
                self.is_over = self.has_signalled and bool(message.get("duration"))
            case "Error":
                raise StreamRefused(500, str(message.get("description") or message))

    def status_of(self, code: int, reason: str) -> int:
        return 400 if code == _UNREADABLE_AUDIO else 500

    def closed(self) -> None:
        self.is_over = self.has_signalled and self.captions.is_final


class FluxSession(LiveSession):
    frame_seconds = 0.08
    is_ready = True

    def ending(self) -> Sequence[SocketMessage]:
        return {"type": "ForceEndTurn"}, {"type": "CloseStream"}

    def read(self, message: dict[str, Any], at: Seconds) -> None:
        match message.get("type"):
            case "TurnInfo":
                is_final = message["event"] == "EndOfTurn"
                self.captions.show(at, message["transcript"], is_final, message["turn_index"])
            case "Error":
                raise StreamRefused(500, f"{message.get('code')}: {message.get('description')}")

    def closed(self) -> None:
        self.is_over = self.has_signalled


class DeepgramLive(LiveService[DeepgramLiveOptions], DeepgramService[DeepgramLiveOptions]):
    Options = DeepgramLiveOptions

    def __init__(self, model: str, options: DeepgramLiveOptions) -> None:
        self._is_flux = model.strip().startswith("flux")
        self.route = "/v2/listen" if self._is_flux else "/v1/listen"
        super().__init__(model, options)

    def assumes_english(self) -> bool:
        return not self.model.endswith("multi")

    def query(self, language: str | None, find_end: bool) -> dict[str, Any]:
        shared = {"encoding": "linear16", "sample_rate": LiveSession.sample_rate}
        if not self._is_flux:
            return self.fields(language) | given(
                **shared, interim_results=True, endpointing=self.options.endpointing
            )
        return given(
            **shared,
            model=self.model,
            language_hint=language if self.model.endswith("multi") and language != "multi" else None,
            eot_threshold=self.options.eot_threshold,
            keyterm=self.add_ons.terms or None,
            mip_opt_out=self.options.mip_opt_out is not False,
        )

    def session(self, language: str | None, find_end: bool) -> LiveSession:
        return FluxSession() if self._is_flux else NovaSession()
