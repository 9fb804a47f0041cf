import json
import random
import runpy
import subprocess
import sys
from pathlib import Path

import pytest
from num2words import num2words

import earmark
from earmark.scoring.normalizers.languages.rules import CLDR_FOLDER, LANGUAGES, rules_of
from earmark.scoring.scorer import Scorer

ROOT = Path(__file__).parents[2]

# The first form of a row matches each of the others, on either side.
MATCH = """
de | 1,5 Mio. € | eins Komma fünf Millionen Euro | 1.500.000 € | anderthalb Millionen Euro
de | 2,50 € | zwei Euro fünfzig | € 2,50
de | am 03.05.2020 | am dritten Mai zweitausendzwanzig | am 3.5.2020
de | um 16:20 Uhr | um sechzehn Uhr zwanzig | um 16.20 Uhr
de | -5 °C | minus fünf Grad
de | zwischen 2 und 20 | zwischen zwei und zwanzig
de | 0171 234567 | null eins sieben eins zwei drei vier fünf sechs sieben | 0171234567
de | 53-jährige | dreiundfünfzigjährige
de | z. B. die Software-Firma | ähm zum Beispiel die Softwarefirma
de | 5 km², 2 Seen | 5 km2, 2 Seen | fünf Quadratkilometer, zwei Seen
de | der M2 fährt 5 km, 2 Stunden | der M zwei fährt fünf Kilometer, zwei Stunden
ja | 5km2 | 五平方キロメートル
de | 8:30-9:30 Uhr | acht Uhr dreißig bis neun Uhr dreißig
de | 5 € - 10 € | 5€-10€ | fünf Euro bis zehn Euro
de | 0,50 € | fünfzig Cent
de | 2019/2020 | zweitausendneunzehn zweitausendzwanzig
fr | il y en a vingt. Deux partent | il y en a 20. 2 partent | il y en a vingt deux partent
fr | 2,5 kg | deux kilos et demi
de | 3,99 Euro | drei Euro neunundneunzig
de | um 15:30 Uhr | um halb vier
de | 2,5 Mio. € | zweieinhalb Millionen Euro
de | 10-20 Tage | zehn bis zwanzig Tage | zehn zwanzig Tage
de | 030 123-4567 | 0301 234 567 | null drei null eins zwei drei vier fünf sechs sieben
de | PIN 1234 | PIN eins zwei drei vier | PIN 1 2 3 4
fr | 06.12.34.56.78 | 06 12 34 56 78 | zéro six douze trente-quatre cinquante-six soixante-dix-huit
fr | 2 M€ | deux millions d'euros
it | l'80% dell'11 marzo | l'ottanta per cento dell'undici marzo
es | 3,141 | tres coma ciento cuarenta y uno | tres mil ciento cuarenta y uno
ru | 8 800 555 35 35 | восемь восемьсот пятьсот пятьдесят пять тридцать пять тридцать пять
ru | г-жа | госпожа
pl | o 15:30 | o piętnastej trzydzieści
tr | 3,5 milyon | üç buçuk milyon
zh | 3-5km | 三到五公里 | 三公里到五公里
zh | 2:05 | 两点零五分
zh | 10%-20% | 百分之十到百分之二十 | 百分之十到二十
zh | 1914-1918年 | 一九一四到一九一八年
ko | 2~3명 | 두세 명 | 두에서 세 명 | 두 명에서 세 명
th | 14.30 น. | สิบสี่นาฬิกาสามสิบนาที
fr | le 1er mai | le premier mai | le 1 mai
fr | XXe siècle | vingtième siècle | 20ème siècle
fr | 9h05 | neuf heures cinq | 9:05
fr | 1990 | dix-neuf cent quatre-vingt-dix | mille neuf cent nonante
fr | 100 % | cent pour cent
fr | le 10e km | le dixième km
es | 221 | doscientas veintiuna | doscientos veintiún
es | entre 2000 y 3000 | entre dos mil y tres mil
es | 100 segundos | cien segundos
es | 3:15 | tres y cuarto | tres quince
pt | R$ 1.250,50 | mil duzentos e cinquenta reais e cinquenta centavos
ru | в 2005 г. | в две тысячи пятом году
ru | недалеко | не далеко
ru | 0,05 | ноль целых пять сотых
ru | 5% | пять процентов | пяти процентах
pl | 21 maja | dwudziestego pierwszego maja
tr | %20 | yüzde yirmi
tr | 1990'da | bin dokuz yüz doksanda
id | abad ke-20 | abad kedua puluh
nl | 1987 | negentien zevenentachtig
hi | 1,50,000 | एक लाख पचास हज़ार | डेढ़ लाख
hi | हिन्दी यहाँ गयी | हिंदी यहां गई
ml | അവൻ | അവന്\u200d
vi | 2005 | hai nghìn không trăm linh năm | hai ngàn lẻ năm
vi | 100 năm | một trăm năm
vi | hoá thuỷ lý | hóa thủy lí
zh | 2200 | 两千两百 | 二千二百 | 两千二
zh | 2011年 | 二〇一一年 | 两千零一十一年
zh | 下午3:30 | 下午三点半 | 下午3点30分
zh | 我们在这里 | 呃我們在這裡
ja | 35,000円 | 三万五千円 | 3万5000円
ja | 全て | えーとすべて
ko | 3:30 | 세 시 삼십 분
th | 101 กม. | ร้อยเอ็ดกิโลเมตร
th | 5 มิถุนายน | ห้ามิถุนายน
es | 5 mW | cinco milivatios | 5mW
ru | 5 МВт | пять мегаватт
es | 1,250 | mil doscientos cincuenta | uno coma doscientos cincuenta
es | 9:05 | nueve y cinco | nueve cero cinco | 9.05
es | 9-5 | nueve cinco
es | 29¾ | veintinueve y tres cuartos
es | 3 euros, 20 personas | tres euros veinte personas
sv | 20:15 | tjugo femton | 20.15
zh | 20、1 | 二十、一 | 二十一 | 20,1 | 二十、1
de | 1 1/2 | anderthalb | eineinhalb | 1,5 | 1½
pt | 2½ | dois e meio | dois meio
ru | до н. э. | до нашей эры | до н.э.
ru | дал 25 | э, дал двадцать э пять
vi | UBND TP.HCM | ủy ban nhân dân thành phố Hồ Chí Minh
de | 5 €/kg | fünf Euro pro Kilo
fr | 5 mg/l | cinq milligrammes par litre
fr | qu'« une seule » | qu'une seule
cs | 25 a 21. | pětadvacet a jednadvacátý
pt | 3661 | três meia meia um
tr | 14.30'da | on dört otuzda | 14:30'da
zh | 3.5元 | 三块五 | 三点五元
es | antiincendios | antincendios
ja | 子供の受付 | 子どもの受付 | こどもの受付
ja | ギュッと | ぎゅっと
ja | Googleのserver | グーグルのサーバー
ja | TokyoとOsakaとHokkaidoのChiba | 東京と大阪と北海道の千葉
ja | 良い天気 | いい天気
th | ใช้ computer ที่ London | ใช้คอมพิวเตอร์ที่ลอนดอน
th | download จาก Google Play | ดาวน์โหลดจากกูเกิลเพลย์
ko | Netflix meeting에서 | 넷플릭스 미팅에서
ko | 런던(London)에서 | 런던에서
"""
# No two forms of a row match.
DIFFER = """
de | 13 | drei zehn | 31 | dreizehnte
de | 12:30 | 1230
de | 3 Kinder | dritte Kinder
de | 5 km 2 | 5 km²
de | 2.30 Liter | halb drei Liter
fr | vingt-deux | 20 2
de | 3 x 4 | 3 10 4
de | 10-20 | 10:20 | 1020
de | 1000-2000 | 10002000
de | 15:30 | 3:30
de | eins zwei drei vier | tausendzweihundertvierunddreißig | 1235
zh | 3:05 | 3.5
zh | 3.15 | 三点一刻
de | mit Tag | Mittag
fr | un | une
fr | vingt et un | vingt et une | vingt
fr | l'a | la
es | doscientos treinta | doscientas treinta
es | 5 y 10 | 5 10
pt | dois | duas
ru | двадцать пять | двадцати пяти | двадцать пятый
ru | несколько | не сколько
ru | пять и шесть | пять целых шесть
ru | 0,5 | ноль целых пять сотых
tr | onlar | 10
zh | 20-1 | 21
zh | 105 | 一百五
ja | 橋を | 箸を
de | 5 mW | 5 MW | 5 Mb | 5 MB
ru | 5 мВт | 5 МВт
zh | 5mW | 5MW
es | 1,250 | 1250 | 1,25
es | 1-5 | 1:05
es | 9-5 | 9:05
pt | 7-30 | 7:30
sv | 2015 | 20:15
zh | 20 1 | 21
ja | 3、10 | 30
ko | 100 50 | 150
th | 20,2 | 22
es | reemitir | remitir
ja | 入る | 入れる
ja | bill | ビール
ja | desk | ディスク
ja | Osaka | 京都
ja | 良く | いく
th | London | ลินดอน
th | kong | คิง | ของ
th | online | ออนไลท์
ko | model | 모텔
ko | 런던(Paris) | 런던
"""
# What the quick ways through many pairs must not pass over.
IN_CONTEXT = """
fr | qu'on a 10 000 € (rires) à Xi'an | qu on a 10000 € à Xi'an | qu' on a 10'000 € [bruit] à Xi'an
fr | le Wi-Fi de l'UE à Xi'an | le wifi de l'UE à Xi'an | le Wi-Fi de l'UE à Xian
de | 2 Tage und dann zwei Wochen | zwei Tage und dann 2 Wochen
th | เด็กๆ ดู TV | เด็กเด็กดู TV | เด็กๆ ดูทีวี
"""


