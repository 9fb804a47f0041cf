"""What a back end is. Workers under other interpreters import this, so it needs nothing but NumPy.

A local back end's module imports its library, and any of Earmark's own dependencies, inside the
methods that use them.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Protocol, TypeVar, runtime_checkable

from earmark.backends.add_ons import AddOns, TermLimits
from earmark.errors import StepFailed
from earmark.transcript import Seconds, Transcript, Usage

if TYPE_CHECKING:
    from earmark.audio.sound import Samples

OptionsT = TypeVar("OptionsT")


@dataclass(frozen=True)
class NoOptions:
    pass


@dataclass(frozen=True)
class Traits:
    """What recipes, the scheduler and the report need to know, without loading anything."""

    max_seconds: Seconds
    """The most audio that one step takes. Longer recordings are cut at pauses."""
    batch_size: int = 1
    concurrency: int = 1
    """How many hosted requests may be in flight at once."""
    word_times: bool = False
    logprobs: bool = False
    detects_language: bool = False
    """Whether it has the `detect_language` operation."""
    where: str = "local"
    """`local`, or the host that receives the audio."""
    price_key: str | None = None
    """`backend:model` in the price list, for a service that bills."""
    takes_language: bool = True
    """False for a model that writes the same whichever language it is told."""
    training_policy: str | None = None
    """Shown before any audio is sent to a vendor that may train on it."""
    word_times_by_default: bool = False
    """Whether to ask for word times unless the user says otherwise, because they cost little."""
    derailing_silence: Seconds | None = None
    """For a model with word times that may pass over all the speech beside a silence, the shortest such."""


@dataclass(frozen=True)
class Task:
    """An operation and its audio, as a back end receives them. `operations.py` has the names and params."""

    operation: str
    audio: Samples
    params: dict[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Reply:
    """A service's answer to one task."""

    value: Any
    """The result, made of dataclasses and JSON values."""
    usage: Usage | None = None
    seconds: Seconds | None = None
    """From sending the request to having the result, where the call also did other work such as encoding."""
    short_of_cpu: bool = False
    """This machine fell behind in playing a live stream."""
    unlike_vendor: bool = False
    """It lacks what the vendor's own answers have, such as the usage that is billed."""


@dataclass(frozen=True)
class Checkpoint:
    """A model that is ready on this machine's disk."""

    path: str | None = None
    revision: str | None = None
    """A commit, or a digest of local content: it changes whenever the model does."""
    companion: str | None = None
    """The path of a second model that it works with, such as an aligner."""


@dataclass(frozen=True)
class Runtime:
    """How a loaded model really runs."""

    device: str = "cpu"
    precision: str | None = None
    libraries: tuple[str, ...] = ()
    """Distributions whose versions belong in the record."""


class Backend(ABC, Generic[OptionsT]):
    """The base of every back end, which runs one kind of speech model or service."""

    Options: ClassVar[type] = NoOptions
    """A frozen dataclass of JSON values. A field `extra: dict` collects options meant for the library."""
    example_model: ClassVar[str] = "MODEL"
    """What `earmark systems` shows."""
    version: ClassVar[int] = 1
    """Raise it when the same audio and options would give another result, to retire stored steps."""
    hidden_weights: ClassVar[bool] = False
    """Whether the model can change while its revision stays the same, as a server's or a script's can."""
    terms_advice: ClassVar[str] = ""
    """Follows "takes no list of terms", where the user can change that."""
    add_ons = AddOns()
    """What the user asked for, within `speaker_seconds` and `term_limits`. Workers are told it too."""

    def __init__(self, model: str, options: OptionsT) -> None:
        self.model = model
        self.options = options

    @abstractmethod
    def traits(self) -> Traits: ...

    def speaker_seconds(self) -> Seconds | None:
        """Returns the most audio whose speakers it labels in one request, or None if it labels none."""
        return None

    def term_limits(self) -> TermLimits | None:
        """Returns the limits of the term list that it takes, or None if it takes none."""
        return None

    def takes_stream(self) -> bool:
        """Whether it has the operation `play_stream`."""
        return False

    def finds_end(self) -> bool:
        """Whether it can tell by itself that a turn has ended, in a stream."""
        return self.takes_stream()

    def assumes_english(self) -> bool:
        """Whether it detects no language, and takes all speech for English unless it is told another."""
        return False

    def check(self) -> None:
        """Raise `MissingRequirement` unless its package or key is here. Quick, offline, imports nothing."""

    def check_language(self, language: str) -> None:
        """Raise `InputError` for a language that this model is known not to take."""

    def hub_models(self) -> list[str]:
        """Hub ids that `prepare` would download, for the allow-list."""
        return []

    def settled_options(self) -> OptionsT:
        """What a worker is given: the options, with those that depend on this machine decided."""
        return self.options

    def remarks(self) -> list[str]:
        """What users should know of how it runs on this machine. Each follows the model's label."""
        return []

    def revision_option(self, hub_id: str) -> str:
        """The option that pins this one of `hub_models`."""
        return "revision"

    def prepare(self) -> Checkpoint:
        """Download and convert, in the driver. Once that is done it is quick and works offline."""
        return Checkpoint()

    def identity(self) -> dict[str, Any]:
        """Returns all that decides a result besides the audio and the revision, but no name or credential."""
        return {"model": self.model, **asdict(self.options)}  # type: ignore[call-overload]


