"""`command:PROGRAM ARGUMENT...`: any program that takes a WAV file and prints its text."""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

from earmark.backends.add_ons import TermLimits
from earmark.backends.base import Checkpoint, LocalBackend, Runtime, Traits
from earmark.backends.local import sources
from earmark.errors import InputError, MissingRequirement, StepFailed
from earmark.keys import key_values, keys_in, without_echo
from earmark.transcript import Segment, Transcript

if TYPE_CHECKING:
    from earmark.audio.sound import Samples

_AUDIO, _LANGUAGE, _TERMS = "{audio}", "{language}", "{terms}"
_SHELL_OPERATORS = frozenset("| || && ; < > >> 2> 2>&1 2>/dev/null >/dev/null".split())
# Windows calls any file executable, but starts only these.
_WINDOWS_PROGRAMS = (".exe", ".com", ".bat", ".cmd")
# Leaves a process behind that removes a folder once its input closes.
_SWEEPER = 'exec 3<&0; (read -r _ <&3; rm -rf "$0") &'


@dataclass(frozen=True)
class CommandOptions:
    watch: tuple[str, ...] = ()
    """Files and folders that decide its output and are not on its command line."""


class CommandBackend(LocalBackend[CommandOptions]):
    Options = CommandOptions
    example_model = "./recognise.sh {audio}"
    hidden_weights = True
    terms_advice = f", since there is no {_TERMS} on its command line"

    def __init__(self, model: str, options: CommandOptions) -> None:
        super().__init__(model, options)
        try:
            words = _words(model)
        except ValueError as error:
            raise InputError(f"cannot read the command '{model}' ({str(error).lower()}).") from None
        if not words:
            raise InputError("name a program, as in 'command:./recognise.sh {audio}'.")
        if operators := [word for word in words if word in _SHELL_OPERATORS]:
            raise InputError(
                f"a command runs without a shell, so '{operators[0]}' does nothing. Use a script."
            )
        self._program, *self._arguments = map(os.path.expanduser, words)
        if not any(_AUDIO in word for word in self._arguments):
            self._arguments.append(_AUDIO)

    def traits(self) -> Traits:
        return Traits(sources.LONGEST_SECONDS)

    def term_limits(self) -> TermLimits | None:
        return TermLimits() if any(_TERMS in word for word in self._arguments) else None

    def check_language(self, language: str) -> None:
        if not language.replace("-", "").replace("_", "").isalnum() or language.startswith("-"):
            raise InputError(f"'{language}' is not a language code, such as en or pt-BR.")

    def _executable(self) -> Path:
        found = shutil.which(self._program)
        if found and (sys.platform != "win32" or found.lower().endswith(_WINDOWS_PROGRAMS)):
            return Path(found).absolute()
        if Path(self._program).is_file():
            raise MissingRequirement(
                f"cannot run {self._program}. Make it executable and write it as a path (./NAME), "
                f"or put its interpreter first, as in 'command:python {self._program}'."
            )
        raise MissingRequirement(f"there is no program '{self._program}'. Install it, or give its path.")

    def identity(self) -> dict[str, Any]:
        return {"command": [self._program, *self._arguments]}

    def prepare(self) -> Checkpoint:
        """Finds the program, and works out its revision.

        The revision covers the program, each file on its command line, and what their Python imports.
        """
        executable = self._executable()
        values = [value for word in self._arguments for value in (word, word.partition("=")[2])]
        paths = [executable, *sources.named_paths(values)]
        for script in [path for path in paths if path.suffix == ".py"]:
            paths += sources.with_imports([script], script.parent)
        for flag, module in pairwise(self._arguments):
            if flag == "-m" and all(part.isidentifier() for part in module.split(".")):
                paths += sources.with_imports(
                    sources.module_files(Path.cwd(), f"{module}.__main__"), Path.cwd()
                )
        return Checkpoint(
            str(executable), sources.revision_of([*paths, *sources.watched(self.options.watch)])
        )

    def load(self, checkpoint: Checkpoint) -> Runtime:
        from earmark.audio.encode import encode_audio

        self._encode, self._path = encode_audio, str(checkpoint.path)
        self._keys = keys_in(f"command:{self.model}") | key_values()
        self._scratch: str | None = None
        if sys.platform != "win32":
            self._scratch = tempfile.mkdtemp(prefix="earmark-")
            # A worker ends by being killed, with its children and its group. The sweeper is in neither.
            self._sweeper = subprocess.Popen(
                ["/bin/sh", "-c", _SWEEPER, self._scratch], stdin=subprocess.PIPE, start_new_session=True
            )
            self._sweeper.wait()
        return Runtime()

    def transcribe(self, audio: Samples, language: str | None = None, word_times: bool = False) -> Transcript:
        return Transcript(" ".join(self._output(audio, language).split()))

    def diarise(self, audio: Samples) -> list[Segment]:
        from earmark.datasets.transcripts.rttm import parse_rttm

        try:
            recordings = parse_rttm(self._output(audio), Path(self._program))
        except InputError as error:
            raise StepFailed(f"the output of {error}") from None
        return [turn for turns in recordings.values() for turn in turns]

    def _output(self, audio: Samples, language: str | None = None) -> str:
        with tempfile.TemporaryDirectory(prefix="earmark-", dir=self._scratch) as folder:
            wav, terms = Path(folder, "audio.wav"), Path(folder, "terms.txt")
            wav.write_bytes(self._encode(audio, "wav"))
            terms.write_text("".join(f"{term}\n" for term in self.add_ons.terms), "utf-8")
            arguments = [
                word.replace(_LANGUAGE, language or "auto")
                .replace(_AUDIO, str(wav))
                .replace(_TERMS, str(terms))
                for word in self._arguments
            ]
            # A Python script on Windows would otherwise print in the system's code page.
            environment = os.environ | {"PYTHONIOENCODING": "utf-8"}
            done = subprocess.run([self._path, *arguments], capture_output=True, env=environment)
        if done.returncode:
            last_words = done.stderr.decode(errors="replace").strip().splitlines()[-1:]
            raise StepFailed(
                ": ".join([f"{self._program} exited with status {done.returncode}", *last_words])
            )
        try:
            return without_echo(done.stdout.decode("utf-8-sig"), *self._keys)
        except UnicodeDecodeError:
            raise StepFailed(
                f"{self._program} printed text that is not UTF-8. Make it print UTF-8."
            ) from None


def _words(command: str) -> list[str]:
    """Splits a command as a POSIX shell would, except that on Windows a backslash belongs to a path."""
    words = shlex.shlex(command, posix=True)
    words.whitespace_split, words.commenters = True, ""
    if sys.platform == "win32":
        words.escape = ""
    return list(words)