def counts(references, hypotheses, language):
    return Scorer().prepare(references, [language] * len(references)).count(hypotheses).mixed


@pytest.mark.slow
def test_readings_match_and_others_do_not():
    for table, must_match in (MATCH, True), (DIFFER, False):
        for row in table.strip().split("\n"):
            language, *forms = row.split(" | ")
            pairs = [
                (a, b) for a in forms for b in forms if a != b and (forms[0] in (a, b) or not must_match)
            ]
            errors = counts(*zip(*pairs, strict=True), language).errors
            assert [pair for pair, n in zip(pairs, errors, strict=True) if (n == 0) != must_match] == []


@pytest.mark.slow
def test_many_pairs_count_as_each_does_alone():
    for row in (MATCH + DIFFER.lstrip() + IN_CONTEXT.lstrip()).strip().split("\n"):
        language, first, *others = row.split(" | ")
        references, hypotheses = [first] * len(others) + others, others + [first] * len(others)
        alone = [counts([a], [b], language).errors[0] for a, b in zip(references, hypotheses, strict=True)]
        assert counts(references * 30, hypotheses * 30, language).errors.tolist() == alone * 30, row


@pytest.mark.parametrize(
    ("language", "right", "wrong", "size"),
    [
        ("es", "1987 %|mil novecientos ochenta y siete por ciento", "52 %|cincuenta y dos por ciento", 3),
        ("es", "10-20|diez a veinte", "10-30|diez a treinta", 3),
        ("es", "3:1|tres a uno", "3:2|tres a dos", 3),
        ("es", "47110|cuatro siete uno uno cero", "47120|cuatro siete uno dos cero", 1),
        ("es", "3,99 €|tres euros con noventa y nueve", "4,05 €|cuatro euros con cinco céntimos", 2),
        ("es", "3/4|tres cuartos", "2/5|dos quintos", 1),
        ("es", "2,5 kilos|dos kilos y medio", "3 1/2 kilos|tres y medio kilos", 2),
        ("nl", "1987|negentien zevenentachtig", "1886|achttien zesentachtig", 1),
    ],
)
def test_a_number_weighs_the_same_however_either_side_wrote_it(language, right, wrong, size):
    found = counts([each for each in right.split("|") for _ in range(2)], wrong.split("|") * 2, language)
    assert (found.size.tolist(), found.errors.tolist()) == ([size] * 4, [1] * 4)


