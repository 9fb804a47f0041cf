"""A table of metadata, joined to the clips."""

import pandas
import pytest

import earmark
from earmark.datasets.metadata import with_metadata
from earmark.records import Clip

REFERENCES = {"a1": "one word", "b2": "and three more", "c3": "last"}


def words_by_slice(**settings):
    results = earmark.score(REFERENCES, REFERENCES, normalizer="none", **settings)
    return {row.label: row.ref_words for row in results.slices}, results.notes


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("m.csv", "id,accent\nb2,süd\na1,nord\nz9,west\n"),
        ("m.csv", "Callers\n\naccent;Utt ID\nsüd;b2\n;\nnord;a1\n".encode("utf-16")),
        ("m.tsv", "file\taccent\nclips/B2.wav\tsüd\nclips/a1.wav\tnord\n"),
        ("m.jsonl", '{"id": "a1", "accent": "nord"}\n{"id": "b2", "accent": "süd"}\n'),
        ("m.csv", "recording,accent\nb2,süd\na1,nord\n"),
    ],
)
def test_a_table_is_joined_however_it_is_saved(write, name, content):
    words, notes = words_by_slice(metadata=write(name, content), by="accent")
    assert words == {"nord": 2, "süd": 3, "(no value)": 1}
    assert f"{name} has no row for c3." in notes


def test_a_frame_of_speakers_is_joined_to_a_finished_run(write):
    speakers = pandas.DataFrame(
        {"id": list(REFERENCES), "speaker": ["ann", "bo", "ann"], "duration": [1, 3, 4]}
    )
    words, _ = words_by_slice(metadata=speakers, by="duration", output="run", plot=False)
    assert sorted(filter(None, words.values())) == [2, 4]
    earmark.report("run", metadata=write("ages.csv", "speaker,age\nann,30\nbo,50\n"))
    write("ages.csv", "")
    assert {row.label: row.ref_words for row in earmark.report("run", by="age").slices} == {"30": 3, "50": 3}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a1,nord\nb2,süd\n", "no header row"),
        ("", "no header row"),
        ("id,accent\nx,nord\n", "names no clip's id"),
        ("id,accent\na1,nord\na1,süd\n", "line 3"),
    ],
)
def test_a_table_that_cannot_be_joined_is_refused(write, content, message):
    with pytest.raises(earmark.InputError, match=message):
        words_by_slice(metadata=write("m.csv", content))


@pytest.mark.parametrize(
    ("content", "values"),
    [
        ('id,n\na,950\nb,"1,200"', [950, 1200]),
        ("id,n\na,950\nb,1.200", [950, 1.2]),
        ("id\tn\na\t1 200\nb\t1,20,000.5", [1200, 120000.5]),
        ("id;n\na;1.200,5\nb;1.200", [1200.5, 1200]),
        ("id;n;snr\na;950;1,5\nb;1.200;2", [950, 1200]),
        ("id;n;snr\na;950;1.5\nb;1,200;2", [950, 1200]),
        ("id;n\na;950\nb;1.200", ["950", "1.200"]),
    ],
)
def test_thousands_are_read_as_the_table_writes_them(write, content, values):
    clips = with_metadata([Clip("a"), Clip("b")], write("m.csv", content)).clips
    assert [clip.metadata["n"] for clip in clips] == values
