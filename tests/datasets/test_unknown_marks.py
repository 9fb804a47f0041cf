"""Layouts that no reader knows: their marks are refused, and never scored as speech."""

import json

import pytest

from earmark.config.reading import ReadingConfig
from earmark.datasets.pairing import pair_transcripts
from earmark.datasets.parts import rough_words
from earmark.errors import InputError

SPEECH = ["Good morning to you.", "20 came today.", "Well, let us start.", "That is fine."]
SPOKEN = " ".join(SPEECH)
ASS = "[Script Info]\nScriptType: v4.00+\n[V4+ Styles]\n[Events]\n"
SHOWN = "Dialogue: 0,0:00:0{{at}}.00,0:00:0{{at}}.90,{look},,0,0,0,,{{text}}"


def laid_out(line):
    return "\n".join(
        line.format(text=text, at=at, name=["Ann Lee", "Bo Kim"][at % 2]) for at, text in enumerate(SPEECH)
    )


def said(reference, hypothesis, **flags):
    paired = pair_transcripts(reference, [hypothesis], reading=ReadingConfig(**flags))
    return [word for clip in paired.clips for word in rough_words(clip.reference)]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", laid_out("{name}\n{text}\n")),
        ("a.txt", f"***BEGIN*** {SPOKEN}"),
        ("a.txt", laid_out("[00:0{at}] {name} - {text}")),
        ("a.txt", laid_out("Start: {at}.5, End: {at}.9, Text: {text}")),
        ("a.txt", laid_out("{name}: {text} (0:0{at})")),
        ("a.txt", laid_out("Transcript: {text}\nConfidence: 0.9{at}")),
        ("a.txt", f"Title: Sync\nLength: 3 min\n-----\n{SPOKEN}\n\nEND OF TRANSCRIPT"),
        ("a.txt", "Use the arrow keys to move about.\n" + laid_out("{name}: {text}")),
        ("a.txt", f"(Transcribed by Acme. Pay to remove this.)\n\n{SPOKEN}"),
        ("a.txt", f"Audio file\ncall.mp3\n\nTranscript\n{SPOKEN}\n\nProcessing time: 3.2 seconds"),
        ("a.txt", laid_out("{name}\n{text}\n").replace("Ann Lee", "김철수").replace("Bo Kim", "이영희")),
        ("a.txt", laid_out("{name}. {text}").replace("Ann Lee", "Q").replace("Bo Kim", "A")),
        ("a.txt", laid_out("{text} (0.9{at})")),
        ("a.txt", laid_out("{text} - {name}")),
        ("a.txt", laid_out("{name}: {text}") + "\n\nDecisions:\n- Ann will write.\n- Bo will call."),
        ("a.txt", laid_out("[Turn {at}] {name}: {text}").replace("Bo Kim", "Ann Lee") + "\n\nTyped by Bo"),
        ("a.txt", laid_out("{text} Speaker {at} 00:0{at}").replace("\n", " ")),
        ("a.txt", laid_out("0:0:{at}.0 --> 0:0:{at}.5 {name} {text}").replace("\n", " ")),
        ("a.txt", laid_out("{name}: {text}\n").replace("\n\n", "\n\nLife on the Farm\n\n", 1)),
        ("a.txt", laid_out("[{at}00 - {at}90]: {text}")),
        ("a.txt", f"[0 - 900]: {SPOKEN}"),
        ("a.vtt", "WEBVTT\n\n" + laid_out("00:0{at}.000 --> 00:0{at}.500\n{text}\n") + "\nslide one"),
        ("a.txt", laid_out("Lee, Ann (UK)\n\n{text}\n")),
        ("a.txt", laid_out("0:0{at} {text} ({name})")),
        ("a.txt", laid_out("Jump to this time.\n[00:0{at}] {name}: {text}")),
        ("a.txt", laid_out("{name}: {text}") + "\nWords: 24"),
        ("a.txt", "People:\nAnn, who leads\nRoom: Blue Hall\n" + laid_out("{name}: {text}")),
        ("a.txt", f"A talk with Ann\n\n{SPOKEN}\n\nTyped by Bo"),
        ("a.txt", laid_out("=== part {at} ===\n{text}")),
        ("a.md", laid_out("## Part {at}\n\n{text}\n")),
        ("a.ass", ASS + laid_out(SHOWN.format(look="Plain")) + "\n" + laid_out(SHOWN.format(look="Sign"))),
        ("a.json", json.dumps({"text": laid_out("Speaker {at}: {text}").replace("\n", " ")})),
        ("a.srt", laid_out("1\n0:00:0{at},000 --> 0:00:0{at},500\n{name}\n{text}\n")),
    ],
)
def test_marks_that_the_other_side_lacks_are_refused(write, name, content):
    file = write(name, content)
    for other in SPOKEN, write("lines.txt", "\n".join(SPEECH)):
        with pytest.raises(InputError, match=r"line \d+: .*--reference-format marked"):
            said(file, other)
    with pytest.raises(InputError, match="--hypothesis-format marked"):
        said(SPOKEN, file)
    assert said(file, SPOKEN, reference_format="marked") == rough_words(SPOKEN)
    assert len(said(file, SPOKEN, reference_format="text")) > len(rough_words(SPOKEN))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", laid_out("start={at}.5s stop={at}.9s {text}")),
        ("a.txt", laid_out("{name} 00:00:0{at} {text}")),
        ("a.json", json.dumps({"text": laid_out("Speaker {at}: {text}")})),
        ("a.tsv", laid_out("u{at}\tSpeaker 1: {text}")),
    ],
)
def test_marks_that_nobody_says_are_refused_though_both_sides_have_them(write, name, content):
    file = write(name, content)
    with pytest.raises(InputError, match="marks that no reader knows"):
        said(file, file)
    assert said(file, file, reference_format="marked", hypothesis_format="marked") == rough_words(SPOKEN)


