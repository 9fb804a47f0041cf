"""What hosted back ends share: where audio goes, which key goes with it, and who bills for it."""

import asyncio
import math
from abc import abstractmethod
from dataclasses import dataclass, fields, replace
from functools import cache, cached_property, partial
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, TypeAlias, TypeVar

import msgspec
import numpy as np
from msgspec import Meta

from earmark.audio.sound import Samples
from earmark.backends.base import HostedBackend, Reply, Task, Traits, TryAgain
from earmark.backends.hosted.address import parse_address
from earmark.backends.hosted.failures import failure
from earmark.backends.whisper.catalog import whisper_code
from earmark.config.cost import CostConfig
from earmark.datasets.transcripts.vendors.replies import ReplyReader
from earmark.errors import InputError, StepFailed
from earmark.keys import require_key
from earmark.prices import load_prices
from earmark.transcript import SAMPLE_RATE, Seconds, Transcript, Usage, bare_code

if TYPE_CHECKING:
    from earmark.backends.hosted.connection import Connection

PIECE_SECONDS: Seconds = 600
"""The usual upload. That is 19 MB of WAV: within every vendor's limit, and small in memory."""
TEN_HOURS: Seconds = 36_000
"""The longest upload, for speaker labels. That is 1.2 GB of WAV."""

_ENCODED_AT_ONCE: Seconds = 40  # Under a millisecond's work, which is less than a thread's hand-over.

# These become parts of an address that a key is sent to.
HostLabel: TypeAlias = Annotated[str, Meta(pattern=r"\A[A-Za-z0-9-]+\Z")]
BucketName: TypeAlias = Annotated[str, Meta(pattern=r"\A[a-z0-9][a-z0-9._:-]*\Z")]


@dataclass(frozen=True)
class ServiceOptions:
    base_url: str | None = None
    api_key_env: str | None = None
    concurrency: Annotated[int, Meta(ge=1, le=256)] | None = None
    timeout: Annotated[Seconds, Meta(gt=0)] | None = None
    self_hosted: bool | None = None


T = TypeVar("T")
OptionsT = TypeVar("OptionsT", bound=ServiceOptions)


class Service(HostedBackend[OptionsT]):
    Options: ClassVar[type] = ServiceOptions
    vendor: ClassVar[str]
    """The back end's name in the price list."""
    home: ClassVar[str]
    route: str = ""
    """The path of its main request. A `base_url` that already ends with the start of it still works."""
    key_variable: ClassVar[str | None]
    key_header: ClassVar[tuple[str, str]] = "Authorization", "Bearer "
    """The header that carries the key, and what stands before the key in it."""
    example_model: ClassVar[str]
    only_model: ClassVar[bool] = False
    """The service has no other model than that one."""
    account_options: ClassVar[tuple[str, ...]] = ()
    """Its own options that say whose account works, and so change no transcript."""
    schemes: ClassVar[tuple[str, ...]] = ("http", "https")
    default_concurrency: ClassVar[int] = 8

    def __init__(self, model: str, options: OptionsT) -> None:
        super().__init__(model.strip(), options)
        if not self.model:
            raise InputError(f"{self.vendor}: needs a model, as in {self.vendor}:{self.example_model}.")
        if self.only_model and self.model != self.example_model:
            raise InputError(f"{self.vendor}: has one model. Write {self.vendor}:{self.example_model}.")
        # An empty base_url, as from an unset shell variable, must not send the audio to the vendor.
        home = parse_address(self.home_url(), self.schemes)
        self.address = home if options.base_url is None else parse_address(options.base_url, self.schemes)
        self.is_at_home = at_home = self.address.url.split("/")[:3] == home.url.split("/")[:3]
        if options.self_hosted and at_home and not home.private:
            raise InputError(f"self_hosted=true needs the base_url of your own server: {home.host} bills.")
        self._key_variable = options.api_key_env or (self.key_variable if at_home else None)
        self.may_be_own = self.address.private and options.self_hosted is None and not self._key_variable
        steps = self.route.split("/")
        for count in range(len(steps), 1, -1):
            if self.address.url.endswith(start := "/".join(steps[:count])):
                self.address = self.address._replace(url=self.address.url.removesuffix(start))
                break

    def home_url(self) -> str:
        """The vendor's own address, which alone gets its key."""
        return self.home

    def traits(self) -> Traits:
        # Many servers take requests in turn, and a wait in their queue would be timed as work.
        concurrency = self.options.concurrency or (self.default_concurrency if self.price_key else 1)
        return Traits(
            PIECE_SECONDS,
            concurrency=concurrency,
            word_times=True,
            where=self.address.host,
            price_key=self.price_key and "+".join([self.price_key, *self.billed_add_ons()]),
            training_policy=self.training_policy if self.price_key else None,
        )

    def billed_add_ons(self) -> list[str]:
        """Names those of its add-ons that cost extra, as the price list does."""
        return []

    @property
    def training_policy(self) -> str | None:
        """What the user must know first, where the vendor may train on audio and no request can opt out."""
        return None

    def listed_as(self, model: str) -> str:
        """Returns the key of one of its models in the price list."""
        return f"{self.vendor}:{model}"

    @cached_property
    def price_key(self) -> str | None:
        key, own = self.listed_as(self.model), self.options.self_hosted
        if own is None:
            own = self.address.private and load_prices(CostConfig()).get(key) is None
        return None if own else key

    def remarks(self) -> list[str]:
        if self.price_key and self.address.private and self.options.self_hosted is None:
            return ["is priced as a proxy to the paid service. If the server is yours, add self_hosted=true."]
        return []

    def identity(self) -> dict[str, Any]:
        transport = {*(field.name for field in fields(ServiceOptions)), *self.account_options}
        chosen = {name: value for name, value in super().identity().items() if name not in transport}
        return {**chosen, "url": self.address.url}

    def check(self) -> None:
        self.key()

    def key(self) -> str | None:
        return require_key(self._key_variable, f"{self.vendor}:{self.model}") if self._key_variable else None

    def authorisation(self, key: str) -> dict[str, str]:
        name, prefix = self.key_header
        return {name: prefix + key}

    @property
    def key_advice(self) -> str:
        if self._key_variable:
            return f"Check the key in {self._key_variable}."
        return "No key was sent, since a base_url gets only the one that api_key_env=NAME names."

    def refusal(self, status: int, message: str, retry_after: Seconds | None = None) -> StepFailed:
        """What this status and message mean, coming from this service."""
        return failure(status, message, retry_after, self.address.host, self.key_advice)

    def timeout(self, seconds: Seconds) -> Seconds:
        """Returns how long to wait for an answer.

        The user's own server may be slow, or still loading its model.
        """
        return self.options.timeout or round(30 + seconds if self.price_key else 120 + 4 * seconds)

    def worst_usage(self, seconds: Seconds, params: dict[str, Any]) -> Usage:
        return Usage(math.ceil(seconds))


