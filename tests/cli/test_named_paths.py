"""`earmark score REF NAME=PATH`."""

import json

import pytest
from click.testing import CliRunner

from earmark.cli.app import app


@pytest.fixture
def score(write):
    for name, text in {
        "ref.txt": "Twenty cats",
        "out/nlp.txt": "20 cats",
        "x=y.txt": "cats",
        "en/a.txt": "",
    }.items():
        write(name, text)
    return lambda *words: CliRunner().invoke(app, ["score", *words, "--json"])


def test_names_and_overrides_are_told_apart(score):
    named = ["rev=out/nlp.txt", "baseline=out/nlp.txt", "whisper.cpp=x=y.txt", "4o mini=out", "x=y.txt"]
    printed = json.loads(score("ref.txt", *named, "language=en", "scoring.normalizer=lower").stdout)
    assert [row["name"] for row in printed["systems"]] == ["rev", "baseline", "whisper.cpp", "4o mini", "x=y"]
    assert printed["systems"][0]["wer"] == 0.5


def test_one_table_may_have_a_column_for_each_system(score, write):
    write("all.csv", "Call,Truth,Acme,Zed Inc\n1,pay ten,pay 10,pay tin\n2,call me,call be,all be\n")
    printed = json.loads(score("all.csv", "a=all.csv?column=Acme", "z=all.csv?column=Zed Inc").stdout)
    assert {row["name"]: row["wer"] for row in printed["systems"]} == {"a": 0.25, "z": 0.75}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["ref.txt", "rev=out/npl.txt"], "npl.txt: no such file"),
        (["ref.txt", "out", "normaliser=basic"], "unknown key 'normaliser'"),
        (["ref.txt", "a=out", "a=ref.txt"], "Two systems are named 'a'"),
        (["rev=out", "ref.txt"], "reference comes first"),
    ],
)
def test_mistakes_are_named(score, words, message):
    done = score(*words)
    assert done.exit_code == 2 and message in done.output