@pytest.mark.slow
def test_a_long_list_of_numbers_matches_its_words():
    generator = random.Random(0)
    numbers = [generator.randrange(2, 6) for _ in range(80)]
    digits = " ".join(f"{number} km" for number in numbers)
    words = " ".join(f"{num2words(number, lang='de')} Kilometern" for number in numbers)
    assert counts([digits, words], [words, digits], "de").errors.tolist() == [0, 0]


# num2words misspells 18 in Italian and a last one before "thousand" in Arabic and Turkish.
@pytest.mark.slow
@pytest.mark.parametrize(
    "language",
    "ar ca cs da de es fa fi fr he hu id it ja kk ko lt lv nl no pl pt ro ru sk sr sv th tr uk vi".split(),
)
def test_generated_numbers_match_their_own_words_only(language):
    generator = random.Random(0)
    numbers = sorted(
        {*range(101), *(generator.randrange(10**size) for size in range(3, 10) for _ in range(20))}
    )
    numbers = [n for n in numbers if {"ar": "01", "it": "18", "tr": "1"}.get(language, "-") not in str(n)]
    words = [num2words(number, lang={"kk": "kz"}.get(language, language)) for number in numbers]
    digits = list(map(str, numbers))
    for references, hypotheses in (digits, words), (words, digits):
        assert not counts(references, hypotheses, language).errors.any()
        for shift in 1, 10:
            assert counts(references, hypotheses[shift:] + hypotheses[:shift], language).errors.all()


@pytest.mark.slow
@pytest.mark.parametrize("language", sorted(LANGUAGES))
def test_any_text_normalises_and_links(language):
    generator, rules = random.Random(0), rules_of(language)
    tables = rules.numbers, rules.scales, rules.ordinals, rules.signs, rules.units, rules.abbreviations
    words = [f"{form} " for table in tables for key, forms in table.items() for form in (key, *forms[:1])]
    pieces = [*"0125-.,:/%$°~'²½x{", "00", "2020", "1" * 25, "km", *" " * 8]

    def text():
        return "".join(generator.choice(generator.choice([pieces, words])) for _ in range(8))

    references, hypotheses = ([text() for _ in range(60)] for _ in range(2))
    prepared = Scorer().prepare(references, [language] * 60)
    assert not prepared.count(references).words.errors.any()
    for index, line in enumerate(prepared.count(hypotheses).hyps):
        assert line == " ".join(line.split()) and not {*line} & {*"\ue000\ue001\ue002\ue003\ue004"}
        assert len(prepared.link(index, hypotheses[index], line.split()).first) == len(line.split())


