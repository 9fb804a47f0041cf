"""HTTP for every service: one timed try, which gives a JSON object or a classified failure."""

import asyncio
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple

import httpx
import msgspec

from earmark.backends.base import TryAgain
from earmark.backends.hosted.address import Address
from earmark.backends.hosted.failures import GATEWAY_TIMEOUTS, no_answer, seconds_to_wait
from earmark.errors import StepFailed, SystemStopped
from earmark.keys import without_echo, without_secrets
from earmark.transcript import Seconds
from earmark.version import __version__

CONNECT_TIMEOUT: Seconds = 10
_DELETE_TIMEOUT: Seconds = 5

# The first request goes alone for about a round trip, so that a bad key costs one request.
_HEAD_START_NEARBY: Seconds = 0.05
_HEAD_START_FAR: Seconds = 2.0

_NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError)

_Timed = tuple[httpx.Response, Seconds]
Exchange = Future[_Timed]
"""A request that has left. Its thread finishes it, even if whoever sent it stops waiting."""
_Refusal = Callable[[int, str, Seconds | None], StepFailed]


class HttpReply(NamedTuple):
    document: dict[str, Any]
    seconds: Seconds


class Connection:
    def __init__(self, address: Address, headers: dict[str, str], key: str | None, refusal: _Refusal) -> None:
        self._address, self._key, self._refusal = address, key, refusal
        self._used, self._first_answer = False, asyncio.Event()
        self._stopped: str | None = None
        self.server: str | None = None
        """What the server called itself in its last answer."""
        self._new_client = partial(
            httpx.Client,
            base_url=address.url,
            headers={"User-Agent": f"earmark/{__version__}", **headers},
            follow_redirects=False,
            verify=httpx.create_ssl_context(),
            trust_env=address.may_use_proxy,
        )
        # A client for each request in flight: a shared pool's bookkeeping would be timed as latency.
        self._idle = [self._new_client()]

    async def request(
        self, method: str, path: str, timeout: Seconds, *, of_job: bool = False, **content: Any
    ) -> HttpReply:
        """Sends one timed request.

        With `of_job`, the answer describes a job, and an `error` in it is the job's.
        """
        await self._turn()
        try:
            response, seconds = await self._send(method, path, timeout, **content)
            self.server = response.headers.get("server")
            return HttpReply(self._document(response, of_job), seconds)
        except SystemStopped as error:
            self._stopped = str(error)
            raise
        finally:
            self._first_answer.set()

    async def delete(self, path: str, **content: Any) -> bool:
        """Deletes a resource and tells whether it is gone.

        It is tried even after the service has refused further work.
        """
        response, _ = await self._send("DELETE", path, _DELETE_TIMEOUT, **content)
        return response.is_success or response.status_code in (404, 410)

    def close(self) -> None:
        while self._idle:
            self._idle.pop().close()

    async def _turn(self) -> None:
        if self._used:
            await self._first_answer.wait()
        else:
            self._used = True
            head_start = _HEAD_START_NEARBY if self._address.private else _HEAD_START_FAR
            asyncio.get_running_loop().call_later(head_start, self._first_answer.set)
        if self._stopped:
            raise SystemStopped(self._stopped)

    async def _send(
        self,
        method: str,
        path: str,
        timeout: Seconds,
        on_start: Callable[[Exchange], None] = lambda _: None,
        **content: Any,
    ) -> _Timed:
        """Sends httpx's `content` in a thread, so that the event loop's other work is not timed."""
        client = self._idle.pop() if self._idle else self._new_client()
        limits = httpx.Timeout(timeout, connect=min(timeout, CONNECT_TIMEOUT))
        request = client.build_request(method, path, timeout=limits, **content)
        request.read()  # A form is built now, and then goes out in one write.
        host, result = self._address.host, Exchange()
        result.set_running_or_notify_cancel()
        on_start(result)
        # A daemon, for a prompt Ctrl-C.
        threading.Thread(target=self._exchange, args=(client, request, result), daemon=True).start()
        try:
            # httpx limits each read; this also ends an answer that trickles.
            # Not wait_for, which in Python 3.11 loses a Ctrl-C that comes together with the answer.
            async with asyncio.timeout(2 * timeout):
                return await asyncio.wrap_future(result)
        except _NEVER_SENT as error:
            raise TryAgain(f"cannot connect to {host} ({cause_of(error)}).") from None
        except (httpx.TimeoutException, TimeoutError):
            raise no_answer(host, timeout) from None
        except httpx.RequestError as error:
            raise TryAgain(
                f"the connection to {host} broke ({cause_of(error)}).", maybe_billed=True
            ) from None

    def _exchange(self, client: httpx.Client, request: httpx.Request, result: Exchange) -> None:
        started = time.perf_counter()
        try:
            timed = client.send(request), time.perf_counter() - started
        except Exception as error:
            client.close()
            result.set_exception(error)
        else:
            # Its spent stream points back at it, which would keep the audio until a full garbage collection.
            timed[0].stream = httpx.ByteStream(b"")
            self._idle.append(client)
            result.set_result(timed)

    def _document(self, response: httpx.Response, of_job: bool) -> dict[str, Any]:
        body = without_echo(response.text, self._key)
        if (document := _json_object(body)) is not None:
            if response.is_success and (
                not document.get("error") or (of_job and document.keys() & {"id", "name"})
            ):
                return document
            # Speechmatics has both, and the reason is in the second.
            errors = [*filter(None, map(document.get, ("error", "detail")))] or [document]
            body = ": ".join(map(_error_message, errors))
        elif response.is_success:
            raise TryAgain(
                f"{self._address.host} sent an answer that is not a JSON object.", maybe_billed=True
            )
        raise self._refusal(response.status_code, body, seconds_to_wait(response.headers))


def outcome_of(exchange: Exchange) -> dict[str, Any] | None:
    """Returns a request's answer: empty if the service did no work, and None if nobody can tell."""
    if not exchange.done():
        return None
    if error := exchange.exception():
        return {} if isinstance(error, _NEVER_SENT) else None
    response, _ = exchange.result()
    if response.is_success:
        return _json_object(response.text)
    return None if response.status_code in GATEWAY_TIMEOUTS else {}


def _json_object(body: str) -> dict[str, Any] | None:
    with suppress(msgspec.DecodeError, RecursionError):
        return msgspec.json.decode(body, type=dict[str, Any])
    return None


def _error_message(error: object) -> str:
    """Writes a service's error as text. Codes come first, so that shortening a long message keeps them."""
    if not isinstance(error, dict):
        return str(error)
    parts = [error.get(name) for name in ("type", "code", "status", "err_code", "message", "err_msg")]
    return ": ".join(dict.fromkeys(str(part) for part in parts if part)) or str(error)


def cause_of(error: Exception) -> str:
    """Words a network error for the middle of a sentence."""
    return without_secrets(str(error)).rstrip(".") or type(error).__name__
