"""Tells the ids that begin or end the lines of a text file from words."""

import re
from collections.abc import Sequence
from itertools import dropwhile, pairwise

from earmark.datasets.columns import columns_of
from earmark.datasets.ids import MEDIA_SUFFIX
from earmark.datasets.input_file import InputFile

LONG_LIST = 10
"""Few people read out so many numbered lines."""

_CODE = re.compile(
    r"(?=.*[\d_])(?![\d.]+(?:st|nd|rd|th|s|am|pm)$)[A-Za-z0-9](?:[\w./@+#-]*[A-Za-z0-9])?|[^\W\d_][\w./-]*\d"
)
_NUMBER = re.compile(r"[\d.,/-]+")
_USUAL_ID = re.compile(r"(?i:utt)\w*\d|(?:u|id|clip|seg|sample)[-_]?\d+|\d+(?:[-_]\d+)+[-_]\d{4}|\w+_\d{2,}")
_NEVER_SPOKEN = re.compile(rf"_|^[a-z].*\d$|^0\d+$|^(?=.{{7}}).*\d{{3}}|{MEDIA_SUFFIX.pattern}")
_CALL_SIGN = re.compile(r"(?i)([a-z]{2,3})[1-9]\d{0,3}[a-z]{0,2}")
_FIRST_CELL = re.compile(r'(?![\d.]+,[\d ])"?([^\s|,;"]+)"? ?[|,;]')
_TWO_CELLS = re.compile(r"[^\t:]{1,200}\t(?!\d+:\d)|\S+$")


def first_words(lines: Sequence[str]) -> list[str]:
    """The first word of each line that has one."""
    return [words[0] for line in lines if (words := line.split(None, 1))]


def is_code(word: str) -> bool:
    """Whether it has a digit or an underscore, as an id does and `2nd` does not, or names a recording."""
    return bool(_CODE.fullmatch(word) or MEDIA_SUFFIX.search(word))


def look_like_ids(words: Sequence[str], stem: str = "") -> bool:
    """Whether these words, one from each line, are codes of one pattern or numbers that count.

    Digits are not enough, as prose has "1984 was" and "COVID-19 is". A single word must be a usual sort of
    id or the file's name. One line in ten may be a stray, which is then reported as an unknown id.
    """
    if len(words) < 2:
        return any(
            _USUAL_ID.fullmatch(word) or (word == stem and is_more_than_a_number(word)) for word in words
        )
    codes = list(filter(is_code, words))
    if len(codes) < 0.9 * len(words) or (len(set(words)) == 1 and not are_never_spoken(words)):
        return False
    if not any(map(is_more_than_a_number, codes)):
        count_up = set(codes) == {str(number) for number in range(1, len(codes) + 1)}
        return count_up or are_never_spoken(codes) or len(set(codes)) >= max(LONG_LIST, 0.9 * len(codes))
    patterns = {re.sub(r"[a-z]+", "a", re.sub(r"\d+", "9", code.lower())) for code in codes[:5]}
    return len(codes) >= 5 or len(patterns) == 1 or are_never_spoken(codes)


def are_never_spoken(ids: Sequence[str]) -> bool:
    """Whether most are like `utt1`, `a_b`, `007` or `a.wav`, and unlike `Q1`, `250g`, `3` or call signs."""
    signs = [sign[1] for own in ids if (sign := _CALL_SIGN.fullmatch(own))]
    if 2 * len(signs) > len(ids) and (len(set(signs)) > 1 or signs[0].isupper()):
        return all(map(_USUAL_ID.fullmatch, ids))
    return 2 * sum(bool(_NEVER_SPOKEN.search(own) or _USUAL_ID.fullmatch(own)) for own in ids) > len(ids)


def is_series(ids: Sequence[str]) -> bool:
    """Whether the ids count up, as `Q1, Q2` or `A1, A2, B1` do and call signs and amounts do not.

    A long list may also be shuffled, or be sorted and have gaps.
    """
    numbered = [re.fullmatch(r"(.*?)(\d{1,9})\D*", own) for own in ids]
    parts = [(each[1], int(each[2])) for each in numbered if each]
    if len(ids) >= LONG_LIST:
        if parts == sorted(parts) or list(ids) == sorted(ids):
            return True
        parts.sort()
    return all(
        number == last + 1 or (name != before and number <= 1)
        for (before, last), (name, number) in pairwise(parts)
    )


def is_table(file: InputFile) -> bool:
    """Whether a text has a header of known names, or an id and a separator on each line."""
    head = file.head
    if any(sum(map(bool, columns_of(tuple(line.split("\t"))))) > 1 for line in head[:5] if "\t" in line):
        return True
    if has_a_tab_on_each_line(head):
        return any(2 * len(own) >= len(head) for own in _ids_beside_tabs(head))
    cells = [
        match[1] if (match := _FIRST_CELL.match(line)) else "" for line in head if re.search(r"\w", line)
    ]
    # A title or a header may stand above the rows.
    ids = list(dropwhile(lambda cell: not is_code(cell), cells))
    are_most = 2 * len(ids) > len(cells) or (len(ids) > 2 and len(cells) - len(ids) < 6)
    return are_most and all(ids) and bool(look_like_ids(ids) or MEDIA_SUFFIX.search(ids[0]))


def has_a_tab_on_each_line(lines: Sequence[str]) -> bool:
    """Whether each line is two or more cells, or one word. Bullets are no cells."""
    are_bulleted = all(re.match(r"[^\w\s]\t", line) for line in lines)
    return not are_bulleted and "\t" in lines[0] and all(map(_TWO_CELLS.match, lines))


def is_trn(file: InputFile) -> bool:
    """Whether the lines end with ids in brackets: all of a `.txt`, or most of a `.ref` or `.hyp`."""
    head = [line for line in file.head if not line.startswith(";;")]
    ids = [line[:-1].rpartition("(")[2] for line in head if line.endswith(")") and "(" in line]
    if file.suffix == ".txt":
        return len(ids) == len(head) and look_like_ids(ids)
    return 2 * len(ids) > len(head) and not look_like_ids(first_words(head))


def _ids_beside_tabs(lines: Sequence[str]) -> tuple[list[str], list[str]]:
    """The first cells that could be ids, and the last. A plain word is one only among several rows."""
    firsts = (line.split("\t")[0].strip(' "') for line in lines)
    lasts = (line.split("\t")[-1].strip(' "') for line in lines)
    return (
        [cell for cell in firsts if re.search(r"[\d_]|\.\w", cell) or (len(lines) > 1 and " " not in cell)],
        [cell for cell in lasts if is_more_than_a_number(cell)],
    )


def is_more_than_a_number(word: str) -> bool:
    """Whether it is a code other than a number or a date."""
    return is_code(word) and bool(not _NUMBER.fullmatch(word) or _USUAL_ID.fullmatch(word))
