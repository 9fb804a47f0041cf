import json
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import earmark
from earmark.runfolder.file_names import file_names
from earmark.runfolder.folder import OutputFolder

OUT = Path("out")


def write(files):
    with OutputFolder(OUT) as folder:
        for name, text in files.items():
            folder.write(name, text)
        return folder.commit()


def contents():
    files = (file for file in OUT.rglob("*") if file.is_file() and ".earmark" not in file.parts)
    return {file.relative_to(OUT).as_posix(): file.read_text() for file in files}


def test_a_new_run_replaces_the_old_one_and_leaves_the_users_files():
    write({"report.md": "old", "transcripts/a/x.txt": "old"})
    (OUT / "transcripts/mine.txt").write_text("mine")
    assert write({"report.md": "new", "transcripts/b/x.txt": "new"}) == []
    assert contents() == {"report.md": "new", "transcripts/b/x.txt": "new", "transcripts/mine.txt": "mine"}


def test_a_transcript_that_the_user_corrected_is_kept():
    write({"transcripts/a/x.txt": "old", "transcripts/a/y.txt": "old"})
    for name in "xy":
        (OUT / f"transcripts/a/{name}.txt").write_text("corrected")
    (note,) = write({"transcripts/a/x.txt": "new"})
    assert "x.yours.txt" in note
    expected = {"x.txt": "new", "x.yours.txt": "corrected", "y.txt": "corrected"}
    assert contents() == {f"transcripts/a/{name}": text for name, text in expected.items()}


def test_the_users_own_report_is_refused_before_any_work():
    OUT.mkdir()
    (OUT / "report.md").write_text("my thesis")
    with pytest.raises(earmark.InputError, match="not from Earmark"):
        OutputFolder(OUT)
    assert [file.name for file in OUT.iterdir()] == ["report.md"]


def test_a_second_run_into_one_folder_is_refused_and_the_first_is_unharmed():
    with OutputFolder(OUT) as first:
        first.write("report.md", "first")
        with pytest.raises(earmark.InputError, match="another run is writing"):
            OutputFolder(OUT)
        first.commit()
    assert contents() == {"report.md": "first"}


def test_a_run_that_fails_leaves_the_last_report_or_no_folder():
    for expected in ({}, {"report.md": "old"}):
        with pytest.raises(KeyboardInterrupt), OutputFolder(OUT) as folder:
            folder.write("report.md", "half")
            raise KeyboardInterrupt
        assert contents() == expected
        assert OUT.exists() == bool(expected)
        write({"report.md": "old"})


@given(
    st.lists(
        st.text(max_size=300) | st.sampled_from(["a", "A", "../a", "a/b", "a_b", "nul", "."]), unique=True
    )
)
def test_any_ids_become_distinct_plain_file_names(ids):
    names = file_names(ids)
    assert len({name.casefold() for name in names}) == len(ids)
    for name in names:
        assert Path(name).name == name
        assert name[0] != "." and name != "nul" and not set(name) & set('\\:*?"<>|\0\n')
        assert len(name.encode()) < 240


def test_safe_ids_keep_their_names():
    ids = ["1089-134686-0000", "회의 1", "मेरा", "talk.v2"]
    assert file_names(ids) == ids


@pytest.mark.parametrize(
    ("file", "damage", "message"),
    [
        ("attempts.jsonl", lambda text: text[:-20], r"attempts\.jsonl, line 2: is damaged"),
        ("attempts.jsonl", lambda text: text.partition("\n")[2], "lacks some attempts"),
        ("run.json", lambda text: json.dumps({"format": 99}), "newer Earmark"),
    ],
)
def test_a_damaged_run_folder_is_named(file, damage, message):
    earmark.score(["a b", "c"], ["a", "c"], output=OUT, plot=False)
    (OUT / "data" / file).write_text(damage((OUT / "data" / file).read_text()))
    with pytest.raises(earmark.InputError, match=message):
        earmark.report(OUT)


def test_a_run_leaves_what_other_commands_wrote_in_its_folder():
    with OutputFolder(OUT, ["talk.srt"]) as folder:
        folder.write("talk.srt", "subtitles")
        folder.commit(replace_all=False)
    for text in "first", "second":
        write({"report.md": text})
    assert contents() == {"talk.srt": "subtitles", "report.md": "second"}


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows cannot replace a file that is open")
def test_a_file_that_is_open_elsewhere_leaves_the_old_run_whole():
    old = {"a.csv": "old", "report.csv": "old", "z.csv": "old"}
    write(old)
    for name in old:
        with (OUT / name).open("rb"), pytest.raises(earmark.InputError, match=f"{name}: is open"):
            write(dict.fromkeys(old, "new"))
        assert contents() == old
