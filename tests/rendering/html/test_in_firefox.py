"""The page's main paths, with sound, in Firefox."""

import json

import pytest

import earmark
from tests.support.commands import wait_until
from tests.support.firefox import DOWN, ENTER, ESCAPE, FIREFOX, PULSEAUDIO, RIGHT, TAB, firefox
from tests.support.made_runs import Made, made_run
from tests.support.tones import WORD_SECONDS, sentence, write_manifest, write_speech

pytestmark = [
    pytest.mark.heavy,
    pytest.mark.skipif(not (FIREFOX and PULSEAUDIO), reason="needs firefox-esr and pulseaudio"),
]

_IS_PLAYING = "!byId('player').paused && byId('player').played.length > 0 && !byId('toast').textContent"


def wait_for_sound(page):
    page.wait_for(_IS_PLAYING)
    started = page.evaluate("byId('player').currentTime")
    page.wait_for(f"byId('player').currentTime > {started} + 0.2")


@pytest.mark.parametrize("embed_mb", [12, 0])
def test_explore_settle_write_and_save(tmp_path, embed_mb):
    run, saved = tmp_path / "run", tmp_path / "corrections.json"
    audio = write_speech(tmp_path / "talk.wav", sentence(200).replace("ant", "toad").replace("bee", "toad"))
    earmark.run(audio, ["a=tones:a?deaf_to=toad", "b=tones:b"], output=run, embed_mb=embed_mb)
    with firefox(tmp_path) as page:
        page.goto(run / "report.html")
        assert page.evaluate("document.querySelectorAll('figure svg').length")
        page.click(".column.wrong")
        wait_for_sound(page)

        page.click("#asked .play")
        wait_for_sound(page)
        page.type("1tfox" + ENTER)
        page.goto(run / "report.html")
        assert page.evaluate("byId('listen-count').textContent").startswith("2 of")

        page.click(".tabs [data-kind=written]")
        draft = page.evaluate("document.querySelector('textarea').value")
        page.type(ESCAPE)
        wait_for_sound(page)
        page.type(TAB + DOWN + ENTER + ENTER)
        page.click("#save")
        wait_until(lambda: saved.exists() and saved.stat().st_size, 30)
    listening = earmark.report(run, corrections=saved).listening
    written = json.loads((run / "written-reference.jsonl").read_text())["text"]
    assert (listening.settled, listening.written.stretches) == (2, 1)
    assert written.count("toad") != draft.count("toad")


@pytest.mark.parametrize("embed_mb", [12, 0])
def test_search_filter_and_play_in_the_explorer(tmp_path, embed_mb):
    long = f"{sentence(180).replace('toad', 'ant')} toad {sentence(30).replace('toad', 'ant')}"
    manifest = write_manifest(tmp_path, ["ant bee cat", long, "dog eel"], room=["hall", "den", "hall"])
    earmark.run(manifest, ["a=tones:a?deaf_to=toad", "b=tones:b"], output=tmp_path / "run", embed_mb=embed_mb)
    with firefox(tmp_path) as page:

        def shown():
            return page.evaluate(
                "[...document.querySelectorAll('.passage .id')].map((id) => id.textContent).join()"
            )

        def selected():
            return page.evaluate("document.querySelector('.selected').firstChild.textContent")

        page.goto(tmp_path / "run/report.html")
        page.click("[name=search]")
        page.type("toad" + ENTER + "n ")
        assert (shown(), selected()) == ("clip1", "toad")
        wait_for_sound(page)
        # The word is in the recording's second piece.
        assert page.evaluate("byId('player').played.start(0)") == pytest.approx(
            180 * WORD_SECONDS - 60.2, abs=0.3
        )
        page.wait_for("document.querySelector('.heard') !== null")
        page.type(ESCAPE + RIGHT)
        assert page.evaluate("byId('player').paused") and selected() == long.split()[181]

        page.evaluate("player.play(1, 59, 75, (time) => (window.reached = time ?? window.reached))")
        wait_for_sound(page)
        page.evaluate("byId('player').currentTime = 69.7")
        page.wait_for("window.reached > 70.2")

        page.goto(tmp_path / "run/report.html")
        page.evaluate("byId('filters').elements.field.focus()")
        page.type("room" + TAB + "h")
        assert shown() == "clip0,clip2"
        page.click(".passage .play")
        wait_for_sound(page)
        page.wait_for("document.querySelector('.passage.playing') === null")


def test_costs_follow_the_inputs(tmp_path):
    systems = {"own": Made([8] * 9, speed=5), "dear": Made([4] * 9, "x:b", 30)}
    made_run(systems, output=tmp_path / "run", plot=True, prices=["x:b=0.006"], machine_price=0.5)
    place = "document.querySelector('[data-name=accuracy-cost] polyline[data-series=own]').points[0].x"
    with firefox(tmp_path) as page:
        page.goto(tmp_path / "run/report.html")
        before = page.evaluate(place)
        page.evaluate("byId('assumptions').machinePrice.focus(), document.activeElement.select()")
        page.type("1")
        assert "$100.00 for 500 hours" in page.evaluate("byId('cheapest').textContent")
        assert page.evaluate(place) > before
