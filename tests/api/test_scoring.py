"""The metrics beyond WER, as `earmark.score` returns and prints them."""

from pathlib import Path

from rich.cells import cell_len

import earmark
from earmark.rendering.aligned import aligned_lines
from earmark.rendering.markdown import to_markdown
from earmark.scoring.alignment import align
from tests.support.commands import printed
from tests.support.speech import speech


def test_every_metric_reaches_the_json():
    Path("terms.txt").write_text("Acme\nRome\n")
    results = earmark.score(
        ["Acme sold cars, then left.", "Is Rome far?"],
        ["acne sold cars then left.", "Is Rome far?"],
        terms="terms.txt",
    )
    [found] = results.to_dict()["text_metrics"]
    assert found["sentence_error_rate"] == 0.5
    assert found["characters"] == {
        "ref_units": 29,
        "substitutions": 1,
        "deletions": 0,
        "insertions": 0,
        "rate": 1 / 29,
    }
    assert found["mixed"]["rate"] == 1 / 8
    assert (found["punctuation"]["precision"], found["punctuation"]["recall"]) == (1, 2 / 3)
    assert found["marks"][","]["f1"] == 0
    assert (found["capitalization"]["correct"], found["capitalization"]["f1"]) == (2, 1)
    assert (found["key_terms"]["precision"], found["key_terms"]["recall"]) == (1, 0.5)
    assert found["confusions"] == [{"reference": "acme", "hypothesis": "acne", "count": 1}]
    assert "acme → acne" in printed(results)


def test_references_without_punctuation_or_case_give_no_score_for_them():
    [found] = earmark.score(
        ["IT COST 1.5", "GO HOME", "ST. JOHN"], ["It cost 1.5.", "Go.", "John."]
    ).text_metrics
    assert found.punctuation is found.capitalization is found.key_terms is None


def test_a_missing_clip_loses_its_marks_and_terms():
    Path("terms.txt").write_text("Rome\n")
    [found] = earmark.score(
        {"a": "Go on.", "b": "To Rome.", "c": "No."}, {"a": "Go on.", "c": "No."}, terms="terms.txt"
    ).text_metrics
    assert (found.punctuation.recall, found.key_terms.recall) == (2 / 3, 0)


def test_the_result_says_that_a_reference_is_partial():
    talk = speech(600, seed=1)
    results = earmark.score(
        {"talk": " ".join(talk[:200])}, {"talk": " ".join(talk)}, normalizer="none", partial_references=True
    )
    assert results.systems[0].wer == 0
    assert results.text_metrics[0].partial_references == {"talk": "words 1 to 200 of 600"}
    assert "words 1 to 200 of 600" in printed(results)


def test_show_prints_the_clips_with_errors():
    texts = {"one": "ten nine eight", "two": "all is well"}, {"one": "go ten ate", "two": "all is well"}
    assert "REF" not in printed(earmark.score(*texts))
    shown = printed(earmark.score(*texts, show=True, normalizer="none", costs="sclite"))
    assert "one: N=3 S=1 D=1 I=1\nREF  ** ten nine eight\nHYP  go ten **** ate\n     I      D    S" in shown
    assert "all is well" not in shown


def test_wide_characters_and_combining_marks_line_up():
    lines = aligned_lines(align(["오늘", "e\u0301", "x", "end"], ["today", "日本", "x", "fin"]).steps, 80)
    assert len({cell_len(line.rpartition(" ")[0].rstrip()) for line in lines[:2]}) == 1
    assert [cell_len(line[: line.rindex(" ")]) for line in lines] == [17, 17, 17]


def test_long_lines_wrap_at_the_width():
    lines = aligned_lines(align(["단어"] * 30, ["word"] * 30).steps, 40)
    assert max(map(cell_len, lines)) <= 40
    assert "".join(lines).count("단어") == 30


def test_the_table_beyond_word_errors_holds_only_what_the_others_lack():
    assert "Beyond word errors" not in printed(earmark.score("we sold cars", "we sold cards"))
    assert "Beyond word errors" not in printed(earmark.score("오늘 날씨", "오는 날씨"))
    results = earmark.score("我想 check 一下", "我要 check 一下")
    [table] = next(each.blocks for each in results.sections() if each.title == "Beyond word errors")
    assert list(table.columns) == ["system", "mixed error rate"]


def test_detail_on_the_basis_of_agreement_does_not_speak_of_errors():
    said = "我想 check 一下。"
    results = earmark.score(said, said, "我要 check 一下。")
    shown = to_markdown([each for each in results.sections() if each.name.startswith("text-")])
    assert "Agreement with hypothesis-1" in shown
    assert "error" not in shown.lower()
