"""Deepgram's prerecorded API."""

from dataclasses import dataclass
from typing import Any

from earmark.backends.base import Reply
from earmark.backends.hosted.service import HttpService, ServiceOptions, given
from earmark.transcript import Seconds, Usage


@dataclass(frozen=True)
class DeepgramOptions(ServiceOptions):
    smart_format: bool = True
    """Punctuation, capitals and digits, which the other services give unasked."""
    filler_words: bool | None = None
    mip_opt_out: bool | None = None


class DeepgramBackend(HttpService[DeepgramOptions]):
    Options = DeepgramOptions
    vendor = "deepgram"
    home = "https://api.deepgram.com"
    key_variable = "DEEPGRAM_API_KEY"
    example_model = "nova-3"
    route = "/v1/listen"

    def authorisation(self, key: str) -> dict[str, str]:
        return {"Authorization": f"Token {key}"}

    def check_language(self, language: str) -> None:
        """`multi` picks another model, at its own price."""
        if language == "multi" and self.price_key:
            self.price_key = f"{self.vendor}:{self.model}?language=multi"

    async def send(self, wav: bytes, seconds: Seconds, params: dict[str, Any]) -> Reply:
        language = params.get("language")
        query = given(
            model=self.model,
            language=language and language.replace("_", "-"),
            detect_language=None if language else True,  # Left alone, it takes all speech for English.
            smart_format=self.options.smart_format,
            filler_words=self.options.filler_words,
            mip_opt_out=self.options.mip_opt_out,
        )
        document, latency = await self.connection.request(
            "POST",
            self.route,
            self.timeout(seconds),
            params=query,
            content=wav,
            headers={"Content-Type": "audio/wav"},
        )
        return Reply(
            self.transcript(document, None if language == "multi" else language), Usage(seconds), latency
        )
