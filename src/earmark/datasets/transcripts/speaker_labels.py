"""Tells a speaker's label, as in `Ann: Hello`, from speech that has an early colon."""

import re
from collections import Counter
from collections.abc import Sequence

from earmark.datasets.dataset import SecondReading, line_of, some
from earmark.datasets.input_file import InputFile
from earmark.transcript import Text

OTTER_NOTICE = "Transcribed by https://otter.ai"
NUMBERED = re.compile(
    r"(?:speaker|spk|participant|화자|참석자|话者|話者)(?:[ _]?\d+|[ _](?:UU|[A-Z]\d*))", re.IGNORECASE
)

_LABEL = re.compile(
    r"(?:\*\*)?(?P<name>[^\s:：*][^:：*]{0,60}?)(?:\*\*)? ?(?::(?:\*\*)?(?:\s+|$|(?=[^\W\d]))|[：\t]\s*)"
)
# What a meeting calls someone who gave no name: a telephone number, an address or a device.
_CALLER = re.compile(r"\+?\d[\d ()*.-]{8,}\d|\S+@\S+\.\w+|(?:\S+ ){0,2}(?:iPhone|iPad)(?: \S+){0,3}")
_REPORTED_SPEECH = re.compile(
    r"(?:\b(?:said|says|asked|replied|sagte|fragte|dijo|preguntó|dit|disse)|[说說问問答曰]道?)$"
)
_PARTICLES = frozenset("al bin da de del della der di dos du el la le van von y".split())
# What prose and headings put before a colon or a time.
_NOT_NAMES = frozenset(
    "about after around at before by until "
    "agenda also answer assessment attendees attention but caution chapter conclusion date day duration "
    "example file filename finally findings first hint history however important impression ingredients "
    "item language lastly listen "
    "location look n.b. nb next note notes number option p.s. part participants plan please problem ps "
    "question re remember reminder result rule second see so solution source step subject summary third "
    "time tip title today topic update warning week 참고 주의 注 注意".split()
)


def split_label(line: str) -> tuple[str | None, str]:
    """What stands before an early colon, and the rest. Only `find_speakers` says whether it is a label."""
    match = _LABEL.match(line)
    if not match:
        return None, line
    return re.sub(r"^\[\s*([^\[\]\s][^\[\]]*)\]$", r"\1", " ".join(match["name"].split())), line[
        match.end() :
    ]


def find_speakers(labels: Sequence[str | None]) -> set[str]:
    """Which labels are speakers, given each line's label or None.

    `Speaker 1` always is. Names are if there are two or more and they take turns, open the text or begin a
    quarter of its lines. Where nearly every line has a label, people chose their own: any that comes back is
    a speaker, and so are names in lower case. Elsewhere those must come back, beside another name.
    """
    counts = Counter(label for label in labels if label and not _is_prose(label))
    speakers = set(filter(is_name, counts))
    if counts.total() >= 0.9 * len(labels):
        speakers = speakers or {label for label in counts if " " not in label and is_name(label.title())}
        speakers |= {label for label, count in counts.items() if count > 1}
    recurring = {label for label, count in counts.items() if count > 1 and _may_be_name(label)}
    if len(speakers | recurring) > 1:
        speakers |= recurring
    turns = [label for label in labels if label in speakers]
    if counts.total() == len(labels) and take_turns(turns):
        return set(counts)
    if len(turns) > 1 and (take_turns(turns) or labels[0] in speakers or 4 * len(turns) >= len(labels)):
        return speakers
    return set(filter(NUMBERED.fullmatch, speakers))


def doubtful_labels(labels: Sequence[str | None], speakers: set[str]) -> set[str]:
    """The labels that are left as speech but may be names: they open the text, recur, or stand by others."""
    counts = Counter(label for label in labels if label and label not in speakers and _may_be_name(label))
    return {label for label, count in counts.items() if speakers or count > 1 or label == labels[0]}


def labels_reading(text: Text, labels: set[str], file: InputFile, written: str, layout: str) -> SecondReading:
    """The second reading of a file, in which those labels are speakers.

    `written` is the file's text, and `layout` the format that keeps the labels as speech.
    """
    flag = file.options.flag("format")
    problem = f"has labels that the other side lacks: {some(sorted(labels))}."
    fix = f"Add {flag} meeting if they are speakers, or {flag} {layout} if they were said."
    return SecondReading(
        text, file.path, min(line_of(label, written) for label in labels), f"{problem} {fix}"
    )


def take_turns(labels: Sequence[str | None]) -> bool:
    """Whether there are several speakers and one of them speaks again."""
    return 1 < len(set(labels)) < len(labels)


def is_name(label: str) -> bool:
    """Whether it is written as a name is: a few capitalised words, or a stand-in such as `Speaker 1`."""
    if NUMBERED.fullmatch(label) or _CALLER.fullmatch(label):
        return True
    words = re.sub(r"\(.*\)| \| .*", "", label).replace(",", " ").split()
    if not 0 < len(words) <= (3 if label.isupper() else 5) or not words[0][0].isalpha() or _is_prose(label):
        return False
    # In a script without capitals, only its shortness marks a name.
    if not any(map(str.isupper, label)) and (len(words) > 2 or len(label) > 12):
        return False
    capitalised = all(not word[0].islower() or word in _PARTICLES for word in words)
    return capitalised and not re.search(r"[!?\"“”。，、]|\w{5}\. |\b\d{4}\b|,$", label)


def _may_be_name(label: str) -> bool:
    """Whether it is a name, or would be a short one with capitals."""
    return is_name(label) or (len(label.partition("(")[0].split()) < 3 and is_name(label.title()))


def _is_prose(label: str) -> bool:
    return label.split()[0].casefold() in _NOT_NAMES or bool(_REPORTED_SPEECH.search(label))
