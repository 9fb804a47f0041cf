"""`command:` and `python:`."""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

from earmark.backends.local.python import _finished
from earmark.errors import InputError, StepFailed
from earmark.transcript import Segment, Transcript
from tests.support.local_runs import loaded, model_of, run_texts
from tests.support.tones import speak, write_manifest

pytestmark = pytest.mark.usefixtures("own_models")

SECOND = np.zeros(16000, np.float32)


def write(name, source):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_text(source)
    return Path(name)


def run_command(command, **params):
    model = model_of(f"command:{command}")
    model.backend.load(model.checkpoint)
    return model.backend.transcribe(SECOND, **params).text


def test_a_python_script_prints_any_language_whatever_the_systems_encoding(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    write("say.py", r"print('caf\xe9 \ud55c')")
    assert run_command(f"'{sys.executable}' -S say.py") == "café 한"


def test_a_command_gets_a_wav_file_that_is_then_removed():
    write("show.py", "import sys, wave\nprint(*wave.open(sys.argv[1]).getparams()[:4], sys.argv[1])")
    *facts, path = run_command(f"'{sys.executable}' -S show.py").split(maxsplit=4)
    assert facts == ["1", "2", "16000", "16000"]
    assert not Path(path).exists()


@pytest.mark.slow
@pytest.mark.posix
@pytest.mark.parametrize("killed", ["the program", "the run"])
def test_no_audio_is_left_by_a_kill(killed):
    write("hang.sh", 'echo "$1" > started; mv started heard; sleep 60')
    system = "command:sh hang.sh" + ("?timeout=1" if killed == "the program" else "")
    with subprocess.Popen(["earmark", "run", write_manifest("clips", ["ant"]), "-s", system]) as run:
        while run.poll() is None and not Path("heard").exists():
            time.sleep(0.02)
        if killed == "the run":
            run.kill()
    scratch, deadline = Path(Path("heard").read_text().strip()).parents[1], time.monotonic() + 10
    while scratch.exists() and time.monotonic() < deadline:
        time.sleep(0.02)
    assert scratch.name.startswith("earmark-") and not scratch.exists()


@pytest.mark.posix
def test_no_shell_reads_a_command():
    text = run_command("echo '$(touch made); *' $HOME --language={language} {audio}", language="ko")
    assert text.startswith("$(touch made); * $HOME --language=ko /")
    assert not Path("made").exists()


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("print('partial'); print('no licence', file=sys.stderr); sys.exit(3)", "status 3: no licence"),
        (r"sys.stdout.buffer.write(b'caf\351')", "not UTF-8"),
    ],
)
def test_a_failing_command_fails_its_step(script, message):
    write("fail.py", f"import sys; {script}")
    with pytest.raises(StepFailed, match=message):
        run_command(f"'{sys.executable}' -S fail.py")


@pytest.mark.parametrize(
    ("system", "message"),
    [
        ("command:", "name a program"),
        ("command:echo 'open", "closing quotation"),
        ("command:echo {audio} | tail", "without a shell"),
        ("command:no-such-program", "no program 'no-such-program'"),
        ("command:mine.py", "interpreter first"),
        ("command:python?watch=absent", "absent: is named by watch="),
        ("command:echo?python=auto", "names no packages"),
        ("python:mine", "python:MODULE:FUNCTION"),
        ("python:absent.py:hear", "absent.py: no such file"),
        ("python:absent:hear", "no source of a module 'absent'"),
        ("python:json.absent:hear", "no source of a module 'json.absent'"),
        ("python:mine.py:heard", "Did you mean 'hear'"),
        ("python:mine:hear?beams=2", "Did you mean 'beam'"),
        ("python:mine.py:deaf", "line 2: deaf must take the audio"),
        ("python:broken.py:hear", "broken.py, line 2: is not valid Python"),
    ],
)
def test_a_slip_is_refused_before_the_run(system, message):
    write("mine.py", "def hear(audio, beam=1): ...\ndef deaf(): ...")
    write("broken.py", "\ndef hear(audio:")
    with pytest.raises(InputError, match=message):
        _ = model_of(system).key


