"""Files that could be read in two ways, each beside one that must be read the other way."""

import json
from pathlib import Path

import pytest

from earmark.datasets.pairing import attach_references, pair_transcripts
from earmark.errors import InputError
from earmark.records import Clip
from earmark.transcript import plain
from tests.support.transcript_files import texts, words


def pairs(reference, hypothesis):
    paired = pair_transcripts(reference, [hypothesis])
    (outputs,) = paired.hypotheses.values()
    return [(plain(c.reference), h and plain(h)) for c, h in zip(paired.clips, outputs, strict=True)]


def vtt(*cues):
    return "WEBVTT\n\n" + "".join(f"00:{n:02}.000 --> 00:{n + 1:02}.000\n{c}\n\n" for n, c in enumerate(cues))


@pytest.mark.parametrize(
    "name",
    [
        "ann lee",
        "ann.lee",
        "Ann Lee [EXT]",
        "Ann Lee - Acme Corp Sales EMEA",
        "Room 2041",
        "Lee, A B C D (E)",
    ],
)
@pytest.mark.parametrize(
    "turn", ["{0}   0:0{1}\n{2}\n", "{0} (0:0{1}): {2}\n", "0:0:{1}.0 --> 0:0:9.0\n{0}\n{2}\n"]
)
def test_a_speaker_may_have_any_name(write, name, turn):
    content = "".join(turn.format(who, n, f"Line {n}.") for n, who in enumerate(["Bob Roy", name] * 2))
    assert words(write("a.txt", content)) == "Line 0. Line 1. Line 2. Line 3."


@pytest.mark.parametrize(
    ("content", "spoken"),
    [
        (vtt("ann lee: a", "bob roy: b", "ann lee: c", "bob roy: d"), "a b c d"),
        ("Bo   0:03\nwe meet at  10:30\nAnn   0:09\nFine.", "we meet at 10:30 Fine."),
        (
            "I: Good day. #00:00:05-3#\n\nB: Yes. #00:00:09-1#\n\nI: Okay. #00:00:12-8#",
            "Good day. Yes. Okay.",
        ),
        ("Speaker 1: Good day. Speaker 2: yes Speaker 1: Okay.", "Good day. yes Okay."),
        ("Speaker 1: a\nGuest Speaker 2: b\nSpeaker 1: c", "a b c"),
        ("Ann\tGood day.\nBob\tYes.\nAnn\tOkay.", "Good day. Yes. Okay."),
        (vtt("The band (a music group from Leeds) played."), "The band (a music group from Leeds) played."),
        (vtt("We won (the crowd cheers) at last.", "(a knock at the door)"), "We won at last."),
    ],
)
def test_speech_alone_is_read(write, content, spoken):
    assert words(write("a.txt", content)) == spoken


@pytest.mark.parametrize(
    "prose",
    [
        "the bus leaves at  9:30\nthe train at  10:15\nthe boat at  11:00",
        "he said: go\nshe said: no\nhe said: why\nshe said: because",
        "他说：我们走吧。\n老师问：你去哪里？\n他回答：回家。",
        "I asked speaker 2: why",
        "1,000 came\n2,000 left\n3,000 stayed",
        "1,5 Liter\n2,5 Kilo\n3,5 Meter",
        "1, 2, 3\n2, 4, 6",
        "Well, yes\nNo, thanks\nOh, fine",
        "3시에 만나요\n5시에 가요",
        "温度调到26\n音量调到30",
        "song.mp3 is missing",
    ],
)
def test_prose_keeps_every_word(write, prose):
    assert texts(write("talk.txt", prose)) == {"talk": prose}


@pytest.mark.parametrize(
    "line",
    ["utt{}|", "utt{},", "utt{}; ", "{},", "녹음_00{} ", "00{}. ", "utt{}: ", "a{}.wav: ", "a{}.wav:"],
)
@pytest.mark.parametrize("title", ["", "Our test set\n"])
def test_ids_pair_and_are_not_words(write, line, title):
    rows = [f"{line.format(n)}word {word}\n" for n, word in enumerate("abcd", 1)]
    found = pairs(write("r.txt", title + "".join(rows)), write("h.txt", "".join(rows[:3])))
    assert found == [("word a", "word a"), ("word b", "word b"), ("word c", "word c"), ("word d", None)]


