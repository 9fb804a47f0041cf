"""Decides whether a recording is compared whole, or line by line or segment by segment.

Each hypothesis is judged against the reference alone. Where they do not all come out the same, the user must
choose, so that no system's counts depend on a rival.
"""

import re
from collections.abc import Mapping
from dataclasses import replace

from earmark.datasets.dataset import Side, unpacked
from earmark.datasets.time_units import drop_times_of_unknown_unit
from earmark.datasets.transcripts.plain_text import one_clip_a_line
from earmark.datasets.transcripts.turn_times import Turn, transcript_of_turns
from earmark.errors import InputError
from earmark.transcript import Text, plain

# Scripts that are written without spaces count by the character.
_WORD = r"[\u0e00-\u0eff\u3040-\u9fff]|[^\W\u0e00-\u0eff\u3040-\u9fff]+"
_BLOCK_LINES = 40


def in_common_parts(
    reference: Side, hypotheses: dict[str, Side], whole_recordings: bool
) -> tuple[Side, dict[str, Side]]:
    """Both sides, cut into the same clips."""
    if whole_recordings:
        reference = _joined(reference, *hypotheses.values())
        hypotheses = {name: _joined(own, reference) for name, own in hypotheses.items()}
    if reference.plain_lines is None and not reference.are_segments:
        return reference, {name: _fitted(own, reference) for name, own in hypotheses.items()}
    cuts = [] if whole_recordings else _cuts(reference)
    answers = {name: _answers(own, cuts) for name, own in hypotheses.items()}
    for index, cut in enumerate(cuts):
        if all(index in own for own in answers.values()):
            return cut, {name: own[index] for name, own in answers.items()}
    part = "segment" if reference.are_segments else "line"
    refuse_mixed_parts(
        {
            name: f"{part} ({len(cuts[min(own)].clips):,})" if own else "recording"
            for name, own in answers.items()
        }
    )
    whole = as_recording(reference)
    if (
        cuts
        and any(len(own.plain_lines or ()) > 1 for own in hypotheses.values())
        and not reference.are_segments
    ):
        whole.notes.append("The files' lines do not answer one another, so each file is scored as one text.")
    return whole, {name: as_recording(own) for name, own in hypotheses.items()}


def may_be_one_recording(rows: Side, other: Side) -> bool:
    """Whether a file's rows have at most numbers or times for ids, and the other side is one file's text."""
    if len(other.clips) != 1 or not other.is_whole_file(0) or rows.are_segments or not _is_list(rows):
        return False
    return not any(clip.audio or clip.recording or re.search(r"[^\d\WT]", clip.id) for clip in rows.clips)


def _joined(rows: Side, *others: Side) -> Side:
    """The rows as one text, in their order, if they may be one recording."""
    if not rows.source or not all(may_be_one_recording(rows, other) for other in others):
        return rows
    return Side.whole(rows.source, " ".join(map(plain, rows.texts)), rows.notes)


def refuse_mixed_parts(parts: Mapping[str, str]) -> None:
    """Refuses systems that pair with the reference by different parts, given the part of each."""
    examples = {part: name for name, part in reversed(list(parts.items()))}
    if len(examples) > 1:
        ways = ", and ".join(f"'{name}' by {part}" for part, name in examples.items())
        raise InputError(
            f"The systems pair with the reference in different ways: {ways}. "
            "Add --whole-recordings to compare each recording as one text, or score them apart."
        )


def rows_or_recording(texts: Side, among: Side) -> Side:
    """Joins numbered segments as one recording, unless the other side has clips of other names."""
    if not texts.are_segments or not texts.source:
        return texts
    is_named = unpacked(texts.source).stem in {clip.id for clip in among.clips}
    return as_recording(texts) if is_named or len(among.clips) == 1 else texts


def as_recording(texts: Side) -> Side:
    """Joins numbered segments as one transcript, in time order. Anything else stays as it is."""
    if not texts.are_segments or not texts.source:
        return texts
    turns = [
        Turn(
            plain(clip.reference),
            clip.offset,
            clip.duration and round(clip.offset + clip.duration, 6),
            clip.metadata.get("speaker"),
        )
        for clip in sorted(texts.clips, key=lambda clip: clip.offset)
    ]
    note = f"{texts.source.name}: its segments are joined as one text."
    whole = Side.whole(texts.source, transcript_of_turns(turns), [*texts.notes, note])
    whole.second_readings = texts.second_readings
    drop_times_of_unknown_unit(whole)
    return whole