@pytest.mark.parametrize(
    ("system", "changed"),
    [
        pytest.param("command:./run.sh", "run.sh", marks=pytest.mark.posix),
        ("command:python run.sh {audio}", "run.sh"),
        ("command:python --model=weights/a.bin", "weights/a.bin"),
        ("command:python --model weights", "weights/a.bin"),
        ("command:python?watch=weights", "weights/a.bin"),
        ("command:python --model weights", "weights/am/final.mdl"),
        ("python:mine:hear?model_dir=weights", "weights/am/final.mdl"),
        ("python:mine:hear?best=weights/a.bin&log=unrelated.py", "weights/a.bin"),
        ("command:python mine.py", "kit/deep.py"),
        ("command:python -m kit.asr", "kit/deep.py"),
        ("python:mine.py:hear", "mine.py"),
        ("python:mine.py:hear", "kit/deep.py"),
        ("python:mine:hear", "kit/__init__.py"),
        ("python:kit.asr:hear", "kit/deep.py"),
        (f"python:kit.asr:hear?python={sys.executable}", "kit/deep.py"),
        ("python:mine:hear?watch=weights/a.bin", "weights/a.bin"),
    ],
)
def test_a_change_to_the_code_retires_its_steps(system, changed):
    write("run.sh", "#!/bin/sh").chmod(0o755)
    write("mine.py", "raise SystemExit('the driver must not run this')\nfrom kit.asr import hear")
    write("kit/__init__.py", "")
    write("kit/asr.py", "def hear(audio):\n    from . import deep")
    write("kit/deep.py", "import kit.asr")
    write("weights/a.bin", "0")
    write("weights/am/final.mdl", "0")
    before = model_of(system).key
    write("unrelated.py", "")
    assert model_of(system).key == before
    write(changed, Path(changed).read_text() + "\n#")
    assert model_of(system).key != before


@pytest.mark.parametrize(
    ("result", "timed"),
    [
        (" a b ", False),
        ({"text": " a b", "language": "en"}, False),
        (Transcript("a b"), False),
        (iter(["a", "", " b"]), False),
        (iter([Segment("a", 0, 1), Segment("b", 1, 2)]), True),
        ([{"text": " a", "start": 0, "end": 1}, {"text": " b", "start": 1, "end": 2}], True),
    ],
)
def test_what_a_function_may_return(result, timed):
    assert _finished(result) == Transcript("a b", (Segment("a", 0, 1), Segment("b", 1, 2)) if timed else ())


@pytest.mark.parametrize("result", [None, 3, b"a", {"transcript": "a"}, ("a", 0.9)])
def test_anything_else_fails_its_step(result):
    with pytest.raises(StepFailed, match="not text"):
        _finished(result)


@pytest.mark.slow
def test_a_function_gets_the_arguments_that_it_names():
    write(
        "json.py",
        "def hear(audio, sample_rate, word_times, language='mine', beam=1):\n"
        "    return f'{audio.dtype} {len(audio) / sample_rate} {word_times} {language} {beam + 1}'",
    )
    with loaded("python:json.py:hear?beam=4") as ask:
        assert ask(SECOND)["text"] == "float32 1.0 None mine 5"
        assert ask(speak("ant"), language="ko", word_times=True)["text"] == "float32 0.4 True ko 5"


@pytest.mark.slow
def test_a_forced_language_reaches_a_function_with_any_keywords():
    write("relay.py", "def hear(audio, **options): return str(options)")
    with loaded("python:relay.py:hear?beam=4") as ask:
        assert ask(SECOND)["text"] == "{'beam': 4}"
        assert ask(SECOND, language="ko", word_times=True)["text"] == "{'language': 'ko', 'beam': 4}"


@pytest.mark.slow
def test_lazy_decoding_does_not_escape_the_timer():
    write(
        "lazy.py",
        "import time\nfrom earmark.transcript import Segment\n"
        "def hear(audio):\n"
        "    for start, word in enumerate(['ant', 'bee', 'cat']):\n"
        "        time.sleep(0.2)\n"
        "        yield Segment(word, start * 0.4, start * 0.4 + 0.3)",
    )
    results, texts = run_texts(write_manifest("clips", ["ant bee cat"]), "lazy=python:lazy:hear")
    assert texts == {"lazy": ["ant bee cat"]}
    assert results["systems"][0]["inference_seconds"] >= 0.6


@pytest.mark.slow
def test_steps_are_reused_until_the_code_is_edited():
    manifest = write_manifest("clips", ["ant"])
    for word, calls in [("ant", 2), ("ant", 2), ("bee", 4)]:
        write("say.sh", f"echo called >> calls; echo {word}")
        write("say.py", f"def hear(audio):\n    open('calls', 'a').write('called ')\n    return '{word}'")
        _, texts = run_texts(manifest, ["c=command:sh say.sh", "p=python:say:hear"], recheck=False)
        assert texts == {"c": [word], "p": [word]}
        assert Path("calls").read_text().count("called") == calls
