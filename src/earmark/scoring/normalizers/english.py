"""The `auto` normaliser for English: one form for the ways of writing the same spoken words."""

import re

from earmark.scoring.normalizers import english_quantities, english_words
from earmark.scoring.normalizers.characters import (
    fold,
    spaced_symbols,
    with_cased_units,
    without_accents,
    without_punctuation,
)
from earmark.scoring.normalizers.english_notation import read_notation
from earmark.scoring.normalizers.memo import CONTINUES, STARTS, STRETCH, Memo, TwoPassRules
from earmark.sound_tags import may_be_in_tag, without_sound_tags

_UNDECIDED = "\x1d"
"""Marks a word that its neighbours settle, such as 's."""
_UNDECIDED_WORD = re.compile(f"{_UNDECIDED}([^ ]+) ")
_UH = re.compile(f"{_UNDECIDED}(?:(?=uh huh )|uh )")
"""The commonest of them by far, which is quicker to settle apart. It is a filler, except in "uh huh"."""
_LOOK_AHEAD = 50
_STRETCHES_APART = re.compile(f"({STRETCH.pattern})").split
# Some corpora, TED-LIUM among them, write "it 's" or "it ' s".
_DETACHED_ENDING = re.compile(r" ' ?(?=(?:s|t|d|m|re|ve|ll)(?![\w'-]))", re.IGNORECASE)
_ACRONYM = re.compile(r"(?<![^\s(])(?:HMM?|ERM)(?=\)?[.,?!;:]?(?:\s|$))")
_NEEDS_CONTEXT = re.compile("^'|HM|ERM")
_NO_FILLER = "\0"
"""Follows an acronym that spells a filler."""
_INITIALS = re.compile(r"(?<![\w.'])(?:[a-z]\.)+[a-z](?!\w)(?:\.(?='s))?|\bph\.d")
_WEB_ADDRESS = re.compile(r"\w\.(?:com|org|net|gov|edu|io|ai|co\.uk)\b")
_SYMBOLS_AND_DIGITS = re.compile(r"[\d/%&@#°+=×~$€£¥₹₩¢μ]")


def _marked_words(text: str) -> str:
    if "'" in text and " '" in text:
        text = _DETACHED_ENDING.sub("'", text)
    if "M" in text and ("HM" in text or "ERM" in text) and not text.isupper():
        text = _ACRONYM.sub(f"\\g<0>{_NO_FILLER}", text)
    return "".join(map(_tokens, without_sound_tags(text).split()))


def _needs_context(token: str) -> object:
    return _NEEDS_CONTEXT.search(token) or may_be_in_tag(token)


def _settled(lines: str) -> str:
    if _UNDECIDED in lines:
        lines = _UNDECIDED_WORD.sub(_decide, _UH.sub("", lines))
    if STARTS in lines:
        lines = lines.replace(f"{CONTINUES}a {STARTS}", f"{STARTS}a {STARTS}")
        lines = lines.replace(f"{CONTINUES}the {STARTS}", f"{STARTS}the {STARTS}")
        parts = _STRETCHES_APART(lines)
        parts[1::2] = map(_stretches.__getitem__, parts[1::2])
        lines = "".join(parts)
    return lines.replace(CONTINUES, "")


def alterable_pattern() -> str:
    """Returns a pattern, valid in JavaScript too, for the words that the normaliser may alter.

    Words of the letters a to z, with or without 's, stay as they are if it is in no word and no stem.
    """
    in_context = sorted(english_words.UNDECIDED | english_quantities.OPENING_WORDS)
    return f"^(?:{'|'.join(map(re.escape, in_context))})$|{english_words.respelled_pattern()}"


def _token(token: str) -> str:
    if token in english_words.TITLES:
        return _words[english_words.TITLES[token]]
    if _NO_FILLER in token and _ACRONYM.fullmatch(acronym := token.partition(_NO_FILLER)[0].lstrip("(")):
        return f"{acronym.lower()} "
    token = token if token.islower() else with_cased_units(token)
    word = token.strip('.,?!;:"')
    if word.isascii() and word.isalpha():
        return _words[word.lower()]
    token = without_accents(fold(token, "en"))
    if (whole := token.strip('.,?!;:"')) in english_words.WRITTEN_FORMS:
        return _words[whole]
    if "." in whole:
        token = _INITIALS.sub(lambda match: match[0].replace(".", ""), token)
        if _WEB_ADDRESS.search(token):
            token = (
                token.rstrip("./").replace(".", " dot ").replace("://", " colon//").replace("/", " slash ")
            )
    if _SYMBOLS_AND_DIGITS.search(token):
        token = read_notation(token)
    return "".join(map(_words.__getitem__, without_punctuation(spaced_symbols(token)).split()))


def _word(word: str) -> str:
    return "".join(map(_marked, english_words.standard_words(word)))


def _marked(word: str) -> str:
    if word in english_words.UNDECIDED or word.endswith("'d"):
        return f"{_UNDECIDED}{word} "
    return _marked_for_numbers(word)


def _marked_for_numbers(word: str) -> str:
    if word in english_quantities.OPENING_WORDS or word[0].isdigit():
        return f"{STARTS}{word} "
    return f"{CONTINUES}{word} " if word in english_quantities.FOLLOWING_WORDS else f"{word} "


def _decide(match: re.Match[str]) -> str:
    line, (start, end) = match.string, match.span()
    before = line[line.rfind(" ", 0, start - 1) + 1 : start].strip() if start else ""
    following = line[end : end + _LOOK_AHEAD].partition("\n")[0].split()
    return _decided[english_words.decide(before, match[1], following)]


_tokens = Memo(_token).__getitem__
_words = Memo(_word)
_decided: Memo[str] = Memo(lambda words: "".join(map(_marked_for_numbers, words.split())))
_stretches: Memo[str] = Memo(lambda stretch: english_quantities.standard_quantities(stretch.split()))
normalize_english = TwoPassRules(_marked_words, _tokens, _needs_context, _settled)
