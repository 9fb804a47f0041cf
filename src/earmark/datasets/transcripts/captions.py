"""SRT, WebVTT, SBV and ASS captions: the words that were spoken, each once.

pysubs2 reads ASS and SSA. For SRT and WebVTT it would keep WebVTT's notes and cue names as speech,
and take YouTube's word times for the start of a cue.
"""

import html
import re
import warnings
from bisect import bisect
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from pathlib import Path

from earmark.datasets.dataset import SecondReading, Side, line_of, marks_reading
from earmark.datasets.input_file import InputFile
from earmark.datasets.times import CLOCK, parse_seconds, with_padded_milliseconds
from earmark.datasets.transcripts.cue_runs import unrolled, with_whole_words, without_highlights
from earmark.datasets.transcripts.cues import Caption, transcript_of_cues
from earmark.datasets.transcripts.vendors.whisper_cpp import SPEAKER_MARK
from earmark.errors import InputError
from earmark.transcript import Seconds, Word, plain

_TIMING = re.compile(rf"[ \t]*({CLOCK})[ \t]*--?>[ \t]*((?>{CLOCK}))(?!:\d)")
_SBV_TIMING = re.compile(r"(?m)^(\d+:\d\d:\d\d\.\d+),(\d+:\d\d:\d\d\.\d+) *$")
_ASS_HIGHLIGHT = re.compile(r"\{\\[^{}]*\}([^{}]+)\{\\[^{}]*\}(?=[^{}]*$)")
_BROKEN_TIMING = re.compile(r"\s*-?\d[\d:.,]*\s*-->|.{0,30}-->\s*\d+:\d|\d+:\d\d:\S+,\d+:\d\d:\S+$")
_UNTIMED_CUE = re.compile(r"\n\n\d+\n.")
_NOT_A_CUE = re.compile(r"(?:NOTE|STYLE|REGION|WEBVTT)(?:\s|$)")
_VOICE = re.compile(r"<v(?:\.[^\s>]*)?\s++([^<>]+)>")
_MARKUP = re.compile(rf"<rt[^<>]*>[^<]*|</?[A-Za-z][^<>]*>|<{CLOCK}>|\{{\\[^{{}}]*\}}")
_WORD_TIME = re.compile(rf"<{CLOCK}>")
_HIGHLIGHT = re.compile(r"(?i)<(u|font)\b[^<>]*>([^<>]*)</\1>")
_WORD_START = re.compile(rf"(?:{SPEAKER_MARK.pattern}|<v Speaker[01?]>)? \S")
_DIARIZED = re.compile(rf"{SPEAKER_MARK.pattern}|\[(SPEAKER_\w+)\]:?\s")


def read_captions(file: InputFile) -> Side:
    """Reads SRT, WebVTT or SBV as one recording."""
    path = file.path
    text = _SBV_TIMING.sub(r"\1 --> \2", with_padded_milliseconds(file.text))
    cues, strays = _cues(text.split("\n"), path, with_strays=file.options.format != "marked")
    if not cues and text.strip() and not text.lstrip().startswith("WEBVTT"):
        raise InputError("has no cue times such as `00:00:01,000 --> 00:00:02,000`.", path)
    cues = _runs(cues)

    def read(own: list[Caption]) -> Side:
        return transcript_of_cues(unrolled(own, bool(_WORD_TIME.search(text))), file)

    if file.options.format == "untimed":
        found = read(cues)
        return Side.whole(path, plain(found.texts[0]), found.notes)
    found = read(_in_order(cues))
    # Cues may be listed speaker by speaker, or come from parts that each have a clock of their own.
    restart = next((cue for before, cue in pairwise(cues) if 2 * cue.start < before.start), None)
    if restart and file.options.format != "text":
        flag, line = file.options.flag("format"), line_of(restart.lines[0], text)
        problem = "has times that start again, and the other side follows the order of its lines."
        fix = f"Add {flag} untimed to read it in that order, or {flag} text to follow its times."
        reading = SecondReading(plain(read(cues).texts[0]), path, line, f"{problem} {fix}")
        found.second_readings.setdefault(path, []).append(reading)
    if strays and file.options.format != "text":
        bare = plain(read(_in_order(_runs(_cues(text.split("\n"), path, with_strays=False)[0]))).texts[0])
        reading = marks_reading(bare, strays[0], path, line_of(strays[0], text), file.options)
        found.second_readings.setdefault(path, []).append(reading)
    return found


def _runs(cues: list[Caption]) -> list[Caption]:
    return list(without_highlights(with_whole_words(cues)))


def _in_order(cues: list[Caption]) -> list[Caption]:
    """The cues by time. One that a live tool wrote again, with the same times and voice, comes once."""
    once = {
        (cue.start, cue.end, cue.speaker, *cue.lines, -1 if cue.start < cue.end else at): cue
        for at, cue in enumerate(cues)
    }
    return sorted(once.values(), key=lambda cue: cue.start)


