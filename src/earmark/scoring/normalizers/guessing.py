"""A cheap guess at a text's language, good enough to choose rules and a headline metric."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from earmark.scoring.normalizers.memo import Memo
from earmark.scoring.normalizers.scripts import CHARACTER_SCORED, SCRIPTS, USUAL_LANGUAGE
from earmark.scoring.normalizers.word_sums import Lexicon, as_lines, batches, word_sums

_SAMPLE = 1200
_ENGLISH = frozenset(
    """the and of to that it you with for this are have not be at but they his her she he we i
    my from were what there would which been has had is was your our will about how when who
    it's i'm don't one two three four five twenty hundred thousand million percent dollars six
    seven eight nine thirty fifty mr mrs thanks please""".split()
)
# Common words of each language that English lacks. After the bar come those that English text also holds,
# as words or in names, which count half.
_COMMON = {
    "de": """und ist nicht ich ein eine einen einem zu auf für sich auch wir sie sind wird nach bei wie oder
        aber haben uhr zum zur dass wurde werden noch nur sehr heute guten danke bitte geht habe | der die
        das den von mit im es um er war hat du aus dem""",
    "fr": """une dans que qui avec sont nous vous je pas ce cette ils elle mais aux ont été c'est très j'ai
        suis merci bonjour être | le la les des de du et un il en au sur ne y à est pour""",
    "es": """que una por está pero muy como más tiene fue esta este qué hola gracias años tengo cuando
        también | el la los las de del en un es y con se su lo al mi para hay sus""",
    "pt": """que não uma você mais foi está muito isso pelo pela ao também obrigado tem tenho ele ela | o
        os de da das em um é e se na para com dos eu são""",
    "it": """una sono della più anche questo gli nel alla sei molto grazie perché delle | il la le di del un
        è e per con si ho che non""",
    "nl": """het een niet ik zijn voor ook maar wij naar heeft wordt deze hij uit | de van en op te er met
        die dat""",
    "sv": "och är det som inte på för har ett | en den med vi du att jag av",
    "no": "og ikke jeg det på som har å | er en et den med vi du til av",
    "fi": "että ei hän mutta kun oli ovat myös tämä minä olen | ja se",
    "pl": "się nie jest że jak czy tego przez oraz jestem dla | w z na ale",
    "cs": "že jsem není jako jsou byl také který | je se na v ale",
    "hr": "nije koji što kako ali | je se na u su da bio sam",
    "ro": "și şi în este că pentru sunt mai | de la cu nu un o pe din",
    "hu": "és hogy nem egy csak vagy | van az meg",
    "tr": "bir bu için ile çok değil daha gibi olarak evet merhaba | da de ne ben var ve",
    "id": "tidak ini itu dengan untuk saya dari akan kami adalah | dan di ke yang ada",
    "vi": "và là của không tôi có một những được người trong này |",
    "tl": "ang mga ako hindi ito siya | ng sa na ay",
    "sw": "kwa katika kuwa hii lakini kwamba | na ya wa ni za sana",
}
_WEIGHTS = {
    code: {
        word: weight for weight, part in zip((2, 1), words.split("|"), strict=True) for word in part.split()
    }
    for code, words in _COMMON.items()
}
_FOREIGN = frozenset().union(*_WEIGHTS.values())
_FOREIGN_SUMS = Lexicon(_FOREIGN)
_OWN_LETTERS = {
    "de": "ßäöü",
    "tr": "ığş",
    "pl": "łąężś",
    "cs": "řěů",
    "pt": "ãõ",
    "es": "ñ",
    "vi": "ơưạếệộ",
}
_PUNCTUATION = bytes.maketrans(b'.,?!;:"()-', b" " * 10)
_TYPOGRAPHY = dict(zip("’‘“”—–…", "''     ", strict=True))
_WORD = re.compile(r"[\w']+")
_LETTER = re.compile(r"[^\W\d_]")
_ACCENT = re.compile("[À-ɏḀ-ỿ]")
_BORROWED = frozenset("café cafés cliché déjà décor façade fiancé fiancée naïve pokémon résumé".split())


def guess_languages(texts: Sequence[str]) -> list[str | None]:
    """A text that says little by itself, such as a few plain words or names, takes its set's language."""
    guesses: list[str | None] = ["en"] * len(texts)
    latin = []
    for index in _in_doubt(texts):
        guess = guesses[index] = guess_language(texts[index])
        if guess != "en" and ("Latin" in SCRIPTS[guess] if guess else _LETTER.search(texts[index])):
            latin.append(index)
    if guesses.count("en") >= 4 * len(latin):
        for index in latin:
            if not _is_plainly_foreign(texts[index], guesses[index]):
                guesses[index] = "en"
    others = Counter(guess for guess in guesses if guess and guess != "en")
    if not others:
        return guesses
    ((main, count),) = others.most_common(1)
    english = (text for text, guess in zip(texts, guesses, strict=True) if guess == "en")
    plainly = (text for text in english if _is_plainly_english(text))
    if next(islice(plainly, count // 4, None), None):  # More than one to every four of the others.
        return guesses
    is_latin = "Latin" in SCRIPTS[main]
    return [
        main
        if guess in ("en", None) and not (_is_plainly_english(text) if is_latin else _LETTER.search(text))
        else guess
        for text, guess in zip(texts, guesses, strict=True)
    ]


def _in_doubt(texts: Sequence[str]) -> Iterator[int]:
    """All but the texts that `guess_language` takes as English at a glance: ASCII, with no foreign word."""
    glanced = [text.replace("\n", " ") if text.isascii() and len(text) <= _SAMPLE else "" for text in texts]
    for batch in batches(map(len, glanced)):
        words = word_sums(as_lines(glanced[batch]).lower().translate(_PUNCTUATION))
        is_english = np.zeros(batch.stop - batch.start, dtype=bool)
        is_english[words.texts[words.sums != 0]] = True
        is_english[words.texts[_FOREIGN_SUMS.may_hold(words)]] = False
        yield from (batch.start + np.flatnonzero(~is_english)).tolist()


def _plainly_typed(text: str) -> str:
    """Composes a text, and makes its quotes and dashes ASCII. `str.translate` takes ten times as long."""
    text = unicodedata.normalize("NFC", text)
    for mark, plain in _TYPOGRAPHY.items():
        text = text.replace(mark, plain)
    return text


def _is_plainly_english(text: str) -> bool:
    """One word is not enough: "was" is also German, and "to" Polish."""
    return len(_ENGLISH.intersection(_WORD.findall(text[:_SAMPLE].lower()))) > 1


def _is_plainly_foreign(text: str, language: str | None) -> bool:
    """Accents are not enough, nor are two words such as "los" and "las": English text holds foreign names."""
    words = set(_WORD.findall(_plainly_typed(text).lower()))
    weights = [weight for word, weight in _WEIGHTS.get(language or "", {}).items() if word in words]
    return 2 in weights or len(weights) > 2


def guess_language(text: str) -> str | None:
    """By script, which stands for its commonest language. Latin text is English unless it plainly is not."""
    if len(text) > _SAMPLE:
        step = len(text) // 4
        text = " ".join([text[start : start + _SAMPLE // 4] for start in range(0, 4 * step, step)])
    if not text.isascii():
        text = _plainly_typed(text)
    if text.isascii():
        words = text.encode().lower().translate(_PUNCTUATION).decode().split()
        if _FOREIGN.isdisjoint(words):
            return "en" if words else None
        return _latin_language(set(words), [])
    # A Chinese sentence that names an English product is still Chinese: its characters say more.
    letters = {
        script: count * (1 if script == "Latin" else 4 if script in CHARACTER_SCORED else 2)
        for script, count in Counter(map(_SCRIPT_OF.__getitem__, text)).items()
        if script
    }
    script = max(letters, key=letters.__getitem__, default="Latin")
    if script == "Latin":
        distinct = set(_WORD.findall(text.replace("İ", "ı").lower())) - _BORROWED
        return _latin_language(distinct, list(filter(_ACCENT.search, distinct)))
    return "ja" if script == "Han" and letters.keys() & {"Hiragana", "Katakana"} else USUAL_LANGUAGE[script]


def _latin_language(words: set[str], accented: list[str]) -> str | None:
    english = 2 * len(words & _ENGLISH)
    foreign = words & _FOREIGN
    if 2 * len(foreign) + len(accented) < english:
        return "en"
    letters = set("".join(accented))
    scores = {
        code: sum([weights.get(word, 0) for word in foreign])
        + (not letters.isdisjoint(_OWN_LETTERS.get(code, "")))
        for code, weights in _WEIGHTS.items()
    }
    best = max(scores, key=scores.__getitem__)
    # English text holds foreign names, so an accent counts half, and one shared word is not enough.
    if scores[best] + len(accented) <= max(english, not accented):
        return "en"
    return best if scores[best] else None


def _script(character: str) -> str:
    if unicodedata.category(character)[0] not in "LM":
        return ""
    script = re.sub("^(FULL|HALF)WIDTH ", "", unicodedata.name(character, "?")).split()[0].title()
    return "Han" if script == "Cjk" else script if script in USUAL_LANGUAGE else ""


_SCRIPT_OF = Memo(_script)
