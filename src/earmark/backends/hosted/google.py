"""Google's Speech-to-Text v2: a minute in one request, or with a bucket, longer audio as a job."""

import asyncio
from base64 import b64encode
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any
from urllib.parse import quote

from earmark.backends.add_ons import TermLimits
from earmark.backends.base import Reply, Traits
from earmark.backends.hosted.failures import job_failure
from earmark.backends.hosted.google_login import GoogleLogin
from earmark.backends.hosted.jobs import POLL_TIMEOUT
from earmark.backends.hosted.retaining import RetainingService, new_name
from earmark.backends.hosted.service import BucketName, HostLabel, ServiceOptions, given, locale_of
from earmark.datasets.transcripts.vendors import google
from earmark.errors import MissingRequirement, StepFailed
from earmark.transcript import Seconds, Transcript, Usage

_UNDER_A_MINUTE: Seconds = 59
_LONGEST_JOB: Seconds = 3500
_LONGEST_WITH_WORD_TIMES: Seconds = 1190
_POLLS_A_SECOND = 2
_STORAGE = "https://storage.googleapis.com"
_LOCALES = {
    "zh-CN": "cmn-Hans-CN",
    "zh-TW": "cmn-Hant-TW",
    "yue-HK": "yue-Hant-HK",
    "he-IL": "iw-IL",
    "nb-NO": "no-NO",
    "pa-IN": "pa-Guru-IN",
    "sw-TZ": "sw",
    "tl-PH": "fil-PH",
    "zh-HK": "yue-Hant-HK",
}


@dataclass(frozen=True)
class GoogleOptions(ServiceOptions):
    project: BucketName | None = None
    region: HostLabel = "us"
    bucket: BucketName | None = None
    """Where audio is put for a job. Speaker labels need one."""


class GoogleBackend(RetainingService[GoogleOptions]):
    Options = GoogleOptions
    vendor = "google"
    reader = google.read_reply
    key_variable = None
    example_model = "chirp_3"
    account_options = ("project", "bucket")
    default_concurrency = 4

    def home_url(self) -> str:
        region = self.options.region
        return f"https://{'' if region == 'global' else f'{region}-'}speech.googleapis.com"

    @cached_property
    def _login(self) -> GoogleLogin | None:
        """None where the user names a token, or another server, which must not get Google's."""
        return GoogleLogin() if self.is_at_home and not self.options.api_key_env else None

    @property
    def _project(self) -> str | None:
        return self.options.project or (self._login.project if self._login else None)

    def check(self) -> None:
        super().check()
        if not (self._login and self._login.project) and not self.options.project:
            raise MissingRequirement(f"google: needs a project, as in google:{self.model}?project=NAME")

    @property
    def key_advice(self) -> str:
        return "Check the project, and what these credentials may do." if self._login else super().key_advice

    def traits(self) -> Traits:
        traits = super().traits()
        return traits if self.options.bucket else replace(traits, max_seconds=_UNDER_A_MINUTE)

    def speaker_seconds(self) -> Seconds | None:
        return _LONGEST_JOB if self.options.bucket else None

    def term_limits(self) -> TermLimits:
        return TermLimits(terms=1000, characters=100)

    async def send(self, wav: bytes, seconds: Seconds, params: dict[str, Any]) -> Reply:
        language = params.get("language")
        # Google says that word times cost Chirp 3 some accuracy, so they are not asked for in passing.
        times = params.get("word_times") or (self.add_ons.speakers and seconds <= _LONGEST_WITH_WORD_TIMES)
        config = self._config(language, bool(times))
        if self.options.bucket and (seconds > _UNDER_A_MINUTE or self.add_ons.speakers):
            return await self._as_job(wav, seconds, config, language)
        request = {"config": config, "content": b64encode(wav).decode()}
        document, latency = await self.connection.request(
            "POST",
            self._route("recognize"),
            self.timeout(seconds),
            json=request,
            headers=await self._headers(),
        )
        return Reply(self.transcript(document, language), Usage(seconds), latency)

    async def erase(self, kept: str) -> bool:
        bucket, _, name = kept.removeprefix("gs://").partition("/")
        address = f"{self._storage}/storage/v1/b/{bucket}/o/{quote(name, safe='')}"
        return await self.connection.delete(address, headers=await self._headers())

    async def _as_job(
        self, wav: bytes, seconds: Seconds, config: dict[str, Any], language: str | None
    ) -> Reply:
        name, timeout = f"{new_name()}.wav", self.timeout(seconds)
        self.note_kept(uri := f"gs://{self.options.bucket}/{name}")
        _, uploading = await self.upload(
            f"{self._storage}/upload/storage/v1/b/{self.options.bucket}/o",
            timeout,
            params={"uploadType": "media", "name": name},
            content=wav,
            headers={"Content-Type": "audio/wav", **await self._headers()},
        )
        request = {
            "config": config,
            "files": [{"uri": uri}],
            "recognitionOutputConfig": {"inlineResponseConfig": {}},
        }
        job, ordering = await self.connection.request(
            "POST", self._route("batchRecognize"), timeout, json=request, headers=await self._headers()
        )
        poll = partial(self._poll, quote(self.job_name(job, "name")), uri, language)
        transcript, working = await self.finish(uri, poll, seconds, _POLLS_A_SECOND)
        return Reply(transcript, Usage(seconds), uploading + ordering + working)

    async def _poll(self, operation: str, uri: str, language: str | None) -> Transcript | StepFailed | None:
        job, _ = await self.connection.request(
            "GET", f"/v2/{operation}", POLL_TIMEOUT, of_job=True, headers=await self._headers()
        )
        if not job.get("done"):
            return None
        result = job.get("response", {}).get("results", {}).get(uri, {})
        if (error := job.get("error") or result.get("error")) or "inlineResult" not in result:
            return job_failure(str((error or {}).get("message", "the job gave no result")), self.address.host)
        return self.transcript(result["inlineResult"].get("transcript", {}), language)

    def _config(self, language: str | None, word_times: bool) -> dict[str, Any]:
        phrases = [{"value": term} for term in self.add_ons.terms]
        return given(
            model=self.model,
            autoDecodingConfig={},
            languageCodes=[_LOCALES.get(locale := locale_of(language), locale) if language else "auto"],
            features=given(
                enableWordTimeOffsets=word_times,
                enableAutomaticPunctuation=True,
                diarizationConfig={} if self.add_ons.speakers else None,
            ),
            adaptation={"phraseSets": [{"inlinePhraseSet": {"phrases": phrases}}]} if phrases else None,
        )

    def _route(self, method: str) -> str:
        return f"/v2/projects/{self._project}/locations/{self.options.region}/recognizers/_:{method}"

    @property
    def _storage(self) -> str:
        return _STORAGE if self.is_at_home else self.address.url

    async def _headers(self) -> dict[str, str]:
        return await asyncio.to_thread(self._login.headers) if self._login else {}
