"""Refuses a reference and a hypothesis that show one of them to have been misread.

Nothing here changes a text: each check stops the scoring and names the flag that settles the doubt.
"""

import re
from string import ascii_lowercase

from earmark.datasets.dataset import ReadOptions, SecondReading, Side, some
from earmark.datasets.ids import locate
from earmark.datasets.parts import rough_words
from earmark.datasets.transcripts.line_ids import LONG_LIST, first_words, is_more_than_a_number, is_series
from earmark.datasets.transcripts.plain_text import unclear_ids
from earmark.errors import InputError
from earmark.transcript import Text, plain


def refuse_misread_ids(side: Side, other: Side, options: ReadOptions) -> None:
    """Refuses a text whose first words were read as ids but may be speech, or the other way round."""
    if side.unsure_header and not _confirms_first_row(other, side):
        raise side.unsure_header
    if side.unsure_ids and not _confirms_ids(other, side):
        doubt, line = f"starts its lines with {some([clip.id for clip in side.clips])}", side.lines[0]
    elif (
        side.plain_lines and not other.unsure_ids and (ids := _ids_among_first_words(side.plain_lines, other))
    ):
        doubt = f"starts its lines with words that the other side has as ids or first words: {some(ids)}"
        line = next(
            number for number, text in enumerate(side.plain_lines, 1) if first_words([text]) == ids[:1]
        )
    else:
        return
    raise unclear_ids(doubt, side.source, line, options)


def refuse_misread_lines(*sides: Side) -> None:
    """Checks a plain text as a whole, before it is cut into lines."""
    for side, other in (sides, sides[::-1]):
        if side.plain_lines and side.second_readings:
            refuse_worse_reading(side.texts[0], side.second_readings_of(0), " ".join(map(plain, other.texts)))


def refuse_misread_texts(
    reference: Side,
    hypothesis: Side,
    targets: list[int | None],
    as_reference: ReadOptions,
    as_hypothesis: ReadOptions,
) -> None:
    """Checks the paired texts. `targets` holds the index of each hypothesis's reference."""
    if not as_hypothesis.text_column:
        _refuse_copied_reference(reference, hypothesis, targets)
    if not (reference.second_readings or hypothesis.second_readings or reference.other_column):
        return
    for index, target in enumerate(targets):
        if target is None:
            continue
        own, chosen = hypothesis.clips[index].reference, reference.clips[target].reference
        refuse_worse_reading(chosen, reference.second_readings_of(target), own)
        refuse_worse_reading(own, hypothesis.second_readings_of(index), chosen)
        if reference.other_column and hypothesis.other_column and not as_reference.text_column:
            copy = hypothesis.other_column[index]
            if copy is not None and copy != chosen and rough_words(copy) != rough_words(chosen):
                problem = f"its reference for '{hypothesis.clips[index].id}' is not {reference.source}'s."
                fix = "To score against the first file's all the same, add --reference-column text."
                raise hypothesis.error(f"{problem} {fix}", index)


def refuse_worse_reading(text: Text | None, readings: list[SecondReading], other: Text | None) -> None:
    """Refuses a text if the other side agrees with a second reading on most of the words in doubt."""
    if not readings or not (others := rough_words(other)):
        return
    from rapidfuzz.distance.Levenshtein import distance

    own = rough_words(text)
    errors = distance(own, others, score_hint=1)
    for reading in readings:
        second = rough_words(reading.text)
        # A side that stops early lacks words of every kind, so it must lack more of those in doubt.
        lacking = max(0, 1 - len(others) / len(second)) if 0 < len(second) < len(own) else 0
        gain = errors - distance(second, others, score_hint=errors)
        if gain > 0 and 2 * gain > (1 + lacking) * distance(own, second, score_hint=gain):
            raise InputError(reading.problem, reading.path, reading.line)


def _confirms_ids(other: Side, side: Side) -> bool:
    """Whether the other side has ids too. Where both could be speech, one side's must be a series."""
    if other.plain_lines is not None:
        return not other.texts[0]
    if other.unsure_ids:
        own, others = ([clip.id for clip in each.clips] for each in (side, other))
        may_be_dictated = own[0].rstrip(".)").isdigit() and len(own) != len(others)
        if may_be_dictated and max(len(own), len(others)) < LONG_LIST:
            return False
        return is_series(own) or is_series(others)
    return _has_ids(other)


def _confirms_first_row(other: Side, side: Side) -> bool:
    """Whether the other side has the first row's id, other than in a row that may be a header too."""
    index = locate(side, other)[0]
    return index is not None and not (index == 0 and other.unsure_header)


def _has_ids(side: Side) -> bool:
    return side.paired_by == "id" and not (len(side.clips) == 1 and side.is_whole_file(0))


def _ids_among_first_words(lines: list[str], other: Side) -> list[str]:
    """The first words, if most are the other side's ids, or are its own first words in another order.

    So are `a`, `b` and `c` on both sides.
    """
    firsts = first_words(lines)
    if other.plain_lines:
        others = first_words(other.plain_lines)
        is_shuffled = (
            firsts != others and len(set(firsts)) == len(firsts) > 2 and sorted(firsts) == sorted(others)
        )
        are_lettered = len(firsts) > 2 and firsts == others == list(ascii_lowercase[: len(firsts)])
        return firsts if is_shuffled or are_lettered else []
    ids = {clip.id for clip in other.clips} if _has_ids(other) else set()
    shared = [word for word in firsts if word.rstrip(":") in ids]
    # `yes.wav` may say "yes".
    return (
        shared
        if 2 * len(shared) > len(firsts) and (len(set(shared)) > 1 or is_more_than_a_number(shared[0]))
        else []
    )


def _refuse_copied_reference(reference: Side, hypothesis: Side, targets: list[int | None]) -> None:
    """Refuses a table whose `text` is the reference, beside a column that looks like the hypothesis."""
    rows = hypothesis.clips[:20]
    if not rows or not rows[0].metadata or hypothesis.source == reference.source:
        return
    pairs = zip(hypothesis.clips, targets, strict=True)
    if any(target is None or clip.reference != reference.clips[target].reference for clip, target in pairs):
        return
    words = {word for clip in rows for word in rough_words(clip.reference)}
    for name in rows[0].metadata:
        values = (clip.metadata.get(name) for clip in rows)
        beside = {word for value in values if isinstance(value, str) for word in rough_words(value)}
        if 2 * len(words & beside) > len(words) and words != beside and not re.search("(?i)norm|raw", name):
            fix = f"If `{name}` is the output, add --hypothesis-column {name}."
            raise InputError(f"its text is the reference itself. {fix}", hypothesis.source)
