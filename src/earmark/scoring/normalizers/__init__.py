"""Named, versioned ways to bring two transcripts to one form before they are compared."""

import zlib
from collections.abc import Callable, Sequence
from functools import cache

from earmark.errors import InputError, did_you_mean
from earmark.scoring.normalizers.characters import basic_token
from earmark.scoring.normalizers.english_numbers import digit_strings
from earmark.scoring.normalizers.equivalences import Equivalences
from earmark.scoring.normalizers.guessing import guess_language, guess_languages
from earmark.scoring.normalizers.memo import Memo
from earmark.scoring.normalizers.scripts import is_character_scored, language_code
from earmark.scoring.normalizers.spacing import single_spaced

__all__ = [
    "NAMES",
    "Normalizer",
    "digit_strings",
    "get_normalizer",
    "guess_language",
    "guess_languages",
    "is_character_scored",
    "language_code",
]

# Raise a version whenever that normaliser's output changes for any text.
_VERSIONS = {"auto": 1, "basic": 1, "lower": 1, "none": 1, "whisper-english": 1}
NAMES = tuple(_VERSIONS)


class Normalizer:
    def __init__(self, name: str, equivalences: Sequence[Sequence[str]]) -> None:
        self.name = name
        self.merges_compounds = name == "auto"
        groups = ([phrase.strip() for phrase in group if phrase.strip()] for group in equivalences)
        self._groups = [group for group in groups if group]
        digest = f"+{zlib.crc32(ascii(self._groups).encode()):08x}" if self._groups else ""
        self.signature = f"{name}.{_VERSIONS[name]}{digest}"
        self._equivalences: dict[str | None, Equivalences] = {}

    def normalize_all(self, texts: Sequence[str], language: str | None) -> list[str]:
        """Each text as words joined by single spaces. Only `auto` looks at the language."""
        rules = _rules(self.name, language_code(language) if self.name == "auto" else None)
        lines = single_spaced(texts) if self.name == "none" else map(rules, texts)
        if not self._groups:
            return list(lines)
        if language not in self._equivalences:
            self._equivalences[language] = Equivalences(self._groups, rules)
        return list(map(self._equivalences[language], lines))


def get_normalizer(name: str, equivalences: Sequence[Sequence[str]] = ()) -> Normalizer:
    """Each group in `equivalences` lists words or phrases that count as the same."""
    if name not in NAMES:
        raise InputError(f"There is no normaliser '{name}'. {did_you_mean(name, NAMES)}")
    return Normalizer(name, equivalences)


@cache
def _rules(name: str, language: str | None) -> Callable[[str], str]:
    """Imported on first use, since building the tables of the others would slow every start."""
    if name == "none":
        return lambda text: " ".join(text.split())
    if name == "lower":
        return lambda text: " ".join(text.lower().split())
    if name == "basic":
        tokens = Memo(basic_token).__getitem__
        return lambda text: "".join(map(tokens, text.split()))[:-1]
    if name == "whisper-english":
        from earmark.scoring.normalizers.whisper_english import WhisperEnglish

        return WhisperEnglish().__call__
    if language == "en":
        from earmark.scoring.normalizers.english import normalize_english

        return normalize_english
    from earmark.scoring.normalizers.any_language import AnyLanguage

    return AnyLanguage(language).__call__
