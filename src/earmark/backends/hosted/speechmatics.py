"""Speechmatics' batch API: start a job with the audio, poll it, fetch its transcript, and delete it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from earmark.backends.add_ons import TermLimits
from earmark.backends.base import Reply
from earmark.backends.hosted.failures import job_failure
from earmark.backends.hosted.jobs import POLL_TIMEOUT
from earmark.backends.hosted.retaining import RetainingService
from earmark.backends.hosted.service import ServiceOptions, given, short_code
from earmark.datasets.transcripts.vendors import speechmatics
from earmark.errors import StepFailed
from earmark.transcript import Seconds, Transcript, Usage

_UNDER_A_GIGABYTE: Seconds = 8 * 3600


@dataclass(frozen=True)
class SpeechmaticsOptions(ServiceOptions):
    region: Literal["eu1", "us1", "au1"] = "eu1"


def is_multilingual(model: str) -> bool:
    """Tells whether a model follows any language by itself, and takes one only as a hint."""
    return model.startswith(("melia", "oak"))


def transcription_config(model: str, language: str | None, terms: Sequence[str]) -> dict[str, Any]:
    """Returns the settings that jobs and streams share. Without a language, the service detects it."""
    code = "cmn" if short_code(language) == "zh" else short_code(language)
    return given(
        model=model,
        language="multi" if is_multilingual(model) else code or "auto",
        language_hints=[code] if is_multilingual(model) and code not in (None, "multi") else None,
        additional_vocab=[{"content": term} for term in terms] or None,
    )


def vocabulary_limits(model: str) -> TermLimits | None:
    """Returns the limits of the terms that a model takes, or None if it takes none."""
    return None if model.startswith("melia") else TermLimits(terms=1000, words=6)


class SpeechmaticsBackend(RetainingService[SpeechmaticsOptions]):
    Options = SpeechmaticsOptions
    vendor = "speechmatics"
    reader = speechmatics.read
    key_variable = "SPEECHMATICS_API_KEY"
    example_model = "enhanced"
    route = transcripts_route = "/v2/jobs"
    id_field = "id"
    default_concurrency = 4

    def home_url(self) -> str:
        return f"https://{self.options.region}.asr.api.speechmatics.com"

    def speaker_seconds(self) -> Seconds:
        return _UNDER_A_GIGABYTE

    def term_limits(self) -> TermLimits | None:
        return vocabulary_limits(self.model)

    async def erase(self, kept: str) -> bool:
        # Without `force`, a job that is still running is not deleted.
        return await self.connection.delete(self.transcript_path(kept), params={"force": "true"})

    async def send(self, wav: bytes, seconds: Seconds, params: dict[str, Any]) -> Reply:
        language = params.get("language")
        settings = transcription_config(self.model, language, self.add_ons.terms)
        # Left alone, it rejects a job whose language it is unsure of, as it often is under a minute.
        detection = {"low_confidence_action": "allow"} if settings["language"] == "auto" else None
        config = given(
            type="transcription",
            transcription_config=settings | given(diarization="speaker" if self.add_ons.speakers else None),
            language_identification_config=detection,
        )
        job, ordering = await self.order(
            self.timeout(seconds),
            data={"config": json.dumps(config)},
            files={"data_file": ("audio.wav", wav, "audio/wav")},
        )
        name = self.job_name(job, self.id_field)
        poll = partial(self._poll, self.transcript_path(name), language)
        transcript, working = await self.finish(name, poll, seconds)
        return Reply(transcript, Usage(seconds), ordering + working)

    async def _poll(self, path: str, language: str | None) -> Transcript | StepFailed | None:
        job = (await self.connection.request("GET", path, POLL_TIMEOUT)).document.get("job") or {}
        if job.get("status") == "done":
            query = {"format": "json-v2"}
            reply = await self.connection.request("GET", f"{path}/transcript", POLL_TIMEOUT, params=query)
            return self.transcript(reply.document, language)
        if job.get("status") in (None, "created", "running"):
            return None
        reasons = "; ".join(str(error.get("message")) for error in job.get("errors") or ())
        return job_failure(reasons or job["status"], self.address.host)
