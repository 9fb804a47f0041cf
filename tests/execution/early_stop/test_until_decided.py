import json
from pathlib import Path

import pytest

import earmark
from tests.support.commands import logged
from tests.support.tones import sentence, write_manifest, write_speech

pytestmark = pytest.mark.slow

GOOD, POOR = "good=tones:a?log=good.txt&deaf_to=ant", "poor=tones:b?deaf_to=ant,bee,cat,dog"


def test_a_clear_loser_is_dropped_and_the_full_run_resumes_from_the_cache():
    manifest = write_manifest("set", [sentence(6, seed) for seed in range(150)])
    results = earmark.run(manifest, [POOR, GOOD], output="out", until_decided=True, plot=False)
    (verdict,) = results.early_stop.verdicts
    assert (verdict.system, verdict.rival, verdict.tied, verdict.clips) == ("poor", "good", False, 60)
    assert verdict.unseen_fault_rate == pytest.approx(0.0487, abs=1e-4)
    assert results.early_stop.share_saved == pytest.approx(0.6)
    assert (results.exit_status, results.winners.accuracy) == (0, ["good"])
    assert [(row.ref_words, row.failed) for row in results.systems] == [(360, 0), (360, 0)]
    assert "saved 60% of the audio" in Path("out/report.md").read_text()

    full = earmark.run(manifest, [POOR, GOOD], output="out", plot=False)
    assert [row.ref_words for row in full.systems] == [900, 900]
    assert len(logged("good.txt", "heard")) == 150


def test_one_long_recording_is_decided_on_stretches():
    text = sentence(6000)
    Path("talk.txt").write_text(text)
    results = earmark.run(
        write_speech("talk.wav", text),
        [POOR, GOOD],
        reference="talk.txt",
        output="out",
        until_decided=True,
        plot=False,
    )
    assert results.early_stop.ranking.winners == ["good"]
    assert results.systems[1].wer == pytest.approx(1 / 19, abs=0.015)
    heard = logged("good.txt", "heard")
    assert len(heard) == 60

    earmark.run("talk.wav", [POOR, GOOD], output="out", plot=False)
    assert sum(len(each.split()) for each in logged("good.txt", "heard")) == 6000


SPOKEN = """
from earmark.transcript import Segment, Transcript

def hear(audio, name="Okafor", amount=250, second="y"):
    paid = Segment(f"we paid {name} {amount} dollars", 0, 0.4, speaker="x")
    return Transcript.of([paid, Segment("good", 0.4, 0.6, speaker=second)])
"""


@pytest.mark.parametrize(
    ("headline", "winner"),
    [("numbers", "deaf to names"), ("names", "deaf to numbers"), ("tcpwer", "deaf to names")],
)
def test_any_metric_decides_early_and_makes_a_leaderboard(headline, winner):
    Path("spoken.py").write_text(SPOKEN)
    Path("calls").mkdir()
    turns = []
    for seed in range(70):
        write_speech(f"calls/{seed}.wav", sentence(3, seed))
        turns += [f"{seed} 1 A 0 0.4 We paid Okafor $250.", f"{seed} 1 B 0.4 0.6 Good."]
    Path("calls.stm").write_text("\n".join(turns))
    systems = [
        "deaf to names=python:spoken.py:hear?name=Okapi",
        "deaf to numbers=python:spoken.py:hear?amount=215&second=x",
    ]
    settings = {"language": "en", "headline": headline, "plot": False, "audio": False}
    results = earmark.run("calls", systems, reference="calls.stm", until_decided=True, output="a", **settings)
    assert (results.decision.evidence, results.winners.accuracy, results.units) == (
        "early stop",
        [winner],
        60,
    )
    earmark.report("a", output="b")
    assert earmark.leaderboard("a", "b").winners == [winner]


def test_the_race_scores_only_what_the_uem_names_and_ends_with_it():
    Path("spoken.py").write_text(SPOKEN)
    Path("calls").mkdir()
    for seed in range(70):
        write_speech(f"calls/{seed}.wav", sentence(3, seed))
    Path("calls.stm").write_text(
        "".join(f"{n} 1 A 0 0.4 We paid.\n{n} 1 B 0.4 0.6 Good.\n" for n in range(70))
    )
    for name, end in ("first", 0.4), ("both", 0.6):
        Path(f"{name}.uem").write_text("".join(f"{n} 1 0 {end}\n" for n in range(70)))
    systems = ["right=python:spoken.py:hear", "merges=python:spoken.py:hear?second=x"]
    settings = {"reference": "calls.stm", "headline": "der", "plot": False, "audio": False}
    results = earmark.run("calls", systems, until_decided=True, uem="first.uem", output="a", **settings)
    assert results.early_stop.verdicts == []
    results = earmark.run("calls", systems, until_decided=True, uem="both.uem", output="a", **settings)
    assert results.winners.accuracy == ["right"]
    assert earmark.report("a", uem="first.uem").winners.accuracy != ["right"]


def test_agreement_cannot_decide():
    with pytest.raises(earmark.InputError, match="needs references"):
        earmark.run(write_speech("talk.wav", "ant"), [POOR, GOOD], until_decided=True)


def test_verdicts_do_not_outlive_their_reference_and_beaten_systems_are_still_compared():
    texts = [sentence(6, seed) for seed in range(70)]
    worst = "worst=tones:c?deaf_to=ant,bee,cat,dog,eel,fox,gnu,hen,jay"
    systems = [POOR, GOOD, worst]
    results = earmark.run(write_manifest("set", texts), systems, output="out", until_decided=True, plot=False)
    assert results.ranking.winners == ["good"] and results.ranking.pair("poor", "worst").better == "poor"
    assert earmark.report("out", by="duration").decision.evidence == "early stop"

    rows = map(json.loads, Path("out/clips.jsonl").read_text().splitlines())
    other = {
        row["id"]: f"{row['pred_text']} yak" for row in rows if row["system"] == "poor" and row["pred_text"]
    }
    Path("other.json").write_text(json.dumps(other))
    assert earmark.report("out", reference="other.json").winners.accuracy == ["poor"]
    assert earmark.report("out").winners.accuracy == ["poor"]
