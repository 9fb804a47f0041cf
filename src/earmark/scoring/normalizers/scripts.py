"""Which script each language is written in, and language tags as people write them."""

import re

# Script names are Unicode's. Each language is its code, then its other codes and English names.
_LANGUAGES = {
    "Latin": """
        en:eng:english af:afr:afrikaans az:aze:azerbaijani br:bre:breton bs:bos:bosnian
        ca:cat:catalan:valencian cs:ces:cze:czech cy:cym:wel:welsh da:dan:danish de:deu:ger:german:deutsch
        eo:epo:esperanto es:spa:spanish:castilian:español et:est:estonian eu:eus:baq:basque fi:fin:finnish
        fo:fao:faroese fr:fra:fre:french:français ga:gle:irish gl:glg:galician ha:hau:hausa haw:hawaiian
        hr:hrv:croatian ht:hat:haitian hu:hun:hungarian id:ind:indonesian ig:ibo:igbo is:isl:ice:icelandic
        it:ita:italian:italiano jw:jv:jav:javanese la:lat:latin lb:ltz:luxembourgish ln:lin:lingala
        lt:lit:lithuanian lv:lav:latvian mg:mlg:malagasy mi:mri:mao:maori ms:msa:may:zsm:malay mt:mlt:maltese
        nl:nld:dut:dutch:flemish nn:nno:nynorsk no:nb:nor:nob:norwegian oc:oci:occitan pl:pol:polish
        pt:por:portuguese:português ro:ron:rum:romanian:moldovan rw:kin:kinyarwanda sk:slk:slo:slovak
        sl:slv:slovenian sn:sna:shona so:som:somali sq:sqi:alb:albanian su:sun:sundanese sv:swe:swedish
        sw:swa:swh:swahili tk:tuk:turkmen tl:tgl:fil:tagalog:filipino tr:tur:turkish uz:uzb:uzbek
        vi:vie:vietnamese xh:xho:xhosa yo:yor:yoruba zu:zul:zulu""",
    "Cyrillic": """
        ru:rus:russian ba:bak:bashkir be:bel:belarusian bg:bul:bulgarian kk:kaz:kazakh ky:kir:kyrgyz
        mk:mkd:mac:macedonian mn:mon:mongolian tg:tgk:tajik tt:tat:tatar uk:ukr:ukrainian""",
    "Cyrillic Latin": "sr:srp:serbian",
    "Han": "zh:zho:chi:cmn:chinese:mandarin:中文 yue:cantonese",
    "Hiragana Katakana Han": "ja:jp:jpn:japanese:日本語",
    "Hangul": "ko:kor:korean:한국어",
    "Arabic": """
        ar:ara:arb:arabic fa:fas:per:persian:farsi ps:pus:pashto sd:snd:sindhi ug:uig:uyghur ur:urd:urdu""",
    "Hebrew": "he:iw:heb:hebrew yi:yid:yiddish",
    "Devanagari": "hi:hin:hindi mr:mar:marathi ne:nep:nepali sa:san:sanskrit",
    "Bengali": "bn:ben:bengali:bangla as:asm:assamese",
    "Armenian": "hy:hye:arm:armenian",
    "Ethiopic": "am:amh:amharic ti:tir:tigrinya",
    "Georgian": "ka:kat:geo:georgian",
    "Greek": "el:ell:gre:greek",
    "Gujarati": "gu:guj:gujarati",
    "Gurmukhi": "pa:pan:punjabi:panjabi",
    "Kannada": "kn:kan:kannada",
    "Khmer": "km:khm:khmer",
    "Lao": "lo:lao",
    "Malayalam": "ml:mal:malayalam",
    "Myanmar": "my:mya:bur:burmese:myanmar",
    "Oriya": "or:ori:ory:odia:oriya",
    "Sinhala": "si:sin:sinhala:sinhalese",
    "Tamil": "ta:tam:tamil",
    "Telugu": "te:tel:telugu",
    "Thai": "th:tha:thai",
    "Tibetan": "bo:bod:tib:tibetan",
}
_ROWS = [
    (row.split(":"), tuple(scripts.split())) for scripts, rows in _LANGUAGES.items() for row in rows.split()
]
_CODES = {name: names[0] for names, _ in _ROWS for name in names}

SCRIPTS: dict[str, tuple[str, ...]] = {names[0]: scripts for names, scripts in _ROWS}
"""Language code to the Unicode scripts that it is written in. The codes are those that Whisper uses."""

USUAL_LANGUAGE = {script: language for language, scripts in reversed(SCRIPTS.items()) for script in scripts}
"""Of each script: the first that the table lists under it."""

CHARACTER_SCORED = frozenset(
    {"Han", "Hiragana", "Katakana", "Hangul", "Thai", "Lao", "Khmer", "Myanmar", "Tibetan"}
)
"""Scripts whose words are not spaced, or not spaced the same way by all who write them."""


def language_code(tag: str | None) -> str | None:
    """The code for `en-US`, `ko_KR`, `EN`, `eng` or `English`. An unknown tag gives its first part."""
    first = re.split(r"[-_ (.]", (tag or "").strip().lower(), maxsplit=1)[0]
    return _CODES.get(first, first or None)


def known_language(tag: str | None) -> str | None:
    """None for a tag such as `auto`, `und` or a misspelt name. An ISO code counts, listed here or not."""
    code = language_code(tag) or ""
    return (
        code
        if re.fullmatch("[a-z]{2,3}", code) and code not in ("und", "mul", "unk", "zxx", "any", "xx")
        else None
    )


def is_character_scored(language: str | None) -> bool:
    """Whether the character error rate, not the word error rate, is this language's headline."""
    return not CHARACTER_SCORED.isdisjoint(SCRIPTS.get(language_code(language) or "", ()))
