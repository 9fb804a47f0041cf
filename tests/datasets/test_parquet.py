import io
import json
import os
import re
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import earmark
from earmark.datasets.inputs import load_clips
from earmark.errors import InputError
from earmark.storage import store_folder


def parquet(*names, **columns):
    audio = [{"bytes": f"sound of {name}".encode(), "path": name} for name in names]
    features = {"info": {"features": {"gender": {"_type": "ClassLabel", "names": ["male", "female"]}}}}
    table = pa.table({"audio": audio, **columns}).replace_schema_metadata(
        {"huggingface": json.dumps(features)}
    )
    pq.write_table(table, packed := io.BytesIO())
    return packed.getvalue()


def test_embedded_audio_is_written_once_inside_the_store(write):
    columns = {"id": [5, 5], "path": ["/x", "/y"], "transcription": ["one", "two"], "gender": [1, 0]}
    path = write("set/test.parquet", parquet("../../a.flac", None, **columns, start=[9.0, 9.0]))
    first, second = load_clips(["set"]).clips
    assert (first.id, first.reference, first.offset, first.metadata["gender"]) == ("a", "one", 0, "female")
    assert second.id == "test-2"
    audio = Path(first.audio)
    assert audio.read_bytes() == b"sound of ../../a.flac" and audio.is_relative_to(store_folder())
    written = audio.stat().st_mtime_ns
    assert load_clips([path]).clips == [first, second] and audio.stat().st_mtime_ns == written


def test_a_limit_writes_no_more_than_it_takes(write):
    load_clips([write("a.parquet", parquet("a.wav", "b.wav", "c.wav"))], limit=1)
    assert len(list(store_folder().rglob("*.wav"))) == 1


def test_pruning_removes_unpacked_audio_unless_it_is_too_new(write):
    audio = Path(load_clips([write("a.parquet", parquet("a.wav"))]).clips[0].audio)
    assert earmark.cache(prune=True, older_than=1).pruned == 0 and audio.exists()
    assert earmark.cache(prune=True).pruned == 1 and not audio.exists()


def test_a_broken_file_is_named(write):
    with pytest.raises(InputError, match=r"a\.parquet: cannot be read as Parquet"):
        load_clips([write("a.parquet", parquet("a.wav")[:-9])])


FILES = {
    "data/test-00000-of-00002.parquet": parquet("a.wav", text=["one"]),
    "data/test-00001-of-00002.parquet": parquet("b.wav", text=["two"]),
    "data/train-00000-of-00001.parquet": parquet("c.wav", text=["three"]),
}


class Hub(BaseHTTPRequestHandler):
    """The hub's routes for a data set's details, its tree and ranges of its files."""

    def do_GET(self):
        route = unquote(urlsplit(self.path).path)
        files = [
            {"type": "file", "path": name, "size": len(body), "oid": "0"} for name, body in FILES.items()
        ]
        if "/org/set" not in route:
            return self.reply(404, b"{}", {"X-Error-Code": "RepoNotFound"})
        if "/resolve/main/" in route:
            body = FILES[route.partition("/resolve/main/")[2]]
            start, end = re.findall(r"\d+", self.headers["Range"])
            return self.reply(206, body[int(start) : int(end) + 1])
        if route.endswith("/tree/main/data"):
            return self.reply(200, json.dumps(files).encode())
        if route.endswith("/tree/main"):
            below = files if "recursive=true" in self.path.lower() else []
            return self.reply(
                200, json.dumps([{"type": "directory", "path": "data", "oid": "0"}, *below]).encode()
            )
        if "/tree/" in route:
            return self.reply(404, b"{}", {"X-Error-Code": "EntryNotFound"})
        return self.reply(200, b'{"id": "org/set"}')

    def reply(self, status, body, headers=()):
        self.send_response(status)
        for name, value in {"Content-Length": len(body), **dict(headers)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)


LOAD = """
import sys
from earmark.datasets.inputs import InputError, load_clips
for address in sys.argv[1:]:
    try:
        print(*(clip.reference for clip in load_clips([address]).clips))
    except InputError as error:
        print(*str(error).split())
"""


@pytest.mark.slow
def test_the_hub(tmp_path):
    """In a process of its own, because the hub's client reads HF_ENDPOINT when it is imported."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    settings = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    settings |= {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HOME": str(tmp_path)}
    names = ["org/set/data/test-*", "org/set/data/train-00000-of-00001.parquet", "org/set", "org/other"]
    command = [sys.executable, "-c", LOAD, *(f"hf://datasets/{name}" for name in names)]
    try:
        lines = subprocess.run(command, env=settings, capture_output=True, text=True, check=True).stdout
    finally:
        server.shutdown()
        server.server_close()
    pattern, file, whole, unknown = lines.splitlines()
    assert (pattern, file) == ("one two", "three")
    assert "Name one: hf://datasets/org/set/data/test*.parquet, " in whole
    assert "cannot be listed" in unknown


@pytest.mark.parametrize("columns", [{}, {"id": [1, 2]}])
@pytest.mark.parametrize("names", [(None, None), ("audio.wav", "audio.wav"), ("a.wav", "b.wav")])
def test_ids_that_repeat_across_files_are_told_apart(write, names, columns):
    for name in "de/test-0", "de/test-1", "fr/test-0":
        write(f"set/{name}.parquet", parquet(*names, **columns))
    assert len({clip.id for clip in load_clips(["set"]).clips}) == 6


def test_only_the_test_split_of_a_folder_is_read(write):
    for split in "test", "train":
        write(f"set/data/{split}-00000-of-00001.parquet", parquet(f"{split}.wav"))
    found = load_clips(["set"])
    assert [clip.id for clip in found.clips] == ["test"] and "not of the test split" in found.notes[0]


def test_the_column_called_audio_is_heard_and_ignored_segments_are_not(write):
    sounds = [{"bytes": b"prompt", "path": None}] * 2
    columns = {
        "prompt": sounds,
        "audio": [b"said", b"gap"],
        "text": ["one", "ignore_time_segment_in_scoring"],
    }
    pq.write_table(pa.table(columns), "a.parquet")
    assert [Path(clip.audio).read_bytes() for clip in load_clips(["a.parquet"]).clips] == [b"said"]
    pq.write_table(pa.table({"clean": sounds, "noisy": sounds}), "b.parquet")
    with pytest.raises(InputError, match="several columns of audio: clean, noisy"):
        load_clips(["b.parquet"])


def test_a_list_column_is_passed_over(write):
    assert len(load_clips([write("a.parquet", parquet("a.wav", words=[["a", "b"]]))]).clips) == 1
