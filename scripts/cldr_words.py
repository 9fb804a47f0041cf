"""Writes each language's number words, units and months from Unicode CLDR, as unicode-rbnf and Babel hold it.

Run it after adding a language or upgrading either library. The words are stored because working them out
takes longer than scoring a test set, and Babel alone would be a third of a small install.
"""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import product

from babel import Locale
from unicode_rbnf import RbnfEngine
from unicode_rbnf.engine import RbnfError, RbnfSpecialRule, TextRulePart

from earmark.scoring.normalizers.languages.rules import CLDR_FOLDER, LANGUAGES

LOCALES = {
    "fr": ["fr", "fr_BE", "fr_CH"],
    "pt": ["pt", "pt_PT"],
    "sr": ["sr", "sr_Latn"],
    "yue": ["yue_Hans"],
}
ORDINAL_IS_A_WORD_APART = {"ja", "ko", "th", "vi", "yue_Hans", "zh"}
BASIC_NUMBERS = [*range(100), *range(100, 1000, 100)]
SCALES = [10**power for power in (2, 3, 4, 5, 6, 7, 8, 9, 12)]
# The normaliser writes these symbols out before their capitals are lost.
WRITTEN_OUT = {"milliwatt": "power-milliwatt", "megabit": "digital-megabit", "gigabit": "digital-gigabit"}
UNITS = {
    **{"%": "concentr-percent", "‰": "concentr-permille", "°": "angle-degree"},
    **{"°c": "temperature-celsius", "°f": "temperature-fahrenheit"},
    **{"km": "length-kilometer", "m": "length-meter", "cm": "length-centimeter", "mm": "length-millimeter"},
    **{"km²": "area-square-kilometer", "m²": "area-square-meter", "ha": "area-hectare"},
    **{"m³": "volume-cubic-meter", "l": "volume-liter", "ml": "volume-milliliter"},
    **{"kg": "mass-kilogram", "g": "mass-gram", "mg": "mass-milligram"},
    **{"km/h": "speed-kilometer-per-hour", "mph": "speed-mile-per-hour", "m/s": "speed-meter-per-second"},
    **{"h": "duration-hour", "min": "duration-minute"},
    **{"kw": "power-kilowatt", "mw": "power-megawatt", "gw": "power-gigawatt", "kwh": "energy-kilowatt-hour"},
    **WRITTEN_OUT,
    **{"ghz": "frequency-gigahertz", "mhz": "frequency-megahertz", "hz": "frequency-hertz"},
    **{"mb": "digital-megabyte", "gb": "digital-gigabyte", "tb": "digital-terabyte"},
}


class Words:
    """One language's tables. Each holds, under a value or a symbol, the ways to say it."""

    def __init__(self):
        self.tables = defaultdict(lambda: defaultdict(list))

    def add(self, table, key, form):
        if form and form not in self.tables[table][key]:
            self.tables[table][key].append(form)

    def counts(self, value):
        """The cardinal forms of a value, the longest first."""
        forms = [*self.tables["numbers"].get(value, ()), *self.tables["inflected"].get(value, ())]
        return sorted(forms, key=len, reverse=True)

    def as_json(self):
        # A form that counts is listed only as that.
        for plain, other in (
            ("numbers", "inflected"),
            *product(["scales"], ["inflected_scales", "ordinal_scales", "ordinals"]),
        ):
            for key, forms in self.tables[other].items():
                forms[:] = [form for form in forms if form not in self.tables[plain].get(key, ())]
        tables = {
            name: {key: "|".join(forms) for key, forms in table.items() if forms}
            for name, table in self.tables.items()
        }
        return json.dumps(tables, ensure_ascii=False, indent=0) + "\n"


def spelled(engine, ruleset, number):
    """The number in words, with a space wherever it may be parted. It is empty where CLDR has no words."""
    try:
        text = "".join(engine.iter_format_number(number, ruleset_name=ruleset))
    except RbnfError:
        return ""
    return "" if re.search(r"\d", text) else " ".join(re.sub("[-\u00ad\u200b]", " ", text).split())


def rulesets(engine) -> Iterator[tuple[str, str, str]]:
    """Each way to spell a number, with the tables for its words and for its scale words."""
    yield "spellout-numbering", "numbers", "scales"
    for name, ruleset in engine.rulesets.items():
        if (
            name.startswith("spellout-")
            and not ruleset.is_private
            and not re.search("numbering|financial|native(?!-attributive)|count", name)
        ):
            is_ordinal = "ordinal" in name
            if is_ordinal and engine.language in ORDINAL_IS_A_WORD_APART:
                continue
            yield name, *(("ordinals", "ordinal_scales") if is_ordinal else ("inflected", "inflected_scales"))


