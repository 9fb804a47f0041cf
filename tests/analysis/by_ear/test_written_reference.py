import re
from itertools import pairwise

import pytest
from msgspec.structs import replace

import earmark
from earmark.analysis.by_ear.corrections import Answer
from earmark.analysis.by_ear.drafts import draft_of
from earmark.analysis.by_ear.stretches import stretches_of
from earmark.analysis.evaluation import Evaluation
from earmark.analysis.findings import analyse
from earmark.transcript import Segment, Transcript, Word
from tests.support.commands import printed
from tests.support.listener import answered, librispeech, save_answers, write_run
from tests.support.tones import sentence
from tests.support.writer import Writer, true_texts, with_audio


def timed(text, joint=" "):
    words = tuple(Word(word, at / 2, at / 2 + 0.3 + at % 7 / 50) for at, word in enumerate(text.split()))
    text = joint.join(text.split())
    return Transcript(text, (Segment(text, 0, words[-1].end, words=words),))


def written(evaluation, references, count=None):
    texts = {each.key: text for each, text in true_texts(stretches_of(evaluation), references)}
    return {each.key: Answer("", (texts[each.key],)) for each in stretches_of(evaluation)[:count]}


@pytest.mark.parametrize(
    ("texts", "expected"),
    [
        (["The hat sat.", "the cat sat", "THE CAT SAT"], [" The", [" cat", " hat"], " sat."]),
        (["Hat sat.", "cat sat", "cat sat"], ["", [" Cat", " Hat"], " sat."]),
        (["it cost twenty dollars um then", "It cost $20, then."], [" It cost $20, then."]),
        (["He left. She ran.", *["he left early she ran"] * 2], [" He left", [" early", ""], ". She ran."]),
        (["今日は、天気がいい。", "今日は元気がいい", ""], [" 今日は、", ["天", "元"], "気がいい。"]),
        (["", ""], [""]),
    ],
)
def test_a_draft_takes_the_majoritys_words_and_the_most_finished_texts_form(texts, expected):
    evaluation = with_audio({"a": ["x"]})
    assert draft_of(texts, lambda text: " ".join(evaluation.words(0, text))) == expected


@pytest.mark.parametrize(("text", "joint"), [(sentence(400), " "), ("今日 は 天気 が いい 。 " * 60, "")])
def test_stretches_share_out_the_audio_and_every_systems_text(text, joint):
    own = timed(text, joint)
    other = own.text.replace("toad", "a toe").replace("天", "元", 9)
    stretches = sorted(
        stretches_of(with_audio({"a": [own], "b": [other], "c": [None]})), key=lambda s: s.start
    )
    assert stretches[0].start == 0 and all(a.end == b.start for a, b in pairwise(stretches))
    assert all(15 <= each.seconds <= 25 for each in stretches[:-1])
    assert [joint.join(each.texts[at] for each in stretches) for at in (0, 1)] == [own.text, other]
    for each in stretches:
        assert each.texts[0] == joint.join(
            word.text for word in own.words if each.start <= word.start < each.end
        )


def test_a_long_clip_without_times_is_left_out():
    assert [each.clip for each in stretches_of(with_audio({"a": [sentence(900), sentence(90)]}))] == [1]


def test_rates_are_absolute_count_shared_errors_and_failures_and_decide():
    truth = [sentence(20, seed) + " by night" for seed in range(40)]
    shared = [text.replace("night", "knight") for text in truth]
    systems = {"a": [None, *(text.replace("by", "buy") for text in shared[1:])], "b": shared}
    evaluation = with_audio(systems)
    findings = analyse(Evaluation(*answered(evaluation, written=written(evaluation, truth))))
    assert [each.rate for each in findings.listening.written.systems] == [(22 + 39 * 2) / 880, 40 / 880]
    assert (findings.decision.recommended, findings.decision.evidence) == ("b", "written reference")


@pytest.mark.parametrize(("limit", "excluded"), [(0.01, ["a", "b"]), (0.05, ["a"]), (0.2, [])])
def test_a_limit_goes_by_the_written_rates_and_not_by_agreement(limit, excluded):
    truth = [sentence(20, seed) + " by night" for seed in range(20)]
    shared = [text.replace("night", "knight") for text in truth]
    evaluation = with_audio({"a": [text.replace("by", "buy") for text in shared], "b": shared})
    data, config = answered(evaluation, written=written(evaluation, truth))
    decision = analyse(
        Evaluation(data, replace(config, decision=replace(config.decision, max_wer=limit)))
    ).decision
    assert (list(decision.excluded), decision.recommended) == (excluded, None if "b" in excluded else "b")


@pytest.mark.slow
def test_the_report_says_how_many_more_minutes_would_decide_and_the_manifest_outlasts_a_new_run(
    data, tmp_path
):
    references, systems = librispeech(data, "gpt-4o", "nova-3")
    references, systems = references[:600], {name: texts[:600] for name, texts in systems.items()}
    evaluation = with_audio(systems)
    run = write_run(tmp_path / "run", systems, clips=evaluation.clips, language="en", plot=False)

    def report(count):
        file = save_answers(tmp_path / "a.json", evaluation, written=written(evaluation, references, count))
        return earmark.report(run, corrections=file)

    early = report(20)
    assert re.search(r"no winner yet. Writing about \d+ more minutes", printed(early))
    assert "easy to overlook" in printed(early) and early.listening.written.seconds_needed > 60
    assert report(600).winners.accuracy == ["gpt-4o"]
    write_run(run, {"another": references}, plot=False)
    assert len((run / "written-reference.jsonl").read_text().splitlines()) == 600


@pytest.mark.slow
def test_intervals_cover_the_whole_sets_rate(data):
    references, systems = librispeech(data, "gpt-4o", "nova-3", "tiny")
    writer = Writer(systems, references)
    for minutes in (10, 150):
        assert all(0.93 <= each <= 0.98 for each in writer.coverage(minutes, 1000).values())
