"""Makes .venv and installs Earmark into it with the extras named, unless that is already done.

It runs on any Python 3 without other packages, and looks for one that Earmark supports.
"""

import os
import sys
import zlib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PROGRAMS = VENV / ("Scripts" if sys.platform == "win32" else "bin")
# ONNX Runtime publishes no build for a newer Python.
VERSIONS = ("3.14", "3.13", "3.12", "3.11")
_CHECK_VERSION = f"import sys; sys.exit('%d.%d' % sys.version_info[:2] not in {VERSIONS})"


def set_up(extras: str = "") -> None:
    stamp = VENV / f"installed-{extras or 'core'}"
    wanted = os.fsencode(f"{ROOT} {zlib.crc32((ROOT / 'pyproject.toml').read_bytes())}")
    if stamp.is_file() and stamp.read_bytes() == wanted:
        return
    python = str(PROGRAMS / "python")
    is_supported = _succeeds(python, "-c", _CHECK_VERSION)
    if not (is_supported and _succeeds(python, "-m", "pip", "--version")):
        _run(*_supported_python(), "-m", "venv", *([] if is_supported else ["--clear"]), str(VENV))
    print(f"Setting up {VENV}. This happens once, and takes a minute or two.", file=sys.stderr)
    project = f"{ROOT}[{extras}]" if extras else str(ROOT)
    _run(python, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--editable", project)
    for file in (VENV / "installed-core", stamp):
        file.write_bytes(wanted)


def _supported_python() -> "list[str]":
    named = [["py", f"-{each}"] if sys.platform == "win32" else [f"python{each}"] for each in VERSIONS]
    for command in ([os.environ.get("PYTHON") or sys.executable], ["python3"], *named, ["python"]):
        if _succeeds(*command, "-c", _CHECK_VERSION):
            return command
    needed = f"Python {VERSIONS[-1]} to {VERSIONS[0]}"
    print(f"Earmark needs {needed}. Install one, or name it in PYTHON.", file=sys.stderr)
    sys.exit(2)


def _succeeds(*command: str) -> bool:
    import subprocess  # Importing it would slow every start.

    try:
        return subprocess.run(command, capture_output=True).returncode == 0
    except OSError:
        return False


def _run(*command: str) -> None:
    import subprocess

    if status := subprocess.call(command, stdout=sys.stderr):
        sys.exit(status)


if __name__ == "__main__":
    set_up(*sys.argv[1:])
