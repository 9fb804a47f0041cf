"""`earmark leaderboard` on FLEURS, and on 50 systems and 20 sets beside Whisper's normaliser and jiwer.

With `coverage`, it prints the simulation's table in docs/verified.md instead.
"""

import json
import random
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import jiwer
import psutil
from whisper_normalizer.english import EnglishTextNormalizer

from benchmarks.harness import DATA, Figure, best_times, show
from tests.support.average_trials import average_trials, call_set, speaker_set
from tests.support.real_errors import VERLI, fleurs_sets, librispeech_rnnt

SYSTEMS, SETS, UTTERANCES = 50, 20, 2500
_PEER_FILES = 4
_TRIALS = 3000


def write_manifests(folder: Path) -> None:
    """Each hypothesis is real output for LibriSpeech, with words changed so that systems seldom agree."""
    hyps = DATA / "librispeech-hyps"
    lines = (hyps / "fbai-is21/test-clean.ref.tsv").read_text("utf-8").splitlines()
    references = dict(line.split("\t") for line in lines)
    real = [json.loads((hyps / f"verli/librispeech-{name}.json").read_text("utf-8")) for name in VERLI]
    outputs = [{key: text.split() or [""] for key, text in each.items()} for each in real]
    vocabulary, rng = (
        sorted({word for text in references.values() for word in text.split()}),
        random.Random(0),
    )
    for number in range(SETS):
        keys = rng.sample(sorted(references), UTTERANCES)
        for system in range(SYSTEMS):
            share, rows = 0.02 + 0.001 * system + 0.02 * rng.random(), []
            for index, key in enumerate(keys):
                words, seconds = outputs[system % len(outputs)][key].copy(), len(references[key]) / 15
                for _ in range(int(share * len(words) + rng.random())):
                    words[int(rng.random() * len(words))] = rng.choice(vocabulary)
                row = {
                    "audio_filepath": f"sample_{index}",
                    "duration": seconds,
                    "time": seconds / (9 + system),
                }
                rows.append(json.dumps(row | {"text": references[key], "pred_text": " ".join(words)}))
            name = f"MODEL_lab{system % 7}-recogniser-{system}_DATASET_hub-sets_corpus{number:02}_test.jsonl"
            (folder / name).write_text("\n".join(rows) + "\n")


def command_cost(*arguments: object) -> tuple[float, int]:
    """Seconds, and the peak memory of all of the command's processes together."""
    started, peak = time.perf_counter(), 0
    command = [sys.executable, "-m", "earmark", "leaderboard", *map(str, arguments)]
    with psutil.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, sum(each.memory_info().rss for each in [process, *process.children(True)]))
            time.sleep(0.05)
        assert process.returncode == 0
    return time.perf_counter() - started, peak


def measure() -> Iterator[Figure]:
    with TemporaryDirectory() as name:
        folder = Path(name)
        seconds, _ = command_cost(DATA / "fleurs-hyps", "-o", folder / "fleurs")
        work = "9 systems on 12 languages of FLEURS, with every file written"
        yield Figure(work, f"{seconds:.1f} s", target="under 10 s", met=seconds < 10)
        write_manifests(folder)
        normalise = EnglishTextNormalizer()

        def peer() -> None:
            for file in sorted(folder.glob("*.jsonl"))[:: SYSTEMS * SETS // _PEER_FILES]:
                rows = list(map(json.loads, file.read_text().splitlines()))
                jiwer.wer(*([normalise(row[side]) for row in rows] for side in ("text", "pred_text")))

        theirs = best_times(peer, rounds=1)[0] * SYSTEMS * SETS / _PEER_FILES
        seconds, peak = command_cost(folder, "-o", folder / "board")
        yield Figure(
            f"{SYSTEMS} systems on {SETS} sets of {UTTERANCES:,} utterances, as manifests",
            f"{seconds:.0f} s, {peak / 1e9:.2f} GB",
            f"jiwer on one core, rates alone, scaled from {_PEER_FILES} files: {theirs:.0f} s",
            theirs / seconds,
            "under 60 s and 2 GB",
            seconds < 60 and peak < 2e9,
        )


def coverage() -> Iterator[str]:
    """How often the average's interval holds the truth, and how often a winner is false or right."""
    languages, speakers = fleurs_sets(DATA), speaker_set(DATA)
    other, clean = (librispeech_rnnt(DATA, split)[1:] for split in ("test-other", "test-clean"))

    def row(name: str, sets: list[Any], drawn: list[int], by_speaker: bool = False) -> str:
        shares = average_trials(sets, drawn, _TRIALS, by_speaker=by_speaker)
        return f"| {name} | {' | '.join(f'{share:.1%}' for share in shares.values())} |"

    def fleurs(**clips: int) -> str:
        name = ", ".join(f"`{language}` {count:,}" for language, count in clips.items())
        return row(f"Clips of {name}", [languages[each] for each in clips], [*clips.values()])

    for count in (100, 30):
        yield row(f"12 languages, {count} clips each", [*languages.values()], [count] * 12)
    yield fleurs(de=100, en=100, es=100)
    yield fleurs(de=20, en=20)
    yield fleurs(de=20, en=1000)
    yield fleurs(th=100, zh=100)
    yield row("3 sets, of 5, 10 and 40 speakers", [speakers] * 3, [5, 10, 40], by_speaker=True)
    yield row("8 sets of 5 speakers", [speakers] * 8, [5] * 8, by_speaker=True)
    # The test was chosen on the designs above alone. The interval was widened after a look at the next ten.
    yield fleurs(ja=20, ru=500)
    yield fleurs(vi=10, pt=100, id=300)
    yield fleurs(pt=30, ko=30)
    yield fleurs(fr=50, es=1000, ru=50, ja=200)
    yield row("Clips of test-other 15, test-clean 2,000", [other, clean], [15, 2000])
    yield row("10 earnings calls, 40 speakers", [call_set(DATA), speakers], [10, 40], by_speaker=True)
    yield fleurs(ko=25, fr=400)
    yield fleurs(zh=15, id=60, de=800)
    yield fleurs(ru=12, vi=12, es=12, ja=12)
    yield row("Clips of test-clean 25, test-other 500", [clean, other], [25, 500])
    # Nothing was chosen on these.
    yield fleurs(id=18, ko=700)
    yield fleurs(fr=35, pt=35, th=250)
    yield fleurs(ja=60, zh=25, vi=150, en=80, ru=1000)
    yield row("Clips of test-other 30, test-clean 60", [other, clean], [30, 60])
    yield row("4 earnings calls, 15 speakers", [call_set(DATA), speakers], [4, 15], by_speaker=True)


if __name__ == "__main__":
    if sys.argv[1:] == ["coverage"]:
        for line in coverage():
            print(line, flush=True)
    else:
        show(measure())
