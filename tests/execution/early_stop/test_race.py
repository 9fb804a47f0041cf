import json

import numpy as np
import pytest

from earmark.execution.early_stop.race import Race, next_look
from earmark.execution.early_stop.stretches import ReferenceIndex
from earmark.scoring.scorer import Scorer

ORDERS = range(200)


@pytest.fixture(scope="module")
def librispeech(data):
    lines = (data / "librispeech-hyps/fbai-is21/test-clean.ref.tsv").read_text().splitlines()
    references = dict(line.split("\t") for line in lines)
    texts = {}
    for name in ("openai-gpt-4o-transcribe", "deepgram-nova-3", "whisper-tiny"):
        by_id = json.loads((data / f"librispeech-hyps/verli/librispeech-{name}.json").read_text())
        texts[name] = [by_id[key] for key in references]
    return list(references.values()), texts


@pytest.fixture(scope="module")
def counts(librispeech):
    references, texts = librispeech
    prepared = Scorer().prepare(references, ["en"] * len(references))
    return {name: prepared.count(each).words for name, each in texts.items()}


def race(errors, sizes, seed, margin=0.0025, failed=()):
    """The finished race, and the share of the clips that it took."""
    order, heard = np.random.default_rng(seed).permutation(len(sizes)), 0
    running = Race(list(errors), margin)
    while heard < len(order) and len(running.running) > 1:
        some = order[heard : next_look(heard)]
        for name in running.running:
            ok = ~np.isin(some, failed) if name == "flaky" else np.ones(len(some), bool)
            running.add(name, np.where(ok, errors[name][some], sizes[some]), sizes[some], ok)
        running.look()
        heard += len(some)
    return running, heard / len(order)


def beaten(finished):
    return [drop.system for drop in finished.drops if not drop.tied]


@pytest.mark.slow
@pytest.mark.parametrize(("rival", "most"), [("deepgram-nova-3", 0.10), ("whisper-tiny", 0.03)])
def test_real_systems_are_told_apart_on_a_small_share_of_the_clips(counts, rival, most):
    best = counts["openai-gpt-4o-transcribe"]
    races = [race({"rival": counts[rival].errors, "best": best.errors}, best.size, seed) for seed in ORDERS]
    print(rival, "median share", np.median([share for _, share in races]))
    assert all(beaten(finished) == ["rival"] for finished, _ in races)
    assert np.median([share for _, share in races]) <= most


@pytest.mark.slow
@pytest.mark.parametrize("loop_rate", [0, 0.005, 0.02])
def test_equal_systems_rarely_get_a_winner(counts, loop_rate):
    pair = np.array([counts["openai-gpt-4o-transcribe"].errors, counts["deepgram-nova-3"].errors])
    false_winners = 0
    for seed in ORDERS:
        random = np.random.default_rng([1, seed])
        loops = (random.random(pair.shape) < loop_rate) * random.integers(50, 400, pair.shape)
        a, b = random.permuted(pair, axis=0) + loops
        false_winners += bool(beaten(race({"a": a, "b": b}, counts["whisper-tiny"].size, seed)[0]))
    print(loop_rate, "false winners", false_winners / len(ORDERS))
    assert false_winners / len(ORDERS) <= 0.06


@pytest.mark.slow
def test_a_system_that_wins_most_clips_but_loops_on_a_few_is_rarely_named(counts):
    base, wrong = counts["deepgram-nova-3"], 0
    for seed in ORDERS:
        random = np.random.default_rng([2, seed])
        steady = base.errors + (random.random(len(base)) < 0.2)
        looping = base.errors + 100 * (random.random(len(base)) < 0.02)
        wrong += beaten(race({"steady": steady, "looping": looping}, base.size, seed)[0]) == ["steady"]
    print("wrong", wrong / len(ORDERS))
    assert wrong / len(ORDERS) <= 0.06  # A sign test is wrong every time.


def test_identical_systems_are_a_tie_within_the_margin():
    errors, sizes = np.arange(2000) % 3, np.full(2000, 20)
    finished, share = race({"a": errors, "b": errors}, sizes, 0)
    assert [drop.tied for drop in finished.drops] == [True]
    assert share < 0.15


def test_an_outage_decides_nothing_and_hides_nothing():
    errors, sizes, down = np.arange(600) % 3, np.full(600, 20), np.arange(300)
    assert beaten(race({"flaky": errors, "sound": errors}, sizes, 0, failed=down)[0]) == []
    assert beaten(race({"flaky": errors, "sound": errors + 1}, sizes, 0, failed=down)[0]) == []


def test_a_stretch_finds_its_passage_in_a_long_reference(librispeech):
    references, texts = librispeech
    index = ReferenceIndex(" ".join(references[:400]))
    slips = 0
    for first in range(0, 400, 4):
        passage = index.passage([" ".join(each[first : first + 4]) for each in texts.values()])
        truth = " ".join(references[first : first + 4])
        assert passage in truth or truth in passage or len(set(passage.split()) ^ set(truth.split())) <= 4
        slips += abs(len(passage.split()) - len(truth.split()))
    assert slips <= 0.005 * len(" ".join(references[:400]).split())
    assert index.passage(["thank you " * 50, ""]) is None
    # Speech that a partial reference lacks, wholly or from the middle of a stretch on.
    for first in range(398, 600, 4):
        assert index.passage([" ".join(each[first : first + 4]) for each in texts.values()]) is None


def test_a_stretch_with_most_words_wrong_is_still_found():
    rng = np.random.default_rng(0)
    said = [f"w{number}" for number in rng.zipf(1.3, 4000)]
    heard = [word if rng.random() > 0.6 else "wrong" for word in said]
    index = ReferenceIndex(" ".join(said))
    assert sum(bool(index.passage([" ".join(heard[at : at + 80])])) for at in range(0, 4000, 80)) >= 45


def test_wrong_words_at_a_stretchs_edges_are_not_counted_as_invented():
    rng = np.random.default_rng(1)
    said = [f"w{number}" for number in rng.integers(0, 5000, 4000)]
    heard = [word if rng.random() > 0.55 else "wrong" for word in said]
    index = ReferenceIndex(" ".join(said))
    passages = [index.passage([" ".join(heard[at : at + 80])]) for at in range(0, 4000, 80)]
    assert sum(len(passage.split()) for passage in passages) >= 0.98 * len(said)
