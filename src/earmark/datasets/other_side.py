"""What one file leaves in doubt, and the files that it is scored with settle."""

import re
from collections import Counter
from collections.abc import Collection
from itertools import pairwise

from msgspec.structs import replace

from earmark.datasets.dataset import Transcripts, some
from earmark.datasets.ids import settle_ids
from earmark.datasets.transcripts.meetings import NUMBERED
from earmark.datasets.transcripts.plain_text import TOKEN, by_line, run_parallel, shuffled_ids, with_known_ids
from earmark.errors import InputError
from earmark.transcript import Text, plain

_LONG_LIST = 50
_ENOUGH_WORDS = 3000
_NUMBER = re.compile(
    r"(?:(?:\d+|\b(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|hundred"
    r"|(?:twen|thir|four|for|fif|six|seven|eigh|nine)(?:teen|ty))\b)[ :-]?)+"
)


def agree_on_rows(sides: list[Transcripts]) -> list[Transcripts]:
    """Numbered lines or segments are rows if the other sides have rows too."""
    prose = [side for side in sides if side.prose]
    sides = [_unsplit_if_said(side, prose) for side in sides]
    listed = [(side, side.rows) for side in sides if side.rows]
    if own := [{(clip.id, clip.offset) for clip in rows.clips} for _, rows in listed]:
        shared = len(own) > 1 and all(2 * len(keys & own[0]) > len(keys) for keys in own[1:])
        spans = set().union(*own)
        shared = shared and len({name for name, _ in spans}) == len(spans)
        shared = shared and not any(_words_cross_rows(listed[0], each) for each in listed[1:])
        # A short list is likelier to have been read out, numbers and all.
        as_long = (
            len(own) == 1
            and len(own[0]) >= 10
            and all(side.rows or by_line(side, len(own[0])) for side in sides)
        )
        as_long = as_long and not any(
            _says(side.all_said, *(each.all_said for each in listed[0])) for side in sides if not side.rows
        )
        ids = {clip.id for side in sides if len(side.clips) > 1 for clip in side.clips}
        sides = [
            settle_ids(side.rows) if side.rows and (shared or as_long) else rows_among(side, ids)
            for side in sides
        ]
    return _agree_on_plain_text(sides)


def _unsplit_if_said(found: Transcripts, prose: list[Transcripts]) -> Transcripts:
    """`Q1` and `250g` were no ids if a text that is not in rows says them."""
    if not (found.unsplit and prose):
        return found
    ids = {clip.id for clip in found.clips}
    texts = (side.all_said for side in prose if len(with_known_ids(side, ids).clips) == 1)
    # One that has only its first word among the ids is a single row.
    witnesses = (text for text in texts if [word in ids for word in text.split()].count(True) != 1)
    return (
        found.unsplit
        if any(_says(each, found.unsplit.all_said, found.all_said) for each in witnesses)
        else found
    )


def _words_cross_rows(*sides: tuple[Transcripts, Transcripts]) -> bool:
    """In a dictated list, a misheard number moves words to another item. Each side is whole, then in rows."""
    from rapidfuzz.distance.Levenshtein import distance

    if not all(whole.prose and len(rows.clips) < _LONG_LIST for whole, rows in sides):
        return False
    ours, theirs = ({clip.id: _sounds(clip.reference) for clip in rows.clips} for _, rows in sides)
    apart = sum(distance(ours.get(key, []), theirs.get(key, [])) for key in ours | theirs)
    return bool(distance(_sounds(sides[0][0].all_said), _sounds(sides[1][0].all_said)) < apart)


def rows_among(found: Transcripts, ids: Collection[str]) -> Transcripts:
    """A file that is named after none of several clips holds a row for each."""
    return settle_ids(found.rows) if found.rows and len(ids) > 1 and found.clips[0].id not in ids else found


