"""Which hub models may be downloaded, and at which revision."""

import dataclasses
import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import Any

from earmark.backends.base import Backend
from earmark.config.models import ModelsConfig
from earmark.errors import InputError

PUBLISHERS = (
    "openai/whisper-*",
    "distil-whisper/*",
    "Systran/faster-*",
    "mobiuslabsgmbh/faster-whisper-large-v3-turbo",  # What faster-whisper itself means by `turbo`.
    "Qwen/Qwen3-ASR-*",
    "Qwen/Qwen3-ForcedAligner-*",
    "nvidia/*",
    "facebook/wav2vec2-*",
    "mlx-community/whisper-*",
    "mlx-community/distil-whisper-*",
)

_HUB_ID = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)


def vetted(backend: Backend[Any], config: ModelsConfig) -> Backend[Any]:
    """Returns the back end with the config's revisions. Raises if it would download an untrusted model."""
    pins = dict(map(_parse_pin, config.pin))
    options = backend.options
    for hub_id in backend.hub_models():
        check_trusted(hub_id, config)
        option = backend.revision_option(hub_id)
        asked, pinned = getattr(options, option, None), pins.get(hub_id.lower())
        if pinned and not hasattr(options, option):
            raise InputError(f"models.pin names {hub_id}, but its back end cannot choose a revision.")
        if pinned and asked and asked != pinned:
            raise InputError(f"models.pin fixes {hub_id} at {pinned}, so remove {option}={asked}.")
        if pinned:
            options = dataclasses.replace(options, **{option: pinned})
        elif asked and asked.startswith("refs/pr/") and not _matches(hub_id, config.trust):
            raise InputError(
                f"{asked} of {hub_id} is a pull request, which anyone can open. "
                f"If you trust it, add --trust {hub_id}."
            )
    return backend if options is backend.options else type(backend)(backend.model, options)


def check_trusted(hub_id: str, config: ModelsConfig) -> None:
    """Raises unless this hub model may be downloaded."""
    if not _HUB_ID.fullmatch(hub_id):
        raise InputError(f"'{hub_id}' is neither a hub id (owner/name) nor a file or folder on this machine.")
    if _matches(hub_id, config.trust):
        return
    if not _matches(hub_id, PUBLISHERS):
        raise InputError(
            f"{hub_id} is not on the list of trusted models, so it was not downloaded. If you trust its "
            f"publisher, add --trust {hub_id}, or list it under models.trust in the config. "
            "If you meant a local folder, there is none at that path."
        )
    if not _matches(hub_id, config.allow):
        raise InputError(
            f"the config's models.allow leaves out {hub_id}, so it was not downloaded. "
            f"List it there, or add --trust {hub_id}."
        )


def _matches(hub_id: str, patterns: Iterable[str]) -> bool:
    """Tells whether a hub id matches any pattern. Like the hub, it ignores letter case."""
    return any(fnmatchcase(hub_id.lower(), pattern.lower()) for pattern in patterns)


def _parse_pin(pin: str) -> tuple[str, str]:
    hub_id, _, revision = pin.partition("@")
    if not _HUB_ID.fullmatch(hub_id) or not revision:
        raise InputError(f"models.pin: write '{pin}' as ID@REVISION, such as openai/whisper-base@e37978b.")
    return hub_id.lower(), revision
