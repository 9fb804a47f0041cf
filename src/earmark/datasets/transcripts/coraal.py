"""The tables of CORAAL, the Corpus of Regional African American Language."""

import re

from earmark.datasets.dataset import Side, line_of
from earmark.datasets.input_file import InputFile
from earmark.datasets.times import parse_seconds
from earmark.datasets.transcripts.turn_order import spoken_in_order
from earmark.errors import InputError
from earmark.transcript import Segment

# Pauses and comments, noises, and speech that was redacted or not understood.
_NOT_WORDS = re.compile(r"\([^()]*\)|<[^<>]*>|/(?:RD-[^/]*|(?i:unintelligible|inaudible)|\?+)/")
# Square brackets hold overlapping speech, and slashes a best guess.
_AROUND_WORDS = re.compile(r"[\[\]/]")


def read_coraal(file: InputFile) -> Side:
    """Reads the turns of one interview, without the corpus's marks."""
    turns = []
    header = line_of("Line\tSpkr", file.text)
    for number, line in enumerate(file.lines(), 1):
        if number < header or line.isspace() or line.startswith("Line\t"):
            continue
        _, speaker, begins, content, ends, *_ = [*line.split("\t"), *[""] * 4]
        start, end = parse_seconds(begins), parse_seconds(ends)
        if start is None or end is None or end < start:
            raise InputError("needs a StTime and a later EnTime, in seconds.", file.path, number)
        words = _AROUND_WORDS.sub("", _NOT_WORDS.sub(" ", content)).split()
        turns.append(Segment(" ".join(words), start, end, speaker=speaker.strip()))
    return Side.whole(file.path, spoken_in_order(turns))
