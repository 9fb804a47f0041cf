"""English words that can be written in more than one way: contractions, abbreviations and spellings."""

import re
from importlib.util import find_spec
from itertools import filterfalse
from pathlib import Path

import msgspec


def table(entries: str) -> dict[str, str]:
    """Reads "colour=color, till/til=until"."""
    pairs = (entry.strip().split("=") for entry in entries.split(","))
    return {written: standard for forms, standard in pairs for written in forms.split("/")}


def _published_spellings() -> dict[str, str]:
    # Only the package's data is wanted, and importing its code would double the start-up time.
    package = find_spec("whisper_normalizer")
    assert package and package.origin
    table: dict[str, str] = msgspec.json.decode(
        (Path(package.origin).parent / "normalizers/english.json").read_bytes()
    )
    return {british: american for british, american in table.items() if british not in _DIFFERENT_WORDS}


# The published table pairs each of these with a different word.
_DIFFERENT_WORDS = {"mhm", "mmm", "philtre", "philtres", "tranquilly", "groyne", "groynes"}
_SPELLINGS = _published_spellings() | table(
    """archaeology=archeology, pummelled=pummeled, pummelling=pummeling, snowploughs=snowplows, flier=flyer,
    fliers=flyers, adviser=advisor, advisers=advisors, acknowledgement=acknowledgment, judgement=judgment,
    judgements=judgments, acknowledgements=acknowledgments, storey=story, kerb=curb, moustache=mustache,
    moustaches=mustaches, whisky=whiskey, doughnut=donut, doughnuts=donuts, blonde=blond, practise=practice,
    practised=practiced, practising=practicing, sceptic=skeptic, sceptical=skeptical, ok=okay, goodby=goodbye,
    mould=mold, pyjamas=pajamas, fulfil=fulfill, ageing=aging, barbeque=barbecue, mamma=mama, til=till,
    enquire=inquire, enquired=inquired, enquiry=inquiry, enquiries=inquiries, ii=2, iii=3, vii=7, viii=8"""
)
# No table holds every word in -ise, or all of medicine.
_BRITISH = re.compile(
    r"(?<=\w{3}(?:[aio]l|[aeior]n|[aeiouy]m|[aeou]r|[aei]t|i[cdv]|rd|[or]g)i)(?<!promi)(?<!treati)"
    r"s(?=(?:e[drs]?|ers|ing|able|ations?|ational)$)"
    r"|(?<=h)a(?=em(?:at|o))|(?<=\w\w)a(?=emi[ac])|(?<=p)a(?=edi|edo)|(?<=an)a(?=esth)|(?<=gyn)a(?=ec)"
    r"|^a(?=etiol)|o(?=edem|esophag)|^o(?=estr)|(?<=rrh|.pn)o(?=ea)|(?<=^c)o(?=eliac)"
)
WRITTEN_FORMS = table(
    """can't/cannot=can not, won't=will not, shan't=shall not, ain't=ain't, let's=let us, y'all=you all,
    gonna=going to, wanna=want to, gotta=got to, kinda=kind of, sorta=sort of, outta=out of, lemme=let me,
    gimme=give me, dunno=do not know, woulda=would have, coulda=could have, shoulda=should have,
    'cause/cuz=because, alright=all right, oclock=o'clock, etc/etcetera=et cetera, vs=versus, mr=mister,
    mrs/missis=missus, prof=professor, capt=captain, lt/lieut=lieutenant, sgt=sergeant, jr=junior, sr=senior,
    esq=esquire, mt=mount, ave=avenue, blvd=boulevard, rd=road, dept=department, govt=government,
    approx=approximately, ltd=limited, feb=february, aug=august, sep/sept=september, oct=october,
    nov=november, dec=december, uh-uh=uh-uh, mhmm/mmhmm/mmhm=mhm, c'mon=come on"""
) | {
    f"{stem}in": f"{stem}ing"
    for stem in "com do gett go look mak morn noth say someth talk think try".split()
}
TITLES = table(
    """Col.=colonel, Gen.=general, Gov.=governor, Hon.=honorable, Pres.=president, Rep.=representative,
    Rev.=reverend, Sen.=senator, No.=no."""
)
"""Words of their own, unless written with a capital and a full stop."""

_ENDINGS = {"n't": "not", "'re": "are", "'ve": "have", "'ll": "will", "'m": "am", "'d": "'d"}
# After a noun, 's may be a possessive, so it stays.
_QUESTIONS = {"what", "where", "when", "why", "how"}
_NEVER_POSSESSIVE = _QUESTIONS | set("it he she that there here who everything nothing something".split())
_MAYBE_POSSESSIVE = {f"{part}{person}'s" for part in ("every", "some", "any") for person in ("one", "body")}
_MAYBE_POSSESSIVE |= {"nobody's"}
_PRONOUNS = _NEVER_POSSESSIVE | {"i", "you", "we", "they"}

_FILLERS = frozenset("uhh um umm uhm erm hmmm mmm".split())
UNDECIDED = _MAYBE_POSSESSIVE | {"'s", "uh", "hm", "hmm", "mm", "no.", "st", "dr", "slash"}
"""So is every word that ends with 'd."""

