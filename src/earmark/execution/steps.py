"""A step, what comes of it, and the lanes that carry steps to models."""

from dataclasses import dataclass
from typing import Any, Protocol

from msgspec import Raw

from earmark.audio.sound import Samples, Sound
from earmark.backends.base import Task
from earmark.backends.model import Model
from earmark.backends.operations import Operation
from earmark.records import Record
from earmark.transcript import Seconds, Usage


@dataclass(frozen=True, slots=True)
class AudioStep:
    """One operation on one sound: the unit that is stored, retried, timed and billed."""

    operation: Operation[Any]
    sound: Sound

    def task(self, audio: Samples) -> Task:
        """Returns the step as a back end receives it, given the sound's samples."""
        return Task(self.operation.name, audio, self.operation.params)


class Outcome(Record, frozen=True):
    """A finished step, as the store keeps it."""

    value: Raw
    """The result as JSON. For a step that gives audio, it is the number of samples."""
    seconds: Seconds
    machine: str | None = None
    """The hardware that it was timed on, or None for a hosted step."""
    usage: Usage | None = None
    waited_seconds: Seconds = 0.0
    retries: int = 0
    short_of_cpu: bool = False
    """Other programs slowed it, so `seconds` says little about the model."""
    stalls: int = 0
    replays: int = 0
    """How often a live stream stalled, and how often it was played again because this machine fell behind."""
    unlike_vendor: bool = False
    """The answer lacked what the vendor's own have, so another server may have written it."""


@dataclass(frozen=True, slots=True)
class Done:
    """What a lane gives back for a step."""

    outcome: Outcome
    audio: bytes | None = None
    """The float32 samples, for a step that gives audio."""


@dataclass(frozen=True, slots=True)
class FinishedStep:
    """A step with its model, and its outcome under its key in the store."""

    model: Model
    step: AudioStep
    key: str
    outcome: Outcome


class Lane(Protocol):
    """Carries the steps of one model."""

    async def submit(self, step: AudioStep) -> Done:
        """Runs a step and returns its outcome, or raises `StepFailed` or `StepSkipped`."""

    async def close(self) -> None:
        """Frees the model. A later step brings it back."""
