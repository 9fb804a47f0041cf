"""Finds the names that a written text shows by its capitals.

A name is a run of capitalised words. A sentence starts with a capital anyway, so its first word counts only
if it has more of them, as "IBM" does, or if the same text has it as a name in mid-sentence and never in lower
case. In English it also counts where it leads a run, as in "Ann Lee spoke".
"""

import re
from collections.abc import Sequence
from functools import cache, lru_cache, partial
from itertools import islice

import numpy as np

from earmark.arrays import Ints, Mask
from earmark.scoring.entities.mentions import spans_of
from earmark.scoring.normalizers.english_notation import MONTHS
from earmark.scoring.normalizers.scripts import is_character_scored
from earmark.scoring.normalizers.vocabulary import NumberedTexts, Vocabulary
from earmark.scoring.numbering import ranges
from earmark.transcript import Text, Transcript, plain

_CAPITALISED_NOUNS = ("de", "lb")
_LONGEST_BARE_NAME = 4
"""A text of more words than this, all with capitals, is in title case."""

# The roles of written words. `N` has a capital, `E` also ends a phrase, and `S` a sentence. In lower case
# they open a quotation or brackets. Any other word is a space, or a full stop if it ends a sentence.
_RUN = re.compile(b"([NESnes](?:(?<=[Nn])&?[NES])*)")
_WORD = re.compile(r"(\W*)((?:.*\w)?)(.*)")
_SENTENCE_END = re.compile("[.?!:…]")
# The stop after a short word may be that of "Dr." or of an initial.
_INNER_CAPITAL = re.compile(r"[A-Z](?<!^.)(?<!\w{5}[.?!] .)(?<! I(?=[ ']))")
_TITLES = frozenset("mr mrs ms dr prof sr sra mme mlle".split())
# English words that have a capital for another reason, or that often open a sentence before a name.
_NOT_NAMES = frozenset(MONTHS) | frozenset(
    """monday tuesday wednesday thursday friday saturday sunday i ok okay oh o a an the this that these those
    and but or so if as at by for from in of on to with about after before since when while where what why how
    who which we you he she it they there here our my your his her its their is are was were do does did can
    could would should has have had not no yes yeah well now then also just both all thank thanks hi hello hey
    dear good great please sorry sure right today yesterday tomorrow call ask tell meet let um uh miss sir
    first second third fourth last next quarter fiscal year slide page conference earnings chief executive
    financial operating officer president vice senior chairman director investor relations""".split()
)


def capitals_show_names(language: str | None) -> bool:
    """Tells whether a capital in mid-sentence marks a name in that language."""
    return language not in _CAPITALISED_NOUNS and not is_character_scored(language)


def may_show_names(text: str) -> bool:
    """Tells quickly whether a text in mixed case has a capital that may not be a sentence's first."""
    if text == text.lower() or text.isupper():
        return False
    return not text.isascii() or bool(_INNER_CAPITAL.search(text))


def capitalised_names(
    sources: Sequence[Text], language: str | None, vocabulary: Vocabulary
) -> tuple[Ints, Ints, list[str]]:
    """Returns each name's text, its span among that text's written words, and its spelling."""
    words = vocabulary.number([each if isinstance(each, str) else _sentences(each) for each in sources])
    roles = words.map(_ROLES[is_english := language == "en"], "S1")
    roles[words.ends] = b"."
    runs = spans_of(_RUN, roles.tobytes())
    has_lower_case = np.logical_or.reduceat(words.map(_starts_in_lower_case, bool), words.starts)
    is_title = (words.sizes > _LONGEST_BARE_NAME) & ~has_lower_case
    runs = runs[~is_title[words.texts_at(runs[:, 0])]]
    before = roles[runs[:, 0] - 1]
    opens = (before == b".") | (before == b"S") | (before == b"s") | (roles[runs[:, 0]] >= b"a")
    starts, stops = _names_among(words, runs, opens, is_english)
    texts = words.texts_at(starts)
    spans = np.stack([starts, stops], axis=1) - words.starts[texts, None]
    written = iter(vocabulary.spelled(words.numbers[ranges(starts, stops - starts)]))
    spellings = [" ".join(islice(written, size)) for size in (stops - starts).tolist()]
    # The stops that were added to a transcript are no part of its names.
    as_given = cache(lambda text: plain(sources[text]).split())
    for at in np.flatnonzero(np.array([not isinstance(each, str) for each in sources])[texts]).tolist():
        spellings[at] = " ".join(as_given(texts[at])[slice(*spans[at])])
    return texts, spans, spellings


