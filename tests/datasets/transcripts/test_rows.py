import json

import pytest

from earmark.datasets.pairing import pair_transcripts
from earmark.errors import InputError
from tests.support.transcript_files import only, texts

ROWS = {"u1": "well, yes; no", "u2": 'say "hi"', "u3": ""}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'id,text\nu1,"well, yes; no"\nu2,"say ""hi"""\nu3,\n'),
        ("a.csv", 'sep=;\nID;Text;;\nu1;"well, yes; no";;\n;;;\nu2;"say ""hi""";;\nu3;;;\n'),
        (
            "a.csv",
            'Transcript\nMade in May, by us\n\nText,Utterance ID\n"well, yes; no",u1\nsay "hi",u2\n,u3\n',
        ),
        ("a.csv", 'id, text\nu1, "well, yes; no"\nu2, say "hi"\nu3\n'),
        ("a.csv", 'u1,well, yes; no\nu2,say "hi"\nu3,\n'),
        ("a.csv", 'id\ttext\nu1\twell, yes; no\nid\ttext\nu2\tsay "hi"\nu3\t\n'),
        ("a.tsv", 'Our test set\n\nu1\twell, yes; no\nu2\t"say ""hi"""\nu3\n'),
        ("a.tsv", 'Clip name\tWhat was said\nu1\twell, yes; no\nu2\tsay "hi"\nu3\t\n'),
        ("a.txt", 'id\ttext\nu1\twell, yes; no\nu2\tsay "hi"\nu3\t\n'),
        ("a.tsv", 'well, yes; no\tu1\nsay "hi"\tu2\n\tu3\n'),
        ("a.tsv", 'Values\t\nu1\twell, yes; no\0\nu2\t\x1b[32msay "hi"\x1b[0m\nu3\t\n'),
        ("a.csv", '```csv\nid,text,duration\nu1,"well, yes; no",1E+00\nu2,say "hi"\nu3\nTotal,,1\n```'),
        ("a.json", json.dumps(ROWS)),
        ("a.json", json.dumps({name: {"text": text} for name, text in ROWS.items()}, indent=2)),
        ("a.json", "\n".join(json.dumps({"id": n, "text": t, "wer": float("inf")}) for n, t in ROWS.items())),
        ("a.jsonl", json.dumps([{"Key": name, "sentence": text} for name, text in ROWS.items()], indent=1)),
    ],
)
def test_tables_as_people_save_them(write, name, content):
    assert texts(write(name, content)) == ROWS


def test_a_quote_in_tsv_swallows_no_rows_but_a_cell_may_have_lines(write):
    path = write("a.tsv", 'u1\t"Hello he said\nu2\tbye" she said\nu3\t"two\nlines"\nu4\ttext\n')
    assert texts(path) == {"u1": '"Hello he said', "u2": 'bye" she said', "u3": "two\nlines", "u4": "text"}


def test_timed_rows_without_ids_are_one_recording(write):
    assert texts(write("talk.tsv", "start\tend\ttext\n0\t900\tone\n900\t2000\ttwo\n")) == {"talk": "one two"}


def test_escaped_colours_and_padding_are_not_speech(write):
    assert texts(write("a.json", json.dumps({"a": "\x1b[32mgo\x1b[0m\0"}))) == {"a": "go"}


def test_json_escapes_are_composed(write):
    assert texts(write("a.json", '{"a": "cafe\\u0301", "b": 12}')) == {"a": "café", "b": "12"}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.tsv", "u1\ta\n\nu1\tb\n", "line 3: duplicate id 'u1', first on line 1"),
        ("a.csv", 'Title\nid,text\nu1,"a\nb"\nu1,c\n', "line 5: duplicate id 'u1', first on line 3"),
        ("a.txt", "utt1 a\nutt2 b\nutt1 c\n", "line 3: duplicate id 'utt1'"),
        ("a.txt", "a1 a\na1 b\n", "line 2: duplicate id 'a1'"),
        ("a.json", '{\n"u1": "a",\n"u1": "b"}', "line 3: duplicate id 'u1'"),
        ("a.jsonl", '{"id": 1, "text": "a"}\n{"id": "1", "text": "b"}', "line 2: duplicate id '1'"),
        ("a.trn", "a (u1)\nb (u1)\n", "line 2: duplicate id 'u1'"),
        ("a.jsonl", '{"id": 1, "text": "a"}\n{"id": 2, "text": "b"', "line 2: is not valid JSON"),
        ("a.jsonl", '{"id": 1, "text": "a"}\n{"id": 2, "text": ["b"]}', "line 2: `text` must be text"),
        ("a.json", '{\n"u1": "a"\n"u2": "b"}', "line 3: is not valid JSON"),
        ("a.csv", 'id,text\nu1,"a\nu2,b\n', "line 2: has a stray or unclosed quote"),
        ("a.tsv", "u1\tann\thello\nu2\tbo\tbye\n", "line 1: has 3 cells where 2"),
        ("a.tsv", "u1\thello\nu2 bye now\n", "line 2: has no separator"),
        ("a.csv", "id,text,duration\nu1,a,soon\n", "line 2: `duration` must be seconds"),
        ("a.csv", "id,speaker\nu1,ann\nu2,bo\n", "has no `text`"),
        ("a.csv", "id,text\nu1,a\nu2,#NAME?\n", "line 3: has #NAME. for its text"),
        ("a.csv", "Call,Right,Acme\nc1,a b,a c\n", "line 1: .*Call, Right, Acme.*--reference-column"),
        ("a.pdf", "%PDF", "Save it as .txt"),
    ],
)
def test_faults_name_the_line(write, name, content, message):
    with pytest.raises(InputError, match=message):
        texts(write(name, content))


def test_a_row_without_output_is_missing_and_never_takes_the_reference(write):
    path = write(
        "nemo.json", '{"id": "a", "text": "x", "pred_text": "y", "wer": 1}\n{"id": "b", "text": "z"}\n'
    )
    for hypotheses in ([], [path]):
        paired = pair_transcripts(path, hypotheses)
        assert [(clip.reference, clip.metadata) for clip in paired.clips] == [("x", {}), ("z", {})]
        assert paired.hypotheses == {"nemo": ["y", None]}


def test_a_file_without_output_is_not_scored_alone(write):
    with pytest.raises(InputError, match="Name a hypothesis"):
        pair_transcripts(write("a.tsv", "u1\ta\nu2\tb\n"), [])


def test_earmarks_own_rows_give_each_system_in_the_base_condition(write):
    rows = [
        {"system": system, "condition": condition, "id": name, "text": name, "pred_text": system + condition}
        for system in "ab"
        for condition in ("noisy", "clean")
        for name in "xy"
    ]
    rows[-1] |= {"status": "failed", "pred_text": ""}
    paired = pair_transcripts(write("clips.jsonl", "\n".join(map(json.dumps, rows))), [])
    assert [clip.reference for clip in paired.clips] == ["x", "y"]
    assert paired.hypotheses == {"a": ["aclean", "aclean"], "b": ["bclean", None]}


def test_a_failed_job_is_not_an_empty_transcript(write):
    with pytest.raises(InputError, match="service's error"):
        only(write("a.json", '{"audio_url": "x", "status": "error", "text": null}'))
