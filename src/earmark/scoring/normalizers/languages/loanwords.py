"""Finds where katakana, Hangul or Thai spells a word that others write in Latin letters: "server", 서버.

The scripts are turned into one rough alphabet of sounds, in which each group of Latin letters has a few
readings. Every sound must agree, so a name that was misheard does not match.
"""

import re
import unicodedata
from functools import lru_cache
from itertools import accumulate, product

from earmark.scoring.normalizers.characters import without_accents
from earmark.scoring.normalizers.languages.thai_sounds import thai_sounds
from earmark.scoring.normalizers.memo import Memo

# The sounds are Latin letters, with c for "ch", l for "l" and "r", N for "ng", æ for ㅐ, ə for ㅓ,
# _ for ㅡ and : for ー. Below, "-" is no sound.
_JAMO = {
    0x1100: "g k n d t l m b p s s - j j c k t p h",
    0x1161: "a æ ya yæ ə e yə ye o wa wæ we yo u wə we wi yu _ _i i",
    0x11A8: "k k ? n ? ? t l ? ? ? ? ? ? ? m p ? t t N",
}
_JAMO_SOUNDS = {
    chr(code): sound.strip("-")
    for first, row in _JAMO.items()
    for code, sound in enumerate(row.split(), first)
}
_IRREGULAR_KANA = {"ti": "ci", "tu": "cu", "hu": "fu", "zi": "ji", "di": "ji", "du": "zu", "vu": "bu"}
_BEFORE_SMALL_KANA = re.compile(r"(?:(?<=\|)(u)|[aiueo])\|<")

_HEPBURN = {"([scj])h?(?=i)": r"\1", "(j|[sc](?=h))h?(?=[aou])": r"\1y", "ts": "c", "r": "l"}
_DOUBLED = re.compile(r"(.)(?=\1)")

_VOWEL, _CONSONANT = "[aeiouy]", "[^aeiouy]"
_OPEN = f"(?={_CONSONANT}?[hlr]?{_VOWEL}|$)(?!ll|rr)"
_READINGS = {
    "[ts]ion|ssion": "syon syən jyon jən tion sion",
    "ture": "cya cya: cyua cə cyə",
    "igh": "ai",
    "ee|ea|ie": "i i: e e: ei ia iə ie ai",
    "oo": "u u:",
    "ou|ow|oa": "au o o: ou oa u u: a ə",
    "ai$": "ai",
    f"ai(?!{_VOWEL})|ay": "ei e e:",
    f"e[iy](?!{_VOWEL})": "ei e e: ai i i:",
    "au|aw": "o o: au",
    "e[wu]|ue$": "u u: yu yu:",
    "(?<=w)ar": "a a: al alu al_ ə o:",
    f"ar(?!{_VOWEL}|r)": "a a: al alu al_ ə",
    f"or(?!{_VOWEL}|r)": "o o: oa ol olu ol_ a a: ə",
    f"[eiu]r(?!{_VOWEL}|r)": "a a: ə elu el_ ilu il_ ulu ul_",
    f"(?<={_VOWEL})r(?:e$|(?!{_VOWEL}|r))": "a a: ə - lu l_ le",
    f"(?<=..)e(?=[sd]?$)|(?<={_VOWEL}{_CONSONANT})e": "- e e: ə",
    f"^y(?={_VOWEL})": "y i",
    "y(?=[aou])": "y i i: ai",
    f"a{_OPEN}": "a a: æ ə ya ei e e:",
    "a(?=l)|(?<=w)a": "a æ ə o o:",
    "a": "a æ ə ya",
    f"e{_OPEN}|(?<=...)e|^e": "e e: i i: ə",
    "e": "e",
    f"[iy](?:{_OPEN}|(?=nd|ld|gn))": "i i: ai",
    "[iy]": "i",
    f"o(?:{_OPEN}|(?=l|st))": "o o: ou a ə",
    "o(?=[mn])": "o a ə",
    "o": "o",
    f"u{_OPEN}": "u u: yu yu: a ə",
    "u": "u a ə",
    "t?ch": "c ci cy k sy",
    "sch": "sk suk s_k sy",
    "sh": "s si sy swi",
    "th": "s d t z",
    "ph|ff?": "f p",
    "qu": "k kw",
    "c(?=[eiy])": "s c",
    "ck|cc?|kk?|q": "k ki",
    "d?g(?=[eiy])": "j ji jy g",
    f"ng(?!{_VOWEL}|[lr])": "N ng",
    "gg?$": "g k",
    "g(?=n)": "g -",
    "gg?h?": "g",
    f"bb?(?!{_VOWEL})": "b p",
    "bb?|v": "b",
    "x": "ks kus k_s kis",
    "ts": "c",
    "ss?": "s z j",
    "zz?": "z j c",
    "j": "j jy",
    "wh?": "w u how hw",
    "h": "h f",
    "ll?": "l ll",
    "rr?": "l",
    "mm?": "m n mm",
    "nn?": "n N nn",
    "pp?": "p",
    "tt?": "t to",
    "dd?": "d do",
}
_GROUP = re.compile("|".join(f"({letters})" for letters in _READINGS))
# Neither katakana nor Hangul can write most consonants without a vowel after them.
_SUPPORTING_VOWELS = "", "u", "_"
_THAI = re.compile("[ก-ฮ]")
_THAI_LACKS = str.maketrans("gz", "ks", ":_")
# Thai needs no vowel to support a consonant, and does not blur an "a".
_NOT_IN_THAI = re.compile(r"(?<=\b[kcsjtd])[ioy]\b|(?<=æ) ə")
_ALSO_IN_THAI = {
    **dict.fromkeys(["er", "ir", "ur", "or", "l"], "əl"),
    **{"v": "w f fw", "sh": "c", "sch": "c", "tion": "can", "sion": "can", "ture": "jəl", "t": "d"},
    **{"r": "l", "re": "l", "ar": "æl", "tt": "tt dt", "ss": "ss", "pp": "pp", "ff": "ff"},
    **{"e": "i", "ey": "ii", "ew": "iu", "u": "iu", "y": "aii", "o": "-"},
}


