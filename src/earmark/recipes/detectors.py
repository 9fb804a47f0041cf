"""The text that names a voice-activity detector: `[name=]kind[?option=value&...]`, or `[name=]PATH`."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from earmark.backends.detectors.base import Detector
from earmark.backends.detectors.energy import EnergyDetector
from earmark.backends.detectors.silero import SileroDetector
from earmark.backends.detectors.webrtc import WebRtcDetector
from earmark.backends.model import Model
from earmark.config.system_spec import last_options, option_names, parse_spec, refuse_namesakes, take_options
from earmark.config.vad import BUILT_IN_DETECTORS
from earmark.errors import InputError, did_you_mean
from earmark.recipes.speech_regions import RegionRules

DETECTORS: dict[str, type[Detector[Any]]] = dict(
    zip(BUILT_IN_DETECTORS, (SileroDetector, WebRtcDetector, EnergyDetector), strict=True)
)

_TEXT = re.compile(r"(?:(?P<name>[^=?]+)=)?(?P<what>(?P<kind>[^?]*)(?P<query>.*))", re.DOTALL)


class RunningDetector(NamedTuple):
    name: str
    model: Model
    rules: RegionRules
    graded: bool


class SavedOutput(NamedTuple):
    name: str
    path: Path


def build_detectors(texts: Sequence[str]) -> list[RunningDetector | SavedOutput]:
    detectors = [_build(text) for text in texts]
    refuse_namesakes([detector.name for detector in detectors], "detectors", "a=silero")
    return detectors


def _build(text: str) -> RunningDetector | SavedOutput:
    match = _TEXT.fullmatch(text)
    assert match
    kind = match["kind"].lower()
    if kind in DETECTORS:
        backend = DETECTORS[kind]
        spec = parse_spec(f"{kind}:{match['query']}")._replace(name=match["name"] or text)
        if "threshold" in spec.options and not backend.graded:
            raise InputError(f"{spec.name}: {kind} answers only yes or no, so it has no threshold.")
        rules, spec = take_options(RegionRules, spec)
        options: Any = last_options(backend.Options, spec, option_names(RegionRules))
        return RunningDetector(spec.name, Model(kind, backend("vad", options)), rules, backend.graded)
    for name, place in (None, text), (match["name"], match["what"]):
        if place and (path := Path(place).expanduser()).exists():
            return SavedOutput(name or path.resolve().stem, path)
    raise InputError(
        f"'{match['what']}' is not a detector, a file or a folder. {did_you_mean(kind, DETECTORS)}"
    )
