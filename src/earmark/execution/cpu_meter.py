"""Tells whether a worker was short of CPU: whether it lost over a tenth of its time to other programs.

Linux reports the waiting exactly. On macOS and Windows it is inferred from the machine's load.
"""

import os
import sys
import threading
import time
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple, TypeVar

import psutil

from earmark.transcript import Seconds

Key = TypeVar("Key")

_MOST_LOST = 0.1
# Operating systems count CPU time in ticks of 10 to 16 ms, so less than this cannot be told from none.
_RESOLUTION: Seconds = 0.025
# Only Linux reports waits, and only of living threads. Other work is taken to have waited this many times as
# long as it ran, if the machine had under a quarter of a core to spare.
_ASSUMED_WAIT = 2
_SPARE_CORES = 0.25
_CGROUPS = Path("/sys/fs/cgroup")


@dataclass(frozen=True)
class CpuUse:
    """What a worker and its machine did while a batch took `seconds`. The other times are core-seconds."""

    seconds: Seconds
    cores: float
    """How many cores the worker may use, or its container's quota if that is less."""
    used: Seconds
    used_by_others: Seconds
    idle: Seconds
    waited: Seconds = 0.0
    """How long it was ready to run with no core to run on, as the operating system reports it."""
    used_with_known_waits: Seconds = 0.0

    @property
    def is_short(self) -> bool:
        if self.used < _RESOLUTION:
            return False
        waited = self.waited
        if self.idle < _SPARE_CORES * self.seconds:
            waited += _ASSUMED_WAIT * max(self.used - self.used_with_known_waits, 0.0)
        # Threads also wait for each other, and for a quota that they have used up themselves.
        lost = min(waited, self.used_by_others - _RESOLUTION, self.cores * self.seconds - self.used)
        return lost > _MOST_LOST * max(self.seconds, self.used + lost)


class _Counters(NamedTuple):
    """Running totals for the cores that this process may use."""

    cores: int
    busy: Seconds
    idle: Seconds
    throttled: int
    """How often the container has been held back by its quota."""


class _FamilyTimes:
    """Running totals for a worker and its children. One that has ended keeps its last reading."""

    def __init__(self, family: Iterable[psutil.Process]) -> None:
        self.own: dict[int, Seconds] = {}
        self.with_ended_children: Seconds = 0.0
        self.ran: dict[str, Seconds] = {}
        self.waited: dict[str, Seconds] = {}
        self.read(family)

    def read(self, family: Iterable[psutil.Process]) -> None:
        total = 0.0
        for process in family:
            with suppress(psutil.Error, OSError):
                times = process.cpu_times()
                self.own[process.pid] = times.user + times.system
                total += times.user + times.system + times.children_user + times.children_system
                for thread in Path(f"/proc/{process.pid}/task").iterdir() if sys.platform == "linux" else ():
                    with suppress(OSError):
                        ran, waited, _ = (thread / "schedstat").read_bytes().split()
                        self.ran[thread.name], self.waited[thread.name] = int(ran) / 1e9, int(waited) / 1e9
        self.with_ended_children = total


class CpuMeter:
    """Measures one batch, from when it is made until `was_short` is asked."""

    def __init__(self, family: Sequence[psutil.Process]) -> None:
        self._before, self._latest = _FamilyTimes(family), _FamilyTimes(())
        self._lock = threading.RLock()
        self._counters, self._started = _counters(), time.perf_counter()

    def sample(self, family: Sequence[psutil.Process]) -> None:
        """Reads the children and threads now, as they may end before the batch does. It is thread-safe."""
        with self._lock:
            self._latest.read(family)

    def was_short(self, family: Sequence[psutil.Process], idle: Seconds = 0.0) -> bool:
        """Whether the batch, which has just ended, was short of CPU. It waited `idle` for live audio."""
        self._started += idle
        return time.perf_counter() - self._started >= _RESOLUTION and self._use(family).is_short

    def _use(self, family: Sequence[psutil.Process]) -> CpuUse:
        seconds, then, now = time.perf_counter() - self._started, self._counters, _counters()
        before, after = self._before, self._latest
        with self._lock:
            self.sample(family)
            ran, waited = _growth(before.ran, after.ran), _growth(before.waited, after.waited)
            # Each of the three misses something: ended threads, brief children, or (off Linux) ended ones.
            own = _growth(before.own, after.own)
            used = max(ran, own, after.with_ended_children - before.with_ended_children)
        return CpuUse(
            seconds,
            min(now.cores, _quota() or now.cores),
            used,
            used_by_others=now.busy - then.busy - used,
            idle=0.0 if now.throttled > then.throttled else now.idle - then.idle,
            waited=waited,
            used_with_known_waits=ran,
        )


def _growth(before: Mapping[Key, Seconds], after: Mapping[Key, Seconds]) -> Seconds:
    return sum(value - before.get(key, 0.0) for key, value in after.items())


def _counters() -> _Counters:
    cores = psutil.cpu_times(percpu=True)
    if sys.platform == "linux":
        allowed = os.sched_getaffinity(0)
        cores = [core for number, core in enumerate(cores) if number in allowed]
    # Each system has some of these kinds. The others are idle time, or are counted in `user` too.
    busy = ("user", "nice", "system", "irq", "softirq", "steal")
    words = _cgroup_words("cpu.stat") or _cgroup_words("cpu/cpu.stat") if _quota() else []
    return _Counters(
        len(cores),
        sum(value for core in cores for kind, value in core._asdict().items() if kind in busy),
        sum(core.idle for core in cores),
        int(dict(pairwise(words)).get("nr_throttled", 0)),
    )


@cache
def _quota() -> float | None:
    """Returns how many cores' worth of time this container may use, under either version of cgroups."""
    match _cgroup_words("cpu.max") or _cgroup_words("cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"):
        case [quota, period] if quota.isdecimal():
            return int(quota) / int(period)
    return None


def _cgroup_words(*names: str) -> list[str]:
    try:
        return [word for name in names for word in (_CGROUPS / name).read_text().split()]
    except OSError:
        return []