def add_numbers(words, engine):
    ways = list(rulesets(engine))
    for (ruleset, table, _), number in product(ways, BASIC_NUMBERS):
        words.add(table, number, spelled(engine, ruleset, number))
    for (ruleset, table, scale_table), scale, count in product(ways, SCALES, (1, 2, 3, 5, 11, 21)):
        text = spelled(engine, ruleset, count * scale)
        rest = next((text[len(form) :] for form in words.counts(count) if text.startswith(form)), None)
        if rest is None:
            # Such as "mille", which is not said as a count of thousands.
            if count <= 2 and (" " not in text or scale == 1000):
                words.add(table, count * scale, text)
        elif is_scale_word(words, rest, scale) and (scale > 100 or count < 10):
            if scale > 100 or table != "ordinals":
                words.add(scale_table, scale, rest.strip())
            if count == 1 and scale <= 1000:
                words.add(table, scale, rest.strip())
    add_leading_forms(words, engine)
    for (ruleset, table, _), number in product(ways, range(1, 11)):
        # After a hundred, an ordinal may take another form: "premier", but "cent unième".
        text = spelled(engine, ruleset, 100 + number) if table == "ordinals" else ""
        first, *rest = text.split() or [""]
        if rest and first in words.counts(100) and not text.endswith(tuple(words.counts(number))):
            words.add(table, number, rest[-1])


def is_scale_word(words, rest, scale):
    """Whether what follows a count is one word that multiplies it, unlike "ten thousand"."""
    smaller = tuple(
        form for value, forms in words.tables["scales"].items() if value < scale for form in forms
    )
    is_one_word = " " not in rest.strip() and not (rest.endswith(smaller) and not rest.startswith(" "))
    return is_one_word and (scale > 100 or rest.startswith(" "))


def add_leading_forms(words, engine):
    """Some numbers change before another: "cien" to "ciento uno", "ventuno" to "ventunmila"."""
    endings = [(1, rest, words.counts(rest)) for rest in (1, 80)]
    if 10_000 not in words.tables["scales"]:
        endings.append((1000, 0, words.tables["scales"][1000]))
    for number, (factor, rest, forms) in product(BASIC_NUMBERS[2:], endings):
        text = (
            spelled(engine, "spellout-numbering", number * factor + rest) if number >= 100 or not rest else ""
        )
        leading = next((text[: -len(form)].strip() for form in forms if text.endswith(form)), "")
        if leading not in words.counts(number):
            words.add("numbers", number, leading)


def add_signs(words, engine):
    kinds = {RbnfSpecialRule.NEGATIVE_NUMBER: "-", RbnfSpecialRule.IMPROPER_FRACTION: "."}
    for ruleset, _, _ in rulesets(engine):
        for kind, rule in engine.rulesets[ruleset].special_rules.items():
            if kind in kinds:
                text = "".join(part.text for part in rule.parts if isinstance(part, TextRulePart))
                words.add("signs", kinds[kind], text.strip(" \u200b"))


def add_units_and_months(words, locale):
    patterns = locale._data["unit_patterns"]  # Babel's own functions give one plural form at a time.
    for symbol, unit in UNITS.items():
        long, short = (patterns[unit].get(length, {}) for length in ("long", "short"))
        written = re.sub(r"\s*\{0\}\s*", "", short.get("other", ""))
        # In Slavic languages "other" is for fractions. A duration's short form is often a word of its own.
        for plural in ("many", "other", "one", "two", "few"):
            form = " ".join(long.get(plural, "").replace("{0}", " # ").split())
            if "#" in form and form.strip("# ").lower() != symbol:
                words.add("units", symbol, form.removeprefix("# "))
        is_local = re.search(r"(?=\w)[\u0370-\u1dff\u3000-\uffff]", written) and symbol not in WRITTEN_OUT
        if is_local and f"# {written}" not in long.values():
            words.add("symbols", symbol, written)
    per = locale._data["compound_unit_patterns"]["per"].get("long", {}).get("compound", "")
    if between := re.fullmatch(r"\{0\} (\w+) \{1\}", per):
        words.add("signs", "per", between[1])
    for context, month in product(("format", "stand-alone"), range(1, 13)):
        words.add("months", month, locale.months[context]["wide"][month])


def cldr_words(language):
    """The text of that language's file."""
    words = Words()
    for locale in LOCALES.get(language, [language]):
        engine = RbnfEngine.for_language(locale)
        add_numbers(words, engine)
        add_signs(words, engine)
        add_units_and_months(words, Locale.parse(locale))
    return words.as_json()


if __name__ == "__main__":
    for language in sorted(LANGUAGES):
        (CLDR_FOLDER / f"{language}.json").write_text(cldr_words(language), encoding="utf-8")
