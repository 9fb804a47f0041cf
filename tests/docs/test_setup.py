"""The setup script takes only a Python that every dependency has a build for."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.pages import ROOT

pytestmark = pytest.mark.posix

# Answers the version check as that version would, and makes an environment out of itself.
PYTHON = """#!/bin/sh
case "$1 $2" in
*set_up.py*) exec {real} -c "import runpy, sys; sys.executable='$0'; runpy.run_path('$1', None, '__main__')";;
-c*) exec {real} -c "import sys; sys.version_info = {version}; $2";;
"-m venv") mkdir -p .venv/bin && cp "$0" .venv/bin/python;;
"-m pip") echo "$3" >>pip.log;;
esac
"""


def set_up(**versions):
    for folder in ("bin", "scripts"):
        Path(folder).mkdir(exist_ok=True)
    for script in ("setup.sh", "set_up.py"):
        shutil.copy(ROOT / "scripts" / script, "scripts")
    Path("pyproject.toml").touch()
    for tool in ("cp", "dirname", "mkdir"):
        Path("bin", tool).symlink_to(shutil.which(tool))
    for name, version in versions.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(PYTHON.format(real=sys.executable, version=version))
        Path(name).chmod(0o755)
    return set_up_again()


def set_up_again():
    command = [shutil.which("bash"), "scripts/setup.sh"]
    return subprocess.run(command, env={"PATH": str(Path("bin").resolve())}, capture_output=True, text=True)


@pytest.mark.parametrize("too_new", ["bin/python3", ".venv/bin/python"])
def test_a_python_without_onnx_runtime_is_passed_over(too_new):
    assert set_up(**{too_new: (3, 15, 0), "bin/python3.14": (3, 14, 2)}).returncode == 0
    assert "(3, 14, 2)" in Path(".venv/bin/python").read_text()


def test_without_a_python_that_works_nothing_is_made():
    done = set_up(**{"bin/python3": (3, 15, 0), "bin/python": (3, 10, 9)})
    assert (done.returncode, Path(".venv").exists()) == (2, False)
    assert "3.11 to 3.14" in done.stderr


def test_it_installs_again_only_when_the_project_has_changed():
    set_up(**{"bin/python3.12": (3, 12, 0)})
    set_up_again()
    assert Path("pip.log").read_text().count("install") == 1
    Path("pyproject.toml").write_text("[project]")
    set_up_again()
    assert Path("pip.log").read_text().count("install") == 2
