"""Amazon Transcribe: put the audio in a bucket, start a job, poll it, fetch the result, and delete both."""

import asyncio
import time
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any
from urllib.parse import urlsplit

from earmark.backends.add_ons import TermLimits
from earmark.backends.base import Reply, TryAgain
from earmark.backends.hosted.address import parse_address
from earmark.backends.hosted.aws import AwsClients
from earmark.backends.hosted.failures import job_failure
from earmark.backends.hosted.jobs import LONGEST_QUEUE, POLL_TIMEOUT, job_result
from earmark.backends.hosted.retaining import RetainingService, new_name
from earmark.backends.hosted.service import (
    PIECE_SECONDS,
    BucketName,
    HostLabel,
    ServiceOptions,
    given,
    locale_of,
)
from earmark.datasets.transcripts.vendors import amazon
from earmark.errors import InputError, MissingRequirement, StepFailed, SystemStopped
from earmark.transcript import Seconds, Transcript, Usage, bare_code

_FOUR_HOURS: Seconds = 4 * 3600
_MOST_SPEAKERS = 30
_POLLS_A_SECOND = 20
_VOCABULARY = "vocabulary "
_LOCALES = {"ar-EG": "ar-SA", "nb-NO": "no-NO", "yue-HK": "zh-HK"}


@dataclass(frozen=True)
class AmazonOptions(ServiceOptions):
    bucket: BucketName | None = None
    region: HostLabel = "us-east-1"
    profile: str | None = None


