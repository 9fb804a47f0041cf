"""Azure's fast transcription: one request, which leaves nothing with the service."""

import json
from dataclasses import dataclass
from typing import Any

from earmark.backends.add_ons import TermLimits
from earmark.backends.base import Reply
from earmark.backends.hosted.failures import NoSpeech
from earmark.backends.hosted.service import HostLabel, HttpService, ServiceOptions, given, locale_of
from earmark.datasets.transcripts.vendors import azure
from earmark.errors import MissingRequirement
from earmark.transcript import Seconds, Transcript, Usage

_API_VERSION = "2025-10-15"
_UNDER_TWO_HOURS: Seconds = 7100
_MOST_SPEAKERS = 35
_LOCALES = {"bn-BD": "bn-IN", "no-NO": "nb-NO", "tl-PH": "fil-PH", "yue-HK": "zh-HK"}


@dataclass(frozen=True)
class AzureFastOptions(ServiceOptions):
    region: HostLabel | None = None
    resource: HostLabel | None = None
    """The name of a resource that has a domain of its own."""


class AzureFastBackend(HttpService[AzureFastOptions]):
    Options = AzureFastOptions
    vendor = "azure-fast"
    reader = azure.read_fast
    key_variable = "AZURE_SPEECH_KEY"
    key_header = "Ocp-Apim-Subscription-Key", ""
    example_model = "standard"
    only_model = True
    route = "/speechtotext/transcriptions:transcribe"
    default_concurrency = 4

    def home_url(self) -> str:
        if self.options.resource:
            return f"https://{self.options.resource}.cognitiveservices.azure.com"
        return f"https://{self.options.region or 'eastus'}.api.cognitive.microsoft.com"

    def check(self) -> None:
        super().check()
        if not (self.options.region or self.options.resource or self.options.base_url):
            raise MissingRequirement(
                "azure-fast: needs its key's region, as in azure-fast:standard?region=eastus"
            )

    def speaker_seconds(self) -> Seconds:
        return _UNDER_TWO_HOURS

    def term_limits(self) -> TermLimits:
        return TermLimits(terms=500)

    async def send(self, wav: bytes, seconds: Seconds, params: dict[str, Any]) -> Reply:
        language = params.get("language")
        definition = given(
            locales=language and [_LOCALES.get(locale := locale_of(language), locale)],
            profanityFilterMode="None",  # Masked words would be scored as errors.
            diarization={"enabled": True, "maxSpeakers": _MOST_SPEAKERS} if self.add_ons.speakers else None,
            phraseList={"phrases": self.add_ons.terms} if self.add_ons.terms else None,
        )
        request = self.connection.request(
            "POST",
            self.route,
            self.timeout(seconds),
            params={"api-version": _API_VERSION},
            data={"definition": json.dumps(definition)},
            files={"audio": ("audio.wav", wav, "audio/wav")},
        )
        try:
            document, latency = await request
        except NoSpeech:
            return Reply(Transcript(""))
        return Reply(self.transcript(document, language), Usage(seconds), latency)
