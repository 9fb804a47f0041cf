"""What a back end can be asked for besides words. Workers import this, so it needs no library."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from earmark.transcript import Seconds

# For a service that refuses too long a list itself. Prose takes about four bytes a token, and Earnings-21's
# names in capitals this many.
_BYTES_A_TOKEN = 2.2


@dataclass(frozen=True)
class AddOns:
    """What every request to one model asks for."""

    speakers: bool = False
    terms: tuple[str, ...] = ()
    """The user's own list, to bias the model towards."""

    @property
    def names(self) -> list[str]:
        return ["speakers"] * self.speakers + ["terms"] * bool(self.terms)

    def __bool__(self) -> bool:
        return bool(self.names)


def as_prompt(terms: Sequence[str]) -> str:
    """Writes terms as the text for a model that takes a prompt and no list."""
    return ", ".join(terms) + "."


@dataclass(frozen=True)
class TermLimits:
    """The term list that a model takes, by its makers' documents."""

    terms: float = math.inf
    tokens: float = math.inf
    """For the whole list."""
    tokenizer: str | None = None
    """The hub model whose tokenizer counts them exactly, for a model that would cut a long list silently."""
    words: float = math.inf
    characters: float = math.inf
    """These two are for each term."""
    forbidden: str = ""
    """Characters that no term may hold."""
    seconds: Seconds = math.inf
    """How far into a request the list has any effect. Longer audio is sent in pieces."""
    displaces: str | None = None
    """The back end's own option that fills the same field of the request."""

    def problem(self, terms: Sequence[str]) -> str | None:
        """Says why the list does not fit, in words that follow a system's name."""
        if len(terms) > self.terms:
            return f"takes at most {self.terms:,} terms, and the list has {len(terms):,}"
        if not self.tokenizer and len(as_prompt(terms).encode()) > (room := self.tokens * _BYTES_A_TOKEN):
            fitting = as_prompt(terms).encode()[: int(room)].count(b", ")
            return f"takes {self.tokens} tokens of terms: the first {fitting} of the list's {len(terms):,}"
        for term in terms:
            if len(term.split()) > self.words:
                return f"takes terms of at most {self.words} word{'s' * (self.words > 1)}, unlike '{term}'"
            if len(term) > self.characters:
                return f"takes terms of at most {self.characters} characters, unlike '{term}'"
            if found := set(term) & set(self.forbidden):
                return f"takes no term with '{min(found)}' in it, as '{term}' has"
        return None


def whisper_prompt(displaces: str | None = None, model: str = "") -> TermLimits:
    """Returns the limits of Whisper's prompt, which leaves room for 224 tokens of text and lasts a window."""
    # All sizes share one tokenizer, and the English-only models another.
    tokenizer = f"openai/whisper-tiny{'.en' if '.en' in model else ''}"
    return TermLimits(tokens=220, tokenizer=tokenizer, seconds=30, displaces=displaces)
