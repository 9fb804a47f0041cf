"""AssemblyAI's prerecorded API: upload the audio, start a job, poll it, and delete it."""

from dataclasses import dataclass
from functools import partial
from typing import Any

from earmark.backends.add_ons import TermLimits
from earmark.backends.base import Reply, TryAgain
from earmark.backends.hosted.address import Address
from earmark.backends.hosted.failures import RateLimited, answered, job_failure
from earmark.backends.hosted.jobs import POLL_TIMEOUT
from earmark.backends.hosted.retaining import RetainingService
from earmark.backends.hosted.service import TEN_HOURS, ServiceOptions, given, short_code
from earmark.datasets.transcripts.vendors import assemblyai
from earmark.errors import StepFailed
from earmark.transcript import Seconds, Transcript, Usage

_EU_HOST = "api.eu.assemblyai.com"
_REGIONAL = {"en-au": "en_au", "en-gb": "en_uk", "en-us": "en_us", "de-ch": "de_ch"}


@dataclass(frozen=True)
class AssemblyAIOptions(ServiceOptions):
    disfluencies: bool | None = None


def training_policy(address: Address, eu_host: str) -> str | None:
    """Says that AssemblyAI may train on the audio, unless that goes to its EU servers."""
    if address.name == eu_host:
        return None
    return (
        "AssemblyAI may train on this audio, and no request can opt out. A paid account can, by e-mail "
        f"and beforehand. Its EU servers do not train: base_url=https://{eu_host}"
        "&api_key_env=ASSEMBLYAI_API_KEY."
    )


class AssemblyAIBackend(RetainingService[AssemblyAIOptions]):
    Options = AssemblyAIOptions
    vendor = "assemblyai"
    reader = assemblyai.read
    home = "https://api.assemblyai.com"
    key_variable = "ASSEMBLYAI_API_KEY"
    key_header = "Authorization", ""
    example_model = "assemblyai-stt-3-7"
    route = transcripts_route = "/v2/transcript"
    id_field = "id"
    default_concurrency = 4

    @property
    def training_policy(self) -> str | None:
        return training_policy(self.address, _EU_HOST)

    def speaker_seconds(self) -> Seconds:
        return TEN_HOURS

    def term_limits(self) -> TermLimits:
        return TermLimits(terms=200 if self.model == "universal-2" else 1000, words=6)

    def billed_add_ons(self) -> list[str]:
        return self.add_ons.names

    def refusal(self, status: int, message: str, retry_after: Seconds | None = None) -> StepFailed:
        """Classifies an HTTP error. This service answers 403 to too many requests, and 401 to a bad key."""
        if status == 403:
            return RateLimited(answered(status, message, self.address.host), retry_after)
        return super().refusal(status, message, retry_after)

    async def send(self, wav: bytes, seconds: Seconds, params: dict[str, Any]) -> Reply:
        language, timeout = params.get("language"), self.timeout(seconds)
        audio_url, uploading = await self._upload(wav, timeout)
        order = given(
            audio_url=audio_url,
            speech_models=[self.model],
            language_code=language and _REGIONAL.get(language.lower(), short_code(language)),
            language_detection=None if language else True,
            disfluencies=self.options.disfluencies,
            speaker_labels=self.add_ons.speakers or None,
            keyterms_prompt=self.add_ons.terms or None,
        )
        job, ordering = await self.order(timeout, of_job=True, json=order)
        name = self.job_name(job, self.id_field)
        poll = partial(self._poll, self.transcript_path(name), language)
        transcript, working = await self.finish(name, poll, seconds)
        return Reply(transcript, Usage(seconds), uploading + ordering + working)

    async def _upload(self, wav: bytes, timeout: Seconds) -> tuple[str, Seconds]:
        headers = {"Content-Type": "application/octet-stream"}
        document, seconds = await self.upload("/v2/upload", timeout, content=wav, headers=headers)
        if not document.get("upload_url"):
            raise TryAgain(f"{self.address.host} sent an answer with no upload_url in it.")
        return document["upload_url"], seconds

    async def _poll(self, path: str, language: str | None) -> Transcript | StepFailed | None:
        """Returns a job's transcript or failure, or None while it is running."""
        job, _ = await self.connection.request("GET", path, POLL_TIMEOUT, of_job=True)
        if job.get("status") == "completed":
            return self.transcript({**job, "text": job.get("text") or ""}, language)
        return job_failure(str(job.get("error")), self.address.host) if job.get("status") == "error" else None
