import json
import unicodedata

import pytest
import regex
from rapidfuzz.distance import Levenshtein

from earmark.scoring.normalizers import (
    get_normalizer,
    guess_language,
    guess_languages,
    is_character_scored,
    known_language,
    language_code,
)
from earmark.scoring.normalizers.scripts import SCRIPTS

SAME = f"""
hi | मेरा दिल। | मेरा दिल
hi | \u0958िला | \u0915\u093cिला
hi | १२३ | 123
th | สวัสดี\u200bครับ | สวัสดีครับ
ar | كَتَبَ الوَلَدُ | كتب الولد | كتـــب الولد؟
ar | ﻻ | لا
ar | ٣٫٥ | 3.5
fa | مي\u200cروم | می\u200cروم | میروم
he | שָׁלוֹם | שלום
he | צה״ל | צה"ל | צהל
tr | İSTANBUL | istanbul | I\u0307stanbul
tr | ISPARTA | ısparta
de | İzmir | izmir
de | Straße | STRASSE | strasse | STRAẞE
de | „Ja“, sagte er. | ja sagte er
de | 1.000,5 | 1000,5 | 1 000,5
de | 3,5 % | 3.5%
fr | l’homme, n'est-ce pas ? | l'homme n'est ce pas
fr | 10\u202f000 € | 10000€
el | ΟΔΟΣ | οδος | οδοσ
ru | ещё | еще
ro | şi | și
ja | ＡＢＣ１２３、ｶﾞｽ。 | abc123 ガス
zh | 1,000元 | 1000元
ko | {unicodedata.normalize("NFD", "한국어")} | 한국어 | [음악] 한국어 (웃음)
ko | 2011년 | 이천십일년
ko | 15m | 15미터 | 십오미터
ko | 19명 | 열아홉명
ko | 3개월 | 삼개월
ko | 10,000원 | 1만원 | 만원
ko | 3.5% | 삼점오퍼센트
es | 1.000 | 1,000 | 1000
de | 1'000 | 1000
fr | cœur | coeur | CŒUR
fr | qu' il l’ aime | qu'il l'aime
th | น้ำ | น\u0e49\u0e4d\u0e32 | น\u0e4d\u0e49\u0e32
ko | 6월 10월 | 유월 시월
ko | 16월 | 십육월
ko | 1번째 | 첫번째
ko | 010-1234-5608 | 공일공 일이삼사 오육공팔
es | ¿Qué? ¡Sí! | qué sí | \ufeffqué s\u00adí
"""

DIFFERENT = """
hi | मेरा दिल | मेरी दाल | मर दल
th | ไม่ | ไม้ | ไม
ar | أن | إن
tr | sık | sik
de | Maße | Masse
de | schon | schön
de | 1,000 | 1.000 | 1
de | 3,5 | 35 | 3 5 | -3,5 | 3,5 % | 3,5 € | 3/5 | 3:5
de | um zehn | zehn
de | die ten | die 10
fr | on a | 1 a | on à
es | año | ano
el | πότε | ποτέ
ru | мой | мои
vi | ma | má | mà | mả | mã | mạ
ja | かき | かぎ | カキ
ja | ビル | ビール
ko | 12 | 21 | 102 | 1.2 | 012 | -12
ko | 위원회(CEP) | 위원회
zh | 气温-5度 | 气温 5度
xx | 1,000 | 1.000 | 1000
"""


def forms(row):
    language, *texts = (part.strip() for part in row.split("|"))
    return get_normalizer("auto").normalize_all(texts, language)


@pytest.mark.parametrize("row", SAME.strip().split("\n"))
def test_same(row):
    assert len(set(forms(row))) == 1, forms(row)


@pytest.mark.parametrize("row", DIFFERENT.strip().split("\n"))
def test_different(row):
    assert len(set(forms(row))) == row.count("|"), forms(row)


@pytest.mark.parametrize("name", ["auto", "basic"])
@pytest.mark.parametrize("text", ["मेरा दिल", "น้ำ ที่นี่", "오늘 날씨가 좋다", "தமிழ் மொழி"])
def test_words_with_marks_stay_whole(name, text):
    assert get_normalizer(name).normalize_all([text], guess_language(text)) == [text]


