"""Where a click on a word plays from: a rough start from the timed transcripts, made exact on the audio.

The rough start is the median of the systems' times, or else where the word would lie in evenly paced speech.
Near it, the kinds of sound that the word's letters spell, such as vowels and hisses, are sought.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from earmark.analysis.by_ear.spans import Line, language_of, matches
from earmark.analysis.evaluation import Evaluation
from earmark.arrays import Floats
from earmark.rendering.html.pauses import as_pauses, over_speech, past_pauses, spread
from earmark.rendering.html.playback import ClipAudio
from earmark.rendering.html.timeline import SHORT_CLIP, Timeline, carried_over
from earmark.transcript import Seconds, Transcript, as_transcript

_LEAD_IN: Seconds = 0.15
_LONGEST_ALIGNED: Seconds = 20 * 60
"""Words that were spread over more than this may lie too far from their sounds to be found."""
_DRIFT = 0.15
"""Such words stray by about this, times the root of the seconds that they were spread over."""


class WordStarts(NamedTuple):
    times: list[Seconds]
    """One for each unit of the line."""
    lead_in: Seconds
    """How much earlier to play, so that a word is not cut."""


class _RoughStarts(NamedTuple):
    times: Floats
    spread_over: Seconds
    """The usual length of the stretches that the words were spread over, or 0 if they had times."""


def word_starts(
    evaluation: Evaluation, clip: int, line: Line, timeline: Timeline, audio: ClipAudio | None
) -> WordStarts:
    """Times each unit of a line. A reference's own word times are not aligned again."""
    reference = as_transcript(evaluation.references[clip])
    sources = [reference] if reference.timed_words else _finest(evaluation, clip)
    pauses = as_pauses(audio.pauses if audio else ())
    rough = _voted(evaluation, clip, line, sources, pauses) or _by_length(line, timeline, pauses)
    starts, lead_in = rough.times, _LEAD_IN
    if rough.spread_over > _LONGEST_ALIGNED:
        lead_in = _DRIFT * math.sqrt(rough.spread_over)
    elif audio and line.units and not reference.timed_words:
        from earmark.rendering.html.forced_alignment import aligned_starts
        from earmark.rendering.html.sound_classes import sounds_of

        language = language_of(evaluation, clip)
        words = [sounds_of(unit, language) for unit in line.units]
        reach = math.sqrt(max(rough.spread_over, 1))
        starts = aligned_starts(words, starts, reach, audio.decibels(timeline.duration))
    return WordStarts(starts.clip(0, timeline.duration).round(2).tolist(), round(lead_in, 2))


def _finest(evaluation: Evaluation, clip: int) -> list[Transcript]:
    """Returns all the clip's transcripts that have word times, or else all with timed segments."""
    outputs = (evaluation.data.attempts(name)[clip].transcript for name in evaluation.names)
    every = list(map(as_transcript, (evaluation.references[clip], *outputs)))
    return [each for each in every if each.timed_words] or [each for each in every if each.timed_segments]


def _voted(
    evaluation: Evaluation, clip: int, line: Line, sources: Sequence[Transcript], pauses: Floats
) -> _RoughStarts | None:
    """Takes the median of the starts that the transcripts give. Returns None if none gives any."""
    heard, guessed, stretches = [], [], [0.0]
    for source in sources if line.units else ():
        units = Line.of(" ".join(evaluation.words(clip, source)), line.places is not None).units
        tokens = evaluation.link(clip, source, units)
        if tokens.spans is None or tokens.bounds is None:
            continue
        if source.timed_words:
            spans = past_pauses(tokens.spans, pauses)
        else:
            spans = over_speech(tokens.spans, tokens.bounds, pauses)
            stretches.append(float(np.median(np.diff(tokens.bounds))))
        places = matches(line.units, units)
        guessed.append(carried_over(spans, places)[:, 0])
        heard.append(np.array(places) >= 0)
    if not guessed:
        return None
    # A transcript that lacks a word counts only where all lack it.
    counts = np.array(heard) | ~np.any(heard, axis=0)
    ranked, count = np.sort(np.where(counts, guessed, np.inf), axis=0), counts.sum(axis=0)
    middle = np.take_along_axis(ranked, np.array([(count - 1) // 2, count // 2]), axis=0)
    return _RoughStarts(middle.mean(axis=0), max(stretches))


def _by_length(line: Line, timeline: Timeline, pauses: Floats) -> _RoughStarts:
    """Spreads the words over the clip's speech. A longer clip's timeline has done so already."""
    is_measured = timeline.duration > SHORT_CLIP and line.units
    spans = np.array(timeline.spans) if is_measured else spread(line.units, timeline.duration, pauses)
    return _RoughStarts(spans[:, 0], timeline.duration)
