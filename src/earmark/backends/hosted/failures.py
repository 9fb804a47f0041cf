"""What a service's refusal means: try again, send less, give up on the clip, or stop."""

import re
from collections.abc import Mapping
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime

from earmark.backends.base import TryAgain
from earmark.errors import StepFailed, SystemStopped
from earmark.keys import without_secrets
from earmark.transcript import Seconds


class RateLimited(TryAgain):
    """The service works, and wants fewer requests."""


class TooLong(StepFailed):
    """The service takes less audio at once than it was sent."""


class Abandoned(StepFailed):
    """The service will bill for the request, but gave no result to use. Asking again would pay again."""

    maybe_billed = True


class NoSpeech(StepFailed):
    """The service was to detect the language, and heard no speech. Its transcript is empty."""


class Stalled(TryAgain):
    """A live stream stayed open, and its final text did not come."""


_LONGEST_QUOTE = 300
_NO_CREDIT = re.compile(
    r"insufficient_(?:quota|credits)|quota_exceeded|credit_balance_exhausted|(?:spend|usage)_limit_exceeded"
    r"|exceeded your current quota|balance is negative|credits are depleted|spending cap",
    re.IGNORECASE,
)
_NO_MODEL = re.compile(r"model_not_found|model_decommissioned|invalid[_ ]model", re.IGNORECASE)
# In the words of AssemblyAI, Speechmatics, Azure and Amazon.
_NO_SPEECH = re.compile(r"no spoken audio|No speech found|No language was identified|have a speech segment")
_OWN_FAULT = re.compile(r"server error|internal (?:error|failure)", re.IGNORECASE)
_BROKEN_UPLOAD = re.compile(r"read the entire client request|upload failed", re.IGNORECASE)
_ABOUT_AUDIO = re.compile(r"audio|file|duration|content|payload|clip|recording|seconds", re.IGNORECASE)
_TOO_MUCH = re.compile(
    r"too[_ ](?:long|large|big)|(?:longer|larger) than|exceed|maximum|at most", re.IGNORECASE
)

# A gateway that gives up waiting does not stop the work behind it.
GATEWAY_TIMEOUTS = (504, 524)


def failure(
    status: int, message: str, retry_after: Seconds | None, host: str, key_advice: str, how: str = ""
) -> StepFailed:
    """Classifies a service's error. `message` is the error in the body, which may come with HTTP 200.

    `how` says what the service did, where it did not answer with that status.
    """
    problem, message = answered(status, message, host, how), message[:_LONGEST_QUOTE]
    if status == 402 or _NO_CREDIT.search(message):
        return SystemStopped(f"{problem} The account's quota or credit is spent.")
    if status in (401, 403):
        return SystemStopped(f"{problem} {key_advice}")
    if 300 <= status < 400:
        return SystemStopped(f"{problem} Redirects are not followed: give the final address as base_url.")
    if status in (404, 405) or _NO_MODEL.search(message):
        return SystemStopped(f"{problem} Check the model's name, and the path in base_url (often /v1).")
    if status == 429:
        return RateLimited(problem, retry_after)
    if status in (400, 422) and _NO_SPEECH.search(message):
        return NoSpeech(problem)
    if status == 413 or (
        status in (200, 400, 422) and _ABOUT_AUDIO.search(message) and _TOO_MUCH.search(message)
    ):
        return TooLong(problem)
    if status < 300 or status in (408, 409) or status >= 500 or _BROKEN_UPLOAD.search(message):
        maybe_billed = status < 300 or status in GATEWAY_TIMEOUTS
        return TryAgain(problem, retry_after, maybe_billed=maybe_billed)
    return StepFailed(problem)


def job_failure(reason: str, host: str) -> StepFailed:
    """Classifies why a job failed. It is not billed, so one that is the service's fault is sent again."""
    return failure(
        500 if _OWN_FAULT.search(reason) else 400, reason, None, host, "", "could not transcribe it"
    )


def answered(status: int, message: str, host: str, how: str = "") -> str:
    quote = " ".join(without_secrets(message).split())[:_LONGEST_QUOTE].rstrip(".")
    return f"{host} {how or f'answered HTTP {status}'}: {quote or 'no reason given'}."


def no_answer(host: str, timeout: Seconds) -> TryAgain:
    problem = f"{host} gave no answer in {timeout:g} s. If it is just slow, add timeout=SECONDS."
    return TryAgain(problem, maybe_billed=True)


def seconds_to_wait(headers: Mapping[str, str]) -> Seconds | None:
    """Reads how long a service asks us to wait.

    `Retry-After` holds seconds or a date. The vendors' SDKs read a header of milliseconds first.
    """
    for name, per_second in ("retry-after-ms", 1000), ("retry-after", 1):
        if re.fullmatch(r"\d+(?:\.\d*)?", headers.get(name, "")):
            return float(headers[name]) / per_second
    try:
        when = parsedate_to_datetime(headers.get("retry-after", ""))
    except ValueError:
        return None
    return max((when.replace(tzinfo=when.tzinfo or UTC) - datetime.now(UTC)).total_seconds(), 0.0)
