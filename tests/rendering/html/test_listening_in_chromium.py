"""The listening views, used as a listener would."""

import json
import shlex

import numpy as np
import pytest

import earmark
from earmark.analysis.by_ear.disputes import disputes_of
from earmark.audio.encode import encode_audio
from earmark.records import Clip
from earmark.storage import file_digest
from earmark.transcript import SAMPLE_RATE
from tests.support.browser import opened, saved
from tests.support.commands import earmark_command
from tests.support.listener import evaluation_of, librispeech, true_answers, write_run
from tests.support.tones import WORD_SECONDS, sentence, speak, write_speech

pytestmark = pytest.mark.slow

TRUTH = [f"we met near the {place} and talked all night" for place in ["gate", "mill", "farm", "lake"] * 4]
SYSTEMS = {"worse": [text.replace("talked", "walked") for text in TRUTH], "better": TRUTH}


@pytest.fixture
def run(tmp_path):
    return write_run(tmp_path / "my run", SYSTEMS, plot=False)


def asked(page):
    return page.get_attribute("#asked", "data-span")


def pick(page, word):
    """Picks the reading with that word, and returns the key of the span that was asked."""
    key = asked(page)
    page.click(f".reading:has(mark:text-is('{word}'))")
    return key


def type_whole(page, text):
    page.keyboard.press("t")
    page.eval_on_selector_all(
        ".typing input", "(all, text) => all.forEach((box, at) => (box.value = at ? '' : text))", text
    )
    page.keyboard.press("Enter")


def test_settle_spans_until_the_page_says_enough_then_save_and_rescore(browser, data, tmp_path):
    names = "tiny", "gpt-4o"
    references, systems = librispeech(data, *names)
    references, systems = references[:200], {name: texts[:200] for name, texts in systems.items()}
    run, evaluation = write_run(tmp_path / "run", systems, plot=False), evaluation_of(systems)
    spans = {each.span.key: each.span for each in disputes_of(evaluation).spans}
    truths = true_answers(evaluation, references, spans.values())
    with opened(browser, run) as page:
        assert not [name for name in names if name in page.inner_text("#listen")]
        assert "only if all of it is right" in page.inner_text("#asked")
        page.focus("#question")
        while key := asked(page):
            (heard,), windows = truths[key].heard, spans[key].windows
            page.keyboard.press(str(windows.index(heard) + 1)) if heard in windows else type_whole(
                page, heard
            )
        assert "enough to name a winner" in page.inner_text("#asked")
        results = earmark.report(run, corrections=saved(page, tmp_path))
    assert results.winners.accuracy == ["gpt-4o"] and results.listening.settled < 40
    assert results.ranking.pairs == results.listening.ranking.pairs
    with opened(browser, run) as page:
        assert "enough to name a winner" in page.inner_text("#asked")


def test_a_tie_is_explained(browser, tmp_path):
    run = write_run(tmp_path / "run", {name: texts[:2] for name, texts in SYSTEMS.items()}, plot=False)
    with opened(browser, run) as page:
        pick(page, "talked"), pick(page, "talked")
        assert "by chance" in page.inner_text(".ending")
        earmark.report(run, corrections=saved(page, tmp_path))
        page.reload()
        assert "better makes 2 errors fewer than worse" in page.inner_text("[data-name=listening]")


def test_earlier_answers_can_be_reached_after_a_reload_and_typed_ones_show(browser, run):
    with opened(browser, run) as page:
        first, second = pick(page, "talked"), asked(page)
        page.keyboard.type("tsang\n")
        page.reload()
        page.focus("#question")
        page.keyboard.press("b")
        assert (asked(page), page.input_value("[name=heard]")) == (second, "sang")
        assert page.inner_text(".typing output").endswith(" and sang all night")
        page.keyboard.press("b")
        assert asked(page) == first and "talked" in page.inner_text(".reading[aria-pressed=true]")
        page.click("#places summary")
        page.click("#places li:has-text('sang') a")
        assert asked(page) == second


def test_a_double_click_answers_once(browser, run):
    with opened(browser, run) as page:
        page.dblclick(".reading")
        assert page.inner_text("#listen-count") == "1 of 16 settled"


def test_save_has_another_tabs_answers_and_its_later_changes(browser, run, tmp_path):
    with opened(browser, run) as page:
        first = pick(page, "walked")
        other = page.context.new_page()
        other.goto(page.url)
        pick(other, "talked")
        other.keyboard.type("bb")
        assert pick(other, "talked") == first
        page.wait_for_function("() => byId('listen-count').textContent.startsWith('2 of')")
        answers = json.loads(saved(page, tmp_path).read_text())["disputes"]
    assert ["talked" in each["heard"][0] for each in answers.values()] == [True, True]


def test_an_imported_answer_can_be_changed_or_withdrawn_for_good(browser, run, tmp_path):
    with opened(browser, run) as page:
        pick(page, "walked"), pick(page, "walked")
        old = saved(page, tmp_path / "old")
    earmark.report(run, corrections=old)
    with opened(browser, run) as page:
        page.focus("#question")
        page.keyboard.type("bxb")
        pick(page, "talked")
        new = saved(page, tmp_path)
    earmark.report(run, corrections=new)
    listening = earmark.report(run, corrections=old).listening
    assert (listening.settled, listening.skipped, listening.conflicts) == (1, 0, [])
    assert listening.leads[0].errors > 0


