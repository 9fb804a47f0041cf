from itertools import permutations

import pytest

from earmark.scoring.scorer import Scorer


def count(ref, hyp, **settings):
    return Scorer(**settings).prepare([ref], ["en"]).count([hyp])


@pytest.mark.parametrize("costs", ["uniform", "sclite"])
@pytest.mark.parametrize(
    ("words", "figures"),
    [
        ("twenty fifteen", ["20-15", "20:15", "2015"]),
        ("twenty twenty", ["20/20", "20:20", "2020"]),
        ("nineteen ten", ["19 – 10", "19:10", "1910"]),
        ("twelve ten", ["12-10", "12:10", "1210"]),
        ("nine oh five", ["9-05", "9:05", "905"]),
        ("nine eleven", ["9/11", "9:11", "911"]),
        ("ten eleven twelve", ["10/11/12", "10:11:12"]),
    ],
)
def test_figures_match_their_words_but_not_each_other(words, figures, costs):
    def errors(*pair):
        return count(*(f"Um, $5 says it's {each}, I I think." for each in pair), costs=costs).words.errors[0]

    for figure in figures:
        assert errors(figure, words) == errors(words, figure) == errors(figure, figure) == 0
    for ref, hyp in permutations(figures, 2):
        assert errors(ref, hyp) in (1, 2), (ref, hyp)


@pytest.mark.parametrize(
    "pair",
    [
        ("9/11", "9-11"),
        ("50:50", "50-50"),
        ("9:30 a.m.", "930 AM"),
        ("14:30 hours", "1430 hours"),
        ("at 20:15 on a day in twenty fifteen", "at twenty fifteen on a day in 2015"),
    ],
)
def test_figures_with_one_meaning_still_match(pair):
    assert count(*pair).words.errors == count(*pair[::-1]).words.errors == 0


def test_only_the_figure_that_differs_is_wrong_and_the_reference_keeps_its_length():
    ref = "in 2015 we met at 20:15"
    right, wrong = count(ref, ref), count(ref, "in 2015 we met at 2015")
    assert [step for step in wrong.align(0).steps if step.op != "ok"] == [("sub", "20:15", "2015")]
    assert (wrong.words.size, wrong.chars.size) == (right.words.size, right.chars.size)
