"""The driver's handle on a worker process: blocking calls, a watchdog, and its gauges."""

import contextlib
import dataclasses
import os
import subprocess
import tempfile
import threading
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
import psutil

from earmark import hardware
from earmark.backends.base import Task
from earmark.backends.model import Model
from earmark.errors import StepFailed, SystemStopped
from earmark.execution.cpu_meter import CpuMeter
from earmark.execution.steps import Done, Outcome
from earmark.keys import without_secrets
from earmark.records import Footprint
from earmark.transcript import SAMPLE_RATE, Seconds

_LOAD_TIMEOUT = 1800.0
_WATCH_INTERVAL = 0.25


class WorkerDied(StepFailed):
    """The worker crashed or hung, so the next batch needs a new one."""


class _Reply(msgspec.Struct):
    lengths: list[int]
    value: msgspec.Raw = msgspec.Raw(b"null")
    seconds: Seconds = 0.0
    idle: Seconds = 0.0
    error: str | None = None


class Worker:
    """Starts a process that holds one model, and sends it batches."""

    def __init__(self, model: Model) -> None:
        self._model = model
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        try:
            self._process = subprocess.Popen(
                [model.interpreter, str(Path(__file__).with_name("worker_main.py"))],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._log,
                env=os.environ | {"HF_HUB_DISABLE_TELEMETRY": "1"},
                # Ctrl-C goes to the driver alone, which then ends its workers. The second is for Windows.
                start_new_session=True,
                creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
            )
        except OSError as error:
            raise SystemStopped(f"cannot start {model.interpreter} ({error.strerror})") from None
        self._deadline: float | None = None
        self._loaded: Footprint | None = None
        self._hung = False
        self._peak_ram = self._peak_vram = 0
        self._family: list[psutil.Process] = []
        self._meter: CpuMeter | None = None
        self._stopped = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def execute(self, tasks: Sequence[Task]) -> tuple[list[Done], Footprint]:
        """Runs a batch, and shares its time out by length of audio. The first call loads the model."""
        loaded = self._loaded = self._loaded or self._load()
        length = sum(len(task.audio) for task in tasks)
        each = self._model.placement.timeout
        timeout = each * len(tasks) if each else 120 + 30 * len(tasks) + 10 * length / SAMPLE_RATE
        order = {"tasks": [(task.operation, task.params) for task in tasks]}
        audios = [task.audio.tobytes() for task in tasks]
        meter = self._meter = CpuMeter(self._family)
        reply, sounds = self._exchange(order, audios, timeout)
        short_of_cpu = meter.was_short(self._family, reply.idle)
        values = msgspec.json.decode(reply.value, type=list[msgspec.Raw])
        if len(values) != len(tasks):
            raise StepFailed(f"{self._model.label} gave {len(values)} results for {len(tasks)} clips")
        shares = [len(task.audio) / length if length else 1 / len(tasks) for task in tasks]
        results = [
            Done(
                Outcome(value.copy(), reply.seconds * share, loaded.machine, short_of_cpu=short_of_cpu),
                sounds[index] if sounds else None,
            )
            for index, (value, share) in enumerate(zip(values, shares, strict=True))
        ]
        return results, self._footprint(loaded)

    def stop(self) -> None:
        """Kills the worker and its children. Safe from any thread, and more than once."""
        if not self._stopped.is_set():
            self._stopped.set()
            hardware.kill_family(self._process.pid)
        self._process.wait()

    def _load(self) -> Footprint:
        backend = self._model.backend
        order = {
            "backend": f"{type(backend).__module__}:{type(backend).__qualname__}",
            "model": backend.model,
            "options": dataclasses.asdict(backend.settled_options()),
            "add_ons": backend.add_ons,
            "checkpoint": self._model.checkpoint,
        }
        try:
            facts = msgspec.json.decode(self._exchange(order, [], _LOAD_TIMEOUT)[0].value)
        except StepFailed as error:
            raise SystemStopped(f"{self._model.label} did not load: {error}") from None
        self._gauge()
        return Footprint(hardware.describe_machine(facts["device"]), **facts)

    def _footprint(self, loaded: Footprint) -> Footprint:
        ram = max(self._peak_ram, hardware.peak_ram_bytes(self._process.pid))
        return msgspec.structs.replace(
            loaded, peak_ram_bytes=ram or None, peak_vram_bytes=self._peak_vram or None
        )

    def _exchange(
        self, order: dict[str, Any], audios: list[bytes], timeout: Seconds
    ) -> tuple[_Reply, list[bytes]]:
        requests, replies = self._process.stdin, self._process.stdout
        assert requests and replies
        self._deadline = time.monotonic() + timeout
        with contextlib.suppress(OSError):  # A dead worker shows below, as no reply.
            requests.write(
                msgspec.json.encode({**order, "lengths": [len(audio) // 4 for audio in audios]}) + b"\n"
            )
            requests.writelines(audios)
            requests.flush()
        line = replies.readline()
        reply = msgspec.json.decode(line, type=_Reply) if line.endswith(b"\n") else None
        sounds = [replies.read(4 * length) for length in reply.lengths] if reply else []
        self._deadline = None
        if reply is None or sum(map(len, sounds)) != 4 * sum(reply.lengths):
            raise WorkerDied(self._cause_of_death(timeout))
        if reply.error is not None:
            raise StepFailed(without_secrets(reply.error))
        return reply, sounds

    def _cause_of_death(self, timeout: Seconds) -> str:
        self.stop()
        if self._hung:
            return f"the worker gave no answer in {timeout:g} s (the system option timeout= sets this)"
        self._log.seek(max(self._log.seek(0, os.SEEK_END) - 2000, 0))
        last_words = self._log.read().decode(errors="replace").strip().splitlines()[-1:]
        return without_secrets(
            ": ".join([f"the worker crashed with status {self._process.returncode}", *last_words])
        )

    def _watch(self) -> None:
        while not self._stopped.wait(_WATCH_INTERVAL):
            deadline = self._deadline
            if deadline is None:
                continue
            self._gauge()
            self._hung = time.monotonic() > deadline
            # A dead worker's children may still hold its end of the channel open.
            if self._hung or hardware.has_ended(self._process.pid):
                self.stop()

    def _gauge(self) -> None:
        family = self._family = hardware.process_family(self._process.pid)
        if self._meter:
            self._meter.sample(family)
        with contextlib.suppress(psutil.Error):
            self._peak_ram = max(self._peak_ram, sum(process.memory_info().rss for process in family))
        self._peak_vram = max(self._peak_vram, hardware.vram_bytes({process.pid for process in family}))