@pytest.mark.parametrize(
    "content", ["Test set|\nMade in May|\nu1|a\n|\nu2|b\nu3|c", '```\n"u1"|"a"\n"u2"|"b"\n"u3"|"c"\n```']
)
def test_a_table_in_a_text_file_may_have_titles_and_quotes(write, content):
    assert texts(write("a.txt", content)) == {"u1": "a", "u2": "b", "u3": "c"}


def test_ids_before_a_colon_pair_in_any_order_and_with_any_format(write):
    reference = write("r.txt", "intro.wav: a\noutro.wav: b\n")
    for hypothesis in (write("h.txt", "outro.wav: y\nintro.wav: x\n"), {"outro": "y", "intro": "x"}):
        assert pairs(reference, hypothesis) == [("a", "x"), ("b", "y")]
    attached = attach_references([Clip("outro"), Clip("intro")], reference)
    assert [clip.reference for clip in attached.clips] == ["b", "a"]


@pytest.mark.parametrize(
    ("reference", "hypothesis", "expected"),
    [
        ("1. Stir.\n2) Bake.", "2. bake\n1. stir", [("Stir.", "stir"), ("Bake.", "bake")]),
        ("3. Mai\n17. Juni", "3. Mai\n17. Juli", [("3. Mai", "3. Mai"), ("17. Juni", "17. Juli")]),
        ("SPEAKER_00: a\nSPEAKER_01: b", "SPEAKER_01: a\nSPEAKER_00: b", [("a b", "a b")]),
    ],
)
def test_a_list_has_ids_but_dates_and_speakers_do_not(write, reference, hypothesis, expected):
    assert pairs(write("r.txt", reference), write("h.txt", hypothesis)) == expected


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("recording_id,text", "c{0},say {1}"),
        ("text,call", "say {1},c{0}"),
        (",text", "{0},say {1}"),
        ('"","text"', "{0},say {1}"),
        ("No.,Utterance", "{0},say {1}"),
        ("编号,内容", "{0},say {1}"),
        ("Recording,What was said", "{1},say {1}"),
        ("take\tgold", "s{0}\tsay {1}"),
        ("recording,start,text", "c{0},0,say\nc{0},1,{1}"),
    ],
)
def test_rows_pair_by_the_column_that_names_them(write, header, row):
    first, second = row.format(1, "a"), row.format(2, "b")
    found = pairs(
        write("r.csv", f"{header}\n{first}\n{second}"), write("h.csv", f"{header}\n{second}\n{first}")
    )
    assert [(r.split(), h.split()) for r, h in found] == [(["say", word],) * 2 for word in "ab"]


@pytest.mark.parametrize("content", ["intro\tgood day\n1\ta b\n2\tc d", "intro\tyes\ns1\tno\ns2\tyes"])
def test_a_first_row_with_a_word_for_its_id_is_a_clip(write, content):
    assert len(texts(write("a.tsv", content))) == 3


def test_pairing_by_position_is_noted_for_files(write):
    paired = pair_transcripts(write("r.csv", "text,snr\na,3\nb,4\n"), [["a", "b"]])
    assert paired.notes == ["r.csv has no ids, so its rows pair in order."]
    assert pair_transcripts(["a", "b"], [["a", "b"]]).notes == []


def test_ljspeech_gives_its_normalised_text(write):
    content = 'LJ001-0001|"In 1455, he|"In fourteen fifty-five, he\nLJ001-0002|left."|left."\n'
    expected = {"LJ001-0001": '"In fourteen fifty-five, he', "LJ001-0002": 'left."'}
    assert texts(write("metadata.csv", content)) == expected
    with pytest.raises(InputError, match="3 cells where 2"):
        texts(write("list.csv", "u1|hello|ann\nu2|bye|bo\n"))


def test_a_code_that_comes_back_is_a_duplicate_and_no_speaker(write):
    with pytest.raises(InputError, match="line 3: duplicate id 'A1'"):
        texts(write("a.txt", "A1\ta\nA2\tb\nA1\tc"))


@pytest.mark.parametrize(
    "heard", ["hi bob yes ann well bob no", "Ann: Hi, Bob. Bob: Yes, Ann? Ann: Well, Bob. Bob: No."]
)
def test_names_that_are_mentioned_or_left_in_an_output_stay_labels(write, heard):
    reference = write("r.txt", "Ann: Hi, Bob.\nBob: Yes, Ann?\nAnn: Well, Bob.\nBob: No.")
    assert pairs(reference, heard) == [("Hi, Bob. Yes, Ann? Well, Bob. No.", heard)]