@lru_cache(100_000)
def spellings_of(latin: str, text: str) -> frozenset[str]:
    """Returns the parts of a text that spell those Latin letters in katakana, Hangul or Thai."""
    if _THAI.search(text):
        readings = _readings(latin, in_thai=True)
        return frozenset().union(*(_matches(readings, text, parted) for parted in thai_sounds(text)))
    return _matches(_readings(latin), text, _parted(text))


def is_romanized(latin: str, katakana: str) -> bool:
    """Whether the letters are that Japanese name in Hepburn's spelling, with or without its long vowels."""
    letters = without_accents(latin).replace("ou", "o")
    for pattern, sound in _HEPBURN.items():
        letters = re.sub(pattern, sound, letters)
    return _DOUBLED.sub("", letters) == _DOUBLED.sub("", re.sub("[|:]", "", _parted(katakana)))


def _parted(text: str) -> str:
    """The sounds of some katakana or Hangul, with a bar before each character's."""
    parted = text.translate(_SOUNDS)
    return _BEFORE_SMALL_KANA.sub(_glide, parted) if "<" in parted else parted


def _matches(readings: list[tuple[str, ...]], text: str, parted: str) -> frozenset[str]:
    """The parts of a text that have one of each of the readings. `parted` is its sounds, between bars."""
    sounds, (first, *rest) = parted.replace("|", ""), readings
    reached = set()
    for sound in first:
        start = -1
        while (start := sounds.find(sound, start + 1)) >= 0:
            reached.add((start, start + len(sound)))
    for choices in rest:
        reached = {
            (start, at + len(sound))
            for start, at in reached
            if sounds.startswith(choices, at)
            for sound in choices
            if sounds.startswith(sound, at)
        }
        if not reached:
            return frozenset()
    letters = {offset: at for at, offset in enumerate(accumulate(map(len, parted.split("|"))))}
    whole = (span for span in reached if span[0] in letters and span[1] in letters)
    return frozenset(text[letters[a] : letters[b]] for a, b in whole if not sounds.startswith(":", b))


@lru_cache(100_000)
def _readings(latin: str, in_thai: bool = False) -> list[tuple[str, ...]]:
    """The sounds that each group of letters in some words may stand for."""
    readings, found = list(_READINGS.values()), []
    for word in without_accents(latin).split():
        for group in _GROUP.finditer(word):
            listed = readings[(group.lastindex or 0) - 1]
            if in_thai:
                listed = _NOT_IN_THAI.sub("", listed).translate(_THAI_LACKS)
                listed += f" {_ALSO_IN_THAI.get(group[0], '')}"
            sounds = {sound.strip("-") for sound in listed.split()}
            vowels = [""] if in_thai or group[0][0] in "aeiouy" else _SUPPORTING_VOWELS
            found.append(tuple(map("".join, product(sounds, vowels))))
    return found or [()]


def _glide(match: re.Match[str]) -> str:
    """A small kana takes the place of the vowel before it: ティ is "ti", and ウィ "wi"."""
    return "w|" if match[1] else "|"


def _sounds(code: int) -> str:
    """A bar, and the sounds of one character."""
    character = chr(code)
    if "가" <= character <= "힣":
        return "|" + "".join(
            [_JAMO_SOUNDS.get(jamo, "?") for jamo in unicodedata.normalize("NFD", character)]
        )
    if "ァ" <= character <= "ヴ":
        *_, size, name = unicodedata.name(character).lower().split()
        if size == "small":
            return "|" if name == "tu" else f"|<{name}"
        return "|" + _IRREGULAR_KANA.get(name, name).replace("r", "l")
    return "|:" if character == "ー" else "|?"


_SOUNDS = Memo(_sounds)
