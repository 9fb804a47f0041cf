"""One form for a stretch of English around numbers: years, times, dates, money, units and fractions.

Numbers become digits first, so every rule here treats spoken and written numbers alike.
"""

import re
from collections.abc import Callable, Collection

from earmark.scoring.normalizers.english_notation import MONTHS, PER_UNIT
from earmark.scoring.normalizers.english_numbers import NUMBER_WORDS, ORDINALS, SMALL, ordinal, to_digits
from earmark.scoring.normalizers.english_words import table

_CURRENCIES = {"$": "dollars", "€": "euros", "£": "pounds", "¥": "yen", "₹": "rupees", "₩": "won"}
_MONEY_SCALES = {
    "k": "thousand",
    "m": "million",
    "mm": "million",
    "mn": "million",
    "b": "billion",
    "bn": "billion",
}
# After a number, a unit is written out and plural: a symbol does not say whether "$5 bill" had an s.
UNITS = table(
    """dollar/usd=dollars, euro/eur=euros, pound/lb/lbs/gbp=pounds, rupee=rupees, cent=cents, pct=percent,
    millimeter/mm=millimeters, centimeter/cm=centimeters, meter/m=meters, kilometer/km/kms=kilometers,
    inch=inches, foot/ft=feet, yard/yd=yards, mile/mi=miles, microgram/mcg=micrograms, gram/g=grams,
    milligram/mg=milligrams, kilogram/kg/kgs=kilograms, ounce/oz=ounces, milliliter/ml=milliliters,
    liter=liters, gallon/gal=gallons, kilobyte/kb=kilobytes, megabyte/mb=megabytes, gigabyte/gb=gigabytes,
    terabyte/tb=terabytes, hz=hertz, khz=kilohertz, mhz=megahertz, ghz=gigahertz, kilowatt/kw=kilowatts,
    megawatt/mw=megawatts, gigawatt/gw=gigawatts, millisecond/ms=milliseconds, sec/secs=seconds,
    minute/min/mins=minutes, hour/hr/hrs=hours, degree=degrees, mph=miles per hour, x=times,
    kph/kmh=kilometers per hour, kwh=kilowatts hours, mwh=megawatts hours, mbps=megabits per second,
    gbps=gigabits per second, megabit=megabits, gigabit=gigabits, milliwatt=milliwatts, millivolt=millivolts,
    milliohm=milliohms, millipascal=millipascals, millijoule=millijoules"""
)
# Small numbers end as words: "one" is often no number at all, and "some one" must still meet "someone".
_AS_WORDS = {str(value): word for value, word in enumerate(SMALL[:11])} | {"1s": "ones"}
_AS_WORDS |= {ordinal(value): ORDINALS[word] for value, word in enumerate(SMALL[:11])}
_AS_WORDS |= {f"{ordinal(value)}s": f"{ORDINALS[word]}s" for value, word in enumerate(SMALL[:11])}

OPENING_WORDS = NUMBER_WORDS | {*_CURRENCIES, *MONTHS, "jan", "apr", "oh", "nought", "double", "triple"}
OPENING_WORDS |= {"plus", "negative", "half", "quarter", "dollar", "euro"}
FOLLOWING_WORDS = frozenset(
    [
        *UNITS,
        *UNITS.values(),
        *_MONEY_SCALES,
        *PER_UNIT,
        *"pence a and the of to per minus hundreds thousands".split(),
        *"o clock o'clock noon midnight am pm p c f".split(),
    ]
) | {"quarters", *[f"{nth}s" for nth in ORDINALS.values()]}


def standard_quantities(words: list[str]) -> str:
    """The words in their standard form, each followed by a space."""
    for at in range(len(words) - 1):
        is_money = at > 0 and words[at - 1] in _CURRENCIES
        if words[at + 1] in _MONEY_SCALES and _is_amount(words[at]) and (is_money or words[at + 1] == "bn"):
            words[at + 1] = _MONEY_SCALES[words[at + 1]]
    if "half" in words:
        words = _HALF_A_MILLION.sub("0.5", " ".join(words)).split()
    words = to_digits(words)
    line = f" {' '.join(words)} "
    present = set(words)
    if _TWO_NUMBERS.search(line) or not present.isdisjoint(_ZEROS):
        present.add(_PAIR)
    if _LONG_STRING.search(line):
        present.add(_STRING)
    for number in sorted({number for word in present for number in _RULES_FOR.get(word, ())}):
        line = re.sub(*_RULES[number][1:], line)
    words = line.split()
    return "".join(
        [
            f"{UNITS[word] if word in UNITS and _is_unit(before, word) else _AS_WORDS.get(word, word)} "
            for before, word in zip(["x", *words], words, strict=False)
        ]
    )


