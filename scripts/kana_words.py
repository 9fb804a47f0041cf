"""Writes the kanji that Japanese also spells in hiragana, from the CSV files of the IPA dictionary.

    python scripts/kana_words.py /usr/share/mecab/dic/ipadic     (Debian's mecab-ipadic)

A word is listed if the dictionary has it both ways, as the same part of speech. Its kana ending is left off.
So is a word that has more kana in one spelling than in another: 子ども and 子供, 危ない and 危い.
A second file gets the better-known places, with their names in katakana.
"""

import re
import sys
from collections import Counter, defaultdict
from itertools import permutations
from pathlib import Path

from rapidfuzz.distance import Postfix, Prefix

from earmark.scoring.normalizers.languages.other_spellings import KANA_FILE, PLACES_FILE, TO_HIRAGANA

KANA = re.compile("[ぁ-ゖ]")
KANJI_AND_ENDING = re.compile("([ぁ-ゖ]*)([一-鿿々](?:[ぁ-ゖ]*[一-鿿々])*)([ぁ-ゖ]*)")


def rows_of(path):
    return [line.split(",") for line in path.read_text(encoding="euc_jp", errors="replace").splitlines()]


def entries(folder):
    """Each word's spelling, reading and part of speech. Names are left out."""
    for path in sorted(folder.glob("*.csv")):
        for spelling, _, _, _, kind, subkind, _, _, conjugation, form, _, reading, *_ in rows_of(path):
            if subkind != "固有名詞" and form in ("*", "基本形"):
                yield spelling, reading.translate(TO_HIRAGANA), kind, conjugation


def partly_in_kana(words):
    """Each pair of spellings of one word where the second has no other kanji, cut to where they differ."""
    spellings, sounds = defaultdict(set), defaultdict(set)
    for spelling, reading, *grammar in words:
        if KANJI_AND_ENDING.fullmatch(spelling):
            spellings[reading, *grammar].add(spelling)
            sounds[spelling].add(reading)
    with_kana = {spelling[: kana.end() + 1] for spelling in sounds if (kana := KANA.search(spelling))}
    for (_, kind, _), group in spellings.items():
        for first, second in permutations(group, 2):
            start = Prefix.similarity(first, second)
            ending = Postfix.similarity(first[start:], second[start:])
            own, other = first[start : len(first) - ending], second[start : len(second) - ending]
            if not re.fullmatch("[ぁ-ゖ]+", other):
                continue
            # In 打砕く and 打ちくだく, ち is no part of 砕.
            if own and not KANA.search(own) and first[:start] + other[0] + own not in with_kana:
                yield own, other
            # Kana that end a spelling may be a particle, and those of 入れる make 入る another verb.
            elif not own and ending and start and (kind != "動詞" or len(sounds[first]) == 1):
                yield first[start - 1 : start + 1], second[start - 1 : start + len(other) + 1]


def kana_words(folder):
    words = list(entries(folder))
    in_kana = {word[1:] for word in words if word[0] == word[1]}
    found = defaultdict(set)
    for spelling, reading, *grammar in words:
        parts = KANJI_AND_ENDING.fullmatch(spelling)
        if (
            parts
            and (reading, *grammar) in in_kana
            and reading.startswith(parts[1])
            and reading.endswith(parts[3])
        ):
            found[parts[2]].add(reading[len(parts[1]) : len(reading) - len(parts[3])])
    # The adjective いい does not inflect, so it stands only for the whole of 良い.
    for spelling, reading, kind, _ in words:
        if (reading, kind, "形容詞・イイ") in in_kana and KANJI_AND_ENDING.fullmatch(spelling):
            found[spelling].add(reading)
    for shorter, longer in partly_in_kana(words):
        found[shorter].add(longer)
    return found


def places(folder):
    """The places in kanji that cost less than most do, which means that the dictionary's corpus had them."""
    rows = rows_of(folder / "Noun.place.csv")
    [(usual_cost, _)] = Counter(int(row[3]) for row in rows).most_common(1)
    found = defaultdict(set)
    for spelling, _, _, cost, *_, sounds in rows:
        if int(cost) < usual_cost and re.fullmatch("[一-鿿]{2,4}", spelling):
            found[spelling].add(sounds)
    return found


def write(path, found):
    lines = (f"{kanji} {' '.join(sorted(kana))}\n" for kanji, kana in sorted(found.items()))
    path.write_text("".join(lines), encoding="utf-8")


if __name__ == "__main__":
    write(KANA_FILE, kana_words(Path(sys.argv[1])))
    write(PLACES_FILE, places(Path(sys.argv[1])))
