"""A run and a later report refuse what `earmark score` refuses."""

from pathlib import Path

import pytest

import earmark
from tests.support.tones import sentence, write_speech

pytestmark = pytest.mark.slow

TEXTS = [sentence(6, seed) for seed in range(3)]


@pytest.fixture(autouse=True)
def calls():
    Path("calls").mkdir()
    for number, text in enumerate(TEXTS):
        write_speech(f"calls/c{number}.wav", text)


def run(system="tones:a", **settings):
    return earmark.run("calls", system, output="run", plot=False, **settings)


@pytest.mark.parametrize("folder", ["calls", "references"])
def test_a_misread_reference_gives_no_rate_and_loses_nothing(write, folder):
    write(f"{folder}/c0.txt", f"Transcript:\n{TEXTS[0]}")
    with pytest.raises(earmark.InputError, match=r"c0\.txt, line 1: .*marked.*kept in run"):
        run(**{} if folder == "calls" else {"reference": folder})
    assert earmark.report("run").basis != "reference"
    with pytest.raises(earmark.InputError, match="--reference-format marked"):
        earmark.report("run", reference=folder)
    assert earmark.report("run", reference=folder, reference_format="marked").systems[0].wer == 0


def test_a_misread_export_is_refused(write):
    write("calls/c0.txt", TEXTS[0])
    write("acme/c0.txt", f"Transcript:\n{TEXTS[0]}")
    with pytest.raises(earmark.InputError, match="--hypothesis-format marked"):
        run("acme=file:acme")


def test_a_limited_run_takes_a_reference_with_other_clips(write):
    run(limit=2)
    results = earmark.report("run", reference=write("r.tsv", f"c1\t{TEXTS[1]}\nc2\t{TEXTS[2]}\n"))
    assert (results.systems[0].wer, results.systems[0].ref_words) == (0, 6)
    run(limit=1)
    with pytest.raises(earmark.InputError, match="unknown id 'c2'"):
        earmark.report("run", reference=write("r.tsv", f"c2\t{TEXTS[2]}\n"))