def _is_unit(before: str, word: str) -> bool:
    return _is_amount(before) and before + word not in ("3g", "4g", "5g", "3m")


def _is_amount(word: str) -> bool:
    return word[0].isdigit() and word[-1].isdigit()


def _one_by_one(match: re.Match[str]) -> str:
    digits = match[0].replace("oh", "0").replace("o", "0").replace(" ", "")
    return f" {' '.join(digits)}" if match[0].strip(" oh") else match[0]


def _repeated(match: re.Match[str]) -> str:
    return f" {match[2] or 0}" * (2 if match[1] == "double" else 3)


def _year(match: re.Match[str]) -> str:
    century, rest = match.groups()
    is_counting = rest == str(int(century) + 1) and century not in ("19", "20")
    return match[0] if is_counting else f" {century}{rest}"


def _with_cents(match: re.Match[str]) -> str:
    return f" {match['whole']}.{(match['cents'] or match['bare']).zfill(2)} {match['unit']}"


def _cents_only(match: re.Match[str]) -> str:
    return f" {int(match[1].ljust(2, '0'))} {'pence' if match[2].startswith('pound') else 'cents'}"


_HALF_A_MILLION = re.compile(r"(?:(?<!and )\ba half|(?<!a )\bhalf a)(?= (?:[mb]illion|percent|per cent)\b)")
_TWO_NUMBERS = re.compile(r"\d \d")
_LONG_STRING = re.compile(r" 0\d|\d{7}(?<!000) ")
_PAIR, _STRING = "two numbers in a row", "a string of digits"
_ZEROS = {"oh", "o"}
_DATES = {*MONTHS, "jan", "apr"}
_MONEY_WORDS = {"dollar", "dollars", "euro", "euros", "pound", "pounds", "$", "€", "£"}
_N = r"\d++(?:\.\d++)?+"
_NTH = r"(?:st|nd|rd|th)"
_MONTH = "|".join(MONTHS)
_MONEY = r"(?:dollars?|euros?|pounds?)"
_SYMBOL = f"[{''.join(_CURRENCIES)}]"