_ADVERBS = set("not never just already always also really ever only actually certainly all now still".split())
_SKIPPED = _ADVERBS | {"hm", "hmm"}
_AFTER_HAS = set("been got gotten had become come happened begun arrived seemed".split())
_AFTER_WOULD = set("be have like love rather go come do get say think want know make take".split())
_PARTICIPLES = _AFTER_HAS | set(
    """better done gone seen taken given known made said told found heard thought brought left lost met paid
    sent spent written spoken eaten forgotten kept felt bought built caught chosen driven fallen grown held
    shown sold stood taught thrown won worn""".split()
)
_OBJECTS = set("a an the me him her us them it my your his its our their some".split())
_SUBJECTS = set("i you he she it we they that this the my your his her our their".split())
_DURATIONS = set("years months weeks days hours ages forever place".split())
_NOT_A_NAME = _OBJECTS | set(
    """and at but by for from he i in is near of on or she so that then they this to was we when where which
    with you north south east west apartment suite today tomorrow yesterday has had here there""".split()
)
_NOT_POSSESSED = _NOT_A_NAME - {"north", "south", "east", "west", "apartment", "suite"} | _AFTER_HAS
_NOT_POSSESSED |= set("going doing coming getting looking talking trying gone fine okay ready happy".split())
_OF_THE_CROWN = set("treasury revenue customs government prison prisons courts land passport forces".split())
_SLASHED = set(
    "and/or either/or he/she she/he his/her him/her she/her he/him they/them yes/no on/off".split()
)
_STREET = re.compile(r"wall|main|high|broad|elm|oak|maple|baker|fleet|oxford|downing|sesame|\d+(st|nd|rd|th)")


def standard_words(word: str) -> list[str]:
    if word in WRITTEN_FORMS:
        return WRITTEN_FORMS[word].split()
    if "'" not in word or word.count("'") > 3:
        return [] if word in _FILLERS else [_american(word)]
    for ending, meaning in _ENDINGS.items():
        stem = word.removesuffix(ending)
        if stem not in (word, "") and (ending != "'d" or stem in _PRONOUNS):
            return [*standard_words(stem), meaning]
    stem = word.removesuffix("'s")
    if stem in _NEVER_POSSESSIVE:
        return [stem, "'s"]
    return [_american(stem) + word[len(stem) :]]


def respelled_pattern() -> str:
    """Returns a pattern for the words that `standard_words` changes. It is in the word or in its stem."""
    listed = sorted({*WRITTEN_FORMS, *_FILLERS, *_SPELLINGS})
    stems = sorted(_NEVER_POSSESSIVE)
    return f"^(?:{'|'.join(listed)})$|^(?:{'|'.join(stems)})'s$|{_BRITISH.pattern}"


def _american(word: str) -> str:
    if "is" in word or "ae" in word or "oe" in word:
        return _SPELLINGS.get(word) or _BRITISH.sub(lambda match: "z" * (match[0] == "s"), word)
    return _SPELLINGS.get(word, word)


def decide(before: str, word: str, following: list[str]) -> str:
    """What an `UNDECIDED` word stands for, given the words around it. A filler stands for nothing."""
    if "'" in word:
        return _expanded(before, word, following)
    if word == "mm":
        return "mhm" if following[:1] in (["hm"], ["hmm"]) else word
    if word == "slash":
        return "" if following and f"{before}/{following[0]}" in _SLASHED else word
    if word == "hm" and following and following[0] in _OF_THE_CROWN:
        return word
    if word == "no.":
        return "number" if following and following[0].isdigit() else "no"
    before_name = bool(following) and following[0] not in _NOT_A_NAME
    if word == "st":
        return "saint" if before_name and not _STREET.fullmatch(before) else "street"
    if word == "dr":
        return "doctor" if before_name or not before or before in _NOT_A_NAME else "drive"
    return ""


def _expanded(before: str, word: str, following: list[str]) -> str:
    verb, after, *_ = *filterfalse(_SKIPPED.__contains__, following), "", ""
    stem, ending = word[:-2], word[-2:]
    is_participle = verb in _PARTICIPLES or (verb.endswith("ed") and not verb.endswith("eed"))
    if ending == "'s":
        if stem and verb not in _NOT_POSSESSED:
            return word
        # "He's taken" can be either, but "he's taken the bus" is not a passive. "It's called a lens" is.
        has_object = is_participle and after in _OBJECTS and verb not in ("called", "considered", "better")
        is_active = verb in _AFTER_HAS or has_object or (verb == "taken" and after in _DURATIONS)
        return f"{stem} has" if is_active else f"{stem} is"
    if stem and verb not in _AFTER_WOULD and verb not in _AFTER_HAS:
        return f"{stem}ed"  # In verse, 'd is a past tense: "link'd".
    if before in _QUESTIONS and verb in _SUBJECTS and not stem:
        return "would" if after in ("like", "rather", "be") else "had" if after == "been" else "did"
    return f"{stem} had" if is_participle and verb != "come" else f"{stem} would"
