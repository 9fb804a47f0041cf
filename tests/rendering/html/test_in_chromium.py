import pytest

import earmark
from earmark.records import Attempt, Clip, GateChange
from tests.support.browser import opened
from tests.support.listener import write_run
from tests.support.tones import WORD_SECONDS, sentence, write_manifest

pytestmark = pytest.mark.slow

LISTEN_TO_PLAYER = """() => {
  const player = document.getElementById("player");
  window.started = new Promise((done) => player.addEventListener("playing", () => done(player.currentTime)));
}"""
# Each word of tone speech is one pitch, so the audio itself says which word is playing.
PITCH_AT = """async ([name, time]) => {
  const bytes = Uint8Array.from(atob(document.getElementById(name).textContent), (c) => c.charCodeAt(0));
  const sound = await new OfflineAudioContext(1, 1, 16000).decodeAudioData(bytes.buffer);
  const burst = sound.getChannelData(0).slice(time * 16000, (time + 0.1) * 16000);
  return burst.filter((sample, at) => sample > 0 && burst[at - 1] <= 0).length * 10;
}"""


def ids(page):
    return page.locator(".passage .id").all_text_contents()


@pytest.mark.parametrize("embed_mb", [12, 0])
def test_a_click_on_a_word_plays_from_its_time(browser, tmp_path, embed_mb):
    text = f"{sentence(180).replace('toad', 'ant')} toad {sentence(30).replace('toad', 'ant')}"
    run = tmp_path / "run"
    earmark.run(
        write_manifest(tmp_path, [text]), ["tones:a?deaf_to=toad", "tones:b"], output=run, embed_mb=embed_mb
    )
    with opened(browser, run) as page:
        page.evaluate(LISTEN_TO_PLAYER)
        page.click(".column.wrong")
        # The word is in the recording's second minute, and its burst starts 0.05 s into its slot.
        spoken_at = 180 * WORD_SECONDS + 0.05 - 60
        # A tone is no speech, so the start is not made exact on it, and errs on the early side.
        assert spoken_at - 0.5 <= page.evaluate("started") <= spoken_at - 0.1
        page.wait_for_function(f"() => document.getElementById('player').currentTime > {spoken_at + 0.2}")
        if embed_mb:
            assert page.evaluate(PITCH_AT, ["audio-0-1", spoken_at + 0.1]) == pytest.approx(2200, abs=30)
        page.keyboard.press("Space")
        assert page.evaluate("document.getElementById('player').paused")

        # At the end of the first piece, playback goes on in the second.
        page.evaluate("player.play(0, 59, 75, (time) => (window.reached = time ?? window.reached))")
        page.evaluate("document.getElementById('player').currentTime = 69.7")
        page.wait_for_function("() => window.reached > 70.2")


def test_filters_sorting_and_keys(browser, tmp_path):
    references = ["red fox runs", "blue whale sings loudly", "green frog sits", "grey owl"]
    clips = [
        Clip(text.split()[1], reference=text, metadata={"set": n % 2}) for n, text in enumerate(references)
    ]
    gated = Attempt(
        "b", "frog", transcript="green frog", changes=(GateChange("vad", "dropped", 1, 2, "sits"),)
    )
    systems = {
        "a": ["red box runs", "true wail rings loudly", "green frog sits", "grey owl"],
        "b": ["red fox runs fast", "blue whale sings loudly", gated, None],
    }
    with opened(browser, write_run(tmp_path, systems, clips=clips)) as page:
        assert ids(page) == ["whale", "fox", "owl", "frog"]
        for name, label, expected in [
            ("kind", "Inserted", ["fox"]),
            ("kind", "Failed or skipped", ["owl"]),
            ("gate", "vad", ["frog"]),
            ("system", "b", ["owl", "fox", "frog", "whale"]),
            ("sort", "Clip order", ["fox", "whale", "frog", "owl"]),
            ("field", "set", ["fox", "frog"]),
        ]:
            page.select_option(f"#filters [name={name}]", label=label)
            assert ids(page) == expected
            page.select_option(f"#filters [name={name}]", index=0)
        page.click("#explorer h2")
        page.keyboard.type("/WAIL")
        assert ids(page) == ["whale"] and page.inner_text("#matches") == "1 of 4 clips"
        page.keyboard.press("Enter")
        page.keyboard.type("nn")
        assert page.locator(".selected > span").all_text_contents() == ["whale", "wail", "whale"]


def test_markup_in_any_text_is_shown_as_it_is(browser, tmp_path):
    text = "</script><img/src=x/onerror=console.error(1)><!--"
    clips = [Clip(text, metadata={text: text})]
    systems = {text: [f"one {text} two"], "b": [f"one {text}{{{{7*7}}}} two"]}
    with opened(browser, write_run(tmp_path, systems, clips=clips, normalizer="none")) as page:
        assert ids(page) == [text] and page.locator("img").count() == 0
        assert page.inner_text(".passage .sub") == text + "{{7*7}}"
        assert text in page.locator(".reading mark").all_text_contents()


def test_scripts_are_set_properly_and_nothing_overflows_a_phone(browser, tmp_path):
    pairs = {
        "ar": ("ذهب الولد إلى المدرسة", "ذهب ولد إلى المدرسة"),
        "ja": ("今日は天気がいい", "今日は元気がいい"),
        "th": ("ที่นี่ดี", "ที่นีดี"),
        "en": ("x" * 300, "y" * 300),
    }
    clips = [Clip(code, reference=said, metadata={"language": code}) for code, (said, _) in pairs.items()]
    systems = {
        "a" * 90: [heard for _, heard in pairs.values()],
        "b": [f"{said}!" for said, _ in pairs.values()],
    }
    with opened(
        browser, write_run(tmp_path, systems, clips=clips), viewport={"width": 360, "height": 700}
    ) as page:
        first, second = (page.locator("[lang=ar] .column").nth(at).bounding_box()["x"] for at in (0, 1))
        assert first > second
        assert page.locator("[lang=ja] .wrong > span").all_text_contents() == ["天", "元", "天"]
        assert page.locator("[lang=th] .wrong > span").all_text_contents() == ["นี่", "นี", "นี่"]
        assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_the_first_screen_names_the_system_whole_and_fits_a_phone(browser, tmp_path):
    references = [f"clip {number} says these few words" for number in range(40)]
    systems = {"Acme Inc. large": ["no", *references[1:]], "a-long-name/" * 4: ["no"] * 40}
    earmark.score(references, systems, prices=["Acme Inc. large=0.5"], hours_per_month=5730, output=tmp_path)
    with opened(browser, tmp_path, viewport={"width": 360, "height": 700}) as page:
        assert page.inner_text(".verdict strong") == "Use Acme Inc. large."
        first = page.locator(".scroller").first
        assert "$171,900.00" in first.inner_text()
        assert first.evaluate("box => box.scrollWidth <= box.clientWidth")
