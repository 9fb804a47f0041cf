"""Each guide, followed from an empty folder. Only paid services and large models are stood in for."""

import csv
import json
import re
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pysubs2
import pytest

import earmark
from earmark.backends.whisper.catalog import fetch_source
from earmark.datasets.dataset import ReadOptions
from earmark.datasets.formats import read_transcripts
from earmark.transcript import Segment, Transcript, Word, plain
from tests.support.live_services import KEY, LiveServer
from tests.support.media import write_media
from tests.support.mock_services import MockService
from tests.support.pages import ROOT, blocks_to_run, run_block
from tests.support.sounds import decode_whole

pytestmark = pytest.mark.slow


def follow(guide, stand_ins=None):
    """What each block printed."""
    printed = []
    for language, code, shown in blocks_to_run(ROOT / "docs/guides" / guide):
        for real, stand_in in (stand_ins or {}).items():
            code = code.replace(real, stand_in)
        printed.append(run_block(language, code, shown))
    return printed


def results(folder):
    return json.loads(Path(folder, "results.json").read_text())


@pytest.fixture
def clips(data):
    rows = map(json.loads, (data / "librispeech/test-clean.jsonl").read_text().splitlines())
    return [row | {"audio_filepath": str(data / "librispeech" / row["audio_filepath"])} for row in rows]


def mishearing(text, every):
    words = ["something" if n % every == 0 else word for n, word in enumerate(text.lower().split(), 1)]
    timed = tuple(Word(word, n / 3, (n + 1) / 3) for n, word in enumerate(words))
    heard = Transcript(" ".join(words), (Segment(" ".join(words), 0, timed[-1].end, words=timed),))
    return MockService(recognise=lambda _: heard)


def test_the_buyer(clips):
    meeting = np.concatenate([decode_whole(Path(row["audio_filepath"])) for row in clips[:40]])
    meeting = meeting + np.random.default_rng(0).normal(0, 0.03, len(meeting)).astype(
        np.float32
    )  # Or it is a tie.
    write_media("meeting.mp4", [meeting], "aac", 16_000, "mono", video=True)
    said = " ".join(row["text"] for row in clips[:40])
    Path("corrected.txt").write_text(said)
    with mishearing(said, 300) as openai, mishearing(said, 6) as deepgram:
        mocks = {"openai:gpt-transcribe": openai, "deepgram:nova-3": deepgram}
        plan, run, decision, cost, _ = follow(
            "buyer.md", {name: mock.system(name) for name, mock in mocks.items()}
        )
    assert len(openai.billed) == len(deepgram.billed) == 1
    assert "Nothing was run or spent" in plan
    assert "agreement" in run
    assert re.search(
        r"Use openai\. .* At 500 hours a month openai costs \$13\d\.", " ".join(decision.split())
    )
    assert "cheaper" in cost
    final = results("meeting-run")
    assert final["basis"] == "reference"
    assert final["systems"][0]["cost_usd"] == pytest.approx(len(meeting) / 16_000 / 60 * 0.0045, rel=0.02)
    assert Path("to-share/report.html").stat().st_size < Path("meeting-run/report.html").stat().st_size


def test_the_voice_agent_builder(clips, write, monkeypatch):
    monkeypatch.setenv("LIVE_KEY", KEY)
    write_media("call.wav", [decode_whole(Path(clips[0]["audio_filepath"]))], "pcm_mulaw", 8000)
    page = (ROOT / "docs/guides/voice-agent.md").read_text("utf-8")
    write("turns.csv", re.search(r"```csv\n(.*?)```", page, re.DOTALL)[1])
    with LiveServer() as server:
        models = ["deepgram:nova-3", "assemblyai:universal-streaming-english"]
        mocks = {model: f"'{model}?base_url={server.url}&api_key_env=LIVE_KEY'" for model in models}
        follow("voice-agent.md", mocks)
    waits = csv.DictReader(Path("live-trial/waits.csv").read_text("utf-8-sig").splitlines())
    assert {row["system"]: float(row["seconds"]) for row in waits if row["wait"] == "final"} == {
        row["name"]: row["live"]["final"]["p50"] for row in results("live-trial")["systems"]
    }


def test_the_engineer(clips, write):
    Path("test.jsonl").write_text("\n".join(map(json.dumps, clips[::7])))
    Path("current").symlink_to(fetch_source("tiny").path)
    Path("candidate").symlink_to(fetch_source("base").path)
    for name, rows in {"dev": clips[:8], "test": clips[8:16]}.items():
        for model, lost in {"old": 2, "new": 1}.items():
            decoded = (row | {"pred_text": " ".join(row["text"].split()[lost:])} for row in rows)
            write(f"{model}/{name}.json", "\n".join(map(json.dumps, decoded)))
    follow("engineer.md")
    assert [row["name"] for row in json.loads(Path("paper/leaderboard.json").read_text())["systems"]] == [
        "new",
        "old",
    ]
    nightly = results("nightly")
    assert {row["field"] for row in nightly["slices"]} == {"gender", "duration"}
    assert all(
        noisy["wer"] > clean["wer"]
        for noisy, clean in zip(nightly["conditions"], nightly["systems"], strict=True)
    )
    assert "whisper-english" in results("for-the-paper")["signature"]
    assert "| " in Path("comment.md").read_text()