def read_styled_subtitles(file: InputFile) -> Side:
    """Reads ASS or SSA as one recording."""
    path = file.path
    import pysubs2

    try:
        with warnings.catch_warnings(action="ignore"):  # About layout, which is of no concern here.
            events = pysubs2.SSAFile.from_string(file.text)
        said = [event for event in sorted(events) if not event.is_comment and not event.is_drawing]
    except InputError:
        raise
    except Exception as error:  # Its parsers raise whatever a broken file happens to cause.
        raise InputError(f"cannot be read as subtitles ({error}).", path) from None
    cues: list[tuple[object, Caption]] = []
    for event in said:
        event.text = _ASS_HIGHLIGHT.sub(r"<u>\1</u>", event.text)
        cue = _cue(event.plaintext, event.start / 1000, event.end / 1000, is_shared=False)
        cues.append(((event.style, event.layer), cue._replace(speaker=event.name.strip() or cue.speaker)))

    def read(own: Iterable[Caption]) -> Side:
        return transcript_of_cues(unrolled(list(without_highlights(list(own))), has_word_times=False), file)

    laid_over = _laid_over(cues)
    beneath = read(cue for at, (_, cue) in enumerate(cues) if at not in laid_over)
    if not laid_over or file.options.format == "marked":
        return beneath
    found, mark = read(cue for _, cue in cues), " ".join(cues[min(laid_over)][1].lines)
    if file.options.format != "text":
        reading = marks_reading(beneath.texts[0] or "", mark, path, line_of(mark, file.text), file.options)
        found.second_readings.setdefault(path, []).append(reading)
    return found


def _laid_over(cues: list[tuple[object, Caption]]) -> set[int]:
    """Which cues show during one of the commonest style and layer, as signs and translations do."""
    counts = Counter(look for look, _ in cues)
    usual = max(counts, key=counts.__getitem__, default=None)
    spans = [(cue.start, cue.end) for look, cue in cues if look == usual]
    return {
        at
        for at, (look, cue) in enumerate(cues)
        if look != usual and any(cue.lines) and (before := bisect(spans, ((cue.start + cue.end) / 2,)))
        if spans[before - 1][1] > (cue.start + cue.end) / 2
    }


def _cues(lines: list[str], path: Path, with_strays: bool) -> tuple[list[Caption], list[str]]:
    """The cues, and with them, if asked, the strays: text that an empty line parts from the cue above."""
    timings = []
    in_note = False
    for index, line in enumerate(lines):
        in_note = bool(line.strip()) and (in_note or line.startswith("NOTE"))
        if match := _TIMING.match(line):
            timings.append((index, parse_seconds(match[1]) or 0.0, parse_seconds(match[2]) or 0.0))
        elif _BROKEN_TIMING.match(line) and not in_note:
            raise InputError(
                "has cue times that are not like `00:00:01,000 --> 00:00:02,000`.", path, index + 1
            )
    numbered = bool(timings) and "".join(lines[: timings[0][0]]).strip()[-1:].isdigit()
    is_srt = numbered and not "".join(lines[:5]).lstrip().startswith("WEBVTT")
    cues: list[Caption] = []
    strays: list[str] = []
    for (index, start, end), (following, _, _) in pairwise([*timings, (len(lines), 0.0, 0.0)]):
        body = lines[index + 1 : following]
        blocks = _blocks(
            _without_next_name(body, is_srt, numbered) if following < len(lines) else body, is_srt
        )
        if is_srt and _UNTIMED_CUE.search("\n".join(body).rstrip()):
            raise InputError("is followed by a numbered cue that has no times.", path, index + 1)
        strays += filter(str.strip, blocks[1:] if with_strays else ())
        voices = _by_voice("\n".join(blocks if with_strays else blocks[:1]))
        cues += (_cue(each, start, max(start, end), len(voices) > 1) for each in voices)
    return cues, strays


def _by_voice(payload: str) -> list[str]:
    """A cue's text, in parts where it has several voice tags."""
    starts = [voice.start() for voice in _VOICE.finditer(payload)][1:]
    return [payload[first:stop].rstrip("\n") for first, stop in pairwise([0, *starts, None])]


def _cue(payload: str, start: Seconds, end: Seconds, is_shared: bool) -> Caption:
    voice, mark = _VOICE.search(payload), _DIARIZED.match(payload)
    starts_a_word = bool(_WORD_START.match(payload))
    speaker = voice[1].strip() if voice else mark and (mark[1] or mark[2])
    text = _shown(payload := payload[mark.end() :] if mark else payload)
    lines = [" ".join(line.split()) for line in text.split("\n")]
    cue = Caption(
        start,
        end,
        lines,
        None if speaker in ("?", "Speaker?") else speaker,
        is_shared,
        starts_a_word=starts_a_word,
    )
    if len(marked := list(_HIGHLIGHT.finditer(payload))) != 1:
        return cue
    before, word = "".join(_shown(payload[: marked[0].start()]).split()), _shown(marked[0][2]).strip()
    highlight = len(before), len(before) + len("".join(word.split()))
    return cue._replace(highlight=highlight, words=(Word(word, start, end),))


def _shown(payload: str) -> str:
    """The text without its markup or its marks of direction."""
    text = html.unescape(_MARKUP.sub("", re.sub(r"(?i)<br ?/?>|\[br\]|\\N|(?<=.)(?=<v[ .])", " ", payload)))
    return re.sub("[\u200e\u200f]", "", text)


def _without_next_name(body: list[str], is_srt: bool, numbered: bool) -> list[str]:
    """Drops the next cue's number or name from the end of this one's lines."""
    if is_srt:
        last = max((index for index, line in enumerate(body) if line.strip()), default=0)
        return body[:last] if body and body[last].strip().isdigit() else body
    is_name = (
        len(body) > 1 and body[-1].strip() and (not body[-2].strip() or (numbered and body[-1].isdigit()))
    )
    return body[:-1] if is_name else body


def _blocks(body: list[str], is_srt: bool) -> list[str]:
    first, *others = "\n".join(body).split("\n\n")
    blocks = [first.rstrip("\n"), *(block.strip("\n") for block in others)]
    return [b for i, b in enumerate(blocks) if b and (is_srt or not i or not _NOT_A_CUE.match(b))]
