import _thread
import os
import shutil
import signal
import sqlite3
import threading
from pathlib import Path

import pytest

import earmark
from earmark import hardware
from earmark.audio import spool
from earmark.execution import media
from earmark.execution.store import store_path
from tests.support.commands import clip_rows, earmark_command, logged, start_earmark, wait_until
from tests.support.tones import sentence, write_manifest, write_speech

pytestmark = pytest.mark.slow

TEXTS = [sentence(4, seed) for seed in range(12)]
LOGGED = "tones:a?log=log.txt"


def run(inputs, *systems, **settings):
    return earmark.run(inputs, systems, **{"output": "out", "plot": False, **settings})


def test_a_cached_run_loads_no_model_decodes_nothing_and_keeps_its_timings(monkeypatch):
    manifest = write_manifest("set", TEXTS)
    first = run(manifest, LOGGED)
    monkeypatch.setattr(spool, "decode_blocks", None)
    assert run(manifest, LOGGED).to_dict() == first.to_dict()
    assert len(logged("log.txt", "load")) == 1


def test_only_a_new_clip_or_system_is_run_and_names_do_not_matter():
    run(write_manifest("set", TEXTS[:3]), LOGGED)
    run(write_manifest("moved", TEXTS[:4][::-1]), f"renamed={LOGGED}", "tones:b?log=other.txt")
    assert sorted(logged("log.txt", "heard")) == sorted(TEXTS[:4])
    assert sorted(logged("other.txt", "heard")) == sorted(TEXTS[:4])


def test_a_file_that_changes_under_its_name_is_heard_again():
    for text in ("ant bee", "cat dog"):
        run(write_speech("talk.wav", text), LOGGED)
        assert clip_rows("out")[0]["pred_text"] == text


def test_no_cache_runs_afresh():
    manifest = write_manifest("set", TEXTS[:2])
    run(manifest, LOGGED)
    run(manifest, LOGGED, cache=False)
    assert len(logged("log.txt", "heard")) == 4


def test_each_recording_is_decoded_once_for_all_systems(monkeypatch):
    decoded, decode = [], spool.decode_blocks
    monkeypatch.setattr(spool, "decode_blocks", lambda path, *_: decoded.append(path) or decode(path))
    run(write_manifest("set", TEXTS[:3]), "tones:a", "tones:b")
    assert len(decoded) == len(set(decoded)) == 3


def test_a_run_larger_than_the_spool_gives_the_same_transcripts(monkeypatch):
    monkeypatch.setattr(media, "SPOOL_SECONDS", 4)
    run(write_manifest("set", TEXTS[:7]), LOGGED)
    assert [row["pred_text"] for row in clip_rows("out")] == TEXTS[:7]
    assert len(logged("log.txt", "load")) == 3


@pytest.mark.posix
@pytest.mark.parametrize("name", ["SIGKILL", "SIGINT", "SIGTERM"])
def test_a_stopped_run_leaves_no_worker_and_redoes_only_what_was_in_flight(name):
    stop = signal.Signals[name]
    command = ["run", write_manifest("set", TEXTS), "-s", f"{LOGGED}&sleep=0.1", "-o", "out", "--no-plot"]
    driver = start_earmark(*command)
    wait_until(lambda: len(logged("log.txt", "heard")) >= 4)
    driver.send_signal(stop)
    _, errors = driver.communicate()
    assert "Traceback" not in errors
    assert stop == signal.SIGKILL or (driver.returncode, Path("out").exists()) == (128 + stop, False)
    assert len(logged("log.txt", "heard")) < len(TEXTS)
    wait_until(lambda: hardware.has_ended(int(logged("log.txt", "load")[0])), seconds=10)
    earmark_command(*command)
    assert [row["pred_text"] for row in clip_rows("out")] == TEXTS
    assert len(logged("log.txt", "heard")) <= len(TEXTS) + 1


def test_ctrl_c_stops_a_run_where_it_cannot_interrupt_a_wait():
    def press():
        wait_until(lambda: logged("log.txt", "heard"))
        _thread.interrupt_main()  # As on Windows, this only sets a flag.

    threading.Thread(target=press).start()
    with pytest.raises(KeyboardInterrupt):
        run(write_manifest("set", TEXTS), f"{LOGGED}&sleep=0.3")
    assert len(logged("log.txt", "heard")) < len(TEXTS)


def test_two_runs_share_a_cache_at_once():
    manifest = write_manifest("set", TEXTS)
    runs = [start_earmark("run", manifest, "-s", "tones:a?sleep=0.02", "-o", o, "--no-plot") for o in "xy"]
    for each in runs:
        assert [
            line for line in each.communicate()[1].splitlines() if "came from the cache" not in line
        ] == []
        assert each.returncode == 0
    assert clip_rows("x") == clip_rows("y")


def test_a_damaged_cache_is_named_and_left_alone():
    store_path().write_bytes(b"not a database" * 100)
    with pytest.raises(earmark.InputError, match=r"steps\.sqlite: the cache is damaged"):
        run(write_speech("talk.wav", "ant"), LOGGED)
    assert store_path().read_bytes() == b"not a database" * 100


def test_a_damaged_entry_is_done_again():
    run(write_speech("talk.wav", "ant"), LOGGED)
    with sqlite3.connect(store_path()) as db:
        db.execute("UPDATE entries SET value = x'ff00'")
    run("talk.wav", LOGGED)
    assert clip_rows("out")[0]["pred_text"] == "ant"


def test_the_cache_shows_its_size_and_prunes_one_model():
    run(write_speech("talk.wav", "ant"), LOGGED, "tones:b?log=other.txt")
    sizes = {model.name: model.bytes for model in earmark.cache().models}
    assert sizes["tones:a"] > 0
    assert earmark.cache(prune=True, older_than=1).pruned == 0
    assert "tones:a" not in [model.name for model in earmark.cache(prune=True, model="tones:a").models]
    run("talk.wav", LOGGED, "tones:b?log=other.txt")
    assert (len(logged("log.txt", "heard")), len(logged("other.txt", "heard"))) == (2, 1)


def test_a_run_folder_outlives_its_cache_and_media_and_can_be_moved():
    before = run(write_manifest("set", TEXTS[:3]), "tones:a?deaf_to=ant,cat")
    shutil.rmtree(os.environ["EARMARK_CACHE"])
    shutil.rmtree("set")
    Path("out").rename("elsewhere")
    assert earmark.report("elsewhere").systems == before.systems
