"""Before stored steps are used: retires those of a changed model, and mends timings from a busy machine."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from earmark.backends.base import HostedBackend
from earmark.backends.model import Model
from earmark.errors import StepFailed
from earmark.execution.estimate import PlannedModel, Rehearsal
from earmark.execution.runner import run_step
from earmark.execution.spot_check import has_changed, sample_of
from earmark.execution.steps import FinishedStep
from earmark.execution.workbench import Workbench
from earmark.recipes.base import together


class Review(Rehearsal):
    """A rehearsal that gathers the stored steps which are worth running again.

    Nothing that is known to be billed is. A private server under a priced name is asked again if it gets
    no key and its answers are unlike the vendor's. That still counts against the cap, in case it is a proxy.
    """

    def __init__(self, bench: Workbench, models: Iterable[Model], *, timings: bool = False) -> None:
        """`timings` says whether the command reports timings."""
        super().__init__(bench.budget)
        self._bench, execution = bench, bench.config.execution
        is_wanted = execution.cache and execution.recheck and not execution.dry_run
        models = list(models) if is_wanted else []
        free = [model for model in models if model.traits.price_key is None]
        self._unseen = {model.key for model in free if model.backend.hidden_weights}
        self._slowed = {model.key for model in free if timings and bench.cache.was_short_of_cpu(model)}
        self._in_doubt = {model.key for model in models if self._may_be_unbilled(model)}
        self._stored: dict[str, dict[str, FinishedStep]] = defaultdict(dict)

    def covers(self, model: Model) -> bool:
        return model.key in self._unseen | self._slowed | self._in_doubt

    def found(self, stored: FinishedStep) -> None:
        key, outcome = stored.model.key, stored.outcome
        if (
            key in self._unseen
            or (key in self._slowed and outcome.short_of_cpu)
            or (key in self._in_doubt and outcome.unlike_vendor)
        ):
            self._stored[key][stored.key] = stored

    def priced_checks(self) -> list[PlannedModel]:
        """Returns what checking the servers that may be proxies would cost, if they are."""
        checks = Rehearsal(self._bench.budget)
        for key, found in self._stored.items():
            for each in sample_of(self._bench.store, list(found.values())) if key in self._in_doubt else ():
                checks.add(each.model, each.step)
        return [replace(each, name=f"checking the cache of {each.name}") for each in checks.planned]

    async def act(self) -> None:
        """Reruns the steps that were gathered. Call it once the rehearsal is over."""
        bench = self._bench
        for key, found in self._stored.items():
            stored = list(found.values())
            model = stored[0].model
            with bench.observer.task(f"Checking the cached results of {model.label}", None):
                if key in self._unseen | self._in_doubt and await has_changed(bench, stored):
                    bench.cache.retire(model)
                    bench.observer.note(f"{model.label} has changed, so its cached results are not used.")
                elif key in self._slowed:
                    await self._time_again(model, [each for each in stored if each.outcome.short_of_cpu])
            await bench.pool.release()
            bench.media.make_room()

    def _may_be_unbilled(self, model: Model) -> bool:
        backend, price_key = model.backend, model.traits.price_key
        is_list_priced = price_key is not None and self._bench.prices.origin(price_key) == "list price"
        return is_list_priced and isinstance(backend, HostedBackend) and backend.may_be_own

    async def _time_again(self, model: Model, stored: Sequence[FinishedStep]) -> None:
        """Times steps again, batch by batch, and stops once most were short of CPU again."""
        size, mended = model.traits.batch_size * self._bench.pool.width, 0
        for first in range(0, len(stored), size):
            if 2 * mended < first:
                return
            mended += sum(await together(map(self._mend_timing, stored[first : first + size])))
            self._bench.media.make_room()

    async def _mend_timing(self, stored: FinishedStep) -> bool:
        """Replaces only the timing, since paid steps may rest on the result. Returns whether it did.

        A live stream is replaced whole, as its result is its timings.
        """
        try:
            now = (await run_step(self._bench.pool, stored.model, stored.step)).outcome
        except StepFailed:
            return False
        if not now.short_of_cpu:
            value = now.value if stored.step.operation.is_paced else stored.outcome.value
            self._bench.store.amend(stored.key, replace(now, value=value))
        return not now.short_of_cpu
