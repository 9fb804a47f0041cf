"""Services that keep each transcript until they are asked to delete it."""

import asyncio
import threading
import uuid
from collections.abc import Awaitable, Callable
from concurrent.futures import wait
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar
from urllib.parse import quote

from earmark.backends.base import TryAgain
from earmark.backends.hosted.failures import NoSpeech
from earmark.backends.hosted.jobs import LONGEST_QUEUE, POLLS_A_SECOND, job_result
from earmark.backends.hosted.service import HttpService, OptionsT
from earmark.backends.hosted.undeleted import Account, UndeletedRecord
from earmark.datasets.dataset import some
from earmark.errors import StepFailed
from earmark.transcript import Seconds, Transcript

if TYPE_CHECKING:
    from earmark.backends.hosted.connection import Exchange, HttpReply

ANSWER_WAIT: Seconds = 5
"""How long a command that is ending waits for requests in flight, whose answers say what to delete."""
DELETE_DELAYS: tuple[Seconds, ...] = (0, 0.5, 1, 2)
"""The waits before each further try at deleting."""
_DELETING_LIMIT: Seconds = 15


def new_name() -> str:
    """A name for an upload or a job, which says nothing of the user's files."""
    return f"earmark-{uuid.uuid4().hex}"


class RetainingService(HttpService[OptionsT]):
    """Records each transcript's id as soon as it is known, and forgets it only once it is deleted."""

    id_field: ClassVar[str]
    """The field of the main request's answer that names what is kept."""
    transcripts_route: ClassVar[str]

    def __init__(self, model: str, options: OptionsT) -> None:
        super().__init__(model, options)
        self._unanswered: set[Exchange] = set()
        self._recording = threading.Lock()

    @cached_property
    def _undeleted(self) -> UndeletedRecord:
        return UndeletedRecord(Account(self.address.url, self._key_variable))

    def transcript_path(self, transcript_id: object) -> str:
        return f"{self.transcripts_route}/{quote(str(transcript_id), safe='')}"

    async def order(self, timeout: Seconds, **content: Any) -> "HttpReply":
        """Sends the main request. What it leaves with the service is recorded even if it is cancelled."""
        return await self.connection.request("POST", self.route, timeout, on_start=self._follow, **content)

    def job_name(self, answer: dict[str, Any], field: str) -> str:
        """Returns what the answer to an order calls its job."""
        if not answer.get(field):
            raise TryAgain(f"{self.address.host} sent an answer with no job in it.", maybe_billed=True)
        return str(answer[field])

    async def upload(self, path: str, timeout: Seconds, **content: Any) -> "HttpReply":
        """Sends audio for a later job. That is not billed, even if its answer is lost."""
        try:
            return await self.connection.request("POST", path, timeout, **content)
        except TryAgain as error:
            error.maybe_billed = False
            raise

    def note_kept(self, kept: str) -> None:
        """Records what is about to be left with the service, under a name that Earmark chose."""
        with self._recording:
            self._undeleted.add(kept)

    async def finish(
        self,
        kept: object,
        poll: Callable[[], Awaitable[Transcript | StepFailed | None]],
        seconds: Seconds,
        polls_a_second: float = POLLS_A_SECOND,
    ) -> tuple[Transcript, Seconds]:
        """Waits for a job on so much audio, and deletes it. Returns its transcript and how long it took."""
        limit = self.options.timeout or self.timeout(seconds) + LONGEST_QUEUE
        result, working = await job_result(kept, poll, limit, self.traits().concurrency, polls_a_second)
        await self.delete(kept)
        if isinstance(result, NoSpeech):
            return Transcript(""), working
        if isinstance(result, StepFailed):
            raise result
        return result, working

    async def erase(self, kept: str) -> bool:
        """Asks the service to delete one thing, and tells whether it is gone."""
        return await self.connection.delete(self.transcript_path(kept))

    async def delete(self, transcript_id: object) -> bool:
        """Tries once to delete a transcript.

        It never raises: the result is paid for, and must not be lost.
        """
        with suppress(StepFailed):
            if await self.erase(str(transcript_id)):
                self._undeleted.remove(str(transcript_id))
                return True
        return False

    async def clean_up(self) -> list[str]:
        if in_flight := [exchange for exchange in self._unanswered.copy() if not exchange.done()]:
            await asyncio.to_thread(wait, in_flight, ANSWER_WAIT)
        for exchange in self._unanswered.copy():
            self._record(exchange)
        try:
            with self._recording:
                self._undeleted.adopt()
            with suppress(TimeoutError):
                async with asyncio.timeout(_DELETING_LIMIT):
                    await self._delete_all()
        finally:
            self._undeleted.close()
            await self.close()
        return self._what_is_left()

    def _follow(self, exchange: "Exchange") -> None:
        self._unanswered.add(exchange)
        exchange.add_done_callback(self._record)

    def _record(self, exchange: "Exchange") -> None:
        """Records the id in an answer, in the request's thread.

        An exchange whose answer is lost stays among the unanswered.
        """
        from earmark.backends.hosted.connection import outcome_of

        with self._recording:
            if exchange in self._unanswered and (document := outcome_of(exchange)) is not None:
                if transcript_id := document.get(self.id_field):
                    self._undeleted.add(str(transcript_id))
                self._unanswered.remove(exchange)

    async def _delete_all(self) -> None:
        slots = asyncio.Semaphore(self.traits().concurrency)

        async def persist(transcript_id: str) -> None:
            for delay in DELETE_DELAYS:
                await asyncio.sleep(delay)
                async with slots:
                    if await self.delete(transcript_id):
                        return

        await asyncio.gather(*map(persist, sorted(self._undeleted.ids)))

    def _what_is_left(self) -> list[str]:
        host, notes = self.address.host, []
        if self._undeleted.ids:
            notes.append(
                f"Still with {host}, which did not delete them: {some(sorted(self._undeleted.ids))}. "
                "The next run with this service tries again, and `earmark cache` lists them all."
            )
        if self._unanswered:
            notes.append(
                f"{host} left {len(self._unanswered):,} of this run's requests without an answer, and may "
                "hold their transcripts. Earmark has no id to delete them by: look in your account there."
            )
        return notes
