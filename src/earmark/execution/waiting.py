"""Waiting for another thread or process without becoming deaf to Ctrl-C."""

from concurrent.futures import Future, wait
from typing import TypeVar

T = TypeVar("T")

_INTERVAL = 0.1


def finished(future: Future[T]) -> Future[T]:
    """Returns the future once it is done. It waits in short turns, as Windows cannot interrupt a wait."""
    while not future.done():
        wait([future], _INTERVAL)
    return future
