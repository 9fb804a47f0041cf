"""How a setting is declared. Its flag, keyword argument, YAML key and help all follow from that."""

from enum import Enum
from pathlib import Path
from typing import Any

from msgspec import Meta, Struct

WHERE_KEYS_ARE_LISTED = "See docs/configuration.md for the keys."


class ConfigSection(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """The base of each group of settings. It refuses unknown keys."""


class Subject(Enum):
    """The headings under which `--help` lists flags, in the order that it lists them."""

    SYSTEMS = "Systems"
    READING = "Reading your files"
    SCORING = "Scoring"
    SLICES = "Slices"
    NOISE = "Noise and hallucination"
    SPEAKERS = "Speakers"
    JUDGE = "The judge"
    DETECTORS = "Voice activity"
    DECISION = "The decision"
    COST = "Prices and self-hosting"
    RUNNING = "Running and spending"
    SCALE = "Large runs"
    OUTPUT = "Output"
    OTHER = "Other"


def optional_path(name: str | None) -> Path | None:
    return Path(name) if name else None


def setting(
    description: str,
    *,
    flags: tuple[str, ...] | None = None,
    path: bool = False,
    commas: bool = False,
    subject: Subject | None = None,
    **limits: Any,
) -> Meta:
    """Describe a field, for use in `Annotated`.

    `flags` replaces the flag made from its name, and `()` means none. A `path` in a YAML file counts from
    that file's folder. With `commas`, `a,b` is a list of two. `--help` lists it under its section's
    subject, unless it has a `subject` of its own. `limits` are msgspec's, such as `gt=0`.
    """
    extra = {"flags": flags, "path": path, "commas": commas, "subject": subject}
    return Meta(description=description, extra=extra, **limits)