class LocalBackend(Backend[OptionsT]):
    """A back end that runs in a worker process.

    Each operation is a method that takes the audio and the task's params.
    """

    requirements: ClassVar[tuple[str, ...]] = ()
    """What `python=auto` installs. `earmark[NAME]` stands for the packages of that extra."""
    python: str | None = None
    """The system's option of that name, in the driver."""

    @abstractmethod
    def load(self, checkpoint: Checkpoint) -> Runtime: ...

    def warm_up(self) -> None:
        """Pay one-off costs here, so that the first clip is not timed with them."""

    def get_ready(self, tasks: Sequence[Task]) -> None:
        """Load what only some tasks need. It runs before each batch, and is not timed with it."""

    def execute(self, tasks: Sequence[Task]) -> list[Any]:
        """Returns a value per task (dataclasses and JSON, or samples), whatever else is in the batch."""
        return [getattr(self, task.operation)(task.audio, **task.params) for task in tasks]


@runtime_checkable
class BufferedBackend(Protocol):
    """A local back end whose toolkit has chunked inference of its own."""

    def transcribe_buffered(
        self, audio: Samples, chunk_seconds: Seconds, buffer_seconds: Seconds, language: str | None = None
    ) -> Transcript: ...


class HostedBackend(Backend[OptionsT]):
    """A back end that calls a service from the main process.

    One call is one try: retrying, waiting and spending are not its business.
    """

    hidden_weights = True
    may_be_own = False
    """Whether it is priced as a proxy to the vendor, but may be a server of the user's own."""

    @abstractmethod
    async def execute(self, task: Task) -> Reply:
        """Sends one task, once. It raises `TryAgain`, `SystemStopped` or `StepFailed` if that fails."""

    def expected_usage(self, seconds: Seconds, params: dict[str, Any]) -> Usage:
        """What a task of this length should consume, for the estimate."""
        return Usage(seconds)

    def worst_usage(self, seconds: Seconds, params: dict[str, Any]) -> Usage:
        """The most that it can consume, which the spend cap sets aside while it is in flight."""
        return self.expected_usage(seconds, params)

    async def close(self) -> None:
        """Release connections."""

    async def clean_up(self) -> list[str]:
        """Delete what the service holds, once a command ends for any reason. Says what is left there."""
        return []


class TryAgain(StepFailed):
    """A hosted call failed in a way that may pass."""

    def __init__(
        self, problem: str, retry_after: Seconds | None = None, *, maybe_billed: bool = False
    ) -> None:
        """With `maybe_billed`, the service may have done the work, as when its answer was lost."""
        super().__init__(problem)
        self.retry_after = retry_after
        self.maybe_billed = maybe_billed


class UnusableReply(TryAgain):
    """The service answered and billed, but not with what was asked for."""

    def __init__(self, problem: str, usage: Usage) -> None:
        super().__init__(problem)
        self.usage = usage
