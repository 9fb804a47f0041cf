"""The spend cap. Money is set aside before a request leaves, so requests in flight cannot pass it."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass

from earmark.backends.model import Model
from earmark.errors import StepSkipped
from earmark.execution.store import Store
from earmark.prices import PriceList, PriceOrigin
from earmark.records import OVER_THE_CAP
from earmark.transcript import Usage

_ROUNDING = 1e-9
_MARGIN_OF_A_GUESS = 2


@dataclass
class Bill:
    """What one request counts for against the cap: the worst case, until more is known."""

    dollars: float
    charge: Callable[[Usage], float]
    strict: bool

    def settle(self, usage: Usage) -> None:
        self.dollars = self.charge(usage)

    def lose(self, expected: Usage) -> None:
        """Counts a request whose answer never came: in full under the user's own cap, else by a guess."""
        if not self.strict:
            self.dollars = min(self.dollars, _MARGIN_OF_A_GUESS * self.charge(expected))

    def waive(self) -> None:
        self.dollars = 0.0


class Budget:
    """Keeps what a run spends under its cap."""

    def __init__(self, prices: PriceList, store: Store, token_mode: bool = False) -> None:
        self._prices, self.store, self._token_mode = prices, store, token_mode
        self._changed = asyncio.Event()
        self._in_flight: list[float] = []
        self._ledger: str | None = None
        self.cap = 0.0
        """The most dollars to spend. It is zero until an estimate has been accepted."""
        self.strict = False
        """Whether the user set the cap. A lost answer then counts for the most that it can have cost."""
        self.spent = 0.0

    def charge(self, model: Model, usage: Usage) -> float | None:
        """What the usage costs: None where the price is unknown, and 0 on the user's own server."""
        if model.traits.price_key is None:
            return 0.0
        price = self._prices.get(model.traits.price_key)
        return price.charge(usage) if price else None

    def estimate(self, model: Model, expected: Usage) -> float | None:
        price = self._prices.get(model.traits.price_key or "")
        if price and expected.input_tokens is None:
            return price.estimate(expected.seconds, self._token_mode)
        return self.charge(model, expected)

    def price_origin(self, model: Model) -> PriceOrigin:
        return self._prices.origin(model.traits.price_key)

    def most(self, model: Model, worst: Usage) -> float:
        """The most that a request can cost, by tokens or, if its answer reports none, by time."""
        return max(self.charge(model, usage) or 0.0 for usage in (worst, Usage(worst.seconds)))

    @property
    def has_resumed(self) -> bool:
        return self._ledger is not None

    def resume(self, plan_key: str) -> float:
        """Takes over what an interrupted run of the same plan spent, so that one cap covers both."""
        self._ledger = f"ledger:{plan_key}"
        carried = self.store.get(self._ledger, float) or 0.0
        self.spent += carried
        return carried

    def finish(self) -> None:
        if self._ledger:
            self.store.put(self._ledger, 0.0)

    @asynccontextmanager
    async def reserve(self, model: Model, worst: Usage) -> AsyncIterator[Bill]:
        """Sets money aside for a request. Waits while enough might yet come back from those in flight."""
        reserved = self.most(model, worst)
        while reserved and self._committed + reserved > self.cap + _ROUNDING:
            if self.spent + reserved > self.cap + _ROUNDING:
                raise StepSkipped(OVER_THE_CAP)
            self._changed.clear()
            await self._changed.wait()
        bill = Bill(reserved, lambda usage: self.charge(model, usage) or 0.0, self.strict)
        self._in_flight.append(reserved)
        try:
            self._write_ledger(reserved)
            yield bill
        finally:
            self._in_flight.remove(reserved)
            self.spent += bill.dollars
            self._changed.set()
            self._write_ledger(bill.dollars - reserved)

    @property
    def _committed(self) -> float:
        return self.spent + sum(self._in_flight)

    def _write_ledger(self, change: float) -> None:
        if self._ledger and change:
            self.store.put(self._ledger, self._committed)
