"""The report page in Chromium: its speed, and where a click starts to play."""

import random
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import earmark
from benchmarks.harness import DATA, Figure, show
from earmark.audio.encode import write_audio
from earmark.records import Clip
from earmark.storage import file_digest
from earmark.transcript import SAMPLE_RATE, Segment, Transcript, Word
from tests.support.browser import chromium, opened
from tests.support.clicks import aligned_words, seconds_early, write_clips
from tests.support.listener import librispeech, write_run
from tests.support.sounds import decode_whole

# From the event until the frame after it has been drawn.
_TIME_FILTER = """async ([name, value]) => {
  const field = document.getElementById("filters").elements[name], started = performance.now();
  field.value = value;
  field.dispatchEvent(new Event("input", { bubbles: true }));
  await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
  return performance.now() - started;
}"""
_FILTERS = [("search", "the"), ("sort", "rate"), ("kind", "0"), ("system", "1"), ("search", "")]


def many_clips(folder: Path, count: int = 20_000) -> Path:
    """Real references and outputs, repeated, and two more systems mixed from them."""
    references, systems = librispeech(DATA, "gpt-4o", "nova-3", "tiny")
    chance = random.Random(0)
    for name in ("mixed-1", "mixed-2"):
        systems[name] = [chance.choice(texts) for texts in zip(*systems.values(), strict=True)]
    picks = [number % len(references) for number in range(count)]
    clips = [
        Clip(f"clip{n}", reference=references[at], metadata={"speaker": n % 40}) for n, at in enumerate(picks)
    ]
    return write_run(
        folder, {name: [texts[at] for at in picks] for name, texts in systems.items()}, clips=clips
    )


def long_recording(folder: Path, seconds: int = 3 * 3600) -> Path:
    """With three hours of real speech for its audio, though not of these words."""
    references, systems = librispeech(DATA, "gpt-4o", "nova-3", "tiny")
    texts = {name: " ".join(own[:1400]) for name, own in systems.items()}
    words = texts["gpt-4o"].split()
    pace = seconds / len(words)
    timed = tuple(Word(word, at * pace, (at + 1) * pace) for at, word in enumerate(words))
    outputs = {name: [text] for name, text in texts.items()} | {
        f"{n}-again": [texts[n]] for n in ("nova-3", "tiny")
    }
    outputs["gpt-4o"] = [Transcript(texts["gpt-4o"], (Segment(texts["gpt-4o"], 0, seconds, words=timed),))]
    audio, minute = (
        folder.with_suffix(".wav"),
        decode_whole(DATA / "longform/columbia.ogg")[: 60 * SAMPLE_RATE],
    )
    with audio.open("wb") as file:
        write_audio(file, [minute] * (seconds // 60), "wav")
    clip = Clip("talk", str(audio), 0, seconds, " ".join(references[:1400]), digest=file_digest(audio))
    return write_run(folder, outputs, clips=[clip])


def page_speed(work: str, folder: Path) -> Iterator[Figure]:
    with chromium() as browser:
        started = time.perf_counter()
        with opened(browser, folder) as page:
            page.wait_for_selector(".passage")
            ready = time.perf_counter() - started
            page.locator("#filters").scroll_into_view_if_needed()
            slowest = max(page.evaluate(_TIME_FILTER, each) for each in _FILTERS)
    size = (folder / "report.html").stat().st_size / 1e6
    yield Figure(f"Page usable, {work} ({size:.0f} MB)", f"{ready:.2f} s", target="≤ 2 s", met=ready <= 2)
    yield Figure(f"Slowest filter, {work}", f"{slowest:.0f} ms", target="≤ 200 ms", met=slowest <= 200)


def clicks() -> Iterator[Figure]:
    runs = {
        name: name.split(" and ")
        for name in ["whisper:tiny and whisper:base", "whisper:tiny", "whisper:base", "parakeet:v3"]
    }
    runs["segment times only"] = ["whisper:base?word_times=false"]
    runs["no times"] = [f"nova=file:{DATA}/librispeech-hyps/verli/librispeech-deepgram-nova-3.json"]
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        manifest = write_clips(DATA, aligned_words(DATA), Path(scratch))
        for number, (name, systems) in enumerate(runs.items()):
            folder = Path(scratch, str(number))
            earmark.run(manifest, systems, output=folder, language="en", plot=False)
            with opened(browser, folder) as page:
                early = seconds_early(page, DATA)
            well = np.mean((early >= 0) & (early <= 0.3))
            work = f"Clicks that start up to 0.3 s before the word, {name}"
            late = f"{np.mean(early < 0):.1%} of {len(early)} are late; median {np.median(early):.2f} s early"
            yield Figure(work, f"{well:.1%}", late, target="≥ 90%", met=well >= 0.9)


def measure() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as scratch:
        yield from page_speed("5 systems on 20,000 clips", many_clips(Path(scratch, "many")))
        yield from page_speed("5 systems on one three-hour recording", long_recording(Path(scratch, "long")))


if __name__ == "__main__":
    show({"clicks": clicks, "": measure}["".join(sys.argv[1:])]())
