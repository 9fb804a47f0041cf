"""NeMo asr_evaluator's keys, translated into ours. Nothing beyond this file knows them."""

import re
from collections.abc import Iterator
from typing import Any

from earmark.config.fields import WHERE_KEYS_ARE_LISTED
from earmark.errors import InputError, did_you_mean

NEMO_SECTIONS = ("env", "writer", "engine", "analyst")
_SILENCE, _NOISE = "engine.test_ds.augmentor.silence", "engine.test_ds.augmentor.noise"
_METRIC = "analyst.metric_calculator"

# The values in NeMo's shipped eval.yaml, but for the chunk sizes, which each mode sets.
_DEFAULTS: dict[str, Any] = {
    "engine.model_path": None,
    "engine.pretrained_name": None,
    "engine.random_seed": None,
    "engine.inference.mode": "offline",
    "engine.inference.chunk_len_in_secs": None,
    "engine.inference.total_buffer_in_secs": None,
    "engine.inference.decoder_type": None,
    "engine.test_ds.manifest_filepath": None,
    f"{_SILENCE}.prob": 0.8,
    f"{_SILENCE}.min_start_silence_secs": 0,
    f"{_SILENCE}.max_start_silence_secs": 5,
    f"{_SILENCE}.min_end_silence_secs": 0,
    f"{_SILENCE}.max_end_silence_secs": 5,
    f"{_NOISE}.manifest_path": None,
    f"{_NOISE}.prob": 0.8,
    f"{_NOISE}.min_snr_db": 0,
    f"{_NOISE}.max_snr_db": 15,
    f"{_METRIC}.exist_pred_manifest": None,
    f"{_METRIC}.clean_groundtruth_text": True,
    f"{_METRIC}.use_cer": False,
    f"{_METRIC}.ignore_capitalization": False,
    f"{_METRIC}.ignore_punctuation": False,
}

# Accepted and not needed: the run folder, the model itself or the per-clip seeds do their job.
_UNUSED = (
    "env.save_git_hash",
    "writer.report_filename",
    "engine.output_filename",
    "engine.transcribe_params.allow_partial_transcribe",
    "engine.inference.model_stride",
    "engine.test_ds.sample_rate",
    "engine.test_ds.batch_size",
    "engine.test_ds.num_workers",
    f"{_SILENCE}.rng",
    f"{_NOISE}.rng",
    *(f"{_METRIC}.{name}" for name in ("langid", "output_filename", "punctuations", "strip_punc_space")),
)
_METADATA = re.compile(r"analyst\.metadata\.(.+)\.(enable|slot|save_wer_per_class)")


def translate_nemo(tree: dict[str, Any]) -> dict[str, Any]:
    """Translates NeMo's keys in a configuration into Earmark's. Earmark's own keys in the same tree win."""
    if not tree.keys() & set(NEMO_SECTIONS):
        return tree
    given = dict(_leaves({name: tree[name] for name in NEMO_SECTIONS if name in tree}))
    for key in given.keys() - _DEFAULTS.keys() - set(_UNUSED):
        if not _METADATA.fullmatch(key):
            near = [f"{key.rpartition('.')[0]}.{last}" for last in ("enable", "slot", "save_wer_per_class")]
            known = near if key.startswith("analyst.metadata.") else [*_DEFAULTS, *_UNUSED]
            hint = did_you_mean(key, known, WHERE_KEYS_ARE_LISTED)
            raise InputError(f"unknown key '{key}' in the configuration. {hint}")
    nemo = _DEFAULTS | given
    translated = {
        "inputs": nemo["engine.test_ds.manifest_filepath"],
        "predictions": nemo[f"{_METRIC}.exist_pred_manifest"],
        "systems": _systems(nemo),
        "seed": nemo["engine.random_seed"],
        "headline": "cer" if nemo[f"{_METRIC}.use_cer"] else None,
        "modes": _mode(nemo),
        "scoring": {"normalizer": _normalizer(nemo)},
        "conditions": {"augment": list(_effects(nemo, any(key.startswith(_SILENCE) for key in given)))},
        "slices": _slices(given),
    }
    for name, value in tree.items():
        if name not in (*NEMO_SECTIONS, "name"):
            from_nemo = translated.get(name)
            translated[name] = (
                from_nemo | value if isinstance(from_nemo, dict) and isinstance(value, dict) else value
            )
    return translated


def _leaves(tree: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in tree.items():
        if isinstance(value, dict):
            yield from _leaves(value, f"{prefix}{name}.")
        elif value not in (None, "???"):
            yield f"{prefix}{name}", value


def _systems(nemo: dict[str, Any]) -> list[str] | None:
    models = [str(nemo[key]) for key in ("engine.model_path", "engine.pretrained_name") if nemo[key]]
    if len(models) > 1:
        raise InputError("give engine.model_path or engine.pretrained_name, not both.")
    if not models or re.match(r"[a-z-]{2,}:", models[0]):
        return models or None  # Any of our systems may stand in for a NeMo model.
    decoder = nemo["engine.inference.decoder_type"]
    return [f"nemo:{models[0]}" + (f"?decoder_type={decoder}" if decoder else "")]


def _mode(nemo: dict[str, Any]) -> dict[str, Any]:
    sizes = nemo["engine.inference.chunk_len_in_secs"], nemo["engine.inference.total_buffer_in_secs"]
    # The shipped file's sizes are meant for `chunked`; NeMo lets them leak into `offline_by_chunked`.
    if sizes == (1.6, 4):
        sizes = None, None
    return {"mode": nemo["engine.inference.mode"], "chunk_seconds": sizes[0], "buffer_seconds": sizes[1]}


def _normalizer(nemo: dict[str, Any]) -> str:
    if nemo[f"{_METRIC}.clean_groundtruth_text"] or nemo[f"{_METRIC}.ignore_punctuation"]:
        return "basic"
    return "lower" if nemo[f"{_METRIC}.ignore_capitalization"] else "none"


def _effects(nemo: dict[str, Any], with_silence: bool) -> Iterator[dict[str, Any]]:
    def limits(section: str, name: str) -> list[Any]:
        return [nemo[f"{section}.min_{name}"], nemo[f"{section}.max_{name}"]]

    if with_silence:
        start, end = limits(_SILENCE, "start_silence_secs"), limits(_SILENCE, "end_silence_secs")
        yield {"effect": "silence", "prob": nemo[f"{_SILENCE}.prob"], "start": start, "end": end}
    if source := nemo[f"{_NOISE}.manifest_path"]:
        yield {
            "effect": "noise",
            "prob": nemo[f"{_NOISE}.prob"],
            "source": source,
            "snr_db": limits(_NOISE, "snr_db"),
        }


def _slices(given: dict[str, Any]) -> dict[str, Any]:
    """Translates NeMo's metadata fields into slots, even empty ones, since its shipped file enables fields
    that a manifest may lack.
    """
    fields: dict[str, dict[str, Any]] = {}
    for key, value in given.items():
        if match := _METADATA.fullmatch(key):
            fields.setdefault(match[1], {})[match[2]] = value
    enabled = {field: keys for field, keys in fields.items() if keys.get("enable", True)}
    return {
        "slots": {field: keys.get("slot", []) for field, keys in enabled.items()},
        "save_wer_per_class": [field for field, keys in enabled.items() if keys.get("save_wer_per_class")],
    }
