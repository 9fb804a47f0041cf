"""What may be said where a system's output is identical to the reference.

No text shows whether that system is perfect, or the reference is an unchecked copy of it. So every figure
stands, and the decision is left to the user, who knows.
"""

from collections.abc import Sequence

from msgspec.structs import replace

from earmark.analysis.choice.phrases import listed
from earmark.analysis.choice.recommendation import Decision


def copy_notes(copies: Sequence[str]) -> list[str]:
    return [
        f"{_identical(copies)} If it was copied from there, the rates are agreement, not accuracy."
    ] * bool(copies)


def if_checked(decision: Decision, copies: Sequence[str]) -> Decision:
    """Makes a recommendation depend on the reference having been checked by ear."""
    if not decision.recommended:
        return decision
    conclusion = f"If you checked the reference by ear, use {decision.recommended}."
    doubt = f"{_identical(copies)} If it was only copied from there, it cannot show who is right."
    reasons = decision.sentence.removeprefix(decision.conclusion).strip()
    return replace(
        decision,
        recommended=None,
        ground=None,
        sentence=f"{conclusion} {reasons} {doubt}",
        conclusion=conclusion,
        reason=f"{decision.reason} {doubt}",
    )


def _identical(copies: Sequence[str]) -> str:
    return f"The reference is identical to the output of {listed(copies)}."
