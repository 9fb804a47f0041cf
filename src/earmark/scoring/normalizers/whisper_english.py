"""The output of Whisper's English normaliser, exactly, without running all of its rules over every text.

Its tables and its number logic come from the whisper-normalizer package. Here they are applied only to the
tokens and stretches that they can change.
"""

import re
from contextlib import suppress

from whisper_normalizer.basic import remove_symbols_and_diacritics
from whisper_normalizer.english import EnglishTextNormalizer

from earmark.scoring.normalizers.characters import break_long_accent_runs
from earmark.scoring.normalizers.memo import CONTINUES, STARTS, STRETCH, Memo

# The package has these four rules, but OpenAI's releases do not.
_NOT_PUBLISHED = {"kinda", "sorta", "dunno", "cause"}
_AFTER_A_NUMBER = {"and", "a", "half", "s", "st", "nd", "rd", "th"}
_TAG = re.compile(r"[<\[][^>\]]*[>\]]")
_PARENTHESIS = re.compile(r"\([^)]+\)")
# An apostrophe that may bind two tokens: after a space or a filler, or in "'s been" and its kind.
_BINDING = re.compile(r"'(?:(?<!\S')|(?<=[hm]')|[sd]\s+(?:been|go[nt]|done))")
_MAY_BIND = re.compile(r"^(?:'|been|go[nt]|done)|[hm]'|[<\[(]")
_SPACE_BEFORE_APOSTROPHE = re.compile(r"(?<!\s)\s+'")
_BOUND_TOKENS = re.compile(r"\S+(?:(?<='[sd]) (?:been|go[nt]|done)\S*)*")
_GROUPING_COMMA = re.compile(r"(\d),(\d)")
_FULL_STOP = re.compile(r"\.([^0-9]|$)")
_STRAY_PREFIX = re.compile(r"[.$¢€£]([^0-9])")
_STRAY_PERCENT = re.compile(r"([^0-9])%")


class WhisperEnglish:
    def __init__(self) -> None:
        published = EnglishTextNormalizer()
        self._filler = re.compile(published.ignore_patterns)
        self._rules = [
            (text, pattern, replacement)
            for pattern, replacement in published.replacers.items()
            if (text := pattern.replace(r"\b", "")) not in _NOT_PUBLISHED
        ]
        self._ruled = {text for text, _, _ in self._rules}
        self._numbers = published.standardize_numbers
        self._spellings: dict[str, str] = published.standardize_spellings.mapping
        self._tokens = Memo(self._token).__getitem__
        self._stretches = Memo(self._stretch)

    def mark(self, text: str) -> str:
        """Returns a text's words, with marks on those that may be part of a number."""
        text = text.lower()
        if "[" in text or "<" in text:
            text = _delete(_TAG, text, max(text.rfind("]"), text.rfind(">")))
        if "(" in text:
            text = _delete(_PARENTHESIS, text, text.rfind(")"))
        if "'" in text and _BINDING.search(text):
            tokens = _BOUND_TOKENS.findall(_SPACE_BEFORE_APOSTROPHE.sub("'", self._filler.sub("", text)))
        else:
            tokens = text.split()
        line = "".join(map(self._tokens, tokens))
        if "half" in line:
            line = line.replace(f"{CONTINUES}and {CONTINUES}a ", f"{STARTS}and {CONTINUES}a ")
        return line

    def mark_token(self, token: str) -> str:
        return self._tokens(token.lower())

    def needs_context(self, token: str) -> bool:
        """Tells whether a token may be marked otherwise in a text, or change how another is."""
        return bool(_MAY_BIND.search(token := token.lower())) or "half" in self._tokens(token)

    def settle(self, lines: str) -> str:
        """Reads the numbers in some marked texts, each of which ends with a line feed."""
        return STRETCH.sub(self._stretch_in_place, lines).replace(CONTINUES, "")

    def _token(self, token: str) -> str:
        word = token.rstrip(',?!;:"').removesuffix(".").removeprefix('"')
        if word.isascii() and word.isalpha() and word not in self._ruled:
            return "" if self._filler.match(word) else self._marked(word)
        token = self._filler.sub("", token)
        for text, pattern, replacement in self._rules:
            if text in token:
                token = re.sub(pattern, replacement, token)
        token = _FULL_STOP.sub(r" \1", _GROUPING_COMMA.sub(r"\1\2", token))
        token = remove_symbols_and_diacritics(break_long_accent_runs(token), keep=".%$¢€£")
        return "".join(map(self._marked, token.split()))

    def _marked(self, word: str) -> str:
        if word in _AFTER_A_NUMBER:
            return f"{CONTINUES}{word} "
        if word in self._numbers.words or not word.isalpha():
            return f"{STARTS}{word} "
        return f"{self._spellings.get(word, word)} "

    def _stretch_in_place(self, match: re.Match[str]) -> str:
        # Some rules act differently at either end of a text, so "x" stands in for the words around a stretch.
        lines, (start, end) = match.string, match.span()
        before = "x " if start and lines[start - 1] != "\n" else ""
        after = "x" if lines[end] != "\n" else ""
        return self._stretches[f"{before}{match[0]}{after}"]

    def _stretch(self, padded: str) -> str:
        text = " ".join(padded.split())
        # The published code crashes on a number of over 4,300 digits. Such a stretch stays as it is.
        with suppress(AssertionError, ValueError):
            text = self._numbers(text)
        text = " ".join([self._spellings.get(word, word) for word in text.split()])
        words = _STRAY_PERCENT.sub(r"\1 ", _STRAY_PREFIX.sub(r" \1", text)).split()
        return "".join(
            [f"{word} " for word in words[padded.startswith("x") : len(words) - padded.endswith("x")]]
        )


def _delete(brackets: re.Pattern[str], text: str, last_closer: int) -> str:
    """Stopping at the last closing bracket keeps a text full of opening ones from taking quadratic time."""
    return brackets.sub("", text[: last_closer + 1]) + text[last_closer + 1 :]
