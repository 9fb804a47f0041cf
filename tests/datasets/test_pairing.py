from pathlib import Path

import pytest

from earmark.datasets.pairing import attach_references, pair_transcripts
from earmark.errors import InputError
from earmark.records import Clip
from earmark.transcript import plain


def pairs(reference, hypothesis):
    paired = pair_transcripts(reference, [hypothesis])
    (outputs,) = paired.hypotheses.values()
    return [(plain(c.reference), h and plain(h)) for c, h in zip(paired.clips, outputs, strict=True)]


def test_python_values():
    assert pairs("ten nine eight", "ten nine ate") == [("ten nine eight", "ten nine ate")]
    assert pairs(["a", ""], ["b", "c"]) == [("a", "b"), ("", "c")]
    assert pairs({"x": "a", "y": "b"}, {"y": "c"}) == [("a", None), ("b", "c")]
    with pytest.raises(InputError, match="2 in the reference, 1 in the hypothesis"):
        pairs(["a", "b"], ["a"])
    with pytest.raises(InputError, match="not int"):
        pairs(["a"], [3])
    with pytest.raises(InputError, match="Unknown id 'z'"):
        pairs({"x": "a", "y": "b"}, {"z": "c"})


def test_a_files_name_is_not_scored_as_text(write):
    write("truth.txt", "a b")
    with pytest.raises(InputError, match=r"Give Path\('truth\.txt'\)"):
        pairs("truth.txt", "a b")
    assert pairs(["truth.txt"], ["a b"]) == [("truth.txt", "a b")]


def test_zooms_transcripts_pair_with_their_recordings(write):
    for name in ("GMT1_Recording", "GMT2_Recording"):
        write(f"r/{name}.txt", name)
        write(f"h/{name}.transcript.vtt", f"WEBVTT\n\n00:01.000 --> 00:02.000\n{name}\n")
    assert pairs(Path("r"), Path("h")) == [("GMT1_Recording",) * 2, ("GMT2_Recording",) * 2]


def test_predictions_that_are_left_unscored_in_the_reference_are_pointed_out(write):
    old, new = (write(f"{name}.jsonl", f'{{"text": "a", "pred_text": "{name}"}}') for name in ("old", "new"))
    assert "name it twice" in " ".join(pair_transcripts(old, [new]).notes)
    assert pair_transcripts(old, [old, new]).notes == pair_transcripts(old, []).notes == []


def test_two_single_recordings_pair_whatever_their_names(write):
    assert pairs(write("truth.txt", "a b"), write("out.json", '{"text": "a c"}')) == [("a b", "a c")]


def test_an_unknown_id_names_its_line(write):
    with pytest.raises(InputError, match=r"h\.tsv, line 2: unknown id 'u9'"):
        pairs(write("r.tsv", "u1\ta\nu2\tb\n"), write("h.tsv", "u1\ta\nu9\tb\n"))


@pytest.mark.parametrize(
    ("reference", "hypothesis", "expected"),
    [
        ("a b\nc d\n", "a x\nc d\n", [("a b", "a x"), ("c d", "c d")]),
        ("a b\n\nc d\n", "a b\nhm\nc d\n\n", [("a b", "a b"), ("", "hm"), ("c d", "c d")]),
        ("a b c\nd e\n", "a b\nc d e\n", [("a b c\nd e", "a b\nc d e")]),
        ("a b\nc d\ne f\n", "c d\ne f\ng h\n", [("a b\nc d\ne f", "c d\ne f\ng h")]),
        ("a b\nc d\n", "a b c d\n", [("a b\nc d", "a b c d")]),
        ("utt1 a\nutt2 b\n", "utt2 c\n", [("a", None), ("b", "c")]),
        ("red\ta c\nsky blue\tb\n", "red\tx\nsky blue\ty\n", [("a c", "x"), ("b", "y")]),
        ("4 5\n4 6\n" * 6, "4 5\n4 6\n" * 6, [("4 5", "4 5"), ("4 6", "4 6")] * 6),
        ("Our test set\nu1 a\nu2 b\n", "u1 x\nu2 y\n", [("a", "x"), ("b", "y")]),
        ("u1 a\nu2 b\n", "", [("a", None), ("b", None)]),
        ("1 a\n2 b\n", "2 y\n1 x\n", [("a", "x"), ("b", "y")]),
    ],
)
def test_plain_texts_are_lines_only_where_line_answers_line(write, reference, hypothesis, expected):
    assert pairs(write("r.txt", reference), write("h.txt", hypothesis)) == expected


def test_bare_lines_pair_with_rows_in_order(write):
    reference = write("r.csv", "id,text\nred,a\nblue,b\n")
    assert pairs(reference, write("h.txt", "x\ny\n")) == [("a", "x"), ("b", "y")]


def test_a_first_column_of_any_name_holds_the_ids(write):
    reference = write("r.csv", "prompt,text\na.wav,a\nb.wav,b\n")
    assert pairs(reference, write("h.csv", "item,text\nb,y\na,x\n")) == [("a", "x"), ("b", "y")]


