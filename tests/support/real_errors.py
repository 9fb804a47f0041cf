"""Where real systems err on the public test sets, for the simulations to draw from.

A recording is an array with a row for each system, which holds its errors at each word of the reference.
"""

import json
from functools import cache

import numpy as np

from earmark.analysis.evaluation import Evaluation
from earmark.api.scoring import read_scoring
from earmark.config.load import load_config
from earmark.scoring.alignment import list_edits
from earmark.scoring.scorer import Scorer

VERLI = ("openai-gpt-4o-transcribe", "deepgram-nova-3", "whisper-tiny")
VENDORS = ("microsoft", "google", "rev/espnet/nlp")


@cache
def librispeech(data):
    """Each utterance's speaker and words, and each system's errors, in the order spoken."""
    folder = data / "librispeech-hyps"
    outputs = [json.loads((folder / f"verli/librispeech-{name}.json").read_text("utf-8")) for name in VERLI]
    return _counted(_texts(folder / "fbai-is21/test-clean.ref.tsv"), outputs)


@cache
def librispeech_rnnt(data, split):
    """The same for the two systems that Le et al. (2021) publish for test-clean, or for test-other."""
    folder = data / "librispeech-hyps/fbai-is21"
    outputs = [_texts(path) for path in sorted(folder.glob(f"{split}.[bs]?.*.tsv"))]
    return _counted(_texts(folder / f"{split}.ref.tsv"), outputs)


def _texts(path):
    return dict(row.partition("\t")[::2] for row in path.read_text("utf-8").splitlines())


def _counted(texts, outputs):
    ids = sorted(texts)
    references = Scorer("whisper-english").prepare([texts[each] for each in ids], ["en"] * len(ids))
    counts = [references.count([hypotheses[each] for each in ids]).words for hypotheses in outputs]
    speakers = np.unique([each.partition("-")[0] for each in ids], return_inverse=True)[1]
    return speakers, counts[0].size.astype(float), np.array([each.errors for each in counts], dtype=float)


@cache
def fleurs_sets(data):
    """For each language: each clip's size, and the errors of each system that has every language."""
    folders = sorted((data / "fleurs-hyps").iterdir())
    names = sorted(
        set.intersection(*({file.stem for file in own.iterdir()} for own in folders)) - {"reference"}
    )
    config, sets = load_config("score", {}), {}
    for folder in folders:
        read = read_scoring(folder / "reference.jsonl", [folder / f"{name}.jsonl" for name in names], config)
        evaluation = Evaluation(read, config)
        counts = [evaluation.series(name).counts(evaluation.headline) for name in names]
        sets[folder.name] = counts[0].size.astype(float), np.array([each.errors for each in counts], float)
    return sets


def as_recording(sizes, errors):
    """Joins clips into one recording. A clip's errors are at its start."""
    sizes = sizes.astype(int)
    return np.array([np.bincount(np.cumsum(sizes) - sizes, each, sizes.sum()) for each in errors])


def by_speaker(speakers, sizes, errors):
    """Makes one recording of each speaker's clips."""
    return [
        as_recording(sizes[speakers == each], errors[:, speakers == each]) for each in np.unique(speakers)
    ]


@cache
def librispeech_speakers(data):
    return by_speaker(*librispeech(data))


@cache
def earnings_calls(data):
    """Each real call, as three vendors heard it."""
    folder = data / "earnings21"
    return [
        _placed(path, [folder / "output" / vendor / path.name for vendor in VENDORS])
        for path in sorted((folder / "transcripts/nlp_references").glob("*.nlp"))
    ]


def rev16_episodes(data):
    """Each podcast's edited transcript against its verbatim one.

    There is no second system, so the same errors stand in for one, half an episode later.
    """
    paths = sorted((data / "rev16/verbatim").glob("*.nlp"))
    edited = [_placed(path, [data / "rev16/clean" / path.name])[0] for path in paths]
    return [np.array([each, np.roll(each, len(each) // 2)]) for each in edited]


def _placed(reference_path, hypothesis_paths):
    reference = _words(reference_path)
    edits = [list_edits(reference, _words(path)) for path in hypothesis_paths]
    places = [np.minimum([at for _, at, _ in each], len(reference) - 1) for each in edits]
    return np.array([np.bincount(each, minlength=len(reference)) for each in places], dtype=float)


def _words(path):
    text = " ".join(row.partition("|")[0] for row in path.read_text("utf-8").splitlines()[1:])
    return Scorer().prepare([""], ["en"]).words(0, text)