def _agree_on_plain_text(sides: list[Transcripts]) -> list[Transcripts]:
    """A plain text alone may not show whether it is prose or rows, but the other sides do."""
    if not any(side.prose for side in sides):
        return sides
    rows = [side for side in sides if not side.prose and side.paired_by == "id" and side.clips]
    ids = {
        clip.id for side in rows if len(side.clips) > 1 or not side.is_whole_file(0) for clip in side.clips
    }
    for side in sides[1:]:
        ids |= shuffled_ids(sides[0].prose or (), side.prose or ())
    sides = [with_known_ids(side, ids) for side in sides]
    if all(side.prose for side in sides):
        return _parallel_lines(sides)
    listed = next((side for side in sides if len(side.clips) > 1 and not side.is_whole_file(0)), None)
    if listed is None or listed.stretches:
        return sides
    for index, side in enumerate(sides):
        if side.prose and not side.clips[0].reference:
            sides[index] = Transcripts(side.source)
        elif lines := by_line(side, len(listed.clips)):
            lines.notes.append(f"{side.paths[0].name} has no ids, so its lines pair with the rows in order.")
            sides[index] = lines
    return sides


def _parallel_lines(sides: list[Transcripts]) -> list[Transcripts]:
    lines = sides[0].prose or []
    for count in dict.fromkeys((len(lines), sum(bool(line.strip()) for line in lines))):
        split = [rows for side in sides if (rows := by_line(side, count))]
        if len(split) == len(sides) and all(run_parallel(split[0], rows) for rows in split[1:]):
            split[0].notes.append(f"The files run line by line, so each of the {count:,} lines is a clip.")
            return split
    if all(len(side.prose or ()) > 1 for side in sides):
        sides[0].notes.append(
            "The files' lines do not answer one another, so each file is scored as one text."
        )
    return sides


def refuse_copied_reference(found: Transcripts, known: Transcripts, outputs: list[Text | None]) -> None:
    """A table whose `text` is the reference has the system's output in some other column."""
    if found.source == known.source or outputs != [clip.reference for clip in known.clips]:
        return
    rows = found.clips[:20]
    said = {word for clip in rows for word in _words(clip.reference)}
    for name in rows[0].metadata if said else ():
        values = (clip.metadata.get(name) for clip in rows)
        beside = {word for value in values if isinstance(value, str) for word in _words(value)}
        if 2 * len(said & beside) > len(said) and said != beside and not re.search("(?i)norm|raw", name):
            problem = f"its text is the reference itself. If `{name}` is the output, name it `pred_text`."
            raise InputError(problem, found.source)


def restore_labels(
    known: Transcripts, sides: list[Transcripts], outputs: list[list[Text | None]], notes: list[str]
) -> None:
    """What looked like labels or times was speech, if a text on the other side says it there."""
    restored = []
    for index, clip in enumerate(known.clips if any(side.labelled for side in (known, *sides)) else ()):
        own = known.labelled.get(plain(clip.reference))
        if own and any(_says(texts[index], own[1], clip.reference) for texts in outputs):
            known.clips[index] = replace(clip, reference=own[1])
            restored.append(own[0].name)
        for side, texts in zip(sides, outputs, strict=True):
            own = side.labelled.get(plain(texts[index]))
            if own and _says(known.clips[index].reference, own[1], texts[index]):
                texts[index] = own[1]
                restored.append(own[0].name)
    if restored:
        stale = tuple(f"{name}: not counted as speech:" for name in restored)
        notes[:] = [note for note in notes if not note.startswith(stale)]
        notes.append(f"Seeming labels or times count as speech, as both sides have them: {some(restored)}.")


def _says(witness: Text | None, whole: Text, bare: Text | None) -> bool:
    """Goes by the pairs of words that the doubtful ones add. A text with labels of its own shows nothing."""
    starts = [
        " ".join(plain(text).split(None, _ENOUGH_WORDS)[:_ENOUGH_WORDS]) for text in (witness, whole, bare)
    ]
    before_colons = re.findall(r"(?<!\w)(\w+)[:：](?!\d)", starts[0])
    if len(set(before_colons)) < len(before_colons) or NUMBERED.search(starts[1]):
        return False
    heard, written, spoken = (Counter(pairwise(_sounds(text))) for text in starts)
    if heard.total() > 2 * written.total() + 10:
        return False  # A much longer text has such pairs by chance.
    added = written - spoken
    return 4 * (added & (heard - spoken)).total() >= added.total() > 0


def _sounds(text: Text | None) -> list[str]:
    """Its words, with every number alike, as one side may spell it out."""
    return _words(_NUMBER.sub(" 0 ", plain(text).casefold()))


def _words(text: Text | None) -> list[str]:
    return TOKEN.findall(plain(text).casefold())
