"""What was said. Only the standard library, because workers under other interpreters import it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import TypeAlias, overload

Seconds: TypeAlias = float
Span: TypeAlias = tuple[Seconds, Seconds]

SAMPLE_RATE = 16_000
"""Every system hears mono float32 audio at this rate."""


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    start: Seconds
    end: Seconds
    probability: float | None = None

    def shifted(self, by: Seconds) -> Word:
        return Word(self.text, round(self.start + by, 3), round(self.end + by, 3), self.probability)


@dataclass(frozen=True, slots=True)
class Segment:
    text: str
    start: Seconds
    end: Seconds
    language: str | None = None
    avg_logprob: float | None = None
    speaker: str | None = None
    words: tuple[Word, ...] = ()

    def shifted(self, by: Seconds) -> Segment:
        words = tuple(word.shifted(by) for word in self.words)
        return replace(self, start=round(self.start + by, 3), end=round(self.end + by, 3), words=words)


@dataclass(frozen=True, slots=True)
class Choice:
    """A stretch with several accepted readings. An empty reading means that it may be left out."""

    readings: tuple[tuple[str | Choice, ...], ...]
    deletable: bool = False
    """sclite's `(word)`: the one reading still counts as a reference word, but omitting it is no error."""


def first_reading(parts: Iterable[str | Choice]) -> str:
    texts = (part if isinstance(part, str) else first_reading(part.readings[0]) for part in parts)
    return " ".join(filter(None, texts))


@dataclass(frozen=True, slots=True)
class Transcript:
    text: str
    segments: tuple[Segment, ...] = ()
    """Empty where the source has no times. Times count from the start of the piece, or of the clip."""
    language: str | None = None
    lattice: tuple[str | Choice, ...] | None = None
    """The text as plain stretches and choices, where it has any; `text` is then the first reading."""
    truncated: bool = False
    """The system seems to have hit its output limit, so the audio should be sent again in pieces."""

    @property
    def words(self) -> list[Word]:
        return [word for segment in self.segments for word in segment.words]


Text: TypeAlias = str | Transcript
"""A bare string stands for a transcript without times or choices; a million of them stay small."""


def plain(text: Text | None) -> str:
    return text.text if isinstance(text, Transcript) else text or ""


@overload
def bare_code(language: str) -> str: ...
@overload
def bare_code(language: None) -> None: ...
def bare_code(language: str | None) -> str | None:
    """`pt-BR` is `pt`, for the models and services that take no region."""
    return language and language.lower().replace("_", "-").partition("-")[0]


def as_transcript(text: Text | None) -> Transcript:
    return text if isinstance(text, Transcript) else Transcript(text or "")


@dataclass(frozen=True, slots=True)
class Usage:
    """What one request consumed. Dollars are worked out later, from prices that can change."""

    seconds: Seconds
    input_tokens: int | None = None
    """All input tokens, audio included."""
    audio_tokens: int | None = None
    output_tokens: int | None = None
