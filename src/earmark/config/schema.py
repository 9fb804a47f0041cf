"""The whole configuration, and the part of it that each command takes as flags."""

from functools import cache
from typing import Annotated, Any, NamedTuple, get_args, get_origin

from msgspec import Meta
from msgspec.structs import fields

from earmark.config.cache import CacheConfig
from earmark.config.compare import CompareConfig
from earmark.config.conditions import ConditionsConfig
from earmark.config.cost import CostConfig
from earmark.config.decision import DecisionConfig
from earmark.config.diarisation import DiarisationConfig
from earmark.config.execution import ExecutionConfig
from earmark.config.fields import ConfigSection, Subject, setting
from earmark.config.judge import JudgeConfig
from earmark.config.models import ModelsConfig
from earmark.config.modes import ModesConfig
from earmark.config.pipeline import PipelineConfig
from earmark.config.reading import ReadingConfig
from earmark.config.report import ReportConfig
from earmark.config.scale import ScaleConfig
from earmark.config.scoring import ScoringConfig
from earmark.config.sets import SetConfig
from earmark.config.slices import SlicesConfig
from earmark.config.sweep import SweepConfig
from earmark.config.transcribe import TranscribeConfig
from earmark.config.vad import VadConfig


class Config(ConfigSection, frozen=True):
    """Every setting of every command."""

    inputs: Annotated[
        tuple[str, ...], setting("Recordings, folders and manifests.", path=True, flags=())
    ] = ()
    sets: Annotated[
        dict[str, SetConfig] | None,
        setting("Test sets by name, each of which `run` makes a run of, and then tabulates.", flags=()),
    ] = None
    systems: Annotated[
        tuple[str, ...],
        setting(
            "[name=]backend:model[?option=value&...], or a name from the config. Give one for each.",
            flags=("-s", "--system"),
            subject=Subject.SYSTEMS,
        ),
    ] = ()
    reference: Annotated[
        str | None,
        setting(
            "File or folder of correct transcripts; for vad, of speech labels.",
            path=True,
            subject=Subject.READING,
        ),
    ] = None
    baseline: Annotated[
        str | None,
        setting("Without references, the system that the others are compared with.", subject=Subject.SCORING),
    ] = None
    headline: Annotated[
        str | None,
        setting(
            "The rate that decides, such as wer, cer or numbers; by default, the one that suits the script.",
            subject=Subject.DECISION,
        ),
    ] = None
    predictions: Annotated[
        str | None, setting("A manifest with pred_text, to score instead of running.", path=True, flags=())
    ] = None
    output: Annotated[
        str | None,
        setting("Folder to write to.", path=True, flags=("-o", "--output"), subject=Subject.OUTPUT),
    ] = None
    language: Annotated[
        str | None,
        setting("Language code, such as en; under a pipeline, the main language.", subject=Subject.READING),
    ] = None
    limit: Annotated[
        Annotated[int, Meta(gt=0)] | None, setting("Take only the first N clips.", subject=Subject.READING)
    ] = None
    repeats: Annotated[
        int, setting("Run each system this many times.", subject=Subject.RUNNING, gt=0, le=100)
    ] = 1
    bias: Annotated[
        bool, setting("Run each system a second time, biased towards the --terms.", subject=Subject.SYSTEMS)
    ] = False
    seed: Annotated[int, setting("Seed of everything random.", ge=0)] = 42

    reading: Annotated[ReadingConfig, Subject.READING] = ReadingConfig()
    scoring: Annotated[ScoringConfig, Subject.SCORING] = ScoringConfig()
    slices: Annotated[SlicesConfig, Subject.SLICES] = SlicesConfig()
    conditions: Annotated[ConditionsConfig, Subject.NOISE] = ConditionsConfig()
    decision: Annotated[DecisionConfig, Subject.DECISION] = DecisionConfig()
    cost: Annotated[CostConfig, Subject.COST] = CostConfig()
    sweep: Annotated[SweepConfig, Subject.COST] = SweepConfig()
    compare: Annotated[CompareConfig, Subject.DECISION] = CompareConfig()
    execution: Annotated[ExecutionConfig, Subject.RUNNING] = ExecutionConfig()
    scale: Annotated[ScaleConfig, Subject.SCALE] = ScaleConfig()
    models: Annotated[ModelsConfig, Subject.SYSTEMS] = ModelsConfig()
    modes: Annotated[ModesConfig, Subject.SYSTEMS] = ModesConfig()
    diarisation: Annotated[DiarisationConfig, Subject.SPEAKERS] = DiarisationConfig()
    pipeline: Annotated[PipelineConfig, Subject.OUTPUT] = PipelineConfig()
    transcribe: Annotated[TranscribeConfig, Subject.OUTPUT] = TranscribeConfig()
    judge: Annotated[JudgeConfig, Subject.JUDGE] = JudgeConfig()
    vad: Annotated[VadConfig, Subject.DETECTORS] = VadConfig()
    report: Annotated[ReportConfig, Subject.OUTPUT] = ReportConfig()
    store: Annotated[CacheConfig, Subject.OTHER] = CacheConfig()


