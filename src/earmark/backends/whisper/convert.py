"""Converted models, each made once and kept."""

import shutil
from importlib import import_module
from pathlib import Path

from earmark.backends.base import Checkpoint
from earmark.backends.whisper.catalog import fetch_source
from earmark.storage import models_folder

_LAYOUT = 3
"""Raise it when a writer's output changes."""


def ctranslate2_folder(model: str) -> Path:
    """A plain CTranslate2 checkpoint of a short name, hub id or folder, which faster-whisper loads too."""
    return converted(fetch_source(model), "ctranslate2_model")


def converted(source: Checkpoint, writer: str) -> Path:
    """The folder that the module `writer` of this package makes from `source`. It is whole or absent."""
    folder = models_folder() / f"whisper-{_LAYOUT}" / str(source.revision) / writer.replace(".", "_")
    if not folder.exists():
        _convert(Path(str(source.path)), writer, folder)
    return folder


def _convert(source: Path, writer: str, folder: Path) -> None:
    from filelock import FileLock

    from earmark.backends.whisper.weights import Weights

    weights = Weights(source)
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if folder.exists():
            return
        draft = folder.with_suffix(".draft")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        import_module(f"{__package__}.{writer}").write(weights, draft)
        draft.rename(folder)
