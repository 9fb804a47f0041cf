import json
import random
import re
import subprocess

import pytest

from earmark.config.reading import ReadingConfig
from earmark.datasets.pairing import pair_transcripts
from earmark.errors import InputError
from earmark.transcript import Choice, Tag, Word, plain
from tests.support.sclite import needs_sclite
from tests.support.transcript_files import only


def test_trn_markup(write):
    text = only(write("a.trn", "a;tag and/or b\\;c {d/e f / { g / @ } } (h) (u1)\n"))
    inner = Choice((("g",), ()))
    assert text.lattice == ("a and/or b;c", Choice((("d",), ("e f",), (inner,))), Choice((("h",),), True))
    assert text.text == "a and/or b;c d h"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.trn", "a (u1)\ntake {two pills daily (u2)\n"),
        ("a.trn", "a (u1)\nb } (u2)\n"),
        ("a.trn", "a (u1)\nno id\n"),
        ("a.trn", "a (u1)\n" + "{" * 999 + "}" * 999 + " (u2)\n"),
        ("a.stm", ";;\nf 1 ann 2 1 backwards\n"),
        ("a.stm", ";;\nf 1 0.5 1 no speaker\n"),
        ("a.ctm", "f 1 0 1 a\nf 1 * * <ALT_BEGIN>\nf 1 1 1 b\n"),
        ("a.ctm", "f 1 0 1 a\nf 1 nan 1 b\n"),
        ("a.nlp", "token|speaker|ts|endTs|punctuation\nword\n"),
    ],
)
def test_faults_name_the_line(write, name, content):
    with pytest.raises(InputError, match="line 2: "):
        only(write(name, content))


STM = "f A ann 1 2 a b\nf A ann 3 4 IGNORE_TIME_SEGMENT_IN_SCORING\nf A bo 5 6 c\nf B cy 0 9 d\n"


def test_words_go_to_segments_by_their_middle(write):
    timed = {"early": 0, "in": 1.2, "gap": 2.4, "ignored": 3.2, "edge": 3.75, "late": 8}
    ctm = write("h.ctm", "".join(f"F a {start} 0.5 {word}\n" for word, start in timed.items()))
    paired = pair_transcripts(write("r.stm", STM), [ctm])
    assert [(c.id, c.recording, c.metadata["speaker"]) for c in paired.clips] == [
        ("f-A@1", "f", "ann"),
        ("f-A@5", "f", "bo"),
        ("f-B", "f", "cy"),
    ]
    assert [text and text.text for text in paired.hypotheses["h"]] == ["early in", "edge late", None]


def test_an_unknown_recording_in_a_ctm_names_the_line(write):
    with pytest.raises(InputError, match="line 2: unknown id"):
        pair_transcripts(write("r.stm", STM), [write("h.ctm", "f A 1 1 a\ng A 1 1 b\n")])


def test_against_plain_text_an_stm_is_one_text_in_time_order(write):
    with pytest.raises(InputError, match=r"line 2: .*ignored.*--whole-recordings"):
        pair_transcripts(write("r.stm", STM), ["d a b c"])
    paired = pair_transcripts(write("r.stm", STM), ["d a b c"], reading=ReadingConfig(whole_recordings=True))
    assert plain(paired.clips[0].reference) == "d a b c"
    assert "ignored" in paired.notes[0]


@needs_sclite
def test_words_fall_in_the_segments_where_sclite_puts_them(write):
    chance = random.Random(1)
    stm, ctm = [], []
    for channel in (f"f{file} {side}" for file in range(8) for side in "ab"):
        start = 0.0
        for _ in range(12):
            start = round(start + chance.choice([0.1, 0.4, 1.3]), 2)
            words = chance.choice(["x y", "x", "x z", "IGNORE_TIME_SEGMENT_IN_SCORING"])
            stm.append(f"{channel} s {start:.2f} {start + chance.choice([0.3, 0.4, 1.1]):.2f} {words}\n")
        for step in sorted(chance.sample(range(110), 60)):
            ctm.append(f"{channel} {step / 10:.2f} {chance.choice([0.1, 0.2, 0.4, 0.6]):.2f} w{len(ctm)}\n")
    paired = pair_transcripts(write("r.stm", "".join(stm)), [write("h.ctm", "".join(ctm))])
    command = "sctk sclite -r r.stm stm -h h.ctm ctm -o sgml stdout".split()
    report = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    theirs = [re.findall(r'"(w\d+)"', path) for path in report.split("<PATH")[1:]]
    assert [plain(text).split() for text in paired.hypotheses["h"]] == theirs


NLP = """token|speaker|ts|endTs|punctuation|case|tags|wer_tags
In|0||||UC|[]|[]
$5|0||||CA|['7:MONEY']|['7']
million|0|||,|LC|['7:MONEY']|['7']
<inaudible>|0||||LC|[]|[]
yes|0|||.|LC|['8:OTHER']|[]
"""


def test_nlp_readings_and_tags(write):
    path = write("call.nlp", NLP)
    readings = {"7": {"candidates": [{"verbalization": ["five", "million", "dollars"]}], "class": "MONEY"}}
    folder = write("norm/call.norm.json", json.dumps(readings)).parent
    money, tag = Choice((("$5 million",), ("five million dollars",))), Choice(((), ("<inaudible>",)))
    assert only(path, alternatives=folder).lattice == ("In", money, tag, "yes")
    assert only(path, is_reference=False).text == "In $5 million, yes."


def test_nlp_keeps_entities_speakers_and_confidences(write):
    header = "token|speaker|ts|endTs|punctuation|prepunctuation|case|tags|wer_tags|confidence"
    path = write("nlp/call.nlp", f"{header}\nAcme|2|1|2|?|¿|UC|['3:ABBREVIATION']|['3', '4']|0.5\n")
    assert only(path).words == [Word("¿Acme?", 1, 2, 0.5, (Tag("ABBREVIATION", "3"),))]
    write("wer_tags/call.wer_tag.json", '{"4": {"entity_type": "ORG"}}')
    assert only(path).words[0].tags == (Tag("ABBREVIATION", "3"), Tag("ORG", "4"))
    assert only(path).segments[0].speaker == "2"


def test_ctm_keeps_confidences(write):
    words = only(write("a.ctm", "a A 0 1 one 0.25\na A 1 1 two NA\n")).words
    assert [word.probability for word in words] == [0.25, None]


def test_nlp_punctuation_is_read_except_when_reproducing_revs_scores(write):
    path = write("call.nlp", "token|speaker|ts|endTs|punctuation\nup|1|||,\n5|1|||%.\n")
    assert only(path, is_reference=False).text == "up, 5%."
    assert only(path, is_reference=False, alternatives=path.parent).text == "up 5"


def test_alternatives_that_cannot_apply_are_refused(write):
    folder = write("norm/other.norm.json", "{}").parent
    with pytest.raises(InputError, match=r"call\.norm\.json: no such file"):
        pair_transcripts(write("call.nlp", NLP), ["a"], alternatives=folder)
    with pytest.raises(InputError, match=r"\.nlp format"):
        pair_transcripts(write("call.txt", "a"), ["a"], alternatives=folder)
