"""What a vendor's protocol has to say: the messages of one stream, with no clock and no connection."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, TypeAlias

from earmark.streams import Captions
from earmark.transcript import SAMPLE_RATE, Seconds

SocketMessage: TypeAlias = bytes | dict[str, Any]
"""A binary frame, or an object that is sent as JSON."""


class StreamRefused(Exception):
    """The service sent an error. `status` is the HTTP status that would mean the same."""

    def __init__(self, status: int, reason: str) -> None:
        super().__init__(reason)
        self.status = status


class LiveSession(ABC):
    """The state of one stream, as its messages change it."""

    sample_rate: ClassVar[int] = SAMPLE_RATE
    frame_seconds: ClassVar[Seconds] = 0.02
    """How much audio goes in one message: what a telephone line gives, unless the vendor wants more."""

    is_ready = False
    """The service has said that audio may come."""
    has_signalled = False
    """All the audio and the end have been sent."""
    is_over = False
    """The service has said that no more text will come."""
    is_unlike_vendor = False
    """A message has shown that another server than the vendor's wrote it."""
    linger: ClassVar[Seconds] = 0.0
    """How long to listen on after that, where the protocol leaves doubt."""

    def __init__(self, opening: Sequence[SocketMessage] = ()) -> None:
        self.opening = opening
        self.captions = Captions()

    def frame(self, pcm: bytes) -> SocketMessage:
        """Returns the message that carries these 16-bit samples."""
        return pcm

    @abstractmethod
    def ending(self) -> Sequence[SocketMessage]:
        """Returns the messages that say that the audio has ended, and ask for the final text at once."""

    @abstractmethod
    def read(self, message: dict[str, Any], at: Seconds) -> None:
        """Takes in a message that arrived at that time. It raises `StreamRefused` for an error."""

    def status_of(self, code: int, reason: str) -> int:
        """Returns the HTTP status that means the same as a close code: by default, a passing fault."""
        return 500

    def closed(self) -> None:  # noqa: B027
        """Is told that the service closed the connection in good order."""
