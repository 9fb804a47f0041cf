"""One spelling for the letters that a language's writers type in several ways."""

import re
import unicodedata
from collections.abc import Callable
from functools import partial

from earmark.scoring.normalizers.scripts import SCRIPTS

# The Academy accepts both, but after "re" and "semi" one vowel less can make another word: reemitir, remitir.
_SPANISH_DOUBLED_VOWEL = re.compile(r"\b(anti(?=i)|multi(?=i)|contra(?=a)|(?:sobre|pre)(?=e)|micro(?=o)).")
# Thai has one character for each of two vowels, but they are often typed as two that look the same.
_THAI_AM = re.compile("\u0e4d([\u0e48-\u0e4b]?)\u0e32")
_TONES = "\u0300\u0301\u0303\u0309\u0323"
_VIETNAMESE_TONE_LAST = re.compile(f"(o(?=[ae])|(?<!q)u(?=y))(.)([{_TONES}])(?!\\w)")
_VIETNAMESE_Y = re.compile(f"(?<![\\w\u0300-\u036f])([hklmst])y(?=[{_TONES}]?(?![\\w\u0300-\u036f]))")

# Older text types these letters with a joiner, which folding would drop.
_JOINED_LETTERS = {
    **{f"{letter}്\u200d": chillu for letter, chillu in zip("ണനരലളക", "ൺൻർൽൾൿ", strict=True)},
    **{"ত্\u200d": "ৎ", "र्\u200d": "ऱ्"},
}
# The same look from other code points. Unicode's own normal forms leave these apart.
_LOOK_ALIKES = {
    "Devanagari": {"अा": "आ", "अो": "ओ", "अौ": "औ", "आे": "ओ", "आै": "औ", "एे": "ऐ", "अॅ": "ॲ", "ँ": "ं"},
    "Bengali": {"অা": "আ"},
    "Gujarati": {"અા": "આ", "ઁ": "ં"},
    "Malayalam": {"ൻ്റ": "ന്റ", "ൻറ": "ന്റ", "ൌ": "ൗ"},
    "Tamil": {"ஶ்ரீ": "ஸ்ரீ"},
}
_BLOCKS_WITH_ANUSVARA = {"Devanagari": 0x900, "Gujarati": 0xA80, "Telugu": 0xC00, "Kannada": 0xC80}
_HINDI_NUKTA = re.compile("(?<=[कखगजफ])\u093c")
_HINDI_GLIDE = re.compile("(?<=[ऄ-औा-ौगन])य([ीे])(?![ऄ-ह])")


def with_atomic_letters(token: str) -> str:
    """The token with each Indic letter that was typed with a joiner as the one character that it is."""
    return _replaced(_JOINED_LETTERS, token) if "\u200d" in token else token


def respeller(language: str | None) -> Callable[[str], str] | None:
    """What gives folded text in that language its one spelling, if the language has several."""
    script = SCRIPTS.get(language or "", ("",))[0]
    if script == "Han":
        import opencc

        return opencc.OpenCC("t2s").convert
    if language == "es":
        return partial(_SPANISH_DOUBLED_VOWEL.sub, r"\1")
    if language == "th":
        return lambda text: _THAI_AM.sub("\\1\u0e33", text).replace("\u0e40\u0e40", "\u0e41")
    if language == "vi":
        return _vietnamese
    if script in _LOOK_ALIKES or script in _BLOCKS_WITH_ANUSVARA:
        return _indic(script, language)
    return None


def _vietnamese(text: str) -> str:
    """Makes "hoá" into "hóa", and "lý" into "lí"."""
    decomposed = _VIETNAMESE_TONE_LAST.sub(r"\1\3\2", unicodedata.normalize("NFD", text))
    return unicodedata.normalize("NFC", _VIETNAMESE_Y.sub(r"\1i", decomposed))


def _indic(script: str, language: str | None) -> Callable[[str], str]:
    """Makes "हिन्दी" into "हिंदी": a nasal before a stop of its own row is the nasal sign."""
    forms = dict(_LOOK_ALIKES.get(script, {}))
    if block := _BLOCKS_WITH_ANUSVARA.get(script):
        # These scripts share one layout: five rows of four stops and a nasal.
        for row in (0x15, 0x1A, 0x1F, 0x24, 0x2A):
            for stop in map(chr, range(block + row, block + row + 4)):
                forms[chr(block + row + 4) + chr(block + 0x4D) + stop] = chr(block + 0x02) + stop
    replaced = partial(_replaced, forms)
    return (lambda text: _hindi(replaced(text))) if language == "hi" else replaced


def _hindi(text: str) -> str:
    """Makes "ज़रूर" into "जरूर", and "गयी" and "लिये" into "गई" and "लिए"."""
    return _HINDI_GLIDE.sub(lambda match: "ई" if match[1] == "ी" else "ए", _HINDI_NUKTA.sub("", text))


def _replaced(forms: dict[str, str], text: str) -> str:
    for form, usual in forms.items():
        text = text.replace(form, usual)
    return text