def test_the_subtitle_team(data):
    Path("videos").mkdir()
    korean = sorted((data / "korean/zeroth").glob("*.flac"))
    for number, insert in enumerate(["de/fleurs-de-001.ogg", "en/fleurs-en-001.ogg"]):
        parts = [
            decode_whole(korean[number]),
            np.zeros(32_000, np.float32),
            decode_whole(data / "multilingual" / insert),
        ]
        write_media(f"videos/방송 {number}.mp4", [np.concatenate(parts)], "aac", video=True)
    small = {
        "large-v3": "base",
        "qwen:1.7B": "whisper:tiny",
        "&python=auto": "",
        "whisper:turbo": "whisper:base",
    }
    follow("subtitles.md", small)
    trial = results("trial")
    assert trial["basis"] == "judge"
    assert all(row["judge"]["mean"] is not None for row in trial["systems"])
    for number in range(2):
        cues = pysubs2.load(str(next(Path("subtitles").rglob(f"방송 {number}.srt"))))
        assert re.search("[가-힣]", cues[0].text) and re.search("[a-z]{4}", cues[-1].text)


def test_the_notebook():
    assert len(follow("notebook.md")) == 2
    page = (ROOT / "docs/guides/notebook.md").read_text("utf-8")
    processor = SimpleNamespace(
        tokenizer=SimpleNamespace(pad_token_id=0),
        batch_decode=lambda rows, **_: [" ".join(["", "go", "no"][token] for token in row) for row in rows],
    )
    names = {"np": np, "earmark": earmark, "processor": processor}
    exec(re.search(r"def compute_metrics.*?(?=```)", page, re.DOTALL)[0], names)
    batch = SimpleNamespace(label_ids=np.array([[1, 2, -100]]), predictions=np.array([[1, 1, 0]]))
    assert names["compute_metrics"](batch) == {"wer": 0.5}


def test_the_buyer_with_exports(data, clips):
    def published(name):
        side = read_transcripts(data / f"librispeech-hyps/verli/librispeech-{name}.json", ReadOptions(False))
        return {clip.id: plain(clip.reference) for clip in side.clips}

    north, south = published("deepgram-nova-3"), published("whisper-tiny")
    tables = {"south.csv": [("file", "transcript")], "calls.csv": [("id", "gender")]}
    for folder in ("calls", "north", "corrected"):
        Path(folder).mkdir()
    for number, row in enumerate(clips[:36]):
        audio = Path(row["audio_filepath"])
        Path("calls", audio.name).symlink_to(audio)
        Path("north", f"{audio.stem}.txt").write_text(north[audio.stem], "utf-8")
        tables["south.csv"].append((audio.name, south[audio.stem]))
        tables["calls.csv"].append((audio.stem, row["gender"]))
        if number >= 4:
            Path("corrected", f"{audio.stem}.txt").write_text(row["text"])
    for name, rows in tables.items():
        with Path(name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)
    follow("exports.md", {"whisper:base": "whisper:tiny"})
    assert all(row["judge"]["mean"] is not None for row in results("trial")["systems"])


def test_the_leaderboard(data, clips, write):
    Path("data").symlink_to(data)
    page = (ROOT / "docs/guides/leaderboard.md").read_text("utf-8")
    write("sets.yaml", re.search(r"```yaml\n(.*?)```", page, re.DOTALL)[1])
    for name, rows in {"read": clips[:2], "calls": clips[-2:]}.items():
        write(f"{name}.jsonl", "\n".join(map(json.dumps, rows)))
    lines = (data / "librispeech-hyps/fbai-is21/test-clean.ref.tsv").read_text().splitlines()
    for file in data.glob("librispeech-hyps/verli/librispeech-*.json"):
        heard = json.loads(file.read_text())
        rows = ({"text": text, "pred_text": heard[key]} for key, text in (line.split("\t") for line in lines))
        model = file.stem.removeprefix("librispeech-")
        write(f"results/MODEL_{model}_DATASET_librispeech_test.clean.jsonl", "\n".join(map(json.dumps, rows)))
    follow("leaderboard.md")
    assert 'href="../study/read/report.html"' in Path("for-the-paper/leaderboard.html").read_text()
    for row in json.loads(Path("study/leaderboard.json").read_text())["systems"]:
        (own,) = (each for each in results("study/calls")["systems"] if each["name"] == row["name"])
        assert (row["rates"]["calls"], row["set_rtfx"]["calls"]) == (own["wer"], own["times_real_time"])
