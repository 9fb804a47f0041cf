"""Tells a named hypothesis, `NAME=PATH`, from an override, `KEY=VALUE`."""

import os
from pathlib import Path

from earmark.config.nemo import NEMO_SECTIONS
from earmark.config.schema import settings_of

COLUMN = "?column="
"""What follows a table's path to choose one system's column, as it does for a `file:` system."""


def named_path(word: str) -> dict[str, Path] | None:
    """The name and the path, if the word has a path after a name that is no setting of `score`."""
    name, _, text = word.partition(COLUMN)[0].partition("=")
    settings = settings_of("score")
    keys = {*settings, *(each.key for each in settings.values())}
    is_nemo = "." in name and name.partition(".")[0] in NEMO_SECTIONS
    if not (name and text) or name[0] == "+" or is_nemo or name.replace("-", "_") in keys:
        return None
    path = os.path.expanduser(text)  # noqa: PTH111 - Path's raises for an unknown user
    # A missing file that looks like one is reported as a missing file, and not as an unknown key.
    has_folder = "/" in text or os.sep in text
    is_path = os.path.exists(path) or has_folder or Path(text).suffix[1:].isalpha()  # noqa: PTH110
    return {name: Path(path)} if is_path and not os.path.exists(word) else None  # noqa: PTH110
