"""Earmark's own cost for each clip, the driver's ceiling, and a million stored attempts."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import earmark
from benchmarks.harness import DATA, Figure, show
from earmark.audio.encode import encode_audio
from earmark.records import Attempt, Clip, RunRecord, SystemRecord
from earmark.runfolder.data import FORMAT, RunData, write_rows
from earmark.runfolder.folder import OutputFolder
from earmark.transcript import SAMPLE_RATE, Segment, Transcript
from tests.support.sounds import decode_whole

HYPOTHESES = ["openai-gpt-4o-transcribe", "deepgram-nova-3", "whisper-tiny"]
AT_ONCE = "def hear(audio):\n    return 'he hoped there would be stew'\n"


def own_cost(clips: int, seconds: float, folder: Path) -> float:
    """Seconds for each clip from the call to the finished run folder, less decoding."""
    noise = np.random.default_rng(0).normal(0, 0.1, round((seconds + 1 + clips / 1000) * SAMPLE_RATE))
    (folder / "long.wav").write_bytes(encode_audio(noise.astype(np.float32), "wav"))
    (folder / "at_once.py").write_text(AT_ONCE)
    rows = (
        {"audio_filepath": "long.wav", "offset": n / 1000, "duration": seconds, "text": "he hoped for stew"}
        for n in range(clips)
    )
    with (folder / "clips.jsonl").open("wb") as file:
        write_rows(file, rows)
    os.environ["EARMARK_CACHE"] = str(folder / f"store-{clips}-{seconds}")
    started = time.perf_counter()
    decode_whole(folder / "long.wav")
    decoded = time.perf_counter()
    system = f"python:{folder / 'at_once.py'}:hear"
    results = earmark.run(folder / "clips.jsonl", system, output=folder / f"run-{clips}", progress=False)
    assert results.systems[0].clips - results.systems[0].failed == clips
    return (time.perf_counter() - decoded - (decoded - started)) / clips


def store_attempts(folder: Path, systems: int, clips: int) -> None:
    """Real references and transcripts, paired anew so that no text is repeated."""
    lines = (DATA / "librispeech-hyps/fbai-is21/test-clean.ref.tsv").read_text().splitlines()
    references = dict(line.split("\t") for line in lines)
    ids = list(references)
    texts = [
        json.loads((DATA / f"librispeech-hyps/verli/librispeech-{n}.json").read_text()) for n in HYPOTHESES
    ]
    short = [key for key in ids if len(references[key].split()) <= 16]
    pairs = [(short[n % len(short)], short[n // len(short)]) for n in range(clips)]
    rows = [
        Clip(
            str(n), duration=7.0, reference=f"{references[a]} {references[b]}", metadata={"speaker": n % 2000}
        )
        for n, (a, b) in enumerate(pairs)
    ]

    def attempts(system: int) -> Iterator[Attempt]:
        for n, (a, b) in enumerate(pairs):
            text = f"{texts[system % 3][a]} {texts[(system + system // 3) % 3][b]}"
            transcript = Transcript(text, (Segment(text, 0.0, 7.0),))
            yield Attempt(
                f"s{system}", str(n), transcript=transcript, audio_seconds=7.0, stages={"transcribe": 0.1}
            )

    record = RunRecord(FORMAT, "run", "2027-01-01", {}, tuple(SystemRecord(f"s{n}") for n in range(systems)))
    with OutputFolder(folder) as output:
        output.stage_data(RunData(record, rows, {(f"s{n}", "clean", 0): attempts(n) for n in range(systems)}))
        output.commit()


def report_cost(folder: Path) -> tuple[float, int]:
    """Seconds and peak bytes of `earmark report`, in a process of its own."""
    program = (
        "import earmark, os, sys; from earmark.hardware import peak_ram_bytes; "
        "earmark.report(sys.argv[1]); print(peak_ram_bytes(os.getpid()))"
    )
    started = time.perf_counter()
    peak = int(subprocess.check_output([sys.executable, "-c", program, folder]))
    return time.perf_counter() - started, peak


def measure() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for clips in (10_000, 100_000):
            each = own_cost(clips, 5.0, folder)
            rate = f"{1 / each:,.0f} clips and {5 / each / 3600:.1f} audio hours a second"
            cost = f"{1000 * each:.2f} ms a clip: {rate}"
            yield Figure(
                f"Own cost of a run, {clips:,} clips of 5 s", cost, target="under 2 ms", met=each < 0.002
            )
        store_attempts(folder / "million", systems=4, clips=250_000)
        seconds, peak = report_cost(folder / "million")
        cost = f"{seconds:.0f} s, {peak / 1e9:.1f} GB"
        yield Figure("Report on 1,000,000 stored attempts", cost, target="under 4 GB", met=peak < 4e9)


if __name__ == "__main__":
    show(measure())
