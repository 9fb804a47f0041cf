"""AssemblyAI's streaming API, which bills for as long as the connection is open."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from earmark.backends.add_ons import TermLimits
from earmark.backends.hosted.assemblyai import AssemblyAIBackend, training_policy
from earmark.backends.hosted.service import ServiceOptions, given, short_code
from earmark.backends.live.service import LiveService
from earmark.backends.live.session import LiveSession, SocketMessage, StreamRefused
from earmark.transcript import Seconds

_STATUSES = {
    **dict.fromkeys((1008, 4001), 401),
    **dict.fromkeys((4002, 4003), 402),
    **dict.fromkeys((3006, 3008), 400),
    **dict.fromkeys((3009, 4102), 429),
}


@dataclass(frozen=True)
class AssemblyAILiveOptions(ServiceOptions):
    format_turns: bool | None = None
    """Asks for each turn a second time, with punctuation and digits. That one is then the final text."""
    min_turn_silence: int | None = None
    max_turn_silence: int | None = None
    """Both are in milliseconds."""


class AssemblyAISession(LiveSession):
    frame_seconds = 0.05

    def __init__(self, awaits_formatting: bool = False) -> None:
        super().__init__()
        self._awaits_formatting = awaits_formatting

    def ending(self) -> Sequence[SocketMessage]:
        return {"type": "ForceEndpoint"}, {"type": "Terminate"}

    def read(self, message: dict[str, Any], at: Seconds) -> None:
        match message.get("type"):
            case "Begin":
                self.is_ready = True
            case "Turn":
                has_ended = message["end_of_turn"]
                # Until a turn ends, `transcript` lacks the word that may still change.
                words = "" if has_ended else " ".join(word["text"] for word in message.get("words") or ())
                is_final = has_ended and (message.get("turn_is_formatted") or not self._awaits_formatting)
                self.captions.show(at, words or message["transcript"], bool(is_final), message["turn_order"])
            case "Termination" if self.has_signalled:
                self.is_over = True
            case _ if reason := message.get("error"):
                raise StreamRefused(self.status_of(message.get("error_code") or 0, reason), reason)

    def status_of(self, code: int, reason: str) -> int:
        """Tells too many sessions from a bad key, which have been seen under one code."""
        return 429 if "too many" in reason.lower() else _STATUSES.get(code, 500)


class AssemblyAILive(LiveService[AssemblyAILiveOptions]):
    Options = AssemblyAILiveOptions
    vendor, key_variable = AssemblyAIBackend.vendor, AssemblyAIBackend.key_variable
    home = "https://streaming.assemblyai.com"
    route = "/v3/ws"
    example_model = "universal-streaming-english"
    default_concurrency = 4
    bills_connection_time = True
    key_header = AssemblyAIBackend.key_header

    @property
    def training_policy(self) -> str | None:
        return training_policy(self.address, "streaming.eu.assemblyai.com")

    def term_limits(self) -> TermLimits:
        return TermLimits(terms=100, characters=50)

    def billed_add_ons(self) -> list[str]:
        return self.add_ons.names

    def query(self, language: str | None, find_end: bool) -> dict[str, Any]:
        takes_language = language and not self.model.startswith("universal-streaming")
        return given(
            speech_model=self.model,
            encoding="pcm_s16le",
            sample_rate=AssemblyAISession.sample_rate,
            language_codes=json.dumps([short_code(language)]) if takes_language else None,
            keyterms_prompt=json.dumps(self.add_ons.terms) if self.add_ons.terms else None,
            format_turns=self.options.format_turns,
            min_turn_silence=self.options.min_turn_silence,
            max_turn_silence=self.options.max_turn_silence,
        )

    def session(self, language: str | None, find_end: bool) -> LiveSession:
        return AssemblyAISession(bool(self.options.format_turns))
