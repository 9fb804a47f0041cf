"""Errors that Earmark reports as a message rather than a traceback."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from os import PathLike

# What some scoring needs beyond the scoring-only install, by module.
_FOR_SCORING = {
    **{name: name for name in ("chardet", "loky", "numba", "opencc", "praatio", "scipy")},
    **dict.fromkeys(("filelock", "jinja2", "matplotlib"), "filelock jinja2 matplotlib"),
    "python_calamine": "python-calamine",
    "yaml": "pyyaml",
}


class EarmarkError(Exception):
    """The base of every error that the user can put right. Its message says how.

    >>> import earmark
    >>> try:
    ...     earmark.score("a b", "a c", normalizer="basik")
    ... except earmark.EarmarkError as error:
    ...     print(error)
    There is no normaliser 'basik'. Did you mean 'basic'?
    """


class InputError(EarmarkError):
    """Raised for a file, setting or system that cannot be used as given.

    Args:
        problem: What is wrong, and how to put it right.
        path: The file at fault, if there is one.
        line: The line at fault, counted from 1.

    >>> print(InputError("has no text column.", "calls.csv", 1))
    calls.csv, line 1: has no text column.
    """

    def __init__(
        self, problem: str, path: str | PathLike[str] | None = None, line: int | None = None
    ) -> None:
        place = f"{path}, line {line}: " if path and line else f"{path}: " if path else ""
        super().__init__(place + problem)


class MissingRequirement(InputError):
    """Raised when a system lacks a package, program or key. The message says how to supply it."""


class StepFailed(EarmarkError):
    """One step gave no result. Its clip is recorded as failed and the run goes on."""

    maybe_billed = False
    """A service may have done the work all the same."""


class SystemStopped(StepFailed):
    """No further step of this system can succeed: a bad key, spent quota, a model that will not load."""


class StepSkipped(EarmarkError):
    """A step was not tried because its cost could exceed the spend cap."""


def did_you_mean(typed: str, known: Iterable[str], otherwise: str = "") -> str:
    """Returns a sentence that offers the nearest known name, or else `otherwise` or a list of them all."""
    names = list(known)
    if nearest := get_close_matches(typed.lower(), names, n=1):
        return f"Did you mean '{nearest[0]}'?"
    return otherwise or f"Choose from: {', '.join(names) or '(none)'}."


@contextmanager
def naming_missing_packages(advise_alone: bool = True) -> Iterator[None]:
    """Turns a failed import into advice, since the scoring-only install leaves most packages out.

    With `advise_alone`, a package that is all that some scoring lacks is offered by itself.
    """
    try:
        yield
    except ModuleNotFoundError as error:
        module = (error.name or "").partition(".")[0]
        advice = f"For all of Earmark: {install_command()}."
        if advise_alone and module in _FOR_SCORING:
            advice = f"Add it: pip install {_FOR_SCORING[module]}"
        raise MissingRequirement(f"this needs {module}, which is not installed. {advice}") from error


def install_command(extra: str = "") -> str:
    """Returns the command that installs Earmark, with any optional extra.

    It names the source folder, because the bare name on a package index is not this project.
    """
    target = f".[{extra}]" if extra else "."
    return f'pip install "{target}" (in Earmark\'s folder, with its environment active)'