@pytest.mark.parametrize(
    ("text", "language"),
    [
        *[
            (text, "en")
            for text in [
                "35mm lens",
                "oh no",
                "21",
                "um",
                "die hard",
                "Los Angeles",
                "a naïve café",
                "it’s late",
                "the de la Cruz family",
                "Rio de Janeiro",
                "La La Land",
                "5 µm",
                "£5",
                "Zoë Müller is here with us",
            ]
        ],
        ("Wir treffen uns um zehn", "de"),
        ("die Kinder sind da", "de"),
        ("on ne sait pas", "fr"),
        ("el perro come en la casa", "es"),
        ("um dia de sol", "pt"),
        ("IŞIK çok güzel", "tr"),
        ("오늘 meeting 있어요", "ko"),
        (unicodedata.normalize("NFD", "한국어"), "ko"),
        ("我用iPhone打电话", "zh"),
        ("東京都の天気", "ja"),
        ("สวัสดี", "th"),
        ("मेरा दिल", "hi"),
        ("привет", "ru"),
        ("the word 猫 means cat in Chinese", "en"),
        ("sí", None),
        ("", None),
    ],
)
def test_guess_language(text, language):
    assert guess_language(text) == language


@pytest.mark.parametrize(
    ("most", "odd", "language"),
    [
        ("wir sind nicht da", "um acht", "de"),
        ("wir sind nicht da", "was nun", "de"),
        ("wir sind nicht da", "this is the end", "en"),
        ("wir sind nicht da", "ce n'est pas vous", "fr"),
        ("오늘 날씨가 좋다", "3", "ko"),
        ("오늘 날씨가 좋다", "play music", "en"),
        ("this is the end", "um acht", "en"),
    ],
)
def test_a_few_plain_words_take_the_language_of_their_set(most, odd, language):
    assert guess_languages([most] * 8 + [odd])[-1] == language


@pytest.mark.parametrize(
    ("odd", "language"),
    [
        ("Um, José García, 25.", "en"),
        ("2 café lattes, 1 crème brûlée", "en"),
        ("São Paulo, 3 nights", "en"),
        ("Play Beyoncé Déjà Vu", "en"),
        ("Los Angeles, Las Vegas, 2 adults", "en"),
        ("el perro come en la casa", "es"),
        ("C’est très bien", "fr"),
        ("danke", "de"),
        ("привет", "ru"),
    ],
)
@pytest.mark.parametrize("most", ["what is the weather", "lights on"])
def test_names_do_not_take_a_clip_out_of_an_english_set(most, odd, language):
    guesses = guess_languages([most] * 20 + [odd])
    assert guesses[-1] == language
    assert language != "en" or set(guesses) == {"en"}


def test_accents_still_count_in_a_set_that_is_not_mostly_english():
    assert guess_languages(["this is the end", "el niño"] * 3) == ["en", "es"] * 3


def test_a_set_in_two_languages_lends_neither():
    assert guess_languages(["wir sind nicht da", "this is the end"] * 4 + ["lights on"])[-1] == "en"


def rows(path):
    return [json.loads(line) for line in path.read_text("utf-8").splitlines()]


def test_guesses_real_text(data):
    clips = rows(data / "multilingual/multilingual.jsonl")
    assert [guess_language(clip["text"]) for clip in clips] == [clip["language"] for clip in clips]
    english = (data / "librispeech-hyps/fbai-is21/test-other.ref.tsv").read_text("utf-8").splitlines()
    assert [line for line in english if guess_language(line.split("\t")[1]) != "en"] == []


def test_spelling_korean_numbers_out_is_not_punished(data):
    folder = data / "korean/fleurs-hyps"
    references = {row["id"]: row["text"] for row in rows(folder / "reference.jsonl")}

    def errors(name, system):
        pairs = ([references[row["id"]], row["text"]] for row in rows(folder / f"{system}.jsonl"))
        lines = (get_normalizer(name).normalize_all(pair, "ko") for pair in pairs)
        return sum(Levenshtein.distance(a.replace(" ", ""), b.replace(" ", "")) for a, b in lines)

    assert errors("auto", "deepgram") < 0.8 * errors("basic", "deepgram")
    assert errors("auto", "openai") <= errors("basic", "openai")


@pytest.mark.parametrize("tag", ["en", "en-US", "en_GB.UTF-8", "EN", "eng", " English ", "English (US)"])
def test_language_tags(tag):
    assert language_code(tag) == known_language(tag) == "en"
    assert get_normalizer("auto").normalize_all(["twenty one"], tag) == ["21"]


@pytest.mark.parametrize("tag", ["auto", "multi", "und", "Unknown", "englsh", "", None])
def test_a_tag_that_names_no_language(tag):
    assert known_language(tag) is None


def test_character_scored():
    assert all(
        map(is_character_scored, ["ko_KR", "Japanese", "zh-Hant-TW", "cmn_hans_cn", "yue", "tha", "km"])
    )
    assert not any(map(is_character_scored, ["en", "hi", "vi", "xx", "", None]))


def test_script_names_are_unicodes():
    every_character = "".join(map(chr, range(0xD7A4)))
    assert all(
        regex.search(rf"\p{{Script={name}}}", every_character) for name in set().union(*SCRIPTS.values())
    )


def test_an_iso_code_that_is_not_listed_is_not_taken_for_english():
    assert known_language("kab") == "kab"
