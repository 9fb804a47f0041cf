"""A model's tokens."""

from collections.abc import Sequence
from pathlib import Path

import tokenizers
from faster_whisper.tokenizer import Tokenizer
from faster_whisper.transcribe import get_suppressed_tokens

from earmark.backends.add_ons import as_prompt, whisper_prompt
from earmark.backends.whisper.catalog import LANGUAGES
from earmark.errors import InputError, StepFailed

_ENGLISH_ONLY_SIZE = 51864


class WhisperVocabulary:
    def __init__(self, source: Path, size: int, terms: Sequence[str] = ()) -> None:
        self._tokens = tokenizers.Tokenizer.from_file(str(source / "tokenizer.json"))
        self.multilingual = size > _ENGLISH_ONLY_SIZE
        ids = {language: self._tokens.token_to_id(f"<|{language}|>") for language in sorted(LANGUAGES)}
        self.language_ids = {language: token for language, token in ids.items() if token}
        self.marks = self.tokenizer("en")
        self.suppressed = list(get_suppressed_tokens(self.marks, [-1]))
        self.preamble = self._preamble(terms) if terms else []
        """The tokens that stand before every window's own, as if they had just been said."""

    def _preamble(self, terms: Sequence[str]) -> list[int]:
        tokens, room = self.marks.encode(f" {as_prompt(terms)}"), whisper_prompt().tokens
        if len(tokens) > room:
            raise InputError(f"the terms are {len(tokens)} tokens, and Whisper takes {room}. Remove some.")
        return [self.marks.sot_prev, *tokens]

    def tokenizer(self, language: str) -> Tokenizer:
        if language not in (self.language_ids if self.multilingual else ["en"]):
            raise StepFailed(f"this Whisper model does not know the language '{language}'.")
        return Tokenizer(self._tokens, self.multilingual, "transcribe", language)