# Each pattern runs from the space before a word to the end of a word. A rule is skipped, and never compiled,
# unless the stretch holds one of the things that it names.
_RULES: list[tuple[Collection[str], str, str | Callable[[re.Match[str]], str]]] = [
    ({"per"}, r" per cent(?= )", " percent"),
    ({"per"}, rf"(?<= per )(?:{'|'.join(PER_UNIT)})(?= )", lambda m: PER_UNIT[m[0]]),
    ({"negative"}, rf" negative(?= (?:{_SYMBOL} )?{_N} )", " minus"),
    ({"c"}, r" (degrees?) c(?= )", r" \1 celsius"),
    ({"f"}, r" (degrees?) f(?= )", r" \1 fahrenheit"),
    ({"000"}, r"(?<=\d)(?<! 0) 000(?= )", "000"),
    # "Oh" is a zero only among digits.
    ({"double", "triple"}, r" (double|triple) (?:(\d)|oh?)(?= )", _repeated),
    (_ZEROS, r"(?: (?:\d|oh?)(?= )){5,}|(?<!\d) oh(?: oh)*(?: \d| oh(?= \d )){2,}(?= )", _one_by_one),
    (_ZEROS, r"(?<!\d) oh 800(?= (?:\d|oh |$))", _one_by_one),
    # A telephone number in groups starts with a country's code or a zero.
    (
        {"plus", _STRING},
        r"(?:(?<= plus)|(?<!\d)(?= 0\d))(?=(?: ?(?:\d|oh)){9})(?: (?:\d++|oh)(?= )){2,}",
        _one_by_one,
    ),
    (_ZEROS, r"(?<! \d \d) ([1-9]\d?) oh? ([1-9])(?= )", r" \1 0\2"),
    (
        _ZEROS,
        r"(?<= \d)(?: oh?(?= )){1,2}(?= \d )|(?<= \d \d) oh?(?= )|(?<= \d) oh? oh?(?= )",
        lambda m: " 0" * m[0].count("o"),
    ),
    ({_PAIR}, r"(?: \d{3}){1,2}(?: \d){7}(?= )| \d{3} \d{3} \d{4}(?= )", _one_by_one),
    # Times
    ({"m"}, r"(?<=[\dk]) ([ap]) m(?= )", r" \1m"),
    ({"am", "pm", "m"}, r" (\d\d?)\.(?:00|([0-5]\d))(?= [ap]m )", r" \1 \2"),
    ({"clock"}, r" o clock(?= )", " o'clock"),
    # Years. Recent ones pair first, so that "May 15 twenty twenty" keeps its day.
    ({_PAIR}, rf" (19|20) ([2-9])([1-9])({_NTH})(?= )", r" \1\g<2>0 \3\4"),
    ({_PAIR}, r" (19|20) (\d\d|\d0s)(?= )", _year),
    ({_PAIR}, r" (1[3-8]) (\d\d|\d0s)(?= )", _year),
    ({_PAIR, "am", "pm", "m"}, r" ([1-9]\d?) (0\d)(?= )", r" \1\2"),
    ({"hundreds", "thousands"}, r" (1\d) hundreds(?= )| 2 thousands(?= )", lambda m: f" {m[1] or 20}00s"),
    # "A thirty second clip" was read as an ordinal, so "a 30-second clip" must be.
    ({"2nd"}, r" ([2-9])0 2nd(?= )", r" \g<1>2nd"),
    # Dates
    ({"jan"}, r" jan(?= \d)|(?<=st|nd|rd|th|of) jan(?= )", " january"),
    ({"apr"}, r"(?<!percent) apr(?= \d)|(?:(?<=st|nd|rd|th|of| \d)|(?<= \d\d)) apr(?= )", " april"),
    (_DATES, rf" (?:the (?=\w+ of ))?(\d\d?){_NTH}(?: of)? ({_MONTH})(?= )", r" \1 \2"),
    (_DATES, rf" ({_MONTH})(?: the)? (\d\d?){_NTH}(?= )", r" \1 \2"),
    (_DATES, rf"(?<= )(?:({_MONTH}) 0(\d)|0(\d) ({_MONTH}))(?= )", r"\1\3 \2\4"),
    # Fractions
    ({"a"}, r" a(?= (?:half|dollar|euro) | (?:3rd|quarter) of )", " 1"),
    ({"fourths", "4th"}, r"(?<= [13]) (?:4th|fourth(s))(?= )", r" quarter\1"),
    ({"half"}, r" (\d++) 1 half(?= )", r" \1.5"),
    ({"and"}, r"(?<=\d) and (?:a|(\d))(?= (?:quarters?|3rd|thirds|eighths) )", lambda m: f" {m[1] or 1}"),
    # Money
    (_CURRENCIES, rf" ({_SYMBOL}) minus(?= )", r" minus \1"),
    (_CURRENCIES, rf" ({_SYMBOL}) ({_N}) to \1(?= )", r" \1 \2 to"),
    (
        _CURRENCIES,
        rf" ({_SYMBOL}) ({_N}(?: to {_N})?)(?: {_MONEY})?(?= )",
        lambda m: f" {m[2]} {_CURRENCIES[m[1]]}",
    ),
    (_CURRENCIES, rf"(?<=\d) ({_SYMBOL})(?= )", lambda m: f" {_CURRENCIES[m[1]]}"),
    (
        _MONEY_WORDS,
        rf" (?P<whole>\d++) (?P<unit>{_MONEY})(?:(?: and)? (?P<cents>\d\d?) (?:cents?|pence|p)(?= )"
        r"| (?P<bare>[1-9]\d)(?= (?:$|(?:a|and|per|to|the|of) )))",
        _with_cents,
    ),
    (_MONEY_WORDS, rf" 0\.(\d\d?) ({_MONEY})(?= )", _cents_only),
    ({"p"}, r"(?<=\d) p(?= $)", " pence"),
    # Zeros that pad an amount are not said. In a bare number they may be: version 3.10 is not 3.1.
    ({*_MONEY_WORDS, "percent", "per"}, rf"(?:\.00?|(\.\d)0)(?= (?:{_MONEY}|percent) )", r"\1"),
    # "5% to 10%" is how "five to ten percent" is often written.
    ({"to", "and"}, rf"(?<=\d) (percent|dollars|euros|pounds)(?= (?:to|and) {_N} \1 )", ""),
    # 5:00 may have been "five" or "five o'clock". This comes late, so that the hour joins no other number.
    ({"o'clock", "clock"}, r"(?<=\d) o'clock(?= )", ""),
    # A code or telephone number is said digit by digit, and one wrong digit is one error.
    ({_STRING}, rf" 0\d++(?= )| (?!\d*0000)\d{{7,}}+(?<!000)(?= (?!{_MONEY}))", _one_by_one),
]
_RULES_FOR = {
    word: [number for number, (needed, _, _) in enumerate(_RULES) if word in needed]
    for word in set[str]().union(*(needed for needed, _, _ in _RULES))
}