def test_two_listeners_share_the_work_and_the_pages_command_joins_it(browser, run, tmp_path, monkeypatch):
    keys = []
    for number in "12":
        with opened(browser, run) as page:
            page.select_option("[name=listeners]", "2")
            page.select_option("[name=listener]", number)
            page.reload()
            keys += [pick(page, "talked") for _ in range(8)]
            assert "of your share" in page.inner_text(".ending")
            saved(page, tmp_path)
            command = shlex.split(page.inner_text("#listen-command"))
    monkeypatch.chdir(tmp_path)
    assert (
        len(set(keys)) == 16
        and "better makes the fewest errors, going by 16" in earmark_command(*command[1:]).stdout
    )


def test_a_conflict_is_reported_and_then_settled_on_the_page(browser, run, tmp_path):
    files = []
    for name, word in {"ann": "talked", "bob": "walked"}.items():
        with opened(browser, run) as page:
            key = pick(page, word)
            pick(page, "talked")
            files.append(saved(page, tmp_path).rename(tmp_path / f"{name}.json"))
    listening = earmark.report(run, corrections=files).listening
    assert (listening.settled, listening.skipped) == (1, 1)
    assert [each.files for each in listening.conflicts] == [["ann.json", "bob.json"]]
    with opened(browser, run) as page:
        assert "bob.json" in page.inner_text("[data-name=conflicts]") and "walked" in page.inner_text(
            ".rivals"
        )
        assert pick(page, "talked") == key
        listening = earmark.report(run, corrections=saved(page, tmp_path)).listening
    assert (listening.settled, listening.conflicts) == (2, [])


def test_a_fix_is_shown_before_it_is_kept_and_typing_spares_the_neighbours(browser, tmp_path):
    references = ["He left. She stayed.", "The FBI paid $15.50 for it.", "Then,\nthe hat sat down!", "A hat."]
    said = ["He left early. She stayed.", "The CIA paid $50.50 for it.", "Then the cat sat down.", "A cat."]
    systems = {"a": [text.lower() for text in said], "b": said}
    run = write_run(tmp_path / "run", systems, references, plot=False)
    with opened(browser, run) as page:
        assert "only if all of it is right" in page.inner_text("#asked")
        pick(page, "early")
        assert page.inner_text(".typing output") == said[0] and "0 of" in page.inner_text("#listen-count")
        page.keyboard.press("Enter")
        while "clip1" in page.inner_text("#asked .heading"):
            page.click(".reading:has(mark:text-matches('cia|50.5'))")
            page.keyboard.press("Enter")
        page.keyboard.type("tMcBat\n")
        pick(page, "hat")
        earmark.report(run, corrections=saved(page, tmp_path))
    rows = map(json.loads, (run / "corrected-reference.jsonl").read_text().splitlines())
    assert [row["text"] for row in rows] == [*said[:2], "Then,\nthe McBat sat down!", "A hat."]


def test_without_times_a_span_plays_its_own_audio_after_an_opening_silence(browser, tmp_path):
    words = [*sentence(40).replace("toad", "ant").split(), "toad"] * 6
    silence = np.zeros(70 * SAMPLE_RATE, np.float32)
    audio = tmp_path / "late.wav"
    audio.write_bytes(encode_audio(np.concatenate([silence, speak(" ".join(words))]), "wav"))
    clips = [Clip("late", str(audio), 0, 70 + len(words) * WORD_SECONDS, digest=file_digest(audio))]
    systems = {"a": [" ".join(words)], "b": [" ".join(words).replace("toad", "road")]}
    spans = {each.span.key: each.span for each in disputes_of(evaluation_of(systems, clips=clips)).spans}
    with opened(browser, write_run(tmp_path / "run", systems, clips=clips, plot=False)) as page:
        page.evaluate("() => { player.play = (clip, start, end) => (window.played = [start, end]) }")
        page.click("#asked .play")
        for _ in range(6):
            start, end = page.evaluate("played")
            assert start < 70 + spans[asked(page)].stretch[0] * WORD_SECONDS < end < start + 30
            page.keyboard.press("1")


def test_write_a_reference_from_the_keyboard_and_score_another_system_on_it(browser, tmp_path):
    run, audio = tmp_path / "run", write_speech(tmp_path / "talk.wav", sentence(130))
    deaf = ["a=tones:a?deaf_to=toad", "b=tones:b?deaf_to=toad", "c=tones:c"]
    earmark.run(audio, deaf, output=run, plot=False)
    with opened(browser, run) as page:
        page.click("a[data-kind=written]")
        assert "easy to overlook" in page.inner_text("#asked")
        page.keyboard.press("Escape")
        page.wait_for_function("() => !byId('player').paused")
        while key := asked(page):
            assert "toad" not in page.input_value("textarea")
            # A typed word moves the marks after it, and so does taking it out again.
            page.keyboard.type("x")
            page.keyboard.press("Backspace")
            for _ in range(page.locator(".marks mark").count()):
                page.keyboard.press("Tab")
                page.keyboard.press("ArrowDown")
            page.keyboard.press("Enter")
            assert asked(page) == key and "not heard" in page.inner_text("#toast")
            page.keyboard.press("Enter")
        page.reload()
        page.click(".tabs [data-kind=written]")
        page.click("[data-key=b]")
        assert "toad" in page.input_value("textarea")
        results = earmark.report(run, corrections=saved(page, tmp_path), normalizer="basic")
    rate = sentence(130).count("toad") / 130
    assert [(each.rate, each.interval) for each in results.listening.written.systems] == [
        (rate, (rate, rate)),
        (rate, (rate, rate)),
        (0, (0, 0)),
    ]
    later = earmark.run(
        run / "written-reference.jsonl", ["tones:d", "tones:e?deaf_to=ant"], output=tmp_path / "later"
    )
    assert [row.wer for row in later.systems] == [0, sentence(130).count("ant") / 130]
