"""Writes an output folder all at once, one writer at a time, and never over a file of the user's."""

import hashlib
import os
import shutil
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from itertools import count
from pathlib import Path
from typing import Self

import msgspec

from earmark.errors import InputError
from earmark.journal import (
    DIGEST_LENGTH,
    PRIVATE,
    Written,
    entries_in,
    is_run_folder,
    journal_of,
    short_digest,
)
from earmark.runfolder.data import ATTEMPTS_FILE, RunData, write_rows
from earmark.runfolder.earlier_runs import keep_earlier_run

RUN_FILES = (
    "report.html",
    "report.md",
    "report.csv",
    "results.json",
    "timings.csv",
    "clips.jsonl",
    "run.json",
)


class OutputFolder:
    """Writes files to a staging folder and moves them in on `commit`. Until then the old files stand."""

    def __init__(self, path: Path, names: Sequence[str] = RUN_FILES) -> None:
        """Refuses, before any work, a folder where one of `names` is a file of the user's."""
        from filelock import FileLock, Timeout  # Only writing needs it, so the scoring-only install lacks it.

        self.path = path
        self._staging = path / PRIVATE / "staging"
        self._journal = journal_of(path)
        self._made: set[str] = set()
        self._digests: dict[str, str] = {}
        self._sources: dict[str, str] = {}
        self._is_new = not path.exists()
        if taken := {name for name in names if (path / name).exists()}:
            for name in sorted(taken.difference(entry.name for entry in entries_in(self.path))):
                raise InputError(
                    "is already there, and not from Earmark. Move it, or choose another -o.", path / name
                )
        with ExitStack() as held:
            try:
                self._staging.mkdir(parents=True, exist_ok=True)
                held.enter_context(FileLock(path / PRIVATE / "lock", timeout=0))
                shutil.rmtree(self._staging)
                self._staging.mkdir()
            except Timeout:
                raise InputError(
                    "another run is writing here. Wait for it, or choose another -o.", path
                ) from None
            except OSError as error:
                raise InputError(
                    f"cannot be written to ({error.strerror}). Choose another -o.", path
                ) from None
            _refuse_open_files(path, taken)
            self._held = held.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._held:
            shutil.rmtree(self._staging, ignore_errors=True)
        if self._is_new and not self._journal.exists() and os.listdir(self.path) == [PRIVATE]:  # noqa: PTH208
            shutil.rmtree(self.path, ignore_errors=True)

    def stage(self, name: str) -> Path:
        """Returns where to write the file `name`, a path with slashes.

        Users' text needs `file_names` first.
        """
        self._digests.pop(name, None)
        return Path(self._staged(name))

    def write(self, name: str, content: str | bytes) -> None:
        content = content.encode() if isinstance(content, str) else content
        with open(self._staged(name), "wb") as file:  # noqa: PTH123
            file.write(content)
        self._digests[name] = hashlib.sha256(content).hexdigest()[:DIGEST_LENGTH]

    def set_source(self, stem: str, source: str) -> None:
        """Records which recording the files of this stem are from.

        Older files from another are set aside, not replaced.
        """
        self._sources[stem] = source

    def earlier_table(self, name: str) -> bytes:
        """Returns that table of the run that is about to be replaced."""
        file = self.path / "data" / f"{name}.jsonl"
        return file.read_bytes() if is_run_folder(self.path) and file.is_file() else b""

    def stage_data(self, data: RunData) -> None:
        self.write("data/run.json", msgspec.json.format(msgspec.json.encode(data.record)))
        self._write_rows("data/clips.jsonl", data.clips)
        if data.attempts_file is None:
            self._write_rows(
                f"data/{ATTEMPTS_FILE}", (each for series in data.series.values() for each in series)
            )
        elif data.attempts_file != self.stage(f"data/{ATTEMPTS_FILE}"):
            shutil.copyfile(data.attempts_file, self.stage(f"data/{ATTEMPTS_FILE}"))
        for name, rows in data.tables.items():
            self.write(f"data/{name}.jsonl", rows)

    def commit(self, *, replace_all: bool = True, keep: tuple[str, ...] = ()) -> list[str]:
        """Moves the staged files in. Returns a note for each file or run that had to make way.

        With `replace_all`, these files are a run. An earlier run's unedited files go, unless their names
        start with one of `keep`.
        """
        entries = set(entries_in(self.path))
        names = list(_files_under(self._staging))
        _refuse_open_files(self.path, {each.name for each in entries if replace_all}.union(names))
        notes = keep_earlier_run(self.path, self._staging) if replace_all else []
        foreign = {
            entry for entry in entries if entry.source and self._source(entry.name) not in ("", entry.source)
        }
        notes += [
            f"{file} was of another recording; it is kept as {_set_aside(file, 'earlier').name}."
            for file in sorted({self.path / entry.name for entry in foreign})
            if file.is_file()
        ]
        entries -= foreign
        before = {entry[:2] for entry in entries}
        staged = {
            name: Written(
                name,
                self._digests.get(name) or short_digest(self._staging / name),
                not replace_all,
                self._source(name),
            )
            for name in names
        }
        # The journal is extended first, so that a crash below leaves no file unaccounted for.
        with self._journal.open("ab") as journal:
            write_rows(journal, staged.values())
        kept = {
            entry
            for entry in entries
            if entry.name not in staged and (not replace_all or entry.lasting or entry.name.startswith(keep))
        }
        earlier = {entry.name for entry in entries - kept}
        for name in earlier | staged.keys() if before or not self._is_new else ():
            file = self.path / name
            if file.is_file() and (name, short_digest(file)) in before:
                if name not in staged:
                    _remove(file, self.path)
            elif file.exists() and name in staged:
                notes.append(
                    f"{file} had changes that are not Earmark's; it is kept as {_set_aside(file).name}."
                )
        _move_into(self._staging, self.path)
        self._write_rows("journal", [*kept, *staged.values()])
        self.stage("journal").replace(self._journal)
        return notes

    def _source(self, name: str) -> str:
        return self._sources.get(name.rpartition(".")[0], "")

    def _staged(self, name: str) -> str:
        """Returns a file's place in staging as text, since making a `Path` is slow."""
        parent = name.rpartition("/")[0]
        if parent not in self._made:
            (self._staging / parent).mkdir(parents=True, exist_ok=True)
            self._made.add(parent)
        return f"{self._staging}/{name}"

    def _write_rows(self, name: str, rows: Iterable[object]) -> None:
        with self.stage(name).open("wb") as file:
            write_rows(file, rows)