def rough_words(text: Text | None) -> list[str]:
    """The words in lower case and without punctuation, enough to see whether two texts correspond."""
    return re.findall(_WORD, plain(text).casefold())


def _is_list(texts: Side) -> bool:
    """Whether these are the rows of a file or a Python list, and not files or recordings."""
    return len(texts.clips) > 1 and not texts.is_whole_file(0) and not texts.stretches


def _fitted(hypothesis: Side, reference: Side) -> Side:
    """A hypothesis against a reference whose clips are given. A plain text may have a line for each."""
    if hypothesis.plain_lines is None or not _is_list(reference):
        return rows_or_recording(hypothesis, reference)
    if not hypothesis.texts[0] and reference.paired_by == "id":
        return Side(hypothesis.source)
    if lines := _by_line(hypothesis, len(reference.clips)):
        lines.notes.append(
            f"{hypothesis.paths[0].name} has no ids, so its lines pair with the rows in order."
        )
    return lines or hypothesis


def _cuts(reference: Side) -> list[Side]:
    """The reference in parts: its segments, or its lines with all, the inner or none of the empty ones."""
    if reference.plain_lines is None:
        return [reference]
    filled = [number for number, line in enumerate(reference.plain_lines, 1) if line.strip()]
    counts = dict.fromkeys((len(reference.plain_lines), max(filled, default=0), len(filled)))
    cuts = [cut for count in counts if (cut := _by_line(reference, count))]
    for cut in cuts:
        cut.notes.append(f"The files run line by line, so each of the {len(cut.clips):,} lines is a clip.")
    return cuts


def _answers(hypothesis: Side, cuts: list[Side]) -> dict[int, Side]:
    """The hypothesis in parts, by the index of each cut that it answers with the same pairs of texts."""
    answers = {index: own for index, cut in enumerate(cuts) if (own := _answer(hypothesis, cut))}
    if len(answers) < 2:
        return answers
    pairs = {
        index: list(filter(any, zip(cuts[index].texts, own.texts, strict=True)))
        for index, own in answers.items()
    }
    return {index: own for index, own in answers.items() if pairs[index] == pairs[min(pairs)]}


def _answer(hypothesis: Side, cut: Side) -> Side | None:
    if hypothesis.plain_lines is not None:
        lines = _by_line(hypothesis, len(cut.clips))
        return lines if lines and _run_parallel(cut, lines) else None
    if cut.are_segments:
        starts = {clip.id: clip.offset for clip in cut.clips}
        if hypothesis.are_segments:
            return (
                hypothesis if all(starts.get(clip.id) == clip.offset for clip in hypothesis.clips) else None
            )
        is_one_row = hypothesis.paired_by == "id" and all(clip.id in starts for clip in hypothesis.clips)
        return hypothesis if _is_list(hypothesis) or (is_one_row and 0 not in hypothesis.lines) else None
    is_as_long = _is_list(hypothesis) and len(hypothesis.clips) == len(cut.clips)
    return (
        hypothesis if is_as_long and (not hypothesis.are_segments or _run_parallel(cut, hypothesis)) else None
    )


def _by_line(text: Side, count: int) -> Side | None:
    """A plain text as `count` clips, if it has so many lines, with or without its empty ones."""
    numbered = list(enumerate(text.plain_lines or (), 1))
    if any(line.strip() for _, line in numbered[count:]):
        numbered = [entry for entry in numbered if entry[1].strip()]
        if len(numbered) > count:
            return None
    if not 1 < count <= len(numbered):
        return None
    return replace(one_clip_a_line(numbered[:count], text.paths[0]), notes=list(text.notes))


def _run_parallel(reference: Side, hypothesis: Side) -> bool:
    """Whether pairing line with line costs no more errors, within 1%, than comparing the texts whole.

    Wrapped prose can have as many lines, but its words stray across them. The 1% allows for a deletion at the
    end of one line that meets an insertion at the start of the next.
    """
    from rapidfuzz.distance.Levenshtein import distance

    sides = [list(map(rough_words, side.texts)) for side in (reference, hypothesis)]
    by_line = whole = 0
    for start in range(0, len(reference.clips), _BLOCK_LINES):
        blocks = [side[start : start + _BLOCK_LINES] for side in sides]
        errors = sum(map(distance, *blocks))
        by_line += errors
        whole += distance(*([word for line in block for word in line] for block in blocks), score_hint=errors)
    return by_line - whole <= whole // 100
