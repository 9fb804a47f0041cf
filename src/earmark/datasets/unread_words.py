"""Keeps a file that no reader understands from being scored as prose or as silence."""

import re
from collections.abc import Iterator
from typing import Any

from earmark.datasets.dataset import Side
from earmark.datasets.input_file import InputFile
from earmark.errors import InputError
from earmark.transcript import plain

_MARKUP = {
    "Praat's tiers": r'File type = "ooTextFile',
    "tiers": r"(?:\\[a-z_]+ .*\n){2}",
    "an HTK label file": r"#!MLF!#",
    "MicroDVD subtitles": r"\{\d+\}\{\d+\}",
    "Festival's prompts": r'\( ?\S+ ".*" ?\)\n',
    "icefall's references and hypotheses": r"\S+:\tref=.*\n\S+:\thyp=",
    "RTF": r"\{\\rtf",
    "a Python value, not JSON": r"[\[\s]*\{\s*'[^'\n]*':",
}
_PRINTED_VALUE = re.compile(r"""(?s)\[\s*[{"'].*[}"']\s*\]|\{\s*["']\w+["']:.*\}|b(["']).*\1|\w+\(\w+=.*\)""")
_TEXT_FIELD = re.compile(r"(?i)text|transcript(?:ion)?|words?|content|display|lexical|sentence|utterance")
# Not `[Music]`, `(laughter)` or `<unk>`, which some readers rightly drop.
_WORDS = re.compile(r"\s*[^\W\d_]")


def refuse_unknown_markup(file: InputFile) -> None:
    """Refuses a file that no format claims, unless it can be plain text."""
    start = "\n".join(file.head) + "\n"
    kinds = [f"XML (<{file.xml_root}>)"] if file.xml_root else []
    kinds += [kind for kind, pattern in _MARKUP.items() if re.match(pattern, start)]
    if kinds:
        fix = (
            f"Save its words as plain text, or add {file.options.flag('format')} prose if all of it was said."
        )
        raise InputError(f"holds {kinds[0]} that no reader knows. {fix}", file.path)


def refuse_unread_words(file: InputFile, found: Side) -> None:
    """Refuses one recording's JSON or XML if its reader found no words, though it has some."""
    if len(found.clips) > 1 or found.systems or found.other_column or any(map(_has_words, found.texts)):
        return
    if None in found.texts or file.suffix in (".docx", ".xlsx"):
        return
    texts = re.findall(r">([^<>]+)</", file.text) if file.xml_root else _texts_in(file.json, False)
    if words := next((text for text in texts if _WORDS.match(text) and (" " in text or file.is_json)), None):
        problem = f"has words, such as '{words.strip()[:40]}', in a layout that Earmark does not read."
        raise InputError(f"{problem} Save them as plain text.", file.path)


def refuse_printed_values(file: InputFile, found: Side, format_name: str) -> None:
    """Refuses texts that are mostly lists, objects or bytes that a program printed, as `['a b']` is."""
    texts = {at: text for at, clip in enumerate(found.clips[:20]) if (text := plain(clip.reference))}
    printed = [at for at, text in texts.items() if _PRINTED_VALUE.fullmatch(text)]
    if 2 * len(printed) > len(texts):
        problem = f"has a program's values in place of texts, such as {texts[printed[0]][:40]}."
        fix = f"Save the words alone, or add {file.options.flag('format')} {format_name} to score those."
        raise found.error(f"{problem} {fix}", printed[0])


def _has_words(text: Any) -> bool:
    return bool(plain(text).strip())


def _texts_in(value: Any, is_text: bool) -> Iterator[str]:
    """The strings in a JSON value that stand under a name such as `text`."""
    if isinstance(value, dict):
        for name, member in value.items():
            yield from _texts_in(member, bool(_TEXT_FIELD.fullmatch(name)))
    elif isinstance(value, list):
        for member in value:
            yield from _texts_in(member, is_text)
    elif is_text and isinstance(value, str):
        yield value