def test_folders_pair_by_stem_and_strays_are_named(write):
    for name in ("r/a.txt", "r/b.txt", "r/c.txt", "r/README.txt", "h/A.txt", "h/notes.txt", "h/.hidden.txt"):
        write(name, name)
    write("h/b.en.vtt", "WEBVTT\n\n00:01.000 --> 00:02.000\ncue\n")
    write("h/settings.json", '{"beam": {"size": 5}}')
    write("h/cover.png", b"\x89PNG")
    assert pairs(Path("r"), Path("h")) == [("r/a.txt", "h/A.txt"), ("r/b.txt", "cue"), ("r/c.txt", None)]
    notes = " ".join(pair_transcripts(Path("r"), [Path("h")]).notes)
    assert all(name in notes for name in ("README.txt", "notes.txt", "settings.json", "cover.png"))
    assert "hidden" not in notes


@pytest.mark.parametrize("side", ["r", "h"])
def test_a_broken_file_that_the_other_side_names_is_an_error(write, side):
    for name in ("r/a.json", "r/b.json", "h/a.json", "h/b.json"):
        write(name, '{"text": "hello"}')
    write(f"{side}/b.json", '{"text": "hel')
    with pytest.raises(InputError, match=r"b\.json"):
        pairs(Path("r"), Path("h"))


def test_equal_stems_pair_by_their_folders(write):
    for name in ("r/x/1.txt", "r/y/1.txt", "h/y/1.txt", "flat/1.txt"):
        write(name, name)
    assert pairs(Path("r"), Path("h")) == [("r/x/1.txt", None), ("r/y/1.txt", "h/y/1.txt")]
    with pytest.raises(InputError, match="could belong to any of x/1, y/1"):
        pairs(Path("r"), Path("flat"))


def test_rows_without_ids_pair_by_audio_file_and_offset(write):
    row = '{{"audio_filepath": "{}", "offset": {}, "text": "{}"}}\n'.format
    reference = write("r.jsonl", row("a/t.wav", 0, "x") + row("a/t.wav", 2.5, "y"))
    assert pairs(reference, write("h.jsonl", row("/b/t.flac", 2.5, "z"))) == [("x", None), ("y", "z")]
    with pytest.raises(InputError, match="covers all of 't'"):
        pairs(reference, write("t.txt", "x y"))


def test_system_names_are_distinct(write):
    files = [write(name, "a") for name in ("v1/out.txt", "v2/out.txt", "big.v3.txt", "w.txt", "w.lab")]
    names = list(pair_transcripts("a", [*files, "a"]).hypotheses)
    assert names == ["v1/out", "v2/out", "big.v3", "w.txt", "w.lab", "hypothesis-6"]
    assert len(pair_transcripts("a", [files[0], files[0]]).hypotheses) == 2


CLIPS = [
    Clip("a", "/m/a.wav", reference="old"),
    Clip("b", "/m/b.wav"),
    Clip("c", "/m/c.wav", reference="own"),
]


def test_a_named_reference_replaces_those_that_it_covers(write):
    attached = attach_references(CLIPS, write("a.txt", "new"))
    assert [clip.reference for clip in attached.clips] == ["new", None, "own"]
    assert len(attached.notes) == 2


def test_spare_references_are_allowed_only_when_no_recording_goes_without(write):
    path = write("r.tsv", "a\t1\nb\t2\nd\t3\n")
    assert [clip.reference for clip in attach_references(CLIPS[:2], path).clips] == ["1", "2"]
    with pytest.raises(InputError, match="line 3: unknown id 'd'"):
        attach_references(CLIPS, path)
    with pytest.raises(InputError, match="unknown id 'truth'"):
        attach_references(CLIPS, write("truth.txt", "one\ntwo\nthree"))


@pytest.mark.parametrize("name", ["yes", "1"])
def test_a_first_word_that_is_the_recordings_name_is_speech(write, name):
    attached = attach_references([Clip(name, f"/m/{name}.wav")], write(f"{name}.txt", f"{name} please"))
    assert attached.clips[0].reference == f"{name} please"


@pytest.mark.parametrize(("ours", "theirs"), [("a b", "x/b.wav x\\a.mp3"), ("001 020", "20 1")])
def test_ids_pair_as_paths_and_without_their_leading_zeros(write, ours, theirs):
    reference = write("r.tsv", "{}\tone\n{}\ttwo\n".format(*ours.split()))
    hypothesis = write("h.tsv", "{}\ttwo\n{}\tone\n".format(*theirs.split()))
    assert pair_transcripts(reference, [hypothesis]).hypotheses == {"h": ["one", "two"]}
    assert pair_transcripts(hypothesis, [reference]).hypotheses == {"r": ["two", "one"]}


def test_a_transcript_beside_a_reference_is_the_hypothesis(write):
    paired = pair_transcripts(write("both.csv", "id,reference,transcription\na,yes,no\n"), [])
    assert (paired.clips[0].reference, paired.hypotheses) == ("yes", {"both": ["no"]})


def test_a_second_column_of_text_is_named(write):
    paired = pair_transcripts(write("r.csv", "id,sentence,text\na,yes,no\n"), ["no"])
    assert paired.notes == ["r.csv: `text` is read as the text, not `sentence`."]


@pytest.mark.parametrize("header", ["Datei;Transkript", "파일명;텍스트", "Fichier;Texte"])
def test_a_header_in_another_language_is_not_a_clip(write, header):
    paired = pair_transcripts(write("r.csv", f"{header}\na.wav;yes\nb.wav;no\n"), [{"a": "", "b": ""}])
    assert [clip.reference for clip in paired.clips] == ["yes", "no"]
