"""Figures and symbols within one written token, taken apart in the order in which they are said."""

import re
from collections.abc import Callable

from earmark.scoring.normalizers.english_numbers import ordinal

MONTHS = "january february march april may june july august september october november december".split()
PER_UNIT = {"s": "second", "sec": "second", "min": "minute", "h": "hour", "hr": "hour", "mo": "month"}
PER_UNIT |= {"yr": "year", "kg": "kilogram", "lb": "pound", "l": "liter", "ml": "milliliter"}
_SYMBOLS = str.maketrans(
    {
        "%": " percent ",
        "&": " and ",
        "@": " at ",
        "+": " plus ",
        "=": " equals ",
        "×": " times ",
        "°": " degrees ",
    }
    | {"¢": " cents ", "~": " "}
)


def read_notation(token: str) -> str:
    for needed, pattern, replacement in _RULES:
        if needed in token:
            token = re.sub(pattern, replacement, token)
    return token.translate(_SYMBOLS)


def _date(year: str, month: str, day: str, order: str = "{month} {day} {year}") -> str:
    return f" {order.format(year=year, month=MONTHS[int(month) - 1], day=ordinal(int(day)))} "


def _numeric_date(match: re.Match[str]) -> str:
    first, second, year = match.groups()
    if int(first) <= 12 and (int(second) > 12 or first == second):
        return _date(year, first, second)
    if int(second) <= 12 < int(first):
        return _date(year, second, first, "{day} {month} {year}")
    # Nothing says whether 3/5/2020 is in March or May.
    return f" {int(first)} {int(second)} {year} "


def _time(match: re.Match[str]) -> str:
    hour, minutes = match.groups()
    return f" {int(hour)} o'clock " if minutes == "00" else f" {int(hour)} {minutes} "


def _fraction(match: re.Match[str]) -> str:
    above, below = int(match[1]), int(match[2])
    # 120/80 is a pressure or a score, but 80/20 is a split.
    if above >= 80 and below < above and above + below != 100:
        return f" {above} over {below} "
    if not 0 < above < below or (below > 10 and below not in (16, 32, 64, 100)):
        return f" {match[1]} {match[2]} "
    part = {2: "half", 4: "quarter"}.get(below, ordinal(below))
    return f" {above} {part}{'s' * (above > 1)} "


def _range(match: re.Match[str]) -> str:
    low, high = match["low"], match["high"]
    # 2019-20 rises too. 50-50, 3-2 and 9-11 are not read with "to", but the working day is.
    rises = float(low) < float(high) or (len(low), len(high)) == (4, 2)
    is_range = (rises and not re.match(r"0\d", high) and match[0] != "9-11") or match[0] == "9-5"
    return match[0].replace("-", " to " if is_range else " ")


def _rate(match: re.Match[str]) -> str:
    return " per ".join([match[1], *(PER_UNIT.get(unit, unit) for unit in match[2].split("/")[1:])])


def _digits(match: re.Match[str]) -> str:
    return f" {' '.join(filter(str.isdigit, match[0]))} "


_DAY = r"(0?[1-9]|[12]\d|3[01])"
_NUMBER = r"\d++(?:\.\d++)?+"
_MEASURE = r"\d|illion|(?<![a-z])(?:[kmμ]?g|mcg|[kcm]?m|kms|m?l|mmol|ft|[kmg]b|[a-z]+bit|miles|dollars)"
_PER = "|".join([*PER_UNIT, *PER_UNIT.values(), "day", "week", "night", "person", "share"])
# Each rule names a character that it needs, so that few are ever compiled or run.
_RULES: list[tuple[str, str, str | Callable[[re.Match[str]], str]]] = [
    ("-", rf"(?<![\d-])(\d{{4}})-(0[1-9]|1[0-2])-{_DAY}(?![\d-])", lambda match: _date(*match.groups())),
    ("/", rf"(?<![\d/]){_DAY}/{_DAY}/(\d{{4}})(?![\d/])", _numeric_date),
    ("-", r"(\d:\d\d|(?<![a-z])[ap]m\.?)-(?=\d)|-(?<=\d-)(?=\d\d?(?::\d\d|[ap]m))(?<!-\d\d-)", r"\1 to "),
    (":", r"(?<![\d:])([01]?\d|2[0-4]):([0-5]\d)(?!:?\d)", _time),
    ("/", r"(?<![\d/.])(\d{1,3})/(\d{1,3})(?:st|nd|rd|th)?s?(?![/.]?\d)", _fraction),
    # A telephone number, though 500-1000 and 250-1250 are ranges.
    (
        "-",
        r"(?<![\d$€£.,-])(?:(?:\d-)?\d{3}-\d{3}-\d{4}|(?!\d[05]0-\d\d50)\d{3}-(?!\d\d00)\d{4})(?![\d-])",
        _digits,
    ),
    (",", r"(?<![\d.])(?<!\d,)\d{1,3}(?:,\d{2,3})*,\d{3}(?!\d)", lambda match: match[0].replace(",", "")),
    (".", r"(?<![\w.])\.(?=\d)", "0."),
    ("-", rf"(?<![\w.-])(?P<low>{_NUMBER})%?-[$€£]?(?P<high>{_NUMBER})(?!-\d)", _range),
    ("-", r"(?:^|(?<=[($€£]))-(?=[$€£]?\d)", " minus "),
    ("<", r"(?<!<)<(?=[$€£]?\d)", " less than "),
    (">", r"(?<![\w>])>(?=[$€£]?\d)", " greater than "),
    ("#", r"#(?=\d)", " number "),
    ("/", rf"({_MEASURE})((?:/(?:{_PER})\b)+)", _rate),
    ("μ", r"μg\b", "mcg"),
    (".", r"(?<![\d.])\d++(?:\.\d++){2,}", lambda match: match[0].replace(".", " point ")),
    ("'", r"(?<=\d)'s\b", "s"),
    ("", r"(?<=[a-z])(?=\d)|(?<=\d)(?!(?:st|nd|rd|th)s?\b|s\b)(?=[a-z])|(?<=\d)[,:/'-]", " "),
]
