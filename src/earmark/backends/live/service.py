"""What live services share: one try of one stream, which gives its events or a classified failure."""

import asyncio
import math
import re
import time
from abc import abstractmethod
from dataclasses import replace
from functools import cache
from ssl import SSLContext
from typing import Any, ClassVar
from urllib.parse import urlencode

import httpx
import msgspec
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed, InvalidStatus, WebSocketException

from earmark.backends.base import Reply, Task, Traits, TryAgain
from earmark.backends.hosted.connection import CONNECT_TIMEOUT, cause_of
from earmark.backends.hosted.failures import RateLimited, Stalled, answered, failure, seconds_to_wait
from earmark.backends.hosted.service import OptionsT, Service
from earmark.backends.live.playing import SHORTEST_STREAM, Playing, pcm_for
from earmark.backends.live.session import LiveSession, StreamRefused
from earmark.errors import InputError, StepFailed
from earmark.prices import LIVE_PRICE
from earmark.streams import STALL_SECONDS
from earmark.transcript import SAMPLE_RATE, Seconds, Usage, bare_code
from earmark.version import __version__

MOST_LATENESS: Seconds = 0.05
"""A stream in which this machine was ever later than this says too little about the service."""

_LONGEST_STREAM: Seconds = 55 * 60  # OpenAI ends a session after an hour.
_CLOSE_TIMEOUT: Seconds = 1
# Streams that start together end together, and their final texts would wait in line to be read.
_START_GAP: Seconds = 0.011
_USUAL_OVERHEAD: Seconds = 1


class _Connect(connect):
    def process_redirect(self, exc: Exception) -> Exception | str:
        """Follows no redirect, so that the key and the audio go only where the user said."""
        return exc


