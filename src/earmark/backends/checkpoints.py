"""Model files from the Hugging Face hub or a local folder, with the revision that names their content."""

from collections.abc import Sequence
from contextlib import suppress
from contextvars import ContextVar
from functools import partial
from pathlib import Path

from earmark.backends.base import Checkpoint
from earmark.errors import InputError, MissingRequirement
from earmark.keys import without_secrets
from earmark.storage import file_digest, file_stamp, models_folder, text_digest, write_whole

may_download = ContextVar("may_download", default=True)

_SMALLEST_WEIGHTS = 10_000_000


def is_local(model: str) -> bool:
    return (
        model.startswith((".", "/", "~"))
        or Path(model).is_absolute()
        or "\\" in model  # No name on the hub has one.
        or ("/" in model and Path(model).exists())
    )


def fetch(model: str, patterns: Sequence[str], revision: str | None = None) -> Checkpoint:
    """Returns the files of `model` that match `patterns`. The hub is asked only until they are all here."""
    if is_local(model):
        return local_checkpoint(Path(model).expanduser())
    # The hub's cache cannot tell a finished download from an interrupted one without the network.
    receipt = _memo("downloads", f"{model}@{revision}:{sorted(patterns)}")
    files = [Path(line) for line in receipt.read_text("utf-8").splitlines()] if receipt.exists() else []
    if not files or not all(file.exists() for file in files):
        if not may_download.get():
            raise MissingRequirement(f"{model} has yet to be downloaded.")
        folder, is_whole = _download(model, patterns, revision)
        files = [folder, *(file for pattern in patterns for file in folder.glob(pattern))]
        if is_whole:
            write_whole(receipt, "\n".join(map(str, files)).encode())
    return Checkpoint(str(files[0]), files[0].name)


def local_checkpoint(path: Path) -> Checkpoint:
    if not path.exists():
        raise InputError("no such model file or folder. Check the path.", path)
    files = [path] if path.is_file() else sorted(file for file in path.iterdir() if file.is_file())
    content = " ".join(_remembered_digest(file) for file in files)
    return Checkpoint(str(path.absolute()), text_digest(content)[:40])


def _download(model: str, patterns: Sequence[str], revision: str | None) -> tuple[Path, bool]:
    """Downloads a model, and returns its folder and whether the hub vouches for it.

    Offline, it may be what another program downloaded.
    """
    from huggingface_hub import model_info, snapshot_download

    download = partial(snapshot_download, model, revision=revision, allow_patterns=list(patterns))
    try:
        model_info(model, revision=revision, timeout=60)
        return Path(download()), True
    except Exception as error:  # The hub's client raises its own, its HTTP library's and the system's.
        with suppress(OSError, ValueError):
            folder = Path(download(local_files_only=True))
            if any(file.stat().st_size > _SMALLEST_WEIGHTS for file in folder.iterdir()):
                return folder, False
        cause = without_secrets(str(error).strip().partition("\n")[0])
        raise InputError(
            f"cannot download {model} from huggingface.co ({cause}). "
            "Check the name and the network, or give the path of a local copy."
        ) from None


def _remembered_digest(file: Path) -> str:
    memo = _memo("digests", file_stamp(file))
    if not memo.exists():
        write_whole(memo, file_digest(file).encode())
    return memo.read_text("utf-8")


def _memo(kind: str, subject: str) -> Path:
    return models_folder() / kind / text_digest(subject)
