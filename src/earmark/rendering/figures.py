"""Numbers as people read them. Unknown is a dash, never a zero."""

import math
from collections.abc import Sequence

UNKNOWN = "–"


def percent(share: float | None, digits: int = 1) -> str:
    return UNKNOWN if share is None else f"{100 * share:.{digits}f}%"


def interval(bounds: tuple[float, float] | None, digits: int = 1) -> str:
    """Writes the interval of a rate, in percent."""
    return "" if bounds is None else f"{100 * bounds[0]:.{digits}f}–{100 * bounds[1]:.{digits}f}"


def number(value: float | None, significant: int = 3) -> str:
    if value is None:
        return UNKNOWN
    decimals = significant - 1 - math.floor(math.log10(abs(value))) if value else 0
    return f"{value:,.{min(max(decimals, 0), 6)}f}"


def judge_score(value: float | None) -> str:
    return UNKNOWN if value is None else f"{round(value, 2) + 0.0:.2f}".replace("-", "−")


def dollars(amount: float | None) -> str:
    if amount is None:
        return UNKNOWN
    return (
        f"${amount:,.2f}"
        if amount >= 1 or amount == 0
        else f"${amount:.4f}"
        if amount >= 1e-4
        else "<$0.0001"
    )


def memory(size: int | None) -> str:
    if size is None:
        return UNKNOWN
    return f"{size / 1e9:.1f} GB" if size >= 1e9 else f"{size / 1e6:.0f} MB"


def duration(seconds: float | None) -> str:
    if seconds is None:
        return UNKNOWN
    if seconds < 120:
        return f"{number(seconds, 2)} s"
    return f"{seconds / 60:.1f} min" if seconds < 7200 else f"{seconds / 3600:,.1f} h"


def milliseconds(seconds: float | None, sign: str = "") -> str:
    return UNKNOWN if seconds is None else f"{round(1000 * seconds):{sign},} ms".replace("-", "−")


def clock(seconds: float, decimals: int = 1) -> str:
    """Writes a place in a recording as hours, minutes and seconds."""
    minutes, rest = divmod(round(seconds * 10**decimals), 60 * 10**decimals)
    return f"{minutes // 60:02d}:{minutes % 60:02d}:{rest / 10**decimals:0{decimals + 3}.{decimals}f}"


def shortened(text: str, most: int = 120) -> str:
    return text if len(text) <= most else f"{text[:most]}…"


def mistake_label(said: str, written: str) -> str:
    """Writes a mistake as `$13 → $30`."""
    return " → ".join(shortened(text, 40) or "∅" for text in (said, written))


def counted(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def winners_named(names: Sequence[str]) -> str:
    """Names the one winner, or all that tie."""
    return "a tie of " * (len(names) > 1) + ", ".join(names)


def points(difference: float, digits: int = 2) -> str:
    """Writes a difference between two rates in percentage points, with its sign."""
    return f"{100 * difference:+.{digits}f}".replace("-", "−") if difference else f"{0:.{digits}f}"


def points_interval(bounds: tuple[float, float] | None) -> str:
    return "" if bounds is None else f"{points(bounds[0])} to {points(bounds[1])}"


def p_value(p: float | None) -> str:
    if p is None:
        return UNKNOWN
    return "<0.001" if p < 0.001 else f"{p:.3f}" if p < 0.1 else f"{p:.2f}"


def times(factor: float | None) -> str:
    return UNKNOWN if factor is None else f"{number(factor)}×"
