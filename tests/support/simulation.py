"""Draws from real per-utterance counts, where the truth is known, to measure the statistics."""

import json
from functools import cache

import numpy as np

from earmark.analysis.stats.jackknife import Totals, interval, paired_difference
from earmark.analysis.stats.ranking import rank_by
from earmark.analysis.stats.units import CELLS_A_BLOCK, block_count
from earmark.scoring.alignment import list_edits
from earmark.scoring.scorer import Scorer

VERLI = ("openai-gpt-4o-transcribe", "deepgram-nova-3", "whisper-tiny")


def rank(totals, unit, **options):
    """From each system's totals over the same units."""
    return rank_by(list(totals), lambda a, b: paired_difference(totals[a], totals[b]), unit, **options)


@cache
def librispeech(data):
    """Each utterance's speaker and words, and each system's errors, in the order spoken."""
    folder = data / "librispeech-hyps"
    rows = (folder / "fbai-is21/test-clean.ref.tsv").read_text("utf-8").splitlines()
    ids, texts = zip(*sorted(row.split("\t") for row in rows), strict=True)
    references = Scorer("whisper-english").prepare(texts, ["en"] * len(ids))
    counts = []
    for name in VERLI:
        heard = json.loads((folder / f"verli/librispeech-{name}.json").read_text("utf-8"))
        counts.append(references.count([heard[each] for each in ids]).words)
    speakers = np.unique([each.partition("-")[0] for each in ids], return_inverse=True)[1]
    return speakers, counts[0].size.astype(float), np.array([each.errors for each in counts], dtype=float)


def speaker_trials(data, drawn, trials, seed=0):
    """Speakers drawn with replacement; the truth is the rate over all 40."""
    speakers, sizes, errors = librispeech(data)
    sizes, errors = np.bincount(speakers, sizes), np.array([np.bincount(speakers, each) for each in errors])
    rng = np.random.default_rng(seed)
    return _shares(sizes, errors, (rng.integers(len(sizes), size=drawn) for _ in range(trials)), rng)


def _shares(sizes, errors, draws, rng):
    """Equal systems are two real ones that swap their output on each unit at random."""
    truth = errors.sum(axis=1) / sizes.sum()
    rates, differences, false = [], [], []
    for units in draws:
        totals = [Totals(each[units], sizes[units]) for each in errors]
        rates.append([_holds(interval(each), true) for each, true in zip(totals, truth, strict=True)])
        differences.append(_holds(paired_difference(totals[1], totals[0]).interval, truth[1] - truth[0]))
        swapped = rng.integers(2, size=len(units))
        equal = {name: Totals(errors[swapped ^ side, units], sizes[units]) for side, name in enumerate("ab")}
        false.append(len(rank(equal, "speaker").winners) == 1)
    return {
        "rates": np.mean(rates, axis=0),
        "difference": np.mean(differences),
        "false winner": np.mean(false),
    }


def _holds(bounds, truth):
    return bounds[0] <= truth <= bounds[1]


@cache
def earnings_calls(data):
    """For each real call, its reference words and the places of two vendors' errors among them."""
    folder = data / "earnings21"
    calls = []
    for reference in sorted((folder / "transcripts/nlp_references").glob("*.nlp")):
        said = _words(reference)
        heard = [_words(folder / "output" / vendor / reference.name) for vendor in ("microsoft", "google")]
        calls.append((len(said), [np.array([at for _, at, _ in list_edits(said, each)]) for each in heard]))
    return calls


def _words(path):
    text = " ".join(row.partition("|")[0] for row in path.read_text("utf-8").splitlines()[1:])
    return Scorer().prepare([""], ["en"]).words(0, text)


def recording_trials(data, words, trials, passage=200, seed=0):
    """One long recording is passages drawn from one call; the truth is the whole call's rate.

    Passages keep errors in their real bursts, and do not line up with the blocks.
    """
    rng = np.random.default_rng(seed)
    results = []
    for size, places in earnings_calls(data):
        errors = np.array([np.bincount(np.minimum(each, size - 1), minlength=size) for each in places])
        truth = errors.sum(axis=1) / size
        blocks = block_count(words)
        cells = np.arange(words) * blocks * CELLS_A_BLOCK // words
        sizes = np.bincount(cells).astype(float)
        for _ in range(trials):
            starts = rng.integers(size, size=words // passage + 2)
            kept = slice(shift := rng.integers(passage), shift + words)
            spoken = ((starts[:, None] + np.arange(passage)) % size).ravel()[kept]
            swapped = np.repeat(rng.integers(2, size=len(starts)), passage)[kept]
            first, second, *equal = (
                Totals.of_cells(np.bincount(cells, errors[system, spoken]), sizes, blocks)
                for system in (0, 1, swapped, 1 - swapped)
            )
            results.append(
                [
                    _holds(interval(first), truth[0]),
                    _holds(paired_difference(first, second).interval, truth[0] - truth[1]),
                    paired_difference(*equal).p < 0.05,
                ]
            )
    return dict(zip(("rates", "difference", "false winner"), np.mean(results, axis=0), strict=True))
