"""ElevenLabs' Scribe."""

from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from earmark.backends.base import Reply
from earmark.backends.hosted.service import HttpService, ServiceOptions, given
from earmark.transcript import Seconds, Usage, bare_code


@dataclass(frozen=True)
class ElevenLabsOptions(ServiceOptions):
    diarize: bool | None = None
    no_verbatim: bool | None = None
    seed: int | None = None


class ElevenLabsBackend(HttpService[ElevenLabsOptions]):
    Options = ElevenLabsOptions
    vendor = "elevenlabs"
    home = "https://api.elevenlabs.io"
    key_variable = "ELEVENLABS_API_KEY"
    example_model = "scribe_v3"
    route = "/v1/speech-to-text"
    default_concurrency = 4

    def authorisation(self, key: str) -> dict[str, str]:
        return {"xi-api-key": key}

    async def send(self, wav: bytes, seconds: Seconds, params: dict[str, Any]) -> Reply:
        form = given(
            model_id=self.model,
            language_code=bare_code(params.get("language")),
            tag_audio_events=False,  # Or "(laughter)" is scored as a word.
            diarize=self.options.diarize,
            no_verbatim=self.options.no_verbatim,
            seed=self.options.seed,
        )
        document, latency = await self.connection.request(
            "POST",
            self.route,
            self.timeout(seconds),
            data=form,
            files={"file": ("audio.wav", wav, "audio/wav")},
        )
        if kept := document.get("transcription_id"):
            await self.connection.delete(f"{self.route}/transcripts/{quote(str(kept), safe='')}")
        return Reply(self.transcript(document, params.get("language")), Usage(seconds), latency)