@pytest.mark.parametrize("header", ["id,reference,output", "id,Ground Truth,acme", "id,text,whisper_output"])
def test_a_copy_of_the_reference_is_not_scored_as_output(write, header):
    with pytest.raises(InputError, match=f"{header.split(',')[2]}.*--hypothesis-column"):
        pairs({"a": "open the door"}, write("h.csv", f"{header}\na,open the door,open a door\n"))


def test_a_perfect_output_may_have_other_columns(write):
    hypothesis = write("h.csv", "id,text,model,normalized_text\na,Room 2 please,base,room two please\n")
    assert pairs({"a": "Room 2 please"}, hypothesis) == [("Room 2 please", "Room 2 please")]


def test_a_set_is_refused():
    source = {"a", "b"}
    with pytest.raises(InputError, match="Give a text"):
        pairs(source, source)


@pytest.mark.parametrize(
    "body",
    [
        {"error": "Rate limit reached"},
        {"error": {"message": "Rate limit reached", "type": "requests"}},
        {"err_code": "Bad Request", "err_msg": "corrupt data", "request_id": "1"},
        {"detail": {"status": "quota_exceeded"}},
        {"id": "x", "audio_url": "x", "status": "error", "text": None},
    ],
)
def test_a_services_error_is_a_failed_clip(write, body):
    failed = write("h/a.json", json.dumps(body))
    write("h/b.json", '{"text": "", "error": null}')
    assert pairs({"a": "x", "b": "y"}, Path("h")) == [("x", None), ("y", "")]
    assert pairs("x", failed) == [("x", None)]
    with pytest.raises(InputError, match=r"a\.json"):
        pairs(failed, "x")


def test_error_may_be_an_id(write):
    assert texts(write("h.json", '{"error": "a", "ready": "b"}'), False) == {"error": "a", "ready": "b"}


def test_a_file_in_another_subfolder_is_a_stray_only_where_the_trees_match(write):
    for name in ("r/s1/a.txt", "r/s1/b.txt", "h/s2/a.txt", "h/s1/b.txt", "g/out/a.txt", "g/out/b.txt"):
        write(name, name[0])
    assert pairs(Path("r"), Path("h")) == [("r", None), ("r", "h")]
    assert pairs(Path("r"), Path("g")) == [("r", "g"), ("r", "g")]


def test_numbered_segments_are_one_text_unless_the_other_side_has_the_same_rows(write):
    reference = write("r.csv", "id,start,end,snr,text\n0,0,4,7,a b\n1,4,9,8,c\n")
    assert pairs(reference, "a b c") == [("a b c", "a b c")]
    assert pairs(reference, write("h.csv", "id,start,end,text\n0,0,2,a\n1,2,9,b c\n")) == [("a b c", "a b c")]
    for same in (write("h.csv", "id,start,end,text\n0,0,4,x\n1,4,9,y\n"), {"1": "y", "0": "x"}, ["x", "y"]):
        assert pairs(reference, same) == [("a b", "x"), ("c", "y")]
    assert pair_transcripts(reference, [["x", "y"]]).clips[0].metadata == {"snr": 7}


@pytest.mark.parametrize(
    ("reference", "heard"),
    [
        ("COVID-19, we know, is here.\nCOVID-19, still, is.", "covid 19 we know is here covid 19 still is"),
        ("•\tBuy milk\n•\tCall Ann", "buy milk call Ann"),
        ("Dear Sir,\tthanks.", "dear sir thanks"),
        ("Day 1: open it.\nDay 2: lift it.\nDay 3: go.", "day one open it day two lift it day three go"),
        ("set an alarm\n7:30\nand another\n8:15", "set an alarm\n7:13\nand another\n8:50"),
        (
            "Turn to\nJohn 3:16\nFor God\nRomans 8:28\nAll things",
            "turn to John 3:16 for God Romans 8:28 all things",
        ),
        ("He loved (3:16) and sent (3:17) and so (3:18) on.", "he loved 3 16 and sent 3 17 and so 3 18 on"),
        (
            "No allergy.\n1. Start it\n2. Stop it\n3. Return",
            "An allergy.\n1. Start it\n2. Stop it\n3. Return",
        ),
    ],
)
def test_codes_times_and_numbers_that_were_said_are_speech(write, reference, heard):
    for sides in (reference, heard), (heard, reference):
        found = pairs(write("r.txt", sides[0]), write("h.txt", sides[1]))
        assert [" ".join(side).split() for side in zip(*found, strict=True)] == [s.split() for s in sides]


