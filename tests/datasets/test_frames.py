"""`earmark.score` on data frames and named hypotheses, and its results as data frames."""

import datetime
from pathlib import Path

import numpy as np
import pandas
import polars
import pytest

import earmark
from earmark import InputError

TABLE = {
    "text": ["open the door", "lights on", "call home now", "stop"],
    "old": ["open a door", "light on", None, "stop"],
    "new": ["open the door", "lights on", "call home", "stop"],
    "speaker": ["ann", "ann", "bo", "bo"],
    "accent": ["north", "south", "north", None],
    "day": [datetime.date(2026, 1, 1)] * 4,
    "samples": [[0.0, 1.0]] * 4,
}
RATES = {"old": 5 / 9, "new": 1 / 9}


def rates(results):
    return {row.name: row.wer for row in results.systems}


@pytest.mark.parametrize("library", [pandas, polars])
def test_a_frame_gives_its_columns_and_its_metadata(library):
    frame = library.DataFrame(TABLE)
    results = earmark.score(frame, "old", "new", by="accent")
    assert rates(results) == RATES and results.systems[0].failed == 1
    assert {row.label: row.ref_words for row in results.slices} == {"north": 6, "south": 2, "(no value)": 1}
    assert rates(earmark.score(frame, {"a": "old", "b": frame["new"]})) == {"a": 5 / 9, "b": 1 / 9}
    assert rates(earmark.score(frame, {"a": "old"})) == {"a": 5 / 9}
    clips = results.to_frame("clips", library.__name__)
    assert list(clips["errors"]) == [1, 1, 3, 0, 0, 0, 1, 0] and "old" not in clips.columns
    assert list(clips["substitutions"] + clips["deletions"] + clips["insertions"]) == list(clips["errors"])
    assert clips["deletions"][2] == 3
    assert set(clips["day"]) == {"2026-01-01"}
    assert len(results.to_frame("slices", library.__name__)) == 6


def test_frames_pair_by_their_ids():
    frame = pandas.DataFrame(TABLE | {"id": list("wxyz")})
    output = frame[["id", "new"]].rename(columns={"new": "pred_text"}).iloc[::-1]
    assert earmark.score(frame, output).systems[0].wer == 1 / 9
    assert earmark.score(frame.set_index("id"), frame.set_index("id")["new"][::-1]).systems[0].wer == 1 / 9
    assert earmark.score(frame.rename(columns={"new": "pred_text"})).systems[0].wer == 1 / 9
    renamed = frame.rename(columns={"text": "gold"})
    assert rates(earmark.score(renamed, "old", "new", reference_column="gold")) == RATES


@pytest.mark.parametrize("ids", [{}, {"id": list("wxyz")}])
def test_a_reordered_series_is_refused_and_the_advice_works(ids):
    frame = pandas.DataFrame(TABLE | ids)
    shuffled = frame["new"].iloc[[2, 0, 3, 1]]
    for reference in (frame, frame["text"]):
        with pytest.raises(InputError, match="sort_index"):
            earmark.score(reference, {"new": shuffled})
        assert earmark.score(reference, shuffled.sort_index()).systems[0].wer == 1 / 9
    some = frame.iloc[[0, 2]]
    assert earmark.score(some["text"], some["new"].reset_index(drop=True)).systems[0].wer == 1 / 6


def test_a_mapping_names_systems_unless_it_holds_texts_by_id(write):
    assert rates(earmark.score(TABLE["text"], {name: TABLE[name] for name in RATES})) == RATES
    assert rates(earmark.score("a b", {"x": "a b", "y": "a"})) == {"x": 0, "y": 0.5}
    assert rates(earmark.score({"x": "a", "y": "b"}, {"y": "b", "x": None})) == {"hypothesis": 0.5}
    assert rates(earmark.score({"u": "a b"}, {"x": {"u": "a"}}, {"y": write("y.txt", "a b")})) == {
        "x": 0.5,
        "y": 0,
    }


def test_alignments_hold_every_error_also_from_a_folder():
    first = earmark.score(TABLE["text"], {"old": TABLE["old"]}, output="run", plot=False)
    again = earmark.report("run")
    for results in (first, again):
        steps = results.to_frame("alignments")
        assert steps["op"].value_counts().to_dict() == {"ok": 4, "del": 3, "sub": 2}
        assert steps.iloc[1].tolist() == ["old", "1", "sub", "the", "a"]


@pytest.mark.parametrize(
    "call",
    [
        lambda: earmark.score(None, ["a"]),
        lambda: earmark.score(["a"], 3),
        lambda: earmark.score(b"a", b"a"),
        lambda: earmark.score([["a"]], np.array([[1]])),
        lambda: earmark.score(["a"], {"x": ["a"]}, {"x": ["b"]}),
        lambda: earmark.score(["a"], {"x": ["a"], "y": 3}),
        lambda: earmark.score(pandas.DataFrame(TABLE), "nwe"),
        lambda: earmark.score(pandas.DataFrame(TABLE)),
        lambda: earmark.score(pandas.DataFrame(TABLE).iloc[:0], "new"),
        lambda: earmark.score(pandas.DataFrame(TABLE), "text"),
        lambda: earmark.score(pandas.DataFrame([["a", "b"]], columns=["text", "text"]), ["a"]),
        lambda: earmark.score(polars.DataFrame(TABLE).lazy(), ["a"]),
        lambda: earmark.score(["a"], ["a"], metadata=Path("none.csv")),
        lambda: earmark.score(["a"], ["a"]).to_frame("clip"),
        lambda: earmark.score(["a"], ["a"]).to_frame("decision"),
        lambda: earmark.score(["a"], ["a"]).to_frame("clips", "spark"),
    ],
)
@pytest.mark.filterwarnings("ignore")
def test_bad_arguments_raise_input_error(call):
    with pytest.raises(InputError):
        call()