@pytest.mark.parametrize(
    ("content", "other"),
    [
        (laid_out("Um, {text}"), SPOKEN),
        (laid_out("[noise] {text}"), SPOKEN),
        (laid_out("Gate {at} - {text}"), laid_out("gate four {text}")),
        (laid_out("New York {text}"), "new york good morning"),
        ("Yeah\nwe did\nRight\nso we go", "we did so we go"),
        ("And- we did.\nSo- we go.", "we did we go"),
        ("We begin.\nSales rose 5 points.\nCosts fell 3 points.", "we begin"),
        ("Yeah\nOkay\nRight\nYeah", "okay"),
        ("what the [ __ ] is it", "what the is it"),
        ("Turn On Lights\n\nTurn Off Lights\n\nTurn On Fan", "turn off lights"),
        ("Alexa, play jazz.\nAlexa, stop.\nAlexa, go on.", "play jazz stop go on"),
        (f"Good day\n\n{SPOKEN}", f"good day {SPOKEN}"),
    ],
)
def test_speech_that_is_as_regular_stays(write, content, other):
    assert said(write("a.txt", content), other) == rough_words(content)


@pytest.mark.parametrize(
    "line",
    [
        "{at}.00s - {at}.50s: {name}: {text}",
        "({at}.00, {at}.50) {name}: {text}",
        "{at}.00 --> {at}.50\n{name}: {text}\n",
        "2024-03-01 00:00:0{at}: {name}: {text}",
        "00:00:0{at}-00:00:09，{name}：\n{text}",
        "AL\n\n{name}\n0 minutes {at} seconds0:0{at}\n{name} 0 minutes {at} seconds\n{text}",
    ],
)
def test_the_usual_ways_to_print_times_need_no_flag(read, line):
    turns = read(laid_out(line), "a.txt").segments
    assert [(turn.start, turn.speaker, turn.text) for turn in turns] == [
        (at, ["Ann Lee", "Bo Kim"][at % 2], text) for at, text in enumerate(SPEECH)
    ]


