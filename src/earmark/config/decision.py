"""How systems are compared, and what the chosen one must do."""

from typing import Annotated, Literal

from msgspec import Meta

from earmark.config.fields import ConfigSection, setting
from earmark.streams import STALL_SECONDS

Unit = Literal["speaker", "recording", "clip", "block"]


class DecisionConfig(ConfigSection, frozen=True):
    unit: Annotated[
        Literal["auto", Unit], setting("What intervals and tests take as one independent sample.")
    ] = "auto"
    hours_per_month: Annotated[
        Annotated[float, Meta(gt=0, le=1e9)] | None, setting("Hours of audio a month to recommend for.")
    ] = None
    max_wer: Annotated[
        Annotated[float, Meta(ge=0, le=1)] | None,
        setting("Recommend the cheapest system within this error rate, a fraction: 0.05 is 5%."),
    ] = None
    max_rates: Annotated[
        tuple[str | dict[str, float], ...],
        setting(
            "METRIC=FRACTION: recommend nothing above that error rate, such as cer=0.05.",
            flags=("--max-rate",),
            commas=True,
        ),
    ] = ()
    min_speed: Annotated[
        Annotated[float, Meta(gt=0)] | None, setting("Recommend nothing slower, in times real time.")
    ] = None
    max_latency: Annotated[
        Annotated[float, Meta(gt=0, lt=STALL_SECONDS)] | None,
        setting("Live: the seconds after speech ends within which 95% of texts must be final, such as 0.5."),
    ] = None
    local_only: Annotated[bool, setting("Recommend no hosted service. Any that you name still runs.")] = False
