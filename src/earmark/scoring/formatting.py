"""Punctuation and capitals, which normalising removes and WER therefore does not see."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, count, pairwise
from typing import NamedTuple

import numpy as np

from earmark.arrays import Ints
from earmark.scoring.alignment import list_edits
from earmark.scoring.counts import Hits
from earmark.scoring.numbering import Numbering, ranges
from earmark.scoring.units import mixed_units

MARKS = ".,?!:;"

_KIN = dict(zip("。।॥۔።、،؟؛—–’", ".....,,?;  '", strict=True))
_HAS_KIN = re.compile(f"[{''.join(_KIN)}]")
_ENDS_WITH_MARK = re.compile(f"[{MARKS}](?![0-9A-Za-z])")
_ELLIPSIS = re.compile(r"\.\.+")
_WRAPPING = MARKS + "\"'“”‘«»„()[]{}「」『』¿¡*"
# The full stop of these belongs to the word, and does not end a sentence.
_ABBREVIATION = re.compile(r"mrs?|ms|dr|prof|st|vs|(?:[a-z]\.)+[a-z]")
_FILLER = re.compile(r"[Uu]h+[,.]?|(?:[Uu]m+|[Ee]rm)[,.]")
_COMMA, _BY_FILLER = 1 << MARKS.index(","), 1 << len(MARKS)
_CLIP_START = "\0"
_MOST_CHARACTERS_A_MARK = 1000


class _Written(NamedTuple):
    """The words of many clips in one row, each clip led by a word of its own."""

    spelling: Ints
    marks: Ints
    """One bit for each of `MARKS` that follows the word, and one for a filler."""
    capitals: Ints
    """One bit for each letter that is a capital."""


def is_punctuated(text: str) -> bool:
    """Tells whether a text has punctuation. A few stray stops, as in "Inc.", do not count in a long text."""
    return len(_ENDS_WITH_MARK.findall(_plain_marks(text))) > len(text) // _MOST_CHARACTERS_A_MARK


def is_cased(text: str) -> bool:
    return text != text.lower() and text != text.upper()


def formatting_hits(references: Sequence[str], hypotheses: Sequence[str]) -> tuple[dict[str, Hits], Hits]:
    """Counts how well raw hypotheses give each mark, and the capitals of the words that they got right."""
    spellings: dict[str, int] = defaultdict(count(2).__next__, {_CLIP_START: 0, "": 1})
    ref, hyp = _written(references, spellings), _written(hypotheses, spellings)
    in_ref, in_hyp = _paired(ref.spelling, hyp.spelling)

    # A mark after a word that only one side has moves back to the last word that both have.
    ref_marks, hyp_marks = (
        np.bitwise_or.reduceat(ref.marks, in_ref),
        np.bitwise_or.reduceat(hyp.marks, in_hyp),
    )
    # A system may leave a filler out, and its commas with it. The next word may then start the sentence.
    by_filler = (ref_marks | hyp_marks) & _BY_FILLER > 0
    counted = np.where(by_filler, ~_COMMA, ~0)
    sides = (
        ref_marks & hyp_marks & counted,
        ref.marks & np.repeat(counted, np.diff(in_ref, append=len(ref.marks))),
        hyp.marks & np.repeat(counted, np.diff(in_hyp, append=len(hyp.marks))),
    )
    marks = {
        mark: Hits(*(int(np.count_nonzero(bits & 1 << place)) for bits in sides))
        for place, mark in enumerate(MARKS)
    }
    same = (ref.spelling[in_ref] == hyp.spelling[in_hyp]) & ~np.roll(by_filler, 1)
    wanted, found = ref.capitals[in_ref[same]], hyp.capitals[in_hyp[same]]
    capitals = Hits(*(int(np.count_nonzero(bits)) for bits in (wanted[wanted == found], wanted, found)))
    return {mark: hits for mark, hits in marks.items() if hits != Hits()}, capitals


def _written(texts: Sequence[str], spellings: dict[str, int]) -> _Written:
    """Reads the spelling, marks and capitals of every word in the texts.

    Each distinct token is cut into pieces once, and each distinct piece is read once.
    """
    whole = f" {_CLIP_START} ".join(["", *(text.replace(_CLIP_START, "") for text in texts)])
    tokens, pieces = Numbering[str](), Numbering[str]()
    token_numbers = tokens(whole.split() or [_CLIP_START])
    cut = list(map(_pieces, tokens.numbers))
    piece_numbers = pieces(chain.from_iterable(cut))
    lengths = np.array(list(map(len, cut)))
    in_text = piece_numbers[ranges((lengths.cumsum() - lengths)[token_numbers], lengths[token_numbers])]
    table = np.array([_parts(piece, spellings) for piece in pieces.numbers], dtype=np.int64).T
    spelling, before, marks, capitals = (
        column.astype(np.min_scalar_type(column.max()))[in_text] for column in table
    )
    marks[:-1] |= before[1:]
    words = np.flatnonzero(spelling != spellings[""])
    return _Written(spelling[words], np.bitwise_or.reduceat(marks, words), capitals[words])


def _pieces(token: str) -> list[str]:
    spaced = token if token.isascii() else " ".join(mixed_units(_plain_marks(token)))
    return _ELLIPSIS.sub(" ", spaced).replace("-", " ").split()


def _parts(token: str, spellings: dict[str, int]) -> tuple[int, int, int, int]:
    """Returns a token's spelling, the marks before and after it, and its capitals."""
    if _FILLER.fullmatch(token):
        return spellings[""], 0, _BY_FILLER, 0
    word = token.strip(_WRAPPING)
    before, _, after = token.partition(word) if word else ("", "", token)
    lower = word.lower()
    if after and _ABBREVIATION.fullmatch(lower):
        after = after.removeprefix(".")
    capitals = sum(letter.isupper() << at for at, letter in enumerate(word[:60])) if word != lower else 0
    return spellings[lower], 0 if word.isdigit() else _bits(before), _bits(after), capitals


def _bits(punctuation: str) -> int:
    return sum(1 << place for place, mark in enumerate(MARKS) if mark in punctuation) if punctuation else 0


def _paired(ref: Ints, hyp: Ints) -> tuple[Ints, Ints]:
    """Returns the places, on each side, of the words that are aligned with a word."""
    ref_clips, hyp_clips = (pairwise([*np.flatnonzero(side == 0).tolist(), len(side)]) for side in (ref, hyp))
    deleted, inserted = [], []
    for (a, ref_end), (b, hyp_end) in zip(ref_clips, hyp_clips, strict=True):
        ref_part, hyp_part = ref[a:ref_end].tolist(), hyp[b:hyp_end].tolist()
        for tag, ref_at, hyp_at in list_edits(ref_part, hyp_part) if ref_part != hyp_part else ():
            if tag == "delete":
                deleted.append(a + ref_at)
            elif tag == "insert":
                inserted.append(b + hyp_at)
    return np.delete(np.arange(len(ref)), deleted), np.delete(np.arange(len(hyp)), inserted)


def _plain_marks(text: str) -> str:
    if text.isascii():
        return text
    return _HAS_KIN.sub(lambda mark: _KIN[mark[0]], unicodedata.normalize("NFKC", text))