def test_a_footer_below_speech_without_capitals_is_no_speech(write):
    file = write("a.txt", "화자 1 00:00\n잘 가요\n\n화자 2 00:03\n또 봐요\n\nnotes.example.com")
    with pytest.raises(InputError, match=r"notes\.example"):
        said(file, "잘 가요 또 봐요")


def test_a_short_reply_is_not_left_out_with_the_names(write):
    file = write("a.txt", "Ann\nGood day.\n\nBo\nthank you\n\nAnn\nOkay\n\nBo\nWe go on.")
    assert said(file, "a", reference_format="marked") == "good day thank you okay we go on".split()


def test_stamps_before_a_dash_go_on_after_the_first_minute(read):
    turns = read(
        laid_out("{at}:00 - {name}\n  {text}\n  ACTION ITEM: Call - WATCH: https://a.b/c\n"), "a.txt"
    ).segments
    assert [(turn.start, turn.text) for turn in turns] == list(zip(range(0, 240, 60), SPEECH, strict=True))


def test_cues_whose_clock_starts_again_are_read_in_the_order_that_the_user_names(write):
    cues = [f"1\n00:0{at % 2}:00,000 --> 00:0{at % 2}:05,000\n{text}\n" for at, text in enumerate(SPEECH)]
    file, by_time = write("a.srt", "\n".join(cues)), " ".join(SPEECH[::2] + SPEECH[1::2])
    with pytest.raises(InputError, match=r"line 11: has times that start again.*untimed"):
        said(file, SPOKEN)
    assert said(file, SPOKEN, reference_format="untimed") == rough_words(SPOKEN)
    assert said(file, by_time) == said(file, SPOKEN, reference_format="text") == rough_words(by_time)


def test_a_cue_that_is_written_again_counts_once(read):
    cues = laid_out("1\n00:00:0{at},000 --> 00:00:0{at},500\n{text}\n")
    assert read(f"{cues}\n{cues}", "a.srt").text == SPOKEN


@pytest.mark.parametrize("line", ['{{"text": "{text}"}}', '{{"id": {at}, "text": "{text}"}}'])
def test_rows_can_be_one_recording(write, line):
    rows, text = write("a.jsonl", laid_out(line)), write("b.txt", SPOKEN)
    with pytest.raises(InputError, match="--whole-recordings"):
        said(rows, text)
    assert said(rows, text, whole_recordings=True) == rough_words(SPOKEN)


def test_numbered_cues_need_no_empty_line_between(read):
    assert (
        read("WEBVTT\n\n" + laid_out("{at}\n00:0{at}.000 --> 00:0{at}.500\n{text}"), "a.vtt").text == SPOKEN
    )


def test_codes_before_a_colon_are_refused_with_the_flag_for_speakers(write):
    reference, hypothesis = (
        write("a.txt", "P1-S1: Tea?\nP1-S2: Yes, please."),
        write("b.txt", "tea yes please"),
    )
    with pytest.raises(InputError, match="--reference-format meeting"):
        said(reference, hypothesis)
    assert said(reference, hypothesis, reference_format="meeting") == ["tea", "yes", "please"]


def test_rows_inside_an_unknown_reply_are_read_once_their_text_is_named(write):
    turns = [{"start_at": 900 * at, "spk": at % 2, "msg": text} for at, text in enumerate(SPEECH)]
    reply = {"status": "done", "turns": turns}
    reference, hypothesis = write("a.json", json.dumps(reply)), write("b.txt", SPOKEN)
    with pytest.raises(InputError, match=r"spk, msg\..*--reference-column"):
        said(reference, hypothesis)
    assert said(reference, hypothesis, reference_column="msg") == rough_words(SPOKEN)
