"""The interpreter that a local model runs under: Earmark's own, the user's, or one made with uv."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

from earmark.backends.checkpoints import may_download
from earmark.errors import InputError, MissingRequirement, install_command
from earmark.keys import without_secrets
from earmark.storage import models_folder, text_digest

AUTO = "auto"
"""The value of the option `python` that asks Earmark to make an environment."""

_OLDEST_PYTHON = [3, 10]
_PRELUDE = """
import sys
sys.path[:] = filter(None, sys.path)  # The working folder is not the worker's to import from.
"""
_SURVEY = """
import json
from importlib.metadata import distributions
missing = [name for name in sys.argv[1:] if not any(distributions(name=name))]
print(json.dumps([sys.version_info[:2], missing]))
"""


def packages_of(requirements: Sequence[str]) -> list[Requirement]:
    """Resolves requirements to packages, within Earmark's declared bounds, spelling out `earmark[NAME]`.

    Extras are read from the installed project, as its name on an index is a stranger's.
    """
    declared = [Requirement(line) for line in metadata.requires("earmark") or []]
    packages = []
    for wanted in map(Requirement, requirements):
        if wanted.name != "earmark":
            packages.append(
                next((each for each in declared if str(wanted) == each.name and not each.marker), wanted)
            )
            continue
        for each in declared:
            if each.marker and any(each.marker.evaluate({"extra": extra}) for extra in wanted.extras):
                packages += packages_of([str(each).partition(";")[0]])
    return packages


def check_installed(kind: str, requirements: Sequence[str]) -> None:
    """Raises unless the required packages are in Earmark's own environment."""
    missing = [each for each in packages_of(requirements) if not any(metadata.distributions(name=each.name))]
    if missing:
        extras = [
            extra
            for each in map(Requirement, requirements)
            if each.name == "earmark"
            for extra in each.extras
        ]
        command = install_command(",".join(extras)) if extras else f"pip install {_quoted(missing)}"
        raise MissingRequirement(
            f"{kind}: needs {' and '.join(each.name for each in missing)}. Run {command}, "
            f"or add the option python={AUTO} for an environment of its own."
        )


def find_interpreter(given: str) -> str:
    """Finds a Python from a path, a name on PATH or an environment's folder.

    A link is not followed, since it selects the packages.
    """
    path = Path(given).expanduser()
    found = shutil.which(_interpreter_in(path) if path.is_dir() else os.path.expanduser(given))  # noqa: PTH111
    if found is None:
        raise InputError(
            f"python={given} is not a Python interpreter. Give the path of one, or of its environment, "
            f"or python={AUTO}."
        )
    return str(Path(found).absolute())


def check_interpreter(python: str, requirements: Sequence[str]) -> None:
    """Raises unless this Python is new enough and has the packages.

    Their versions are not checked: those are the user's reason to bring an interpreter.
    """
    packages = {each.name: each for each in packages_of(["numpy", *requirements])}
    try:
        version, missing = json.loads(ask(python, _SURVEY, *packages))
    except ValueError:
        version, missing = [], []
    if version < _OLDEST_PYTHON:
        raise InputError("does not run as Python 3.10 or newer. Give another as python=.", python)
    if missing:
        raise MissingRequirement(
            f"{python} lacks {' and '.join(missing)}. "
            f"Run {shell_word(python)} -m pip install {_quoted([packages[name] for name in missing])}"
        )


def ask(python: str, script: str, *arguments: str) -> str:
    """Runs a short script under another interpreter, and returns its last line, or nothing if it fails."""
    try:
        done = subprocess.run(
            [python, "-c", _PRELUDE + script, *arguments],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=120,
        )
    except (OSError, subprocess.TimeoutExpired):
        return ""
    return os.fsdecode(done.stdout).strip().rpartition("\n")[2]


def run_script(python: str, file: Path, *arguments: str) -> str:
    """Runs a script file as `ask` does. The modules beside it shadow none of the interpreter's."""
    script = "import runpy; runpy.run_path(sys.argv.pop(1), run_name='__main__')"
    return ask(python, script, str(file), *arguments)


def interpreter(python: str | None, kind: str, requirements: Sequence[str]) -> str:
    """Returns the interpreter that the option `python` stands for."""
    return made_interpreter(kind, requirements) if python == AUTO else python or sys.executable


def made_interpreter(kind: str, requirements: Sequence[str]) -> str:
    """Returns the interpreter of an environment with just these packages, made on first use and kept."""
    from filelock import FileLock

    packages = sorted(map(str, packages_of(["numpy", *requirements])))
    name = text_digest(json.dumps([sys.base_prefix, packages]))[:16]
    folder = (models_folder() / "environments" / name).absolute()
    python, receipt = _interpreter_in(folder), folder / "earmark-packages.txt"
    folder.parent.mkdir(parents=True, exist_ok=True)
    # An environment cannot be moved, so a receipt marks it whole.
    with FileLock(folder.with_suffix(".lock")):
        if not (receipt.exists() and python.exists()):
            if not may_download.get():
                raise MissingRequirement(f"the environment for {kind} has yet to be made.")
            shutil.rmtree(folder, ignore_errors=True)
            _uv(kind, folder.parent, "venv", "--python", sys.executable, str(folder))
            _uv(kind, folder, "pip", "install", "--python", str(python), *packages)
            receipt.write_text("\n".join(packages), "utf-8")
    return str(python)


def _uv(kind: str, folder: Path, *arguments: str) -> None:
    """Runs uv away from the working folder, whose project settings are not meant for this."""
    from uv import find_uv_bin

    done = subprocess.run([find_uv_bin(), "--quiet", *arguments], cwd=folder, capture_output=True)
    if done.returncode:
        problem = without_secrets(" ".join(done.stderr.decode(errors="replace").split()))[:600]
        raise MissingRequirement(
            f"uv could not make an environment for {kind}: ({problem}). "
            "Check the network and the free space, or make one yourself and give it as python=PATH."
        )


def shell_word(path: str) -> str:
    """Quotes a path for a command that the user is told to type."""
    return subprocess.list2cmdline([path]) if sys.platform == "win32" else shlex.quote(path)


def _interpreter_in(environment: Path) -> Path:
    return environment / ("Scripts/python.exe" if sys.platform == "win32" else "bin/python")


def _quoted(packages: Sequence[Requirement]) -> str:
    return " ".join(f'"{package}"' for package in packages)
