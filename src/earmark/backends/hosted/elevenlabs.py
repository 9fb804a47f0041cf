"""ElevenLabs' Scribe."""

from dataclasses import dataclass
from typing import Any

from earmark.backends.add_ons import TermLimits
from earmark.backends.base import Reply
from earmark.backends.hosted.retaining import RetainingService
from earmark.backends.hosted.service import TEN_HOURS, ServiceOptions, given
from earmark.datasets.transcripts.vendors import whisper
from earmark.transcript import Seconds, Usage, bare_code

MAY_TRAIN = (
    "ElevenLabs may train on this audio. Check your account's terms first: only an enterprise "
    "account can opt out in the request, with enable_logging=false."
)

_MANY_TERMS = 100


@dataclass(frozen=True)
class ElevenLabsOptions(ServiceOptions):
    diarize: bool | None = None
    no_verbatim: bool | None = None
    seed: int | None = None
    enable_logging: bool | None = None
    """`false` is zero retention, which only an enterprise account may ask for."""


class ElevenLabsBackend(RetainingService[ElevenLabsOptions]):
    Options = ElevenLabsOptions
    vendor = "elevenlabs"
    reader = whisper.read
    home = "https://api.elevenlabs.io"
    key_variable = "ELEVENLABS_API_KEY"
    key_header = "xi-api-key", ""
    example_model = "scribe_v3"
    route = "/v1/speech-to-text"
    transcripts_route = f"{route}/transcripts"
    id_field = "transcription_id"
    account_options = ("enable_logging",)
    default_concurrency = 4

    @property
    def training_policy(self) -> str | None:
        return None if self.options.enable_logging is False else MAY_TRAIN

    def speaker_seconds(self) -> Seconds:
        return TEN_HOURS

    def term_limits(self) -> TermLimits:
        return TermLimits(terms=1000, words=5, characters=50, forbidden="<>{}[]\\")

    def billed_add_ons(self) -> list[str]:
        count = len(self.add_ons.terms)
        return ["many_terms" if count > _MANY_TERMS else "terms"] if count else []

    async def send(self, wav: bytes, seconds: Seconds, params: dict[str, Any]) -> Reply:
        form = given(
            model_id=self.model,
            language_code=bare_code(params.get("language")),
            tag_audio_events=False,  # Or "(laughter)" is scored as a word.
            diarize=self.add_ons.speakers or self.options.diarize,
            keyterms=self.add_ons.terms or None,
            no_verbatim=self.options.no_verbatim,
            seed=self.options.seed,
        )
        document, latency = await self.order(
            self.timeout(seconds),
            params=given(enable_logging=self.options.enable_logging),
            data=form,
            files={"file": ("audio.wav", wav, "audio/wav")},
        )
        if kept := document.get(self.id_field):
            await self.delete(kept)
        return Reply(self.transcript(document, params.get("language")), Usage(seconds), latency)
