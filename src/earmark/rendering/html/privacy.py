"""Takes local paths out of the page, which people pass on. A path keeps its last part."""

import os
import re
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import msgspec

from earmark.audio.suffixes import MEDIA_SUFFIXES

Redact: TypeAlias = Callable[[str], str]

_MEDIA = "|".join(re.escape(suffix) for suffix in sorted(MEDIA_SUFFIXES))
_FILE_END = rf"(?:{_MEDIA}|\.(?:txt|jsonl?|csv|tsv|srt|vtt|py|sh|pt))\b"
# A folder's name may hold spaces, so a path runs on to the last separator that could be its own. To drop
# some words after a path is the lesser harm. Only a file's suffix, a flag or another path ends it sooner.
_FOLDER = rf"(?:(?!{_FILE_END}\W*\s|\s--\w)[^/\\\n\"<>|]){{1,255}}+(?<![\s'(\[=:])[/\\]++"
_ROOT = r"(?:(?:file|smb|afp):/+(?:[A-Z]:[/\\]+)?|(?<!:/)(?!(?<=:)//)(?:~\w*|\.\.?|[A-Z]:(?!//))?[/\\]++)"
_ABSOLUTE = re.compile(rf"(?<![\w./\\<]){_ROOT}(?=[^\s/\\])(?:{_FOLDER})+(?=[^\s/\\])|file:/+", re.IGNORECASE)
# With no root to start from, a path is told from `and/or` or a model's hub id by its file's suffix, or by its
# first folder being here. The `.en` of a model's name is no suffix.
_SUFFIX = r"\.(?!en\b)[a-z][a-z\d]{1,10}\b"
_WHOLE_TEXT = rf"^(?=[^:]*{_SUFFIX}$)"
_AFTER_QUOTE = r"(?<=['\"])(?<!\w.)(?=[^:/\\'\"]+[/\\])"
_AT_WORD = r"(?:(?<!\S)|(?<=\w[:=]))(?=[^\s:=/\\'\"]+[/\\])"
_RELATIVE = re.compile(
    rf"(?:{_WHOLE_TEXT}|{_AFTER_QUOTE}|{_AT_WORD})(?=(?P<first>[^/\\]*))(?:{_FOLDER})++"
    rf"(?=(?P<file>[^/\\\n]{{1,255}}?(?:{_MEDIA})\b|[^\s=/\\]+{_SUFFIX}|[^/\\\n,]+{_SUFFIX}$)?)",
    re.IGNORECASE,
)


def redacted(value: object, redact: Redact) -> Any:
    """Converts a record to JSON's types, with every text in it redacted."""
    match plain := msgspec.to_builtins(value):
        case dict():
            return {key: redacted(each, redact) for key, each in plain.items()}
        case list() | tuple():
            return [redacted(each, redact) for each in plain]
    return redact(plain) if isinstance(plain, str) else plain


def redactor(names: Sequence[str]) -> Redact:
    """Returns a function that takes local paths out of a text.

    Systems of these `names` that differ only in their folders are told apart by a number.
    """
    shown = {name: _without_folders(name) for name in names}
    counts = Counter(shown.values())
    renamed = {
        name: short if counts[short] == 1 else f"{short} ({number})"
        for number, (name, short) in enumerate(shown.items(), 1)
        if short != name
    }
    if not renamed:
        return _without_folders
    any_name = re.compile(f"({'|'.join(map(re.escape, sorted(renamed, key=len, reverse=True)))})")
    return lambda text: "".join(renamed.get(part) or _without_folders(part) for part in any_name.split(text))


def _without_folders(text: str) -> str:
    if "/" not in text and "\\" not in text:
        return text
    # `../../` names no folder.
    text = _ABSOLUTE.sub(lambda folders: "" if folders[0].strip("./\\") else folders[0], text)
    return _RELATIVE.sub(lambda folders: "" if _is_path(folders) else folders[0], text)


def _is_path(folders: re.Match[str]) -> bool:
    first = folders["first"].strip(".")
    return bool(folders["file"]) or os.path.isdir(first)  # noqa: PTH112
