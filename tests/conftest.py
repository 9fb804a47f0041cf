import os
import signal
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("quick")

pytest_plugins = ["tests.support.judge_fixtures"]

ROOT = Path(__file__).parent.parent

# A shell starts a background job with Ctrl-C ignored, and the tests press it.
signal.signal(signal.SIGINT, signal.default_int_handler)

# Commands and workers that tests start find the `tones:` plug-in, and `earmark` itself.
sys.path.append(str(ROOT / "tests/support/plugin"))
os.environ["PYTHONPATH"] = os.pathsep.join([str(ROOT), sys.path[-1]])
os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])


def pytest_runtest_setup(item):
    if sys.platform == "win32" and item.get_closest_marker("posix"):
        pytest.skip("not for Windows")


@pytest.fixture(scope="session")
def data():
    """The folder of real audio and transcripts."""
    folder = (ROOT / os.environ.get("EARMARK_TEST_DATA", "../shared/data")).resolve()
    if not folder.is_dir():
        reason = f"no test data at {folder}; set EARMARK_TEST_DATA"
        pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)
    return folder


@pytest.fixture(autouse=True)
def isolated(tmp_path_factory, monkeypatch):
    """Each test has its own store and working folder, and none of the developer's keys."""
    monkeypatch.setenv("EARMARK_CACHE", str(tmp_path_factory.mktemp("store")))
    monkeypatch.chdir(tmp_path_factory.mktemp("cwd"))
    for name in [name for name in os.environ if name.endswith(("_API_KEY", "_BASE_URL"))]:
        monkeypatch.delenv(name)


@pytest.fixture
def write():
    """Writes a file under the test's working folder."""

    def write(name, content=""):
        path = Path(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write
