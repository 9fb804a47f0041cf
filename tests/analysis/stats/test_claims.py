"""The verdict and the gate: what each claims, and how often it is wrong on real output."""

import json
from pathlib import Path

import numpy as np
import pytest

import earmark
from tests.support.made_runs import Made, made_run
from tests.support.real_errors import earnings_calls, librispeech_speakers
from tests.support.simulation import contrast_of, verdict_trials


def spoken(errors, call=0):
    """A text with a wrong word wherever `errors` has a 1."""
    return " ".join("oops" if wrong else f"c{call}w{index}" for index, wrong in enumerate(errors))


def score_texts(texts, **settings):
    """The first of `texts` is the reference. Each has a text for every recording."""
    for name, own in texts.items():
        Path(f"{name}.json").write_text(
            json.dumps({f"call{number}": text for number, text in enumerate(own)})
        )
    return earmark.score(*(Path(f"{name}.json") for name in texts), plot=False, **settings)


def scored(calls, **settings):
    """Each call has a row of errors for `new` and one for `base`."""
    references = [spoken(0 * call[0], number) for number, call in enumerate(calls)]
    new, base = ([spoken(call[row], number) for number, call in enumerate(calls)] for row in range(2))
    return score_texts({"reference": references, "new": new, "base": base}, normalizer="none", **settings)


def calls_of(words, rates, seed=0):
    rng = np.random.default_rng(seed)
    return [(rng.random((2, size)) < np.array(rates)[:, None]).astype(float) for size in words]


def looping_run(loops):
    """One call of 10,000 words at 10% errors, with loops of those lengths in the new output."""
    new, base = (spoken(errors).split() for errors in calls_of([10_000], [0.1, 0.1])[0])
    for at, length in zip((7000, 2000), loops, strict=False):
        new[at:at] = ["thank", "you"] * (length // 2)
    texts = {"reference": [spoken([0] * 10_000)], "new": [" ".join(new)], "base": [" ".join(base)]}
    return score_texts(texts, normalizer="none", output="run")


@pytest.mark.slow
@pytest.mark.parametrize("loops", [(4000, 4000), (1100,), (600,)])
def test_a_system_that_loops_neither_ties_nor_passes(loops):
    results = looping_run(loops)
    assert (results.winners.accuracy, results.decision.holds_for) == (["base"], "these recordings")
    assert "interval" not in results.decision.sentence
    assert earmark.compare("run", base="base", new="new").exit_status == 1
    assert earmark.compare("run", base="new", new="base").exit_status == 0


@pytest.mark.slow
def test_one_short_loop_in_a_close_contest_names_no_winner():
    assert looping_run([60]).winners.accuracy == ["new", "base"]
    assert earmark.compare("run", base="base", new="new").passed


@pytest.mark.slow
def test_a_loop_that_doubles_fifty_errors_fails_the_gate_and_is_no_tie():
    base = spoken(np.arange(1000) % 20 == 0).split()
    new = [*base[:510], *["thanks"] * 50, *base[510:]]
    texts = {"reference": [spoken([0] * 1000)], "new": [" ".join(new)], "base": [" ".join(base)]}
    assert score_texts(texts, normalizer="none", output="run").winners.accuracy == []
    assert earmark.compare("run", base="base", new="new").exit_status == 1


@pytest.mark.slow
def test_the_gate_says_when_it_has_too_little_to_test():
    scored([np.array([[1] * 3 + [0] * 14, [1] * 2 + [0] * 15])], output="run")
    assert "**Not tested:" in earmark.compare("run", base="base", new="new")._repr_markdown_()


@pytest.mark.parametrize(
    ("count", "scope", "needed"),
    [
        (1, "these recordings", 5),
        (2, "these recordings", 4),
        (5, "these recordings", 3),
        (6, "others like them", None),
    ],
)
def test_more_recordings_widen_the_claim_and_never_erase_the_winner(count, scope, needed):
    decision = scored(calls_of([4000] * count, [0.13, 0.1])).decision
    assert (decision.recommended, decision.holds_for) == ("base", scope)
    assert (decision.recordings_needed is None) == (needed is None)
    if needed:
        assert 6 <= count + decision.recordings_needed <= count + needed
        assert f"{decision.recordings_needed} more recording" in decision.sentence


@pytest.mark.slow
def test_two_real_calls_keep_the_winner_that_each_has(data):
    folder = data / "earnings21"
    for calls in ["4387332"], ["4366522"], ["4387332", "4366522"]:
        texts = {
            name: [
                " ".join(row.partition("|")[0] for row in path.read_text("utf-8").splitlines()[1:])
                for path in (folder / place / f"{call}.nlp" for call in calls)
            ]
            for name, place in [
                ("reference", "transcripts/nlp_references"),
                ("microsoft", "output/microsoft"),
                ("amazon", "output/amazon"),
            ]
        }
        decision = score_texts(texts).decision
        assert (decision.recommended, decision.holds_for) == ("microsoft", "these recordings")


def test_half_as_many_errors_again_is_never_a_tie():
    results = made_run({"a": Made([5] * 10), "b": Made([15, 15, 15, 6, 4, 6, 4, 6, 4, 5])})
    assert (results.winners.accuracy, results.ranking.pairs[0].holds_for) == ([], None)


@pytest.mark.parametrize("words", [[300], [4001], [700, 2300], [90] * 12 + [3000], [400] * 40])
def test_the_simulation_tests_what_a_run_does(words):
    calls = calls_of(words, [0.06, 0.05], seed=len(words))
    pair = scored(calls).ranking.pairs[0]
    assert pair.p_alone == pytest.approx(contrast_of(calls).test(pair.holds_for).p)


@pytest.mark.slow
@pytest.mark.parametrize("count", [1, 2, 3, 5, 40])
@pytest.mark.parametrize("source", [earnings_calls, librispeech_speakers])
def test_equal_systems_seldom_win_or_trip_the_gate_and_doubled_errors_never_pass(data, source, count):
    """The limit is 6% and two standard errors of so few trials. The benchmark runs ten times as many."""
    shares = verdict_trials(source(data), count, 300)
    assert shares.pop("doubled errors pass") == 0
    assert max(shares.values()) <= 0.06 + 2 * (0.06 * 0.94 / 300) ** 0.5
