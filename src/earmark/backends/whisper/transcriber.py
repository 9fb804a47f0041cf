"""Windows of audio to transcripts, on any `Network`.

A window is taken up again where Whisper skipped speech, or from its last whole segment where the text passed
224 tokens. One that loops is decoded again with repeats penalised.
"""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from math import ceil
from typing import Any

import numpy as np

from earmark.audio.sound import Samples
from earmark.backends.whisper.early_end import EarlyEnd, speech_seconds
from earmark.backends.whisper.features import HOP, WINDOW_FRAMES, WhisperLogMel
from earmark.backends.whisper.network import MAX_TOKENS, Decoded, Network, Prompt, Search
from earmark.backends.whisper.segments import TokenSegment, split_at_time_stamps, with_words
from earmark.backends.whisper.vocabulary import WhisperVocabulary
from earmark.transcript import SAMPLE_RATE, Seconds, Segment, Transcript

_CUT_WINDOW_MARGIN = 6 * SAMPLE_RATE
_SHORTEST_REST = 0.5
_SHORTEST_SKIP = 8.0
_FEWEST_TOKENS_A_SECOND = 1.5
"""Speech gives three or more."""
_LONGEST_WORD = 0.7
_AGAINST_LOOPS: dict[str, Any] = {"repetition_penalty": 1.2, "no_repeat_ngram_size": 4}
"""In place of the usual retry by random sampling, which would make a transcript a matter of luck."""


@dataclass(frozen=True)
class Window:
    audio: Samples
    encoded: Any

    @property
    def duration(self) -> Seconds:
        return len(self.audio) / SAMPLE_RATE


@dataclass(frozen=True)
class Request:
    window: Window
    language: str
    word_times: bool