class AmazonBackend(RetainingService[AmazonOptions]):
    Options = AmazonOptions
    vendor = "amazon"
    reader = amazon.read
    key_variable = None
    example_model = "transcribe"
    only_model = True
    account_options = ("bucket", "profile")
    shortest_upload = 0.6

    def __init__(self, model: str, options: AmazonOptions) -> None:
        super().__init__(model, options)
        self._vocabularies: dict[str, str] = {}
        self._making_vocabulary = asyncio.Lock()

    def home_url(self) -> str:
        return f"https://transcribe.{self.options.region}.amazonaws.com"

    @cached_property
    def _aws(self) -> AwsClients:
        own, base_url = self.options, None if self.is_at_home else self.address.url
        return AwsClients(
            own.region, own.profile, base_url, self.key(), self.refusal, self.timeout(PIECE_SECONDS)
        )

    def check(self) -> None:
        self._aws.client("transcribe")
        if not self.options.bucket:
            raise MissingRequirement("amazon: needs an S3 bucket, as in amazon:transcribe?bucket=NAME")

    @property
    def key_advice(self) -> str:
        return (
            "Check the region, and what these credentials may do." if self.is_at_home else super().key_advice
        )

    @property
    def training_policy(self) -> str:
        return (
            "Amazon may use this audio to improve its services, and no request can opt out. An organisation "
            "can, with an AI services opt-out policy."
        )

    def speaker_seconds(self) -> Seconds:
        return _FOUR_HOURS

    def term_limits(self) -> TermLimits:
        return TermLimits(tokens=20_000, characters=256, forbidden="0123456789&/,")

    def check_language(self, language: str) -> None:
        self._locale(language)

    async def send(self, wav: bytes, seconds: Seconds, params: dict[str, Any]) -> Reply:
        language, bucket, name = params.get("language"), self.options.bucket, new_name()
        locale = language and self._locale(language)
        settings = given(
            ShowSpeakerLabels=self.add_ons.speakers or None,
            MaxSpeakerLabels=_MOST_SPEAKERS if self.add_ons.speakers else None,
            VocabularyName=await self._vocabulary(locale) if self.add_ons.terms else None,
        )
        self.note_kept(uri := f"s3://{bucket}/{name}.wav")
        started = time.perf_counter()
        await self._aws.call("s3", "put_object", Bucket=bucket, Key=f"{name}.wav", Body=wav)
        order = given(
            LanguageCode=locale, IdentifyLanguage=None if locale else True, Settings=settings or None
        )
        await self._aws.call(
            "transcribe",
            "start_transcription_job",
            bills=True,
            TranscriptionJobName=name,
            Media={"MediaFileUri": uri},
            MediaFormat="wav",
            **order,
        )
        ordering = time.perf_counter() - started
        transcript, working = await self.finish(
            uri, partial(self._poll, name, language), seconds, _POLLS_A_SECOND
        )
        return Reply(transcript, Usage(seconds), ordering + working)

    async def erase(self, kept: str) -> bool:
        """Deletes a vocabulary, or a recording and the job of the same name. A running job can't be."""
        call = partial(self._aws.call, "transcribe")
        bucket, _, key = kept.removeprefix("s3://").partition("/")
        try:
            if kept.startswith(_VOCABULARY):
                await call("delete_vocabulary", VocabularyName=kept.removeprefix(_VOCABULARY))
            else:
                await self._aws.call("s3", "delete_object", Bucket=bucket, Key=key)
                await call("delete_transcription_job", TranscriptionJobName=key.removesuffix(".wav"))
        except StepFailed as error:
            return any(words in str(error) for words in ("couldn't be found", "NotFound", "NoSuchBucket"))
        return True

    async def _poll(self, name: str, language: str | None) -> Transcript | StepFailed | None:
        from earmark.backends.hosted.connection import Connection

        answer = await self._aws.call("transcribe", "get_transcription_job", TranscriptionJobName=name)
        job = answer.get("TranscriptionJob", {})
        if job.get("TranscriptionJobStatus") == "FAILED":
            return job_failure(str(job.get("FailureReason")), self.address.host)
        if job.get("TranscriptionJobStatus") != "COMPLETED":
            return None
        # The address is signed already, so it gets no credentials.
        uri = job["Transcript"]["TranscriptFileUri"]
        server = parse_address("://".join(urlsplit(uri)[:2]), self.schemes)
        with closing(Connection(server, {}, None, self.refusal)) as connection:
            return self.transcript((await connection.request("GET", uri, POLL_TIMEOUT)).document, language)

    async def _vocabulary(self, locale: str | None) -> str:
        """Makes the custom vocabulary of the user's terms, once, and returns its name."""
        if not locale:
            raise SystemStopped("Amazon takes terms for one language only. Add --language.")
        async with self._making_vocabulary:
            if locale not in self._vocabularies:
                self.note_kept(_VOCABULARY + (name := new_name()))
                phrases = ["-".join(term.split()) for term in self.add_ons.terms]
                call = partial(self._aws.call, "transcribe", VocabularyName=name)

                async def poll() -> dict[str, Any] | None:
                    state = await call("get_vocabulary")
                    return None if state.get("VocabularyState") == "PENDING" else dict(state)

                try:
                    await call("create_vocabulary", LanguageCode=locale, Phrases=phrases)
                    state, _ = await job_result(name, poll, 3 * LONGEST_QUEUE, 1, 1)
                except TryAgain:
                    raise
                except StepFailed as error:
                    raise SystemStopped(f"Amazon made no vocabulary of the terms: {error}") from None
                if state.get("VocabularyState") != "READY":
                    raise SystemStopped(f"Amazon refused the terms: {state.get('FailureReason')}")
                self._vocabularies[locale] = name
            return self._vocabularies[locale]

    def _locale(self, language: str) -> str:
        """The code that Amazon lists for a language: its usual region's, or else any region's."""
        listed: list[str] = self._aws.client("transcribe").meta.service_model.shape_for("LanguageCode").enum
        usual = _LOCALES.get(locale := locale_of(language), locale)
        own = [code for code in listed if code == usual] or [
            code for code in listed if bare_code(code) == bare_code(usual)
        ]
        if not own:
            raise InputError(f"amazon: does not list the language '{language}'.")
        return own[0]