class LiveService(Service[OptionsT]):
    """A service that is played audio over a WebSocket. A vendor adds its query and its session."""

    bills_connection_time: ClassVar[bool] = False
    retry_after: ClassVar[Seconds | None] = None
    """The wait that its documents ask for after it has ended a stream."""

    def __init__(self, model: str, options: OptionsT) -> None:
        as_http = options.base_url and re.sub(r"^\s*ws", "http", options.base_url, flags=re.IGNORECASE)
        super().__init__(model, replace(options, base_url=as_http))
        self._last_start: Seconds = 0.0

    @abstractmethod
    def query(self, language: str | None, find_end: bool) -> dict[str, Any]:
        """Returns the fields of the address. With `find_end`, the service is to find where a turn ends."""

    @abstractmethod
    def session(self, language: str | None, find_end: bool) -> LiveSession: ...

    def traits(self) -> Traits:
        traits = replace(super().traits(), max_seconds=_LONGEST_STREAM, word_times=False)
        return replace(traits, takes_language=not self._is_english_only)

    @property
    def _is_english_only(self) -> bool:
        return self.model.endswith(("-en", "-english"))

    def assumes_english(self) -> bool:
        return self._is_english_only

    def check_language(self, language: str) -> None:
        if self._is_english_only and bare_code(language) != "en":
            raise InputError(f"{self.vendor}:{self.model} knows only English, not '{language}'.")
        super().check_language(language)

    def listed_as(self, model: str) -> str:
        return super().listed_as(f"{model}{'&' if '?' in model else '?'}{LIVE_PRICE}")

    def takes_stream(self) -> bool:
        return True

    def identity(self) -> dict[str, Any]:
        return {**super().identity(), "live": True}

    def timeout(self, seconds: Seconds) -> Seconds:
        """Returns how long after the audio's end a stream counts as stalled."""
        return self.options.timeout or (STALL_SECONDS if self.price_key else super().timeout(seconds))

    def expected_usage(self, seconds: Seconds, params: dict[str, Any]) -> Usage:
        return Usage(seconds + _USUAL_OVERHEAD * self.bills_connection_time)

    def worst_usage(self, seconds: Seconds, params: dict[str, Any]) -> Usage:
        waits = self._connect_timeout + self.timeout(seconds) + _CLOSE_TIMEOUT
        return Usage(math.ceil(max(seconds, SHORTEST_STREAM) + waits * self.bills_connection_time))

    @property
    def _connect_timeout(self) -> Seconds:
        return self.options.timeout or CONNECT_TIMEOUT

    async def execute(self, task: Task) -> Reply:
        asked = task.params.get("language"), task.params.get("find_end", False)
        session, host = self.session(*asked), self.address.host
        pcm = await asyncio.to_thread(pcm_for, session, task.audio)
        seconds = max(len(task.audio) / SAMPLE_RATE, SHORTEST_STREAM)
        self._last_start = max(self._last_start + _START_GAP, time.perf_counter())
        await asyncio.sleep(self._last_start - time.perf_counter())
        connecting, started = None, time.perf_counter()
        try:
            async with (
                asyncio.timeout(self._connect_timeout) as limit,
                self._connect(self.query(*asked)) as socket,
            ):
                playing, opened = Playing(socket, session, self.key()), time.perf_counter()
                await playing.get_ready()
                connecting = time.perf_counter() - started
                limit.reschedule(asyncio.get_running_loop().time() + seconds + self.timeout(seconds))
                ended = await playing.play(pcm)
                limit.reschedule(None)
                await playing.linger()
                billed = math.ceil(time.perf_counter() - opened) if self.bills_connection_time else seconds
        except TimeoutError:
            if connecting is None:
                raise TryAgain(f"{host} was not ready for audio in {self._connect_timeout:g} s.") from None
            raise Stalled(
                f"{host} had not finished {self.timeout(seconds):g} s after the audio's end. "
                "If it is just slow, add timeout=SECONDS.",
                maybe_billed=True,
            ) from None
        except (OSError, WebSocketException, StreamRefused, *_MALFORMED) as error:
            raise self._failure(error, session, was_played=connecting is not None) from None
        stream = session.captions.stream(ended, connecting)
        return Reply(stream, Usage(billed), ended, playing.lateness > MOST_LATENESS, session.is_unlike_vendor)

    def _connect(self, query: dict[str, Any]) -> connect:
        fields = {
            name: str(value).lower() if isinstance(value, bool) else value for name, value in query.items()
        }
        url = f"ws{self.address.url.removeprefix('http')}{self.route}?{urlencode(fields, doseq=True)}"
        key = self.key()
        return _Connect(
            url.removesuffix("?"),
            additional_headers=self.authorisation(key) if key else None,
            user_agent_header=f"earmark/{__version__}",
            ssl=_tls() if url.startswith("wss:") else None,
            proxy=True if self.address.may_use_proxy else None,
            compression=None,
            open_timeout=None,
            ping_timeout=None,  # A busy server is late with these too, and has its own limit.
            close_timeout=_CLOSE_TIMEOUT,
        )

    def _failure(self, error: Exception, session: LiveSession, was_played: bool) -> StepFailed:
        host = self.address.host
        match error:
            case InvalidStatus(response=response):
                reason = bytes(response.body or b"").decode(errors="replace")
                headers = {name.lower(): value for name, value in response.headers.raw_items()}
                # A success here is a server that does not speak WebSocket at this address.
                status = response.status_code if response.status_code >= 300 else 404
                how = "" if status == response.status_code else f"answered HTTP {response.status_code}"
                return failure(status, reason, seconds_to_wait(headers), host, self.key_advice, how)
            case StreamRefused(status=status):
                found = self._ended(status, str(error), "ended the stream")
            case ConnectionClosed(rcvd=close) if close:
                status, how = session.status_of(close.code, close.reason), f"closed with code {close.code}"
                found = self._ended(status, close.reason, how)
            case _ if isinstance(error, _MALFORMED):
                found = TryAgain(f"{host} sent a message that is not of its protocol.")
            case _:
                problem = f"the connection to {host} broke" if was_played else f"cannot connect to {host}"
                found = TryAgain(f"{problem} ({cause_of(error)}).")
        found.maybe_billed = was_played
        return found

    def _ended(self, status: int, reason: str, how: str) -> StepFailed:
        if status == 429:  # Whatever the reason's words: Speechmatics calls too many streams a spent quota.
            return RateLimited(answered(status, reason, self.address.host, how), self.retry_after)
        return failure(status, reason, self.retry_after, self.address.host, self.key_advice, how)


_MALFORMED = (msgspec.DecodeError, UnicodeDecodeError, LookupError, TypeError, AttributeError)


@cache
def _tls() -> SSLContext:
    return httpx.create_ssl_context()
