"""Turns Thai letters into the rough alphabet of sounds by which loanwords are matched.

A letter that is marked as silent counts, since it is there to keep the Latin spelling. Tones do not count.
"""

import re

from earmark.scoring.normalizers.memo import Memo

# Loanwords are not spelled with the other consonants, so ของ ("of") is not "kong".
_ROWS = {
    **{"กค": "k", "ง": "N", "จ": "j", "ช": "c", "ซส": "s", "ย": "y", "ด": "d", "ตทธ": "t", "น": "n"},
    **{"บ": "b", "ปพ": "p", "ฟ": "f", "ม": "m", "รล": "l", "ว": "w", "ฮ": "h", "อ": ""},
}
_CONSONANTS = {letter: sound for letters, sound in _ROWS.items() for letter in letters}
# Each vowel is written around its consonant, for which the dash stands.
_VOWELS = {
    **{"-": "", "-ะ": "a", "-ั": "a", "-า": "a", "-ำ": "am", "-ิ": "i", "-ี": "i", "-ุ": "u", "-ู": "u"},
    **{"-อ": "o", "โ-": "o", "โ-ะ": "o", "เ-าะ": "o", "เ-": "e", "เ-ะ": "e", "แ-": "æ", "แ-ะ": "æ"},
    **{"ไ-": "ai", "ใ-": "ai", "เ-า": "au", "เ-อ": "ə", "เ-ิ": "ə", "เ-ีย": "ia"},
}
_SEMIVOWELS = {"y": "i", "w": "u"}
_MARKS = "[็-์]"
_ENDING = f"[ั-ู]?{_MARKS}*(?:อ(?![อะ-ู็-๋])|าะ|[ะาำ])?"
# In เพล, the vowel may be said after the first consonant or after both, so a text is read both ways.
_SYLLABLES = [
    re.compile(f"เ{onset}ี{_MARKS}?ย|(?:[เ-ไ]{onset}|[ก-ฮ]){_ENDING}|.")
    for onset in ("[ก-ฮ]", "(?:[กคตทปพฟบดห](?=[รลว](?!์)))?[ก-ฮ]")
]
_PARTS = re.compile("([เ-ไ]?)([ก-ฮ]{1,2}?)((?:[ะ-ู].*)?|อ)")


def thai_sounds(text: str) -> set[str]:
    """Returns the ways to read a text, with a bar for each character and the sounds after their first."""
    return {"".join(map(_sounds.__getitem__, pattern.findall(text))) for pattern in _SYLLABLES}


def _syllable(letters: str) -> str:
    sounds = "?"
    if parts := _PARTS.fullmatch(re.sub(_MARKS, "", letters)):
        before, consonants, after = parts.groups()
        # Before another consonant, ห only sets the tone.
        sounds = "".join([_CONSONANTS.get(letter, "?") for letter in consonants.removeprefix("ห") or "ห"])
        sounds += _VOWELS.get(f"{before}-{after}", "?")
    return f"|{_SEMIVOWELS.get(sounds, sounds)}" + "|" * (len(letters) - 1)


_sounds = Memo(_syllable)
