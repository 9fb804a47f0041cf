"""Frozen records that the layers pass on. They are also the run folder's format: add, never rename."""

from typing import Any, Literal

from msgspec import Struct

from earmark.streams import LIVE
from earmark.transcript import Seconds, Span, Text, Usage, Word

BASE_CONDITION = "clean"
DECIDED_EARLY = "not needed for the decision"
OVER_THE_CAP = "over the spend cap"
"""The two reasons for a skipped attempt."""

Status = Literal["ok", "failed", "skipped"]


class Record(Struct, frozen=True, omit_defaults=True):
    """The base of the stored records, which leave out fields that have their default value."""


class Clip(Record, frozen=True, gc=False):
    """One stretch of audio, or of text alone in `score`, that every system is measured on."""

    id: str
    audio: str | None = None
    """Absolute path of the media file."""
    offset: Seconds = 0.0
    duration: Seconds | None = None
    """None means to the end of the file. A run fills in the decoded length."""
    reference: Text | None = None
    """None is no reference; an empty text is a reference that says nobody speaks."""
    recording: str | None = None
    """Names the recording that this clip was cut from, where several clips share one."""
    metadata: dict[str, Any] = {}
    """Every other field. Readers file the speaker under `speaker` and the language under `language`."""
    digest: str | None = None
    """SHA-256 of the media file, filled in by a run."""
    channel: int | None = None
    """The one channel to transcribe, counted from 0. None mixes them all."""
    approximate_duration: bool = False
    """Its row has a duration but no start or end, so that may be the file's length, rounded."""

    @property
    def language(self) -> str | None:
        return str(self.metadata["language"]) if self.metadata.get("language") else None


class GateChange(Record, frozen=True):
    """Speech or text that a pipeline's gate dropped or altered."""

    gate: str
    action: Literal["dropped", "changed"]
    start: Seconds
    end: Seconds
    text: str = ""
    language: str | None = None
    detail: str = ""


class Attempt(Record, frozen=True, gc=False):
    """The outcome for one system, clip, condition and repeat."""

    system: str
    clip: str
    condition: str = BASE_CONDITION
    repeat: int = 0
    status: Status = "ok"
    transcript: Text | None = None
    reason: str | None = None
    """Why it failed or was skipped."""
    audio_seconds: Seconds | None = None
    stages: dict[str, Seconds] = {}
    """Working time by operation. Loading, retries and waits are not in it."""
    short_of_cpu_seconds: Seconds = 0.0
    """The part of that time which is from steps that other programs slowed."""
    waited_seconds: Seconds = 0.0
    retries: int = 0
    stalls: int = 0
    replays: int = 0
    """How often its live stream stalled, and was played again because this machine fell behind."""
    latencies: tuple[Seconds, ...] = ()
    """How long each successful request to a hosted service took."""
    usage: tuple[Usage, ...] = ()
    """What each billed request to a hosted service consumed."""
    machines: tuple[str, ...] = ()
    """The hardware that its local steps were timed on."""
    cached: bool = False
    changes: tuple[GateChange, ...] = ()
    details: dict[str, Any] = {}
    """What a recipe wants its own analysis to know, as JSON."""


class SpeechTimes(Record, frozen=True):
    """When a clip's speech and words were spoken, on its own clock, for the latencies of live systems."""

    clip: str
    speech: Span | None
    """From the first speech to the last, or None if the detector found none."""
    words: tuple[Word, ...] = ()
    """The aligner's words, where the reference has no times."""
    stretch: float = 1.0
    delay: Seconds = 0.0

    def as_played(self, time: Seconds) -> Seconds:
        """Moves a time to the clock of the audio that was played, which effects may have changed."""
        return time * self.stretch + self.delay


class Footprint(Record, frozen=True):
    """The time and memory that holding one model took, as its worker measured them."""

    machine: str
    device: str
    precision: str | None = None
    load_seconds: Seconds = 0.0
    warmup_seconds: Seconds = 0.0
    peak_ram_bytes: int | None = None
    peak_vram_bytes: int | None = None
    libraries: dict[str, str] = {}


class SystemRecord(Record, frozen=True):
    """Describes one system under test. In `score` it has only a name."""

    name: str
    backend: str | None = None
    model: str | None = None
    revision: str | None = None
    options: dict[str, Any] = {}
    """The back end's resolved options."""
    recipe: dict[str, Any] = {}
    """How audio was fed to it: mode, pipeline, language."""
    where: str | None = None
    """`local`, or the host that the audio was sent to."""
    price_key: str | None = None
    """Its entry in the price list; None for a system on the user's own hardware."""
    concurrency: int | None = None
    footprint: Footprint | None = None

    @property
    def is_live(self) -> bool:
        return self.recipe.get("mode") == LIVE

    @property
    def is_paced(self) -> bool:
        """Whether its time is that of the audio, as for a service that is played live, and so is no speed."""
        return self.is_live and self.concurrency is not None


class Condition(Record, frozen=True):
    """One way of degrading every clip. The base condition comes first in a run."""

    name: str
    effects: tuple[dict[str, Any], ...] = ()
    noise: str | None = None
    snr_db: float | None = None


class Drop(Record, frozen=True, omit_defaults=False):
    """A system that `--until-decided` stopped early, and the evidence."""

    system: str
    rival: str
    tied: bool
    """Within the margin of its rival; otherwise behind it."""
    clips: int
    difference: float
    """Its error rate less its rival's, on those clips."""
    interval: tuple[float, float]
    errors_per_clip: float
    """The same difference, counted in errors per clip."""


class RunRecord(Record, frozen=True):
    """Everything about a run that is not per clip. It never holds a key."""

    format: int
    command: str
    created: str
    config: dict[str, Any]
    systems: tuple[SystemRecord, ...]
    conditions: tuple[Condition, ...] = (Condition(BASE_CONDITION),)
    repeats: int = 1
    machine: str | None = None
    versions: dict[str, str] = {}
    notes: tuple[str, ...] = ()
    """What the user should know about how the input was read."""
    reference_notes: tuple[str, ...] = ()
    """Those of the notes that go when the run is given another reference."""
    terms: tuple[str, ...] = ()
    equivalences: tuple[tuple[str, ...], ...] = ()
    """The terms and equivalences are copied from the user's files, so that the folder outlives those."""
    scored_regions: dict[str, tuple[Span, ...]] = {}
    """By recording, the stretches that DER and JER score. Likewise copied, from the user's UEM file."""
    drops: tuple[Drop, ...] | None = None
    """None unless the run was to stop once decided."""
    details: dict[str, Any] = {}
    """What a feature wants its own analysis to know, as JSON under the feature's name."""
