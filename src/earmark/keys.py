"""Keys: where they come from, and keeping them out of every message and file."""

import io
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

from earmark.errors import InputError, MissingRequirement

HIDDEN = "[key]"
"""What is written in a key's place."""

_SECRET_WORD = r"(?:key|token|secret|passw(?:or)?d|passphrase|bearer|credentials?|auth(?:orization)?)"
_SECRET_NAME = re.compile(rf"{_SECRET_WORD}s?(?![a-z])", re.IGNORECASE)
# As in `--api-key X`, `--token=X`, `API_KEY=X` and `-H "Authorization: Bearer X"`.
_GIVEN_AS_SECRET = re.compile(
    rf"""(?<![^\s"'?&=])(?:-[\w-]*{_SECRET_WORD}\s+|[\w.-]*{_SECRET_WORD}=|[\w-]*{_SECRET_WORD}["']?:\s*)"""
    r"""(["']?)(?:(?:bearer|token|basic)\s+)?+(?![{\[]|(?<!=)-)((?<=["'])[^"']{6,}|[^\s"'&]{6,})""",
    re.IGNORECASE,
)
# As in `curl -u me:X`, and the keys of OpenAI, Groq, Hugging Face and Google.
_KNOWN_BY_FORM = re.compile(
    r"""\s(?:-u|--user)[\s=]+["']?[^\s:]*:([^\s"']{6,})"""
    r"|\b((?:sk[-_]|gsk_|hf_|AIza)(?=[\w-]*[A-Za-z\d]{20})[\w-]+)"
)
# A random key changes between digits, small letters and capitals far more often than a model's name does.
_CHANGE_OF_KIND = re.compile(r"\d(?=[A-Za-z])|[A-Za-z](?=\d)|[a-z](?=[A-Z])")
_FEWEST_CHANGES = 6
_SYSTEM_NAME = re.compile(r"\A[^=:?]+=(?=[A-Za-z][\w-]*:)")
_SHORTEST_SECRET = 8
_LONGEST_WORD = 20

_met: set[str] = set()
"""The keys that were read from a variable, or found in a system's text."""


def read_key(variable: str) -> str | None:
    """Reads a key from the environment, else from `.env` in the working folder.

    Nothing else in `.env` takes effect.
    """
    key = (os.environ.get(variable) or _dot_env().get(variable) or "").strip()
    _met.add(key)
    return key or None


def hide(secret: str | None) -> None:
    """Keeps a secret that came from elsewhere, such as a token, out of later messages."""
    _met.add(secret or "")


def require_key(variable: str, needed_by: str) -> str:
    key = read_key(variable)
    if key is None and not re.fullmatch(r"[A-Z_][A-Z\d_]*", variable):
        # It may well be the key itself, so it is not repeated.
        raise MissingRequirement(
            f"{needed_by}: api_key_env names no variable that is set. Give a name like MY_KEY, not a key."
        )
    if key is None:
        raise MissingRequirement(f"{needed_by} needs {variable}. Set it in the environment or in .env.")
    if not re.fullmatch(r"[!-~]+", key):
        raise InputError(
            f"the key in {variable} holds a space or a character that no key has. Copy it again."
        )
    return key


def key_values() -> set[str]:
    """Returns the values of the variables that are named like keys, in the environment and `.env`."""
    values = _secret_values(os.environ)
    with suppress(InputError, OSError):  # A `.env` that cannot be read stops only a run that needs it.
        values |= _secret_values(_dot_env())
    return values


def keys_in(system: str) -> set[str]:
    """Finds the keys in a system's text.

    They are what it passes as one, the value of any key variable, and whatever looks random in a command.
    """
    given = {match[2] for match in _GIVEN_AS_SECRET.finditer(_SYSTEM_NAME.sub("", system))}
    given |= {"".join(found) for found in _KNOWN_BY_FORM.findall(system)}
    given |= set(filter(_looks_random, re.split(r"""[\s"'=&?,]+""", system.partition("command:")[2])))
    spellings = {spelt for value in key_values() for spelt in (value, quote(value, safe=":/"))}
    return given | {spelt for spelt in spellings if _is_no_word(spelt) and spelt in system}


def without_keys(settings: Any) -> Any:
    """Hides the keys in a system's text, or in JSON that holds such text, so that it can be stored.

    Later messages hide those keys too.
    """
    match settings:
        case dict():
            return {name: without_keys(value) for name, value in settings.items()}
        case list() | tuple():
            return type(settings)(map(without_keys, settings))
        case str():
            _met.update(keys := keys_in(settings))
            return _replaced(settings, keys | set(filter(_is_no_word, _met)))
    return settings


def without_secrets(message: str) -> str:
    """Hides every known key in a message.

    Services and programs echo keys in their errors, whole or cut short.
    """
    secrets = _met | key_values()
    message = _replaced(message, {secret for secret in secrets if len(secret) >= _SHORTEST_SECRET})
    for key in _met:
        if len(key) >= _LONGEST_WORD:
            message = re.sub(re.escape(key[:12]) + r"[\w*%+/=-]*", HIDDEN, message)
    return message


def without_echo(answer: str, *keys: str | None) -> str:
    """Hides these keys in a reply that may be a transcript.

    A placeholder key such as `anything` is left, since it may really have been said.
    """
    return _replaced(answer, {key for key in keys if key and _is_no_word(key)})


def _replaced(text: str, keys: set[str]) -> str:
    for key in sorted(keys, key=len, reverse=True):
        text = text.replace(key, HIDDEN)
    return text


def _looks_random(word: str) -> bool:
    return len(_CHANGE_OF_KIND.findall(word)) >= _FEWEST_CHANGES and not os.path.exists(word)  # noqa: PTH110


def _is_no_word(key: str) -> bool:
    return len(key) >= (_LONGEST_WORD if key.isalpha() else _SHORTEST_SECRET)


def _secret_values(variables: Mapping[str, str | None]) -> set[str]:
    """Returns the values of the variables that are named like secrets.

    Paths are left out: `SSH_AUTH_SOCK` only says where a secret lies.
    """
    values = (value for name, value in variables.items() if value and _SECRET_NAME.search(name))
    return {value.strip() for value in values if not os.path.exists(value)}  # noqa: PTH110


def _dot_env() -> Mapping[str, str | None]:
    if not Path(".env").is_file():
        return {}
    from earmark.text_files import read_text

    return _variables_in(read_text(Path(".env")))


@lru_cache(maxsize=1)
def _variables_in(text: str) -> Mapping[str, str | None]:
    from dotenv import dotenv_values

    return dotenv_values(stream=io.StringIO(text))
