"""Deepgram's prerecorded API."""

import re
from dataclasses import dataclass
from typing import Any, TypeVar

from msgspec import Struct

from earmark.backends.add_ons import TermLimits
from earmark.backends.base import Reply
from earmark.backends.hosted.failures import Abandoned
from earmark.backends.hosted.service import TEN_HOURS, HttpService, Service, ServiceOptions, given, optional
from earmark.datasets.transcripts.vendors import deepgram
from earmark.transcript import Seconds, Usage

_GENERATION = re.compile(r"nova-\d+|nova|enhanced|base")


@dataclass(frozen=True)
class DeepgramOptions(ServiceOptions):
    smart_format: bool = True
    """Asks for punctuation, capitals and digits, which the other services give unasked."""
    filler_words: bool | None = None
    mip_opt_out: bool | None = None
    """Only `false` offers the audio for training. Stored steps are found under None, so it stays unset."""


class DeepgramModel(Struct):
    """The model that an answer names."""

    name: str = ""
    arch: str = ""

    @property
    def generation(self) -> str | None:
        # Enhanced models give their architecture's own name, and the generation in `name`.
        found = _GENERATION.match(self.arch) or _GENERATION.search(self.name)
        return found[0] if found else None


class _Metadata(Struct):
    model_info: dict[str, DeepgramModel] = {}


DeepgramOptionsT = TypeVar("DeepgramOptionsT", bound=DeepgramOptions)


class DeepgramService(Service[DeepgramOptionsT]):
    """What Deepgram's requests for recordings and for streams have in common."""

    vendor = "deepgram"
    home = "https://api.deepgram.com"
    key_variable = "DEEPGRAM_API_KEY"
    key_header = "Authorization", "Token "
    example_model = "nova-3"

    @property
    def _terms_field(self) -> str:
        return "keyterm" if self.model.startswith(("nova-3", "flux")) else "keywords"

    def term_limits(self) -> TermLimits | None:
        if self._terms_field == "keyterm":
            return TermLimits(tokens=500)
        # After a colon comes a keyword's weight.
        return TermLimits(terms=100, forbidden=":") if _GENERATION.match(self.model) else None

    def billed_add_ons(self) -> list[str]:
        return [name for name in self.add_ons.names if name != "terms" or self._terms_field == "keyterm"]

    def check_language(self, language: str) -> None:
        """Switches to the price of the multilingual model where the language is `multi`."""
        if language == "multi" and self.price_key:
            self.price_key = self.listed_as(f"{self.model}?language=multi")

    def fields(self, language: str | None) -> dict[str, Any]:
        return given(
            model=self.model,
            language=language and language.replace("_", "-"),
            smart_format=self.options.smart_format,
            filler_words=self.options.filler_words,
            mip_opt_out=self.options.mip_opt_out is not False,
            **{self._terms_field: self.add_ons.terms or None},
        )


class DeepgramBackend(HttpService[DeepgramOptions], DeepgramService[DeepgramOptions]):
    Options = DeepgramOptions
    reader = deepgram.read
    route = "/v1/listen"

    def speaker_seconds(self) -> Seconds:
        return TEN_HOURS

    async def send(self, wav: bytes, seconds: Seconds, params: dict[str, Any]) -> Reply:
        language = params.get("language")
        query = self.fields(language) | given(
            detect_language=None if language else True,  # Left alone, it takes all speech for English.
            diarize_model="latest" if self.add_ons.speakers else None,
        )
        document, latency = await self.connection.request(
            "POST",
            self.route,
            self.timeout(seconds),
            params=query,
            content=wav,
            headers={"Content-Type": "audio/wav"},
        )
        transcript = self.transcript(document, None if language == "multi" else language)
        if transcript.text and (other := self._other_generation(document)):
            raise Abandoned(
                f"{self.address.host} answered with {other}, not {self.model}, which lacks the language "
                f"that it detected. Give language=CODE or language=multi, or test deepgram:{other}."
            )
        return Reply(transcript, Usage(seconds), latency)

    def _other_generation(self, document: dict[str, Any]) -> str | None:
        """Names the older model that answered instead, as one does for a language that this model lacks."""
        asked = _GENERATION.match(self.model)
        metadata = optional(document.get("metadata"), _Metadata) or _Metadata()
        used = (model.generation for model in metadata.model_info.values())
        return next((other for other in used if asked and other and other != asked[0]), None)