def _names_among(words: NumberedTexts, runs: Ints, opens: Mask, is_english: bool) -> tuple[Ints, Ints]:
    """Returns the runs of capitalised words, less each first word whose capital is only its sentence's."""
    starts, stops = runs.T.copy()
    texts, spelled = words.texts_at(starts), words.vocabulary.spelled
    inner = ranges(starts + opens, stops - starts - opens)
    inner_texts = words.texts_at(inner)
    stems = set(zip(inner_texts.tolist(), map(_stem, spelled(words.numbers[inner])), strict=True))
    has_inner = np.bincount(inner_texts, minlength=len(words.texts)) > 0
    words_of = cache(lambda text: set(words.texts[text].split()))
    opening = np.flatnonzero(opens)
    firsts = map(_stem, spelled(words.numbers[starts[opening]]))
    may_lead = has_inner[texts] & is_english & (stops - starts > 1)
    columns = (each.tolist() for each in (texts[opening], may_lead[opening]))
    starts[opening] += np.fromiter(
        (
            word[1:] == word[1:].lower()
            and (not (leads or (text, word) in stems) or word.lower() in words_of(text))
            for word, text, leads in zip(firsts, *columns, strict=True)
        ),
        bool,
    )
    # A letter alone is no name.
    is_name = stops - starts > 1
    alone = np.flatnonzero(stops - starts == 1)
    is_name[alone] = np.fromiter(map(len, map(_stem, spelled(words.numbers[starts[alone]]))), np.int64) > 1
    return starts[is_name], stops[is_name]


def _starts_in_lower_case(word: str) -> bool:
    return word[:1].islower()


def _sentences(source: Transcript) -> str:
    """Returns the text with a stop after each turn or caption, whose next may start with a capital anyway."""
    marked = ". ".join(segment.text.strip() for segment in source.segments if segment.text.strip())
    return marked if len(marked.split()) == len(source.text.split()) else source.text


@lru_cache(maxsize=100_000)
def _stem(word: str) -> str:
    return _parts(word)[1].replace("’", "'").removesuffix("'s")


def _parts(word: str) -> tuple[str, ...]:
    """Returns the marks before a word, the word, and the marks after it."""
    match = _WORD.match(word)
    assert match
    return match.groups()


def _role(written: str, is_english: bool) -> str:
    if written.islower() and written[-1].isalpha():
        return " "
    before, word, after = _parts(written)
    if not word:
        return "&" if before == "&" else "." if before.strip(",;") else " "
    lower = word.lower().replace("’", "'")
    if lower in _TITLES or (word == "M" and after == "."):
        return " "
    is_short = lower == "st" or (len(word) == 1 and word != "I" and word.isupper())
    ends_sentence = _SENTENCE_END.search(after) and not (is_short and after == ".")
    if word == word.lower() or not _may_be_a_name(word, is_english) or before.startswith(("[", "<")):
        return "." if ends_sentence else " "
    role = "S" if ends_sentence else "E" if after.strip(".") or lower.endswith("'s") else "N"
    return role.lower() if before else role


def _may_be_a_name(word: str, is_english: bool) -> bool:
    """Tells a word with a capital from a figure such as "Q3", and from English's other capitalised words."""
    if sum(map(str.isalpha, word)) == 1 < len(word):
        return False
    stem = re.split("['’]", word)[0]
    is_acronym = len(stem) > 1 and stem.isupper() and stem != "OK"
    is_surname = stem == "O" != word
    return (
        not is_english or is_acronym or is_surname or not (stem.lower() in _NOT_NAMES or word.endswith("n't"))
    )


_ROLES = {is_english: partial(_role, is_english=is_english) for is_english in (False, True)}