def test_a_number_links_to_its_words():
    text = "Son dos mil cinco euros"
    prepared = Scorer().prepare([text], ["es"])
    tokens = prepared.link(0, text, prepared.texts[0].split())
    assert [tokens.spelling(at, at + 1) for at in range(3)] == ["Son", "dos mil cinco", "euros"]


def fleurs(data, language, system):
    def rows(name):
        return map(json.loads, (data / f"fleurs-hyps/{language}/{name}.jsonl").read_text().splitlines())

    hypotheses = {row["id"]: row["pred_text"] for row in rows(system)}
    return zip(*((row["text"], hypotheses[row["id"]]) for row in rows("reference")), strict=True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("language", "system", "respelled"),
    [
        *[(code, "deepgram", rate) for code, rate in {"de": 6.54, "es": 3.5, "fr": 6.59, "pt": 5.3}.items()],
        *[
            (code, "deepgram", rate)
            for code, rate in {"ru": 4.37, "vi": 7.15, "th": 9.34, "zh": 6.99}.items()
        ],
        ("zh", "whisper1", 6.93),
    ],
)
def test_rates_are_no_higher_than_with_integers_and_script_respelled(data, language, system, respelled):
    references, hypotheses = fleurs(data, language, system)
    prepared = Scorer().prepare(references, [language] * len(references))
    tally = prepared.count(hypotheses)
    assert (
        respelled - 1.5
        < 100 * (tally.chars if prepared.is_by_character else tally.words).rate
        < respelled + 0.3
    )


@pytest.mark.slow
@pytest.mark.parametrize("language", ["de", "zh"])
def test_one_long_recording_counts_as_its_clips_do(data, language):
    references, hypotheses = fleurs(data, language, "deepgram")
    whole = counts([" ".join(references)], [" ".join(hypotheses)], language)
    assert abs(whole.errors.sum() - counts(references, hypotheses, language).errors.sum()) <= 2


@pytest.mark.slow
def test_the_stored_words_are_those_of_cldr():
    cldr_words = runpy.run_path(str(ROOT / "scripts/cldr_words.py"))["cldr_words"]
    for language in "de", "ru", "zh":
        assert cldr_words(language) == (CLDR_FOLDER / f"{language}.json").read_text(encoding="utf-8")


def test_the_docs_list_every_language():
    page = (ROOT / "docs/languages.md").read_text(encoding="utf-8")
    assert [code for code in LANGUAGES if f"`{code}`" not in page] == []


@pytest.mark.slow
def test_a_language_loads_no_others_data():
    script = """import sys, earmark
from earmark.scoring.normalizers.languages.rules import rules_of
assert earmark.score("32 Wochen", "zweiunddreißig Wochen", language="de").systems[0].wer == 0
assert rules_of.cache_info().currsize == 1
assert not {"opencc", "unicode_rbnf", "babel", "numba"} & sys.modules.keys()"""
    subprocess.run([sys.executable, "-c", script], check=True)


def test_errors_with_digits_are_counted_where_there_are_no_number_rules():
    texts = "nina miaka 25 leo asubuhi", "nina miaka ishirini na tano leo jioni"
    notes = [note for code in ("sw", "es") for note in earmark.score(*texts, language=code).notes]
    assert (
        sum("'sw'" in note and "3 of 4" in note for note in notes)
        == sum("digits" in note for note in notes)
        == 1
    )


@pytest.mark.slow
def test_known_pairs_in_other_languages(data):
    rows = [
        line.split("\t") for line in (data.parent / "cases/text-pairs.tsv").read_text("utf-8").splitlines()
    ]
    for language, _, reference, hypothesis, must in rows[1:]:
        if language != "en":
            errors = counts([reference], [hypothesis], language).errors[0]
            assert (errors == 0) == (must == "match"), reference


@pytest.mark.slow
@pytest.mark.parametrize("language", [*sorted(LANGUAGES), "sw", "ta"])
def test_many_clips_count_as_each_does_alone(language):
    references = [f"kato {number} mirsu lepan" for number in range(300)]
    hypotheses = [f"kato {number + number % 2} mirsulepan dovi" for number in range(300)]

    def errors(first, stop):
        prepared = Scorer().prepare(references[first:stop], [language] * (stop - first))
        return prepared.count(hypotheses[first:stop]).words.errors.tolist()

    assert errors(0, 300)[:10] == [errors(at, at + 1)[0] for at in range(10)]
