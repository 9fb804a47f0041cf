"""Reads one language's rules: its own file, laid over its words from Unicode CLDR."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias

from earmark.scoring.normalizers.characters import fold
from earmark.scoring.normalizers.languages.spelling import respeller

_FOLDER = Path(__file__).parent
CLDR_FOLDER = _FOLDER / "cldr"
LANGUAGES = frozenset(path.stem for path in _FOLDER.glob("*.toml"))

Forms: TypeAlias = tuple[str, ...]
FormsByKey: TypeAlias = Mapping[str, Forms]


@dataclass(frozen=True)
class LanguageRules:
    """What a language's file may hold. There, `|` parts the forms of a list, the usual one first."""

    fillers: Forms = ()
    abbreviations: FormsByKey = field(default_factory=dict)
    """Each short form, with the ways to say it."""
    spellings: FormsByKey = field(default_factory=dict)
    """Each word, with its other spellings."""
    accents: Forms | None = None
    """Its own accented letters. Others, as in foreign names, lose their accents. With None, all keep them."""
    splits_compounds: bool = False
    """Whether compounds are so often split that a part of three letters counts. Elsewhere it takes four."""
    loose_prefixes: Forms = ()
    """The short words that people join to a long word or write apart, as with "не далеко"."""
    never_joined: Forms = ()
    """The words that mean something else as part of a compound."""
    letter_names: FormsByKey = field(default_factory=dict)
    """How each Latin letter of an acronym is written in the language's own script."""

    numbers: FormsByKey = field(default_factory=dict)
    """Each value as it is said in counting. A space marks where the form may be parted."""
    inflected: FormsByKey = field(default_factory=dict)
    """Its other cases and genders."""
    ordinals: FormsByKey = field(default_factory=dict)
    ordinal_stems: FormsByKey = field(default_factory=dict)
    """Where CLDR has no ordinals: the stems of those below 20 and of round ones. Each takes every ending."""
    ordinal_endings: Forms = ()
    scales: FormsByKey = field(default_factory=dict)
    """The words that multiply the number before them, such as "thousand"."""
    inflected_scales: FormsByKey = field(default_factory=dict)
    ordinal_scales: FormsByKey = field(default_factory=dict)
    denominators: FormsByKey = field(default_factory=dict)
    """The name of one part of a whole that has so many, then the name of several: "tercio|tercios"."""
    units_before_tens: Forms = ()
    """Where CLDR has the tens first: what joins the two in the other order, as in "pětadvacet"."""
    digits_in_codes: FormsByKey = field(default_factory=dict)
    """What a digit may be called in a telephone number, and nowhere else."""
    number_variants: FormsByKey = field(default_factory=dict)
    """A part of CLDR's number words, with what people also say in its place."""
    connectors: Forms = ()
    """What may stand between the parts of a number, as "and" does in "a hundred and one"."""
    between: Forms = ()
    """Where units come before tens: the word after which "two and twenty" is a range."""
    needs_connector: bool = False
    """Whether a last digit belongs to the hundreds or thousands before it only after a connector."""
    all_parts_ordinal: bool = False
    """Whether each part of an ordinal is one, as in "centésimo primero"."""
    number_suffixes: Forms = ()
    """What is joined to a number, in digits or in words: "1920er", "zwanzigjährig"."""
    ordinal_marks: Forms = ()
    """What makes digits an ordinal, as "e" does in "20e"."""
    ordinal_prefixes: Forms = ()
    """The same, before the digits, as in "ke-20"."""
    case_marks: Forms = ()
    """What may follow digits to show the case of a cardinal or an ordinal, as in "5-го"."""
    ordinal_dot: bool = False
    """Whether a full stop after digits may make them an ordinal."""
    unmarked_ordinals: bool = False
    """Whether plain digits may be an ordinal, as in "в 1990 году"."""
    times_with_point: bool = True
    """Whether 16.20 may be a time of day."""
    either_mark_groups: bool = False
    """Whether some countries group digits with a comma, though the usual mark is the point."""
    years_in_pairs: bool = False
    """Whether 2020 may be said as "twenty twenty"."""
    signs: FormsByKey = field(default_factory=dict)
    """How to say `-` (minus), `.` (decimal mark), `~` (range), `:` (score), `/`, `+`, `×`, `&`, `per`."""
    not_before_minus: Forms = ()
    """The words after which the word for minus is no sign, as in "al menos"."""
    notations: FormsByKey = field(default_factory=dict)
    """How to say a time (`:`, `:30`), a fraction, a decimal (`.`, `.5`), a price (`$`) or a `date`.

    In Chinese, a price is under its currency. In a time, `{m}` is the minutes with or without a leading zero,
    and `{mm}` always has it.
    """
    units: FormsByKey = field(default_factory=dict)
    """How to say each symbol. `#` stands for the number, where that does not come first."""
    symbols: FormsByKey = field(default_factory=dict)
    """Other ways to write each symbol."""
    unit_endings: Forms = ()
    """The case endings that a unit's name may take."""
    before_unit: Forms = ()
    """What may stand between a number and its unit, as in "un millón de euros"."""
    months: FormsByKey = field(default_factory=dict)
    counters: Forms = ()
    """Where words are not spaced: what shows that the numeral before it is a number."""
    not_numbers: Forms = ()
    """What looks like a number but is more often another word. It is scored as usual."""
    drops_last_scale: bool = False
    """Whether 15000 may be said without its thousands, as "一万五"."""
    year_words: Forms = ()
    """The words before which four digits are read one by one, as in "2011年"."""


@cache
def rules_of(language: str) -> LanguageRules:
    """The rules of one of `LANGUAGES`, with every word folded as text is."""
    import tomllib

    own = tomllib.loads((_FOLDER / f"{language}.toml").read_text(encoding="utf-8"))
    cldr = json.loads((CLDR_FOLDER / f"{language}.json").read_text(encoding="utf-8"))
    for name, table in cldr.items():
        added = own.get(name, {})
        own[name] = table | {key: f"{forms}|{table.get(key, '')}" for key, forms in added.items()}

    respell = respeller(language) or str

    def folded(text: str) -> str:
        return respell(fold(text, language))

    def read(value: Any) -> Any:
        if isinstance(value, dict):
            return {folded(key): read(forms) for key, forms in value.items()}
        if isinstance(value, str):
            return tuple(dict.fromkeys(filter(None, folded(value).split("|"))))
        return value

    return LanguageRules(**{name: read(value) for name, value in own.items()})
