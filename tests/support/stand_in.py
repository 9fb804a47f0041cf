"""The `tones:` back end, a plug-in that every test can use. Its options plant faults."""

import os
import time
from dataclasses import dataclass
from pathlib import Path

from earmark.backends.base import LocalBackend, Runtime, Traits
from earmark.transcript import Transcript
from tests.support.tones import hear, speak


@dataclass(frozen=True)
class TonesOptions:
    deaf_to: str = ""
    """Words, joined by commas, that it gets wrong."""
    crash_on: str = ""
    hang_on: str = ""
    raise_on: str = ""
    sleep: float = 0.0
    times: bool = True
    batch_size: int = 1
    limit: float = 30.0
    log: str = ""
    """A file that gets a line for each load and each clip."""


class TonesBackend(LocalBackend):
    Options = TonesOptions

    def traits(self):
        return Traits(self.options.limit, self.options.batch_size, word_times=self.options.times)

    def load(self, checkpoint):
        print("a library that prints must not disturb the worker")
        self._log(f"load {os.getpid()}")
        return Runtime(precision="exact")

    def warm_up(self):
        """NumPy imports its FFT on first use, which is enough work to count as short of CPU."""
        hear(speak("ant"))

    def transcribe(self, audio, language=None, word_times=False):
        options, heard = self.options, hear(audio)
        words = heard.text.split()
        if options.crash_on in words:
            os.kill(os.getpid(), 9)  # SIGKILL, which has no name on Windows.
        if options.raise_on in words:
            raise ValueError(f"cannot bear {options.raise_on}")
        time.sleep(3600 if options.hang_on in words else options.sleep)
        self._log(f"heard {heard.text}")
        if options.deaf_to or not options.times:
            return Transcript(
                " ".join("huh" if word in options.deaf_to.split(",") else word for word in words)
            )
        return heard

    def _log(self, line):
        if self.options.log:
            with Path(self.options.log).open("a") as log:
                log.write(line + "\n")
