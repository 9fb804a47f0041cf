"""Every command and its Python function, on a usual input and on one ten times the size.

The system answers at once, so that the times are Earmark's own. The audio is Korean and multilingual, which
no other benchmark is tuned on.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import chdir
from functools import partial
from itertools import cycle, islice
from pathlib import Path

import earmark
from benchmarks.harness import DATA, Figure, best_times, show
from earmark.cli.app import COMMANDS
from earmark.runfolder.data import write_rows

USUAL_CLIPS = 50
STAND_IN = """
import json, pathlib
TEXTS = [json.loads(line)["text"] for line in pathlib.Path("{manifest}").read_text("utf-8").splitlines()]
def a(audio): return TEXTS[len(audio) % len(TEXTS)]
def b(audio): return a(audio)[4:]
def c(audio): return a(audio)[:-4]
"""


def write_inputs(folder: Path, clips: int) -> None:
    sources = [DATA / "korean/zeroth.jsonl", DATA / "multilingual/multilingual.jsonl"]
    real = [(source, json.loads(line)) for source in sources for line in source.read_text().splitlines()]
    rows = [
        row | {"id": f"clip{n}", "audio_filepath": str(source.parent / row["audio_filepath"])}
        for n, (source, row) in enumerate(islice(cycle(real), clips))
    ]
    with (folder / "clips.jsonl").open("wb") as file:
        offsets = [n // len(real) / 100 for n in range(clips)]
        write_rows(
            file,
            (
                row | {"offset": at, "duration": row["duration"] - at}
                for row, at in zip(rows, offsets, strict=True)
            ),
        )
    (folder / "ref.tsv").write_text("".join(f"{row['id']}\t{row['text']}\n" for row in rows))
    (folder / "hyp.tsv").write_text("".join(f"{row['id']}\t{row['text'][4:]}\n" for row in rows))
    (folder / "stand_in.py").write_text(STAND_IN.format(manifest=folder / "clips.jsonl"))
    meetings = [json.loads(line) for line in (DATA / "vad/vad.jsonl").read_text().splitlines()]
    with (folder / "vad.jsonl").open("wb") as file:
        for n, row in enumerate(islice(cycle(meetings), clips // 6)):
            paths = {key: str(DATA / "vad" / row[key]) for key in ("audio_filepath", "rttm_filepath")}
            write_rows(file, [paths | {"id": f"{row['id']}-{n}", "duration": 30 - n / 100}])


A, B, C = (f"python:stand_in.py:{name}" for name in "abc")

# The words typed, and the same settings as flags and as keywords.
JOBS: dict[str, tuple[str, list[str], dict[str, object]]] = {
    "run, nothing cached": ("run", ["clips.jsonl"], {"systems": [A, B], "output": "run", "cache": False}),
    "run, all cached": ("run", ["clips.jsonl"], {"systems": [A, B], "output": "run"}),
    "report": ("report", ["run"], {"by": ["language"], "output": "again"}),
    "judge": ("judge", ["run"], {"judge": f"listen:{C}", "output": "judged", "cache": False}),
    "compare": ("compare", ["run", "run"], {}),
    "leaderboard": ("leaderboard", ["run", "again"], {"output": "board"}),
    "cost": ("cost", ["run"], {"output": "cost"}),
    "score": ("score", ["ref.tsv", "hyp.tsv"], {}),
    "transcribe": ("transcribe", ["clips.jsonl"], {"systems": [A], "output": "texts", "cache": False}),
    "vad": ("vad", ["vad.jsonl"], {"detectors": ["silero"], "output": "vad", "cache": False}),
    "systems": ("systems", [], {}),
    "cache": ("cache", [], {}),
}


def timed(name: str, words: list[str], settings: dict[str, object]) -> list[float]:
    """As a command, and as a function in a process that has already imported it."""
    typed = [sys.executable, "-m", "earmark", name, *words]
    typed += [
        f"{key}={value if isinstance(value, str) else json.dumps(value)}" for key, value in settings.items()
    ]
    command = partial(subprocess.run, typed, check=True, capture_output=True)
    function = partial(getattr(earmark, name), *COMMANDS[name].arguments(words), **settings)
    return best_times(command, function, rounds=2)


def measure() -> Iterator[Figure]:
    times: dict[str, list[list[float]]] = {label: [] for label in JOBS}
    for clips in (USUAL_CLIPS, 10 * USUAL_CLIPS):
        with tempfile.TemporaryDirectory() as name, chdir(name):
            os.environ["EARMARK_CACHE"] = str(Path(name, "store"))
            write_inputs(Path(name), clips)
            for label, job in JOBS.items():
                times[label].append(timed(*job))
    for label, (usual, large) in times.items():
        spent = f"{usual[0]:.2f} s, then {large[0]:.2f} s (in Python {usual[1]:.2f} s, then {large[1]:.2f} s)"
        yield Figure(label, spent)
    with tempfile.TemporaryDirectory() as name, chdir(name):
        os.environ["EARMARK_CACHE"] = str(Path(name, "store"))
        typed = [sys.executable, "-m", "earmark", "run", str(DATA / "librispeech/test-clean.jsonl")]
        again = partial(subprocess.run, typed, check=True, capture_output=True)
        again()
        (cached,) = best_times(again)
        yield Figure(
            "run, all cached: tiny and base on 54 LibriSpeech clips",
            f"{cached:.2f} s",
            target="under 3 s",
            met=cached < 3,
        )


if __name__ == "__main__":
    show(measure())
