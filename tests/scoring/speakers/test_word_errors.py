"""cpWER, tcpWER and WDER, against meeteval and the figures that peers gave for real meetings."""

import csv

import numpy as np
import pytest
from hypothesis import given

import earmark
from earmark.scoring.speakers import time_constraint
from tests.support.conversations import scored, stm, turns


@pytest.mark.slow
@pytest.mark.posix
@given(turns("ABC"), turns("wxyz"))
def test_totals_equal_meetevals(reference, hypothesis):
    import meeteval

    figures = scored(reference, hypothesis, normalizer="none").speakers
    [cp] = meeteval.wer.cpwer("ref.stm", "hyp.stm").values()
    [tcp] = meeteval.wer.tcpwer("ref.stm", "hyp.stm", collar=5).values()
    assert (figures.cp_errors, figures.cpwer) == (cp.errors, cp.error_rate)
    assert figures.tcp_errors == tcp.errors


@pytest.mark.slow
@pytest.mark.parametrize("corpus", ["earnings21", "ami-words"])
def test_real_meetings_give_the_peers_figures(data, corpus):
    folder = data / "conversations" / corpus
    for row in csv.DictReader((folder / "expected.tsv").read_text().splitlines(), delimiter="\t"):
        reference = folder / f"{row['hypothesis'].partition('.')[0]}.ref.stm"
        figures = earmark.score(reference, folder / row["hypothesis"], normalizer="none").systems[0].speakers
        found = figures.cp_errors, figures.tcp_errors, figures.reference_speakers, figures.found_speakers
        keys = "cpwer_errors", "tcpwer_errors", "ref_speakers", "hyp_speakers"
        assert found == tuple(int(row[key]) for key in keys)
        # diarizationlm does not interleave AMI's overlaps, and ties in an alignment move its figure.
        if row["wder_wrong"] and corpus == "earnings21":
            assert figures.wder == pytest.approx(int(row["wder_wrong"]) / int(row["wder_aligned"]), abs=0.002)


def test_an_alignment_in_time_is_as_good_when_it_is_cut_in_halves(monkeypatch):
    dice = np.random.default_rng(0)
    starts, times = (np.sort(dice.uniform(0, 60, 80)) + dice.uniform(0, 4, 80) for _ in range(2))
    reference, hypothesis = dice.integers(4, size=(2, 80))
    sides = reference, starts[:, None] + [-5, 5], hypothesis, times
    monkeypatch.setattr(time_constraint, "_TABLE_CELLS", 50)
    here, there = time_constraint.aligned_in_time(*sides)
    assert (np.diff([here, there]) > 0).all() and (abs(starts[here] - times[there]) < 5).all()
    assert len(here) + (reference[here] == hypothesis[there]).sum() == time_constraint.gain_in_time(*sides)


def test_speakers_are_scored_after_normalising_and_in_any_accepted_reading():
    reference = [
        ("A", 0, 4, "It's twenty five dollars, { okay / alright }"),
        ("B", 5, 9, "the the health care (uh)"),
    ]
    row = scored(reference, [("2", 0, 4, "it is $25 alright"), ("1", 5, 9, "the healthcare")])
    assert (row.wer, row.speakers.cpwer, row.speakers.tcpwer, row.speakers.wder) == (0, 0, 0, 0)
    assert row.rates["cpwer"].ref_units == row.ref_words


def test_echoing_another_speaker_is_no_stutter():
    row = scored(
        [("A", 0, 2, "is it ready"), ("B", 3, 4, "ready")], [("x", 0, 2, "is it ready")], language="en"
    )
    assert (row.deletions, row.speakers.cp_errors) == (1, 1)


def test_one_word_said_by_two_at_once_has_the_right_speakers():
    hypothesis = [("y", 0.9, 2, "yes"), ("x", 1, 3, "yes we can")]
    figures = scored([("A", 1, 3, "yes we can"), ("B", 1.1, 2, "yes")], hypothesis).speakers
    assert (figures.cpwer, figures.wder) == (0, 0)


def test_chinese_speakers_are_scored_by_character():
    row = scored(
        [("A", 0, 2, "今天天气很好"), ("B", 3, 4, "是的")], [("x", 0, 2, "今天天气很好是"), ("y", 3, 4, "的")]
    )
    assert (row.cer, row.speakers.cpwer, row.speakers.wder) == (0, 2 / 8, 1 / 8)


def test_there_is_no_limit_on_speakers():
    reference = [(f"r{n}", n, n + 1, f"a{n} b{n}") for n in range(60)]
    hypothesis = [(f"h{max(n, 1)}", start, end, words) for n, (_, start, end, words) in enumerate(reference)]
    figures = earmark.score(stm("r", reference), stm("h", hypothesis), normalizer="none").systems[0].speakers
    assert (figures.cp_errors, figures.found_speakers, figures.der) == (4, 59, pytest.approx(1 / 60))


@pytest.mark.parametrize(
    ("language", "said", "written"),
    [
        ("en", ["the code is four five six", "four five six okay"], ["the code is 456", "456 okay"]),
        ("en", ["the code is 456", "456 okay"], ["the code is four five six", "four five six okay"]),
        (
            "de",
            ["das kostet dreiundzwanzig Euro fünfzig", "am dritten Mai"],
            ["das kostet 23,50 €", "am 3. Mai"],
        ),
    ],
)
def test_a_number_written_another_way_at_a_change_of_speaker_keeps_its_speaker(language, said, written):
    reference, hypothesis = ([("A", 0, 2, first), ("B", 3, 5, second)] for first, second in (said, written))
    row = scored(reference, hypothesis, language=language)
    assert (row.wer, row.speakers.cpwer, row.speakers.wder) == (0, 0, 0)


def test_a_phrase_that_another_voice_splits_with_its_first_word_keeps_its_speakers():
    reference = [("A", 0, 9, "we set the time"), ("B", 1, 8, "mm hmm good"), ("C", 0.5, 7, "mm all right")]
    words = zip("xyxzyxzzxy", "we mm set mm hmm the all right time good".split(), strict=True)
    row = scored(reference, [(who, at, at + 1, word) for at, (who, word) in enumerate(words)], language="en")
    assert (row.wer, row.speakers.cpwer, row.speakers.wder) == (0, 0, 0)