def test_a_text_among_texts_is_no_list_of_ids(write):
    for name, text in {"a": "hello", "b": "bye", "c": "Q1 was strong.\nQ2 was weak."}.items():
        write(f"set/{name}.txt", text)
    assert list(texts(Path("set"))) == ["a", "b", "c"]


def test_a_users_status_and_condition_are_only_metadata(write):
    rows = "id,system,condition,status,text,pred_text\na,w,clean,passed,x,x\nb,w,noisy,failed,y,z\n"
    assert pair_transcripts(write("r.csv", rows), []).hypotheses == {"w": ["x", "z"]}


def test_a_first_row_that_names_a_recording_is_no_header(write):
    assert len(texts(write("r.tsv", "clip.wav\thello there\nclip2.wav\tbye\nclip3.wav\tsee you"))) == 3


def test_a_missing_segment_is_missing_whatever_times_the_rows_give(write):
    reference = write("r.csv", "id,start,end,text\n1,0,2,a\n2,2,4,b\n3,5,7,c")
    assert pairs(reference, write("h.csv", "id,start,text\n1,0,a\n3,5,c")) == [
        ("a", "a"),
        ("b", None),
        ("c", "c"),
    ]


def test_a_perfect_output_may_hold_its_segments(write):
    row = {"id": "a", "text": "lights on", "segments": [{"start": 0, "end": 1, "text": "lights on"}]}
    rows = write("h.jsonl", "\n".join(json.dumps(row | {"id": name}) for name in "ab"))
    assert pairs({"a": "lights on", "b": "lights on"}, rows) == [("lights on", "lights on")] * 2


@pytest.mark.slow
def test_no_real_output_turns_a_long_meetings_labels_into_speech(write, data):
    calls = data / "earnings21"
    outputs = [calls / "output" / name for name in ("google", "microsoft", "rev/espnet")]
    paired = pair_transcripts(calls / "transcripts/nlp_references", outputs)
    for clip, *heard in zip(paired.clips, *paired.hypotheses.values(), strict=True):
        said = [word for word in plain(clip.reference).split() if word.lower() not in ("um", "uh")]
        for length in len(said), 900:
            turns = [" ".join(said[at : at + 30]) for at in range(0, length, 30)]
            for layout in "{0}: {2}", "{0}   {1}:00\n{2}":
                text = "\n".join(
                    layout.format(["Ann Lee", "Bo"][n % 2], n, turn) for n, turn in enumerate(turns)
                )
                found = pair_transcripts(write("r.txt", text), list(map(plain, heard)))
                assert plain(found.clips[0].reference).split() == " ".join(turns).split()
                assert "not counted as speech" in found.notes[0]


def test_a_list_of_one_row_keeps_its_id_out_of_the_words(write):
    assert texts(write("b.txt", "spk2_001 good day")) == {"spk2_001": "good day"}


@pytest.mark.parametrize(
    ("name", "content", "spoken"),
    [
        ("a.txt", "0:00\nissued at\n0:03\n4:05 PM and it is\n0:06\nout", "issued at 4:05 PM and it is out"),
        ("a.txt", "Ann   0:01\nWhen?\nBo   0:04\nAt 10:30\nAnn   0:09\nFine.", "When? At 10:30 Fine."),
        ("a.txt", "SPEAKER_00 Hello\nSPEAKER_01 Hi\nSPEAKER_00 Bye", "Hello Hi Bye"),
        ("a.md", "# Weekly meeting\n\nGood day.", "Good day."),
    ],
)
def test_more_layouts_of_a_meeting(write, name, content, spoken):
    assert words(write(name, content)) == spoken


def test_stamps_of_a_partial_reference_stay_stamps(write):
    reference = write("r.txt", "0:00\nsales of\n0:03\nand costs of\n0:06\nand more")
    assert (
        pairs(reference, "sales of 5 and costs of 6 and more")[0][0].split()
        == "sales of and costs of and more".split()
    )


def test_pandas_series_pair_by_their_ids_and_an_empty_cell_is_missing():
    import pandas

    said, heard = pandas.Series({"a": "x", "b": "y"}), pandas.Series({"b": float("nan"), "a": "z"})
    assert pairs(said, heard) == [("x", "z"), ("y", None)]
    assert pairs(pandas.Series(["x", "y"], [1, 0]), pandas.Series(["p", "q"])) == [("x", "p"), ("y", "q")]


def test_a_file_name_given_as_text_is_pointed_out(write):
    with pytest.raises(InputError, match=r"Give Path\('r\.txt'\)"):
        pair_transcripts(str(write("r.txt", "a")), ["a"])
