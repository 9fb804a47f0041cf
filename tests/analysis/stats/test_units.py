from pathlib import Path

import numpy as np
import pytest

import earmark
from earmark.analysis.evaluation import Evaluation
from earmark.analysis.stats.units import units_of
from earmark.api.results import new_record
from earmark.config.load import load_config
from earmark.records import BASE_CONDITION, Attempt, Clip, SystemRecord
from earmark.runfolder.data import RunData
from earmark.scoring.metrics.edit_rates import CER
from earmark.transcript import Choice
from earmark.turns import text_of
from tests.support.real_errors import VERLI


def evaluation_of(clips, heard=None, **settings):
    config = load_config("score", {"normalizer": "none", **settings})
    attempts = [Attempt("a", clip.id, transcript=heard or "x") for clip in clips]
    record = new_record("score", config, [SystemRecord("a")], [])
    return Evaluation(RunData(record, clips, {("a", BASE_CONDITION, 0): attempts}), config)


def speech(words, wrong=()):
    wrong = set(wrong)
    return " ".join("oops" if index in wrong else f"w{index}" for index in range(words))


def scored(reference, **hypotheses):
    for name, text in {"reference": reference, **hypotheses}.items():
        Path(f"{name}.txt").write_text(text)
    return earmark.score(*(Path(f"{name}.txt") for name in ["reference", *hypotheses]), normalizer="none")


@pytest.mark.parametrize(
    ("speakers", "recordings", "unit", "expected"),
    [
        ("aabbcc", "------", "auto", ("speaker", 3)),
        ("aabb--", "----rr", "auto", ("speaker", 3)),
        ("aaaaaa", "rrrsss", "auto", ("recording", 2)),
        ("------", "------", "auto", ("clip", 6)),
        ("ababab", "rrrrrr", "auto", ("block", 3)),
        ("abcdea", "rrrrrr", "auto", ("speaker", 5)),
        ("aabbcc", "rrrsss", "recording", ("recording", 2)),
        ("aabbcc", "rrrsss", "clip", ("clip", 6)),
        ("aabbcc", "rrrsss", "block", ("block", 3)),
    ],
)
def test_the_unit_is_the_widest_that_is_known(speakers, recordings, unit, expected):
    clips = [
        Clip(
            str(index),
            reference=speech(60),
            recording=r.strip("-") or None,
            metadata={"speaker": s.strip("-")},
        )
        for index, (s, r) in enumerate(zip(speakers, recordings, strict=True))
    ]
    units = units_of(evaluation_of(clips, unit=unit))
    assert (units.kind, units.count) == expected


def test_asking_for_speakers_that_are_not_there_is_an_error():
    with pytest.raises(earmark.InputError, match="no clip has one"):
        earmark.score("a b", "a c", unit="speaker")


@pytest.mark.slow
@pytest.mark.parametrize("lattice", [None, (Choice((("w0",), ("zero",))), speech(1000).removeprefix("w0"))])
def test_blocks_hold_the_errors_where_they_were_made(lattice):
    heard = speech(1000, [10, 20, 990]).replace(" w500 w501", "") + " extra"
    evaluation = evaluation_of([Clip("talk", reference=text_of(lattice or [speech(1000)]))], heard)
    units, series = units_of(evaluation), evaluation.series("a")
    words, chars = units.errors(series), units.errors(series, metric=CER)
    assert words.amounts.tolist() == [2, 0, 0, 2, 0, 2]
    assert words.sizes == pytest.approx([1000 / 6] * 6, abs=1)
    assert (chars.amounts.sum(), chars.sizes.sum()) == (series.chars.errors[0], series.chars.size[0])


def test_one_short_clip_is_not_tested_and_no_tie():
    results = scored(speech(30), good=speech(30, [0]), bad=speech(30, range(25)))
    assert results.winners.accuracy == []
    assert results.systems[0].wer_interval is None
    assert results.decision.recommended is None
    assert results.decision.sentence.startswith("Not tested") and "a tie" not in results._repr_markdown_()


def test_one_long_recording_can_yield_a_winner():
    results = scored(
        speech(3000), good=speech(3000, range(0, 3000, 30)), bad=speech(3000, range(5, 3000, 14))
    )
    assert (results.unit, results.winners.accuracy) == ("block", ["good"])


@pytest.mark.slow
def test_intervals_by_clip_match_the_published_ones(data):
    folder = data / "librispeech-hyps"
    files = [folder / f"verli/librispeech-{name}.json" for name in VERLI]
    results = earmark.score(
        folder / "fbai-is21/test-clean.ref.tsv", *files, normalizer="whisper-english", unit="clip"
    )
    for row, expected in zip(results.systems, [(1.33, 1.63), (2.3, 2.7), (7.12, 7.81)], strict=True):
        assert 100 * np.array(row.wer_interval) == pytest.approx(expected, abs=0.05)
    assert results.winners.accuracy == [files[0].stem]
