"""Everything that a command needs to run steps: the store, checked media, lanes and the budget."""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing, suppress
from contextvars import copy_context
from datetime import date
from importlib.util import find_spec
from typing import Any, Self, TypeVar

from earmark.backends.base import Checkpoint, HostedBackend
from earmark.backends.checkpoints import may_download
from earmark.backends.conversion import progress_bar
from earmark.backends.model import Model, Preparation
from earmark.config.schema import Config
from earmark.errors import MissingRequirement, install_command
from earmark.execution.budget import Budget
from earmark.execution.claims import Claims
from earmark.execution.estimate import Rehearsal
from earmark.execution.media import Media
from earmark.execution.observer import Observer
from earmark.execution.pool import Pool
from earmark.execution.runner import StepRunner
from earmark.execution.step_cache import StepCache
from earmark.execution.steps import FinishedStep
from earmark.execution.store import Store
from earmark.execution.waiting import finished
from earmark.prices import load_prices

T = TypeVar("T")

# Enough blocking calls at once for a large cluster's workers; threads start only when needed.
_THREADS = 512


class Workbench:
    def __init__(self, config: Config, observer: Observer) -> None:
        self.config, self.observer = config, observer
        self.prices = load_prices(config.cost)
        self._services: set[HostedBackend[Any]] = set()
        with ExitStack() as opened:
            self.store = opened.enter_context(closing(Store(config.execution.cache)))
            self.claims = opened.enter_context(closing(Claims(self.store)))
            self.cache = StepCache(self.store, self.claims, observer)
            media = Media(self.store, observer, config.execution.allow_truncated)
            self.media = opened.enter_context(closing(media))
            self.budget = Budget(self.prices, self.store, config.cost.token_mode)
            self.pool = opened.enter_context(closing(self._open_pool()))
            self._opened = opened.pop_all()

    def _open_pool(self) -> Pool:
        if not self.config.scale.cluster:
            return Pool(self.store, self.budget)
        if not find_spec("ray"):
            raise MissingRequirement(f"--cluster needs Ray: {install_command('ray')}")
        from earmark.execution.cluster import ClusterPool

        with self.observer.task("Joining the cluster", None):
            return ClusterPool(self.store, self.budget, self.config.scale)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: object, *_: object) -> None:
        with self._opened:
            if error is None and not self.config.execution.dry_run:
                self.budget.finish()

    def prepare(self, models: Sequence[Model]) -> None:
        """Checks them all, then downloads and converts what is missing. A dry run only says what that is."""
        for model in models:
            price = self.prices.get(model.traits.price_key) if model.traits.price_key else None
            if price and (warning := price.retirement_note(date.today())):
                self.observer.note(f"{model.label} {warning}.")
        if self.config.execution.dry_run:
            for model in models:
                copy_context().run(self._prepare_to_rehearse, model)
            return
        for model in models:
            self.pool.check(model)
        progress_bar.set(self.observer.task)
        for model in models:
            with self.observer.task(f"Preparing {model.label}", None):
                self.pool.prepare(model)
            for remark in model.remarks:
                self.observer.note(remark)
        self._services.update(model.backend for model in models if isinstance(model.backend, HostedBackend))

    def _prepare_to_rehearse(self, model: Model) -> None:
        may_download.set(False)
        try:
            self.pool.check(model)
            _ = model.key
        except MissingRequirement as missing:
            self.observer.note(f"Before the real run: {missing}")
            if not model.hosted:
                model.adopt(Preparation(Checkpoint(), model.traits, key=model.label))

    def runner(
        self,
        repeat: int = 0,
        on_step: Callable[[FinishedStep], None] | None = None,
        rehearsal: Rehearsal | None = None,
    ) -> StepRunner:
        if rehearsal:
            return StepRunner(self.cache, rehearsal, repeat, rehearsal.found)
        return StepRunner(self.cache, self.pool, repeat, on_step)

    def run(self, work: Coroutine[Any, Any, T]) -> T:
        """Runs the work on a loop of its own, even in a notebook, and leaves no worker behind. Call once."""
        loop = asyncio.new_event_loop()
        loop.set_default_executor(ThreadPoolExecutor(_THREADS))
        task = loop.create_task(self._released_after(work))
        with closing(loop), ThreadPoolExecutor(1) as thread:
            running = thread.submit(loop.run_until_complete, task)
            try:
                return finished(running).result()
            finally:
                while not running.done():  # A second Ctrl-C cuts the cleaning up short.
                    loop.call_soon_threadsafe(task.cancel)
                    with suppress(KeyboardInterrupt):
                        finished(running)

    async def _released_after(self, work: Awaitable[T]) -> T:
        try:
            return await work
        finally:
            await self.pool.release()
            others = asyncio.all_tasks() - {asyncio.current_task()}
            for other in others:
                other.cancel()
            await asyncio.gather(*others, return_exceptions=True)
            for notes in await asyncio.gather(*(service.clean_up() for service in self._services)):
                for note in notes:
                    self.observer.note(note)

    async def for_each(
        self, items: Iterable[T], work: Callable[[T], Awaitable[None]], models: Iterable[Model]
    ) -> None:
        """Awaits `work` on every item, with just enough under way to keep these models busy."""
        capacity = max(
            m.traits.concurrency if m.hosted else m.traits.batch_size * self.pool.width for m in models
        )
        pending = iter(items)

        async def take_turns() -> None:
            for item in pending:
                await work(item)
                await asyncio.sleep(0)  # Stored steps never wait, and Ctrl-C must get its turn.

        await asyncio.gather(*(take_turns() for _ in range(3 * capacity)))
