import json

import numpy as np
import pytest

from earmark.analysis.by_ear.betting import Draws, chance_lead
from earmark.analysis.by_ear.corrections import Answer
from earmark.analysis.by_ear.disputes import disputes_of
from earmark.analysis.by_ear.listening import settled_errors
from tests.support.listener import Simulation, evaluation_of, librispeech


def weighted_draw(weights, values, seen, seed):
    order = np.argsort(np.random.default_rng(seed).exponential(size=len(weights)) / weights)
    return Draws(weights[order], np.where(np.arange(len(order)) < seen, values[order], np.nan), seen)


def true_leads(systems, references, **settings):
    scored = evaluation_of(systems, references, **settings)
    errors = {name: int(scored.series(name).counts(scored.headline).errors.sum()) for name in systems}
    return {(a, b): errors[a] - errors[b] for a in systems for b in systems}


def test_it_weighs_errors_and_not_wins():
    """One system wins three spans in four, each by one error, and loses the fourth by eight."""
    values = np.array([-1.0] * 300 + [8.0] * 100)
    for seed in range(20):
        draws = weighted_draw(abs(values), values, 150, seed)
        assert draws.lower_bound() <= 500 <= -(-draws).lower_bound()
        assert draws.exceeds(0, 0.05) and not (-draws).exceeds(0, 0.05)


def test_the_interval_closes_on_the_total_as_the_spans_run_out():
    values = np.random.default_rng(0).choice([-1.0, 0, 1], 200)
    draws = [weighted_draw(np.ones(200), values, seen, 0) for seen in (50, 150, 199, 200)]
    widths = [-(-each).lower_bound() - each.lower_bound() for each in draws]
    assert widths[0] > widths[1] > widths[2] > widths[3] == 0
    assert draws[-1].estimate() == draws[-1].lower_bound() == values.sum()


def test_skipping_every_span_that_one_system_wins_makes_no_winner():
    values = np.array([-1.0, 1.0] * 200)
    for seed in range(20):
        draws = weighted_draw(np.ones(400), np.where(values < 0, np.nan, values), 400, seed)
        assert not draws.exceeds(0, 0.05)


def test_one_loop_makes_no_winner_and_hides_none():
    assert 500 < chance_lead(np.array([500.0] + [1.0] * 400), 0.05) < 550


@pytest.mark.slow
@pytest.mark.parametrize("normalizer", ["auto", "whisper-english"])
def test_the_true_reference_as_listener(data, normalizer):
    references, systems = librispeech(data, "gpt-4o", "nova-3")
    listener = Simulation(systems, references, normalizer=normalizer)
    truth = true_leads(systems, references, normalizer=normalizer)["gpt-4o", "nova-3"]
    (lead,) = listener.draw(0)[1]
    assert (lead.errors, lead.exact) == (truth, True)

    early = [listener.draw(seed, 60)[0] for seed in range(200)]
    assert np.mean([ranking.winners == ["gpt-4o"] for ranking in early]) >= 0.9
    for rankings in (early, [listener.draw(seed, 300, skip=0.15)[0] for seed in range(100)]):
        bounds = [ranking.pairs[0].interval for ranking in rankings]
        assert np.mean([low <= truth / listener.words <= high for low, high in bounds]) >= 0.93
    equal = [listener.draw(seed, None, listener.equalled(seed))[0] for seed in range(200)]
    assert np.mean([len(ranking.winners) == 1 for ranking in equal]) <= 0.06


@pytest.mark.slow
def test_three_systems(data):
    references, systems = librispeech(data, "gpt-4o", "nova-3", "tiny")
    listener, truth = Simulation(systems, references), true_leads(systems, references)
    ranking, leads = listener.draw(0)
    assert ranking.winners == ["gpt-4o"]
    assert [lead.errors for lead in leads] == [truth[lead.first, lead.second] for lead in leads]


@pytest.mark.slow
def test_korean_is_settled_in_characters(data):
    folder = data / "korean/fleurs-hyps"

    def texts(file):
        rows = [json.loads(line) for line in file.read_text("utf-8").splitlines()]
        return [row.get("pred_text", row.get("text")) for row in sorted(rows, key=lambda row: row["id"])]

    systems = {name: texts(folder / f"{name}.jsonl") for name in ("elevenlabs", "deepgram")}
    references = texts(next(folder.glob("ref*")))
    listener = Simulation(systems, references)
    assert listener.evaluation.headline.name == "cer"
    assert listener.draw(0)[1][0].errors == true_leads(systems, references)["elevenlabs", "deepgram"]


@pytest.mark.parametrize(("typed", "errors"), [("13개", [0, 0]), ("십삼 개", [0, 0]), ("열세 개", [0, 2])])
def test_a_number_that_a_system_wrote_in_digits_has_all_its_readings_in_a_span(typed, errors):
    sentence = "기간 동안 {} 주는 우".format
    evaluation = evaluation_of({"a": [sentence("13개")], "b": [sentence("십삼 개")]}, language="ko")
    disputes = disputes_of(evaluation)
    answers = {disputes.spans[0].span.key: Answer("", (sentence(typed) + ".",))}
    assert settled_errors(evaluation, disputes, answers)[0].tolist() == [errors]


def test_a_span_accepts_a_number_in_words_in_any_language():
    references = [f"heute kamen {count} gäste zu uns nach hause" for count in (22, 31)]
    systems = {"a": ["heute kamen zweiundzwanzig gäste zu uns nach hause", references[1]], "b": references}
    systems["b"] = [references[0], references[1].replace("31", "13")]
    (lead,) = Simulation(systems, references, language="de").draw(0)[1]
    assert lead.errors == true_leads(systems, references, language="de")["a", "b"] == -1
