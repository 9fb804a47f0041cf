"""Sends one service's steps: a limit on requests in flight, back-off, and the spend cap."""

import asyncio
import time
from contextlib import nullcontext, suppress
from dataclasses import dataclass

import msgspec
from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type, wait_exponential, wait_random

from earmark.backends.base import HostedBackend, Task, TryAgain, UnusableReply
from earmark.backends.hosted.failures import RateLimited, Stalled, TooLong
from earmark.backends.model import Model
from earmark.errors import StepFailed, StepSkipped, SystemStopped
from earmark.execution.budget import Budget
from earmark.execution.length_limit import LengthLimit
from earmark.execution.steps import AudioStep, Done, Outcome
from earmark.keys import without_secrets
from earmark.transcript import SAMPLE_RATE, Seconds, Usage

MAX_FAULTS = 10
"""The most failed tries of one step. Being told to slow down is not a fault."""
PATIENCE: Seconds = 70
"""How long a service may go without one success. Rate limits are set by the minute."""
LONGEST_WAIT: Seconds = 300
"""A service that asks for more than this is stopped for now; the next run tries again."""
BACKOFF = wait_exponential(0.1, max=4) + wait_random(0, 0.1)

# Once a step has failed for good with no success beside it, a few more are tried briefly. That tells a
# service that is down from some clips that it cannot bear.
_MAX_FAULTS_IN_DOUBT = 3
_STEPS_IN_DOUBT = 8
# Short clips are read while they wait for a slot. Long pieces would take too much memory.
_READ_AHEAD_SECONDS: Seconds = 60
# A whole recording takes half a gigabyte an hour while it is sent, so few go at once.
_LONG_SECONDS: Seconds = 1800
_LONG_AT_ONCE = 2
# On a machine that is busy throughout, every replay would be paid for in vain.
_PAID_REPLAYS, _FREE_REPLAYS = 1, 2


@dataclass
class _Tries:
    """How the tries of one step have gone so far."""

    started: Seconds
    faults: int = 0
    retries: int = 0
    stalls: int = 0
    replays: int = 0
    waited: Seconds = 0.0


class HostedLane:
    """Sends one hosted model's steps, and retries those that fail."""

    def __init__(self, model: Model, slots: asyncio.Semaphore, budget: Budget) -> None:
        """`slots` is shared by all the models of one service."""
        assert isinstance(model.backend, HostedBackend)
        self._model, self._backend, self._slots, self._budget = model, model.backend, slots, budget
        self._at_hand = asyncio.Semaphore(2 * model.traits.concurrency)
        self._long = asyncio.Semaphore(_LONG_AT_ONCE)
        self._limit = LengthLimit(model, budget.store)
        self._last_success: Seconds = 0.0
        self._hopeless: list[_Tries] = []
        self._stopped = asyncio.Event()
        self._why_stopped = ""

    async def submit(self, step: AudioStep) -> Done:
        async with self._long if step.sound.duration > _LONG_SECONDS else nullcontext(), self._at_hand:
            self._raise_if_stopped()
            sound = step.sound
            early = await asyncio.to_thread(sound.samples) if sound.duration <= _READ_AHEAD_SECONDS else None
            async with self._slots:  # Held while backing off, which slows the whole service down.
                self._raise_if_stopped()
                audio = await asyncio.to_thread(sound.samples) if early is None else early
                return await self._on_time(step.task(audio))

    async def close(self) -> None:
        await self._backend.close()

    async def _on_time(self, task: Task) -> Done:
        """Plays a live stream again if this machine fell behind. Failing that, the late one is kept."""
        tries = _Tries(time.perf_counter())
        done = await self._persist(task, tries)
        most = _PAID_REPLAYS if self._model.traits.price_key else _FREE_REPLAYS
        with suppress(StepFailed, StepSkipped):
            while done.outcome.short_of_cpu and tries.replays < most:
                tries.replays += 1
                done = await self._persist(task, tries)
        return done

    async def _persist(self, task: Task, tries: _Tries) -> Done:
        retrying = AsyncRetrying(
            retry=retry_if_exception_type(TryAgain),
            stop=lambda state: self._gives_up(tries, state),
            wait=lambda state: max(BACKOFF(state), _error(state).retry_after or 0),
            sleep=self._sleep,
            reraise=True,
        )
        try:
            return await retrying(self._try, task, tries)
        except StepFailed as error:
            error.args = (without_secrets(str(error)),)
            if isinstance(error, SystemStopped):
                self._stop(str(error))
            elif isinstance(error, TooLong):
                self._limit.refused(len(task.audio) / SAMPLE_RATE, str(error))
            raise error from None

    async def _try(self, task: Task, tries: _Tries) -> Done:
        backend, seconds = self._backend, len(task.audio) / SAMPLE_RATE
        if tries.retries:
            tries.waited = time.perf_counter() - tries.started
        self._raise_if_stopped()
        self._limit.check(seconds)
        async with self._budget.reserve(self._model, backend.worst_usage(seconds, task.params)) as bill:
            started = time.perf_counter()
            try:
                self._raise_if_stopped()
                reply = await backend.execute(task)
            except StepFailed as error:
                if isinstance(error, UnusableReply):
                    bill.settle(error.usage)
                elif error.maybe_billed:
                    bill.lose(backend.expected_usage(seconds, task.params))
                else:
                    bill.waive()
                raise
            latency = time.perf_counter() - started if reply.seconds is None else reply.seconds
            usage = reply.usage or Usage(seconds)
            bill.settle(usage)
        self._last_success, self._hopeless = time.perf_counter(), []
        self._limit.accepted()
        value = msgspec.Raw(msgspec.json.encode(reply.value))
        setbacks = tries.waited, tries.retries, reply.short_of_cpu, tries.stalls, tries.replays
        return Done(Outcome(value, latency, None, usage, *setbacks, reply.unlike_vendor))

    def _gives_up(self, tries: _Tries, state: RetryCallState) -> bool:
        error, now = _error(state), time.perf_counter()
        if (error.retry_after or 0) > LONGEST_WAIT:
            raise SystemStopped(f"{error} It asks to wait {error.retry_after:.0f} s: run again later.")
        tries.retries += 1
        tries.stalls += isinstance(error, Stalled)
        tries.faults += not isinstance(error, RateLimited)
        in_doubt = self._hopeless or isinstance(error, UnusableReply)
        out_of_tries = tries.faults >= (_MAX_FAULTS_IN_DOUBT if in_doubt else MAX_FAULTS)
        out_of_time = tries.retries > 1 and now - max(tries.started, self._last_success) > PATIENCE
        if not (out_of_tries or out_of_time):
            return False
        if self._last_success < tries.started:
            self._hopeless.append(tries)
            many = len(self._hopeless) >= self._model.traits.concurrency + _STEPS_IN_DOUBT
            if many or (len(self._hopeless) > 1 and now - self._hopeless[0].started > PATIENCE):
                raise SystemStopped(f"{error} The service seems to be down: run again to go on from here.")
        return True

    async def _sleep(self, seconds: Seconds) -> None:
        with suppress(TimeoutError):
            await asyncio.wait_for(self._stopped.wait(), seconds)

    def _stop(self, reason: str) -> None:
        self._why_stopped = self._why_stopped or reason
        self._stopped.set()

    def _raise_if_stopped(self) -> None:
        if self._stopped.is_set():
            raise SystemStopped(self._why_stopped)


def _error(state: RetryCallState) -> TryAgain:
    error = state.outcome and state.outcome.exception()
    assert isinstance(error, TryAgain)
    return error