class WhisperTranscriber:
    def __init__(
        self,
        network: Network,
        vocabulary: WhisperVocabulary,
        log_mel: WhisperLogMel,
        search: Search,
        streams: int,
        cut_window: bool,
    ) -> None:
        self._network = network
        self._vocabulary = vocabulary
        self._log_mel = log_mel
        self._search = search
        self._streams = streams
        self._cut_window = cut_window
        self.pool = ThreadPoolExecutor(streams)

    def warm_up(self) -> None:
        """Compiles or loads every kernel, on a window too short to take any time."""
        silence = np.zeros(SAMPLE_RATE, np.float32)
        encoded = self._network.encode(self._log_mel(silence, 100))
        self._network.align(encoded, self._vocabulary.marks.sot_sequence, [0], 100)
        speech_seconds(silence)

    def encode(self, audio: Samples) -> Window:
        frames = WINDOW_FRAMES
        if self._cut_window:
            frames = min(frames, 2 * ceil((len(audio) + _CUT_WINDOW_MARGIN) / HOP / 2))
        return Window(audio, self._network.encode(self._log_mel(audio, frames)))

    def languages(self, window: Window) -> dict[str, float]:
        """Returns each language's probability in the window, likeliest first."""
        shares = self._network.languages(window.encoded) if self._vocabulary.multilingual else {"en": 1.0}
        return dict(sorted(shares.items(), key=lambda pair: -pair[1]))

    def transcribe(self, requests: Sequence[Request]) -> list[Transcript]:
        return list(self.pool.map(self._transcript, requests, self._decode_in_streams(requests)))

    def _decode_in_streams(self, requests: Sequence[Request]) -> list[Decoded]:
        """Each stream decodes its share together, so that it reads the weights once for all of them."""
        shares: list[list[int]] = [[] for _ in range(min(self._streams, len(requests)))]
        for index in sorted(range(len(requests)), key=lambda index: -requests[index].window.duration):
            min(shares, key=lambda share: sum(requests[i].window.duration for i in share)).append(index)
        results = self.pool.map(
            lambda share: self._decode([requests[i] for i in share], self._search), shares
        )
        found = dict(zip(chain(*shares), chain(*results), strict=True))
        return [found[index] for index in range(len(requests))]

    def _decode(self, requests: Sequence[Request], search: Search) -> list[Decoded]:
        return self._network.generate(list(map(self._prompt, requests)), search)

    def _prompt(self, request: Request) -> Prompt:
        tokenizer, window = self._vocabulary.tokenizer(request.language), request.window
        tokens = self._vocabulary.preamble + tokenizer.sot_sequence
        return Prompt(window.encoded, tokens, EarlyEnd(window.audio, tokenizer.timestamp_begin))

    def _transcript(self, request: Request, decoded: Decoded) -> Transcript:
        segments: list[Segment] = []
        offset = 0.0
        while True:
            if self._is_loop(decoded, request.window.duration):
                [decoded] = self._decode([request], replace(self._search, **_AGAINST_LOOPS))
            spans, unread = self._spans(decoded, request)
            segments += [segment.shifted(offset) for segment in self._segments(request, decoded, spans)]
            if not unread:
                break
            offset += unread
            request = replace(
                request, window=self.encode(request.window.audio[round(unread * SAMPLE_RATE) :])
            )
            [decoded] = self._decode([request], self._search)
        return Transcript(
            "".join(segment.text for segment in segments).strip(),
            tuple(replace(segment, text=segment.text.strip()) for segment in segments),
            request.language,
            truncated=len(decoded.tokens) >= MAX_TOKENS,
        )

    def _spans(self, decoded: Decoded, request: Request) -> tuple[list[TokenSegment], Seconds | None]:
        """The text, and where to go on from if Whisper skipped speech or ran out of room."""
        window = request.window
        if decoded.no_speech_probability > 0.6 and decoded.avg_logprob < -1.0:  # Whisper's test of silence.
            return [], None
        spans = split_at_time_stamps(decoded.tokens, self._vocabulary.marks.timestamp_begin, window.duration)
        for index, span in enumerate(spans):
            if said_until := self._skipped_from(span, request):
                return [*spans[:index], replace(span, end=said_until)], said_until
        closed = [span for span in spans if span.closed]
        if (
            len(decoded.tokens) >= MAX_TOKENS
            and closed
            and 1 < closed[-1].end < window.duration - _SHORTEST_REST
        ):
            return closed, closed[-1].end
        return spans, None

    def _skipped_from(self, span: TokenSegment, request: Request) -> Seconds | None:
        """Whisper at times writes one sentence and stamps it as lasting to the end of the window."""
        window, length = request.window, span.end - span.start

        def is_speech_left(start: Seconds) -> bool:
            rest = window.audio[round(start * SAMPLE_RATE) : round(span.end * SAMPLE_RATE)]
            return len(rest) > 0 and speech_seconds(rest) > _SHORTEST_SKIP / 2

        is_sparse = length >= _SHORTEST_SKIP and len(span.tokens) <= _FEWEST_TOKENS_A_SECOND * length
        if not (is_sparse and is_speech_left(span.start)):
            return None
        [timed] = self._with_words([span], request)
        end = min(timed.words[-1].end, timed.words[-1].start + _LONGEST_WORD) if timed.words else span.end
        return end if end > span.start + _SHORTEST_REST and is_speech_left(end) else None

    def _segments(self, request: Request, decoded: Decoded, spans: list[TokenSegment]) -> list[Segment]:
        tokenizer = self._vocabulary.tokenizer(request.language)
        if request.word_times and spans:
            spans = self._with_words(spans, request)
        return [
            Segment(text, span.start, span.end, request.language, decoded.avg_logprob, words=span.words)
            for span in spans
            if (text := tokenizer.decode(span.tokens)).strip()
        ]

    def _with_words(self, spans: list[TokenSegment], request: Request) -> list[TokenSegment]:
        tokenizer, window = self._vocabulary.tokenizer(request.language), request.window
        frames = max(len(window.audio) // HOP, 2)
        align = partial(self._network.align, window.encoded, tokenizer.sot_sequence, frames=frames)
        return with_words(spans, tokenizer, align, window.duration)

    def _is_loop(self, decoded: Decoded, duration: Seconds) -> bool:
        """Mostly repeats, and more of them than anyone could say. People do repeat themselves."""
        text = [token for token in decoded.tokens if token < self._vocabulary.marks.eot]
        too_long = len(decoded.tokens) >= MAX_TOKENS or len(text) > 10 + 8 * duration
        return too_long and len({tuple(text[at : at + 4]) for at in range(len(text))}) < len(text) / 2
