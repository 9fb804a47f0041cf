"""Converted models, each made once and kept."""

import shutil
from importlib import import_module
from pathlib import Path

from earmark.backends.base import Checkpoint
from earmark.backends.whisper.catalog import fetch_source
from earmark.storage import models_folder, write_whole

_LAYOUT = 3
"""Raise it when a writer's output changes."""


def ctranslate2_folder(model: str) -> Path:
    """A plain CTranslate2 checkpoint of a short name, hub id or folder, which faster-whisper loads too."""
    return converted(fetch_source(model), "ctranslate2_model")


def converted(source: Checkpoint, writer: str) -> Path:
    """What the module `writer` of this package makes from `source`. If damaged, it is made again."""
    folder = models_folder() / f"whisper-{_LAYOUT}" / str(source.revision) / writer.replace(".", "_")
    if not _is_whole(folder):
        _convert(Path(str(source.path)), writer, folder)
    return folder


def _is_whole(folder: Path) -> bool:
    receipt = folder.with_suffix(".files")
    return folder.is_dir() and receipt.is_file() and receipt.read_text("utf-8") == _listing(folder)


def _listing(folder: Path) -> str:
    files = sorted(file for file in folder.iterdir() if not file.name.startswith("."))
    return "\n".join(f"{file.name} {file.stat().st_size}" for file in files)


def _convert(source: Path, writer: str, folder: Path) -> None:
    from filelock import FileLock

    from earmark.backends.whisper.weights import Weights

    weights = Weights(source)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if _is_whole(folder):
            return
        draft = folder.with_suffix(".draft")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        import_module(f"{__package__}.{writer}").write(weights, draft)
        write_whole(folder.with_suffix(".files"), _listing(draft).encode())
        shutil.rmtree(folder, ignore_errors=True)
        draft.rename(folder)