def _refuse_open_files(folder: Path, names: Iterable[str]) -> None:
    """Raises if Windows would not let one of these files be replaced, which would leave half of a run."""
    for name in names if sys.platform == "win32" else ():
        try:
            with suppress(FileNotFoundError):
                (folder / name).replace(folder / name)
        except PermissionError:
            raise InputError(
                "is open in another program. Close it, and run the same command again.", folder / name
            ) from None


def _files_under(folder: Path) -> Iterator[str]:
    for parent, _, names in os.walk(folder):
        prefix = Path(parent).relative_to(folder).as_posix()
        yield from (name if prefix == "." else f"{prefix}/{name}" for name in names)


def _move_into(source: Path, target: Path) -> None:
    for entry in list(source.iterdir()):
        if entry.is_dir() and (target / entry.name).is_dir():
            _move_into(entry, target / entry.name)
        else:
            if entry.is_dir() and (target / entry.name).exists():
                _set_aside(target / entry.name)
            entry.replace(target / entry.name)


def _remove(file: Path, root: Path) -> None:
    file.unlink()
    for parent in file.parents:
        if parent == root or next(os.scandir(parent), None):
            return
        parent.rmdir()


def _set_aside(file: Path, mark: str = "yours") -> Path:
    names = (file.with_name(f"{file.stem}.{mark}{number or ''}{file.suffix}") for number in count())
    return file.rename(next(name for name in names if not name.exists()))