_PAGE = ("report.plot", "report.audio", "report.embed_mb")
_ANALYSIS = ("output", "baseline", "headline", "scoring", "slices", "decision", "cost", *_PAGE)
_DEGRADING = tuple(f"conditions.{name}" for name in ("noise", "snr", "stress", "augment", "added"))
_REFERENCE = (
    "reference",
    "reading.reference_format",
    "reading.reference_column",
    "reading.encoding",
    "reading.whole_recordings",
)
_RESCORING = (
    "normalizer",
    "costs",
    "optional_words",
    "equivalences",
    "terms",
    "partial_references",
    "collar",
)
_LISTENING = ("systems", "language", "limit", "execution", "models", "modes", "diarisation", "pipeline")

# Each entry is a key of Config: one setting, or a section of them.
COMMAND_KEYS: dict[str, tuple[str, ...]] = {
    "run": (
        *_LISTENING,
        *_REFERENCE,
        "reading.hypothesis_format",
        "reading.hypothesis_column",
        "repeats",
        "bias",
        "seed",
        "conditions",
        "judge",
        "scale",
        *_ANALYSIS,
    ),
    "score": (
        "output",
        "headline",
        "language",
        "limit",
        "reading",
        "scoring",
        "slices",
        "decision",
        "cost.prices",
        *_PAGE,
    ),
    "cost": (
        "systems",
        "output",
        "limit",
        "cost",
        "sweep",
        "diarisation.speakers",
        "scoring.terms",
        "decision.hours_per_month",
        "report.plot",
    ),
    "transcribe": (*_LISTENING, "output", "reading.encoding", "scoring.terms", "transcribe"),
    "judge": ("judge", "execution", "models", *_ANALYSIS),
    "vad": (
        "reference",
        "output",
        "limit",
        "seed",
        "vad",
        *_DEGRADING,
        "execution.allow_truncated",
        "execution.cache",
        "execution.progress",
        "report.plot",
    ),
    "report": (*_REFERENCE, "language", *_ANALYSIS, "report.corrections"),
    "compare": ("output", "headline", "compare", "slices", "decision.unit"),
    "leaderboard": (
        "output",
        "headline",
        "language",
        "reading",
        *(f"scoring.{name}" for name in _RESCORING),
        "decision.unit",
        "cost.prices",
        "cost.machine_price",
    ),
    "systems": (),
    "cache": ("store",),
}


class Setting(NamedTuple):
    """One setting, with all that is needed to make its flag and its help."""

    key: str
    """Its dotted name, as in YAML and overrides. The last part is the keyword argument."""
    type: Any
    default: Any
    description: str
    flags: tuple[str, ...] | None
    path: bool
    commas: bool
    subject: Subject

    @property
    def name(self) -> str:
        return self.key.rpartition(".")[2]

    @property
    def is_list(self) -> bool:
        return get_origin(self.type) in (tuple, list)


@cache
def all_settings(
    section: type[ConfigSection] = Config, prefix: str = "", subject: Subject = Subject.OTHER
) -> dict[str, Setting]:
    """Returns the settings of a section and of those within it, by dotted key."""
    found: dict[str, Setting] = {}
    for field in fields(section):
        key = prefix + field.name
        kind, *_, note = get_args(field.type) or (field.type, subject)
        if isinstance(note, Subject):
            found |= all_settings(kind, f"{key}.", note)
        else:
            extra = note.extra | {"subject": note.extra["subject"] or subject}
            found[key] = Setting(key, kind, field.default, note.description, **extra)
    return found


@cache
def settings_of(command: str) -> dict[str, Setting]:
    """Returns a command's settings, by keyword."""
    return {
        each.name: each
        for wanted in COMMAND_KEYS[command]
        for key, each in all_settings().items()
        if key == wanted or key.startswith(f"{wanted}.")
    }