class HttpService(Service[OptionsT]):
    reader: ClassVar[ReplyReader]
    """Makes a transcript of its answer."""
    shortest_upload: ClassVar[Seconds] = 0.2
    """Shorter audio is padded. OpenAI refuses less than 0.1 s, and AssemblyAI less than 0.16 s."""

    def __init__(self, model: str, options: OptionsT) -> None:
        super().__init__(model, options)
        self._connection: Connection | None = None

    @abstractmethod
    async def send(self, wav: bytes, seconds: Seconds, params: dict[str, Any]) -> Reply:
        """Sends one piece of audio, once."""

    async def execute(self, task: Task) -> Reply:
        seconds = len(task.audio) / SAMPLE_RATE
        encode = partial(_wav, task.audio, self.shortest_upload)
        wav = encode() if seconds < _ENCODED_AT_ONCE else await asyncio.to_thread(encode)
        return await self.send(wav, seconds, task.params)

    @property
    def connection(self) -> "Connection":
        from earmark.backends.hosted.connection import Connection

        if self._connection is None:
            key = self.key()
            self._connection = Connection(
                self.address, self.authorisation(key) if key else {}, key, self.refusal
            )
        return self._connection

    async def close(self) -> None:
        connection, self._connection = self._connection, None
        if connection:
            connection.close()

    def transcript(self, document: dict[str, Any], language: str | None) -> Transcript:
        """The transcript in an answer. `language` stands in where the answer names none."""
        try:
            transcript = self.reader.transcript(document)
        except InputError:
            problem = f"{self.address.host} sent an answer with no transcript in it."
            raise TryAgain(problem, maybe_billed=True) from None
        return replace(transcript, language=_language_code(transcript.language) or bare_code(language))


def given(**values: Any) -> dict[str, Any]:
    """A request's fields, less those that the user left to the service."""
    return {name: value for name, value in values.items() if value is not None}


def optional(value: object, kind: type[T]) -> T | None:
    """Converts part of a reply, or returns None if it does not fit.

    Compatible servers leave parts out or shape them their own way, which spoils no transcript.
    """
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError:
        return None


def short_code(language: str | None) -> str | None:
    """Returns a code as the services list it: `pt-BR` is `pt`, and `cmn` is `zh`.

    Only Whisper calls Javanese `jw`.
    """
    return language and whisper_code(language).replace("jw", "jv")


def locale_of(language: str) -> str:
    """Returns a language with its region, by default the likeliest: `pt` is `pt-BR`."""
    from babel.core import get_global

    code, *rest = language.replace("_", "-").split("-")
    code = _language_code(code) or code.lower()
    likely = get_global("likely_subtags")
    usual = likely.get("_".join([code, *map(str.title, rest)])) or likely.get(code, code)
    region = rest[-1] if rest and len(rest[-1]) < 4 else usual.rpartition("_")[2] if "_" in usual else ""
    return f"{code}-{region.upper()}" if region else code


def _language_code(named: str | None) -> str | None:
    """A language's shortest code. Services write `ko`, `ko-KR`, `kor` or `korean`."""
    code = bare_code(named)
    if not code or len(code) == 2:
        return code
    return short_code(_language_codes().get(code))


@cache
def _language_codes() -> dict[str, str]:
    """CLDR's languages by their English names, their codes and those codes' aliases."""
    from babel.core import Locale, get_global

    names = {code: name.lower() for code, name in Locale("en").languages.items() if code != "und"}
    by_name = {name: code for code, name in names.items()}
    return {**by_name, **{code: code for code in names}, **get_global("language_aliases")}


def _wav(audio: Samples, shortest: Seconds) -> bytes:
    from earmark.audio.encode import encode_audio

    missing = round(shortest * SAMPLE_RATE) - len(audio)
    return encode_audio(np.pad(audio, (0, missing)) if missing > 0 else audio, "wav")
