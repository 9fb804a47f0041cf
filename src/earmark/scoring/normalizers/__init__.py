"""Named, versioned ways to bring two transcripts to one form before they are compared."""

from __future__ import annotations

import zlib
from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING

from earmark.errors import InputError, did_you_mean
from earmark.scoring.normalizers.characters import basic_token
from earmark.scoring.normalizers.english_numbers import digit_strings
from earmark.scoring.normalizers.guessing import guess_language, guess_languages
from earmark.scoring.normalizers.memo import Memo, TwoPassRules
from earmark.scoring.normalizers.scripts import is_character_scored, known_language, language_code
from earmark.scoring.normalizers.spacing import single_spaced
from earmark.scoring.normalizers.vocabulary import Vocabulary

if TYPE_CHECKING:
    from earmark.scoring.normalizers.equivalences import Equivalences

__all__ = [
    "NAMES",
    "Normalizer",
    "digit_strings",
    "get_normalizer",
    "guess_language",
    "guess_languages",
    "has_number_rules",
    "is_character_scored",
    "known_language",
    "language_code",
]

# Raise a version whenever that normaliser's output changes for any text.
_VERSIONS = {"auto": 2, "basic": 1, "lower": 1, "none": 1, "whisper-english": 1}
NAMES = tuple(_VERSIONS)


class Normalizer:
    def __init__(self, name: str, equivalences: Sequence[Sequence[str]]) -> None:
        self.name = name
        self.merges_compounds = name == "auto"
        groups = ([phrase.strip() for phrase in group if phrase.strip()] for group in equivalences)
        self._groups = [group for group in groups if group]
        self.has_equivalences = bool(self._groups)
        self.equivalences_digest = f"+{zlib.crc32(ascii(self._groups).encode()):08x}" if self._groups else ""
        self.signature = f"{name}.{_VERSIONS[name]}{self.equivalences_digest}"
        self._equivalences: dict[str | None, Equivalences] = {}
        self._vocabulary = Vocabulary()

    @property
    def vocabulary(self) -> Vocabulary:
        """The words met lately, as written and as normalised."""
        if self._vocabulary.is_full:
            self._vocabulary = Vocabulary()
        return self._vocabulary

    def normalize_all(self, texts: Sequence[str], language: str | None) -> list[str]:
        """Each text as words joined by single spaces. Only `auto` looks at the language."""
        lines, same = self.normalize_for_alignment(texts, language), self.equivalences(language)
        return list(map(same.unified, lines)) if same else lines

    def normalize_for_alignment(self, texts: Sequence[str], language: str | None) -> list[str]:
        """The user's equivalent forms stay as written, since rewriting a reference can add errors."""
        if self.name == "none":
            lines = single_spaced(texts)
        elif isinstance(rules := self.rules_for(language), TwoPassRules):
            lines = rules.apply_to_all(texts, self.vocabulary)
        else:
            lines = list(map(rules, texts))
        same = self.equivalences(language)
        return list(map(same.without_unspoken, lines)) if same else lines

    def equivalences(self, language: str | None) -> Equivalences | None:
        if self.has_equivalences and language not in self._equivalences:
            # It needs `scoring.units`, which imports this package.
            from earmark.scoring.normalizers.equivalences import Equivalences

            self._equivalences[language] = Equivalences(self._groups, self.rules_for(language))
        return self._equivalences.get(language)

    def rules_for(self, language: str | None) -> Callable[[str], str]:
        """Returns the function that normalises one text, without the user's equivalences."""
        return _rules(self.name, language_code(language) if self.name == "auto" else None)


def get_normalizer(name: str, equivalences: Sequence[Sequence[str]] = ()) -> Normalizer:
    """Returns a normaliser, which brings two transcripts to one form before they are compared.

    Args:
        name: `auto`, `basic`, `whisper-english`, `lower` or `none`.
        equivalences: Groups of words or phrases that count as the same.

    >>> get_normalizer("auto").normalize_all(["We sold twenty-five cars."], "en")
    ['we sold 25 cars']
    """
    if name not in NAMES:
        raise InputError(f"There is no normaliser '{name}'. {did_you_mean(name, NAMES)}")
    return Normalizer(name, equivalences)


def has_number_rules(language: str | None) -> bool:
    """Whether `auto` matches digits with number words in the language of that code."""
    if language == "en":
        return True
    from earmark.scoring.normalizers.languages.rules import LANGUAGES

    return language in LANGUAGES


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

        whisper = WhisperEnglish()
        return TwoPassRules(whisper.mark, whisper.mark_token, whisper.needs_context, whisper.settle)
    if language == "en":
        from earmark.scoring.normalizers.english import normalize_english

        return normalize_english
    from earmark.scoring.normalizers.any_language import language_normalizer

    return language_normalizer(language).normalize
