"""The decision, with its reason in a sentence or three."""

from collections.abc import Iterator, Sequence

from earmark.analysis.choice.decision import Field, Ground, Source
from earmark.analysis.finding import Finding
from earmark.analysis.stats.jackknife import FEW_UNITS
from earmark.analysis.stats.ranking import Pair
from earmark.analysis.stats.units import block_count

_SOURCES: dict[Source, str] = {
    "early stop": " on the clips heard before stopping early",
    "reference": "",
    "listening": " on the spans settled by ear",
    "judge": " in the judge's scores",
    "proxy judge": " in the scores of a proxy judge",
}
_FAR_MORE_AUDIO = 100


class Decision(Finding, frozen=True):
    recommended: str | None
    ground: Ground | None
    sentence: str
    evidence: Source | None
    """What the verdict on accuracy rests on."""
    hours_per_month: float | None
    excluded: dict[str, str]
    pareto_front: list[str]
    pareto_axes: list[str]


def recommend(field: Field) -> Decision:
    name, ground = field.choose() or (None, None)
    parts = [*_use(field, name, ground), *_volume(field, name)] if name and ground else [*_no_choice(field)]
    if field.excluded and ground not in (None, "only choice"):
        parts.append(f"Left out: {_exclusions(field)}.")
    return Decision(
        name,
        ground,
        " ".join(parts),
        field.evidence.source if field.evidence else None,
        field.limits.hours_per_month,
        field.excluded,
        *field.pareto(),
    )


def _use(field: Field, name: str, ground: Ground) -> Iterator[str]:
    left_out = _exclusions(field)
    if ground == "only choice":
        yield f"Use {name}. It is the only one left: {left_out}."
        return
    others = [other for other in field.rows if other != name and other not in field.excluded]
    rivals = [other for other in field.shortlist if other != name] or others
    pairs = [pair for rival in rivals if (pair := field.pair(name, rival))]
    pair = max(
        pairs,
        key=lambda each: (
            not field.is_close(each),
            field.shortfall(name, each.second),
            -(field.cost(each.second) or 0),
        ),
        default=None,
    )
    source, among = _source(field), " of those left" if left_out else ""
    if field.limits.max_wer is not None:
        yield from _within_limit(field, name, ground)
    elif ground == "accuracy" or pair is None:
        nearest = max(pairs, key=lambda each: field.shortfall(name, each.second) or 0.0, default=None)
        lead = f", ahead of {nearest.second} ({_gap(field, nearest)})" if nearest else ""
        yield f"Use {name}. It is the most accurate{among}{source}{lead}."
    elif field.is_close(pair):
        yield f"Use {name}. It is as accurate as {pair.second}{source} ({_gap(field, pair)}),"
        yield f"{_advantage(field, name, pair.second, ground)}."
    else:
        yield f"Use {name} for now. It cannot yet be told from {pair.second}{source} ({_gap(field, pair)}),"
        yield f"{_advantage(field, name, pair.second, ground)}."
        yield from _why_undecided(field, pair)


def _within_limit(field: Field, name: str, ground: Ground) -> Iterator[str]:
    limit, measure = field.limits.max_wer or 0.0, str(field.measure)
    best = {"cost": "cheapest", "speed": "fastest"}.get(ground, "most accurate")
    if ground == "cost" and field.costs.of(name).origin == "assumed":
        best += ", on an assumed GPU,"
    yield f"Use {name}. It is the {best} within {100 * limit:g}% {measure.upper()}, at {_rate(field, name)}."
    bounds = field.rows[name].rate(measure)[1]
    if bounds is None or bounds[1] > limit:
        yield "More audio is needed to be sure that it stays within that limit."


def _no_choice(field: Field) -> Iterator[str]:
    names = field.shortlist
    if not field.working:
        yield "No system finished any clip."
    elif len(field.rows) == 1 and not field.excluded:
        yield _alone(field, names[0])
    elif len(names) < 2 and len(field.rows) - len(field.excluded) < 2:
        yield f"No recommendation: {_exclusions(field)}."
        if len(field.rows) == 1 and field.measure:
            yield _alone(field, field.working[0])
    elif field.evidence is None:
        yield "No winner on accuracy: with no independent reference, agreement cannot show who is right."
        yield from _other_winners(field)
        yield from _monthly_costs(field, names)
        judge = "another --judge" if any(row.judge for row in field.rows.values()) else "--judge"
        yield f"To find out, settle the disputed spans by ear in report.html, or give --reference or {judge}."
    else:
        yield from _tie(field, names)
        yield from _monthly_costs(field, names)
        if field.excluded:
            yield f"Left out: {_exclusions(field)}."


def _alone(field: Field, name: str) -> str:
    if field.measure is None or field.rows[name].rate(field.measure)[0] is None:
        return f"{name} is the only system, and it has no independent reference to be measured against."
    return f"{name} has a {field.measure.upper()} of {_rate(field, name)}."


def _tie(field: Field, names: Sequence[str]) -> Iterator[str]:
    pairs = [pair for index, a in enumerate(names) for b in names[index + 1 :] if (pair := field.pair(a, b))]
    if any(pair.outage for pair in pairs):
        failures = [f"{name} failed {field.rows[name].failed:,}" for name in names if field.rows[name].failed]
        yield f"No winner: of the clips, {_listed(failures)}, and the verdict depends on those."
        yield "Supply them, or run again to retry them."
        return
    if not pairs:
        yield f"No winner: {_listed(names)} were not compared on any speech."
        return
    widest = max(pairs, key=lambda pair: abs(pair.difference))
    ahead = widest.second if (field.shortfall(widest.first, widest.second) or 0) > 0 else widest.first
    gap = ("" if len(names) == 2 else "largest ") + _gap(field, widest, ahead if widest.difference else None)
    yield f"No winner: {_listed(names)} cannot be told apart{_source(field)} ({gap})."
    yield from _why_undecided(field, widest)


def _why_undecided(field: Field, pair: Pair) -> Iterator[str]:
    assert field.evidence
    ranking = field.evidence.ranking
    if pair.interval is None:
        yield "There is too little speech to test: that takes several clips, or 250 words of one recording."
    elif pair.bursts:
        bursts = (
            "One burst of errors carries" if pair.bursts == 1 else f"{pair.bursts} bursts of errors carry"
        )
        yield f"{bursts} that difference, which is too few to name a winner on."
    elif pair.audio_needed:
        times = pair.audio_needed
        amount = f"Over {_FAR_MORE_AUDIO}" if times > _FAR_MORE_AUDIO else f"About {float(f'{times:.2g}'):g}"
        more = f", from new {ranking.unit}s," if ranking.unit in ("speaker", "recording") else ""
        yield f"{amount} times as much audio{more} would show a difference of that size."
    has_blocks = block_count(field.rows[pair.first].ref_words) > 1
    if has_blocks and ranking.unit in ("speaker", "recording") and (ranking.units or 0) < FEW_UNITS:
        yield f"There are only {ranking.units} {ranking.unit}s; --unit block gives a verdict on them alone."


def _other_winners(field: Field) -> Iterator[str]:
    winners = field.winners()
    for names, word in (winners.cost, "cheapest"), (winners.speed, "fastest"):
        if len(names) == 1:
            assumed = word == "cheapest" and field.costs.of(names[0]).origin == "assumed"
            yield f"{names[0]} is the {word}{', on an assumed GPU' if assumed else ''}."


def _monthly_costs(field: Field, names: Sequence[str]) -> Iterator[str]:
    hours = field.limits.hours_per_month
    costs = [f"{name} {_monthly(field, name)}" for name in names if field.cost(name) is not None]
    if hours is not None and costs:
        yield f"Cost at {hours:,g} hours a month: {', '.join(costs)}."


def _monthly(field: Field, name: str) -> str:
    return f"{'an estimated ' * (field.costs.of(name).origin == 'assumed')}${field.cost(name):,.2f}"


def _volume(field: Field, name: str) -> Iterator[str]:
    if (hours := field.limits.hours_per_month) is not None and field.cost(name) is not None:
        subject = name if len(field.rows) - len(field.excluded) == 1 else "it"
        yield f"At {hours:,g} hours a month {subject} costs {_monthly(field, name)}."
    crossings = {
        each.self_hosted if each.hosted == name else each.hosted: each
        for each in reversed(field.costs.break_even)
        if name in (each.hosted, each.self_hosted) and each.hours
    }
    others = [other for other in crossings if other not in field.excluded]
    if not others:
        return
    # Of the rivals that are not shown to be less accurate, the cheapest is the one to weigh it against.
    as_good = [each for each in others if (pair := field.pair(name, each)) is None or pair.better != name]
    if as_good:
        other = min(as_good, key=lambda each: field.costs.of(each).usd_per_hour or 0.0)
    else:
        other = max(others, key=lambda each: field.shortfall(name, each) or 0.0)
    crossing, pair = crossings[other], field.pair(name, other)
    machine = " on a reserved machine" if crossing.reserved else ""
    caveat = ", though less accurate" if pair and pair.better == name else ""
    estimate = "an estimated " if field.costs.of(crossing.self_hosted).origin == "assumed" else ""
    if crossing.self_hosted == name:
        volume = f"{estimate}{crossing.hours:,.0f} hours a month"
        yield f"Below {volume}, {other} is cheaper than hosting it{machine}{caveat}."
    else:
        # Past the first break-even, a newly added machine can make the service cheaper again.
        start = crossing.cheaper_for_good if (hours or 0) > (crossing.hours or 0) else crossing.hours
        yield f"Above {estimate}{start:,.0f} hours a month, self-hosting {other}{machine} is cheaper{caveat}."
        if any(
            (each.hosted, each.self_hosted, each.hours) == (name, other, 0) for each in field.costs.break_even
        ):
            yield f"On demand, {other} is cheaper at any volume."


def _advantage(field: Field, name: str, rival: str, ground: Ground) -> str:
    if ground == "speed":
        ratio = (field.rows[name].times_real_time or 0) * (field.rows[rival].rtf or 0)
        return f"and is {ratio:,.1f} times as fast" if ratio > 1 else "and is the fastest at the lowest cost"
    share = (field.cost(name) or 0) / (field.cost(rival) or 1)
    assumed = "assumed" in (field.costs.of(name).origin, field.costs.of(rival).origin)
    part = (
        "half" if round(share, 2) == 0.5 else f"{share:.0%} of" if 0.01 < share < 0.99 else f"{share:.2%} of"
    )
    return f"at {'an estimated ' if assumed else ''}{part} the cost"


def _gap(field: Field, pair: Pair, ahead: str | None = None) -> str:
    """Turned so that the difference is positive."""
    scale = (1 if field.is_by_score else 100) * (-1 if pair.difference < 0 else 1)
    values = [pair.difference * scale, *sorted(bound * scale for bound in pair.interval or ())]
    digits = 2 if field.is_by_score or any(0 < abs(value) < 0.1 for value in values) else 1
    value, *bounds = (f"{each + 0.0:.{digits}f}".replace("-", "−") for each in values)
    gap = f"difference {value}{'' if field.is_by_score else ' points'}" + (f" for {ahead}" if ahead else "")
    return f"{gap}, 95% interval {bounds[0]} to {bounds[1]}" if bounds else gap


def _rate(field: Field, name: str) -> str:
    rate, bounds = field.rows[name].rate(str(field.measure))
    return f"{rate:.2%}" + (
        f" (95% interval {100 * bounds[0]:.2f} to {100 * bounds[1]:.2f})" if bounds else ""
    )


def _source(field: Field) -> str:
    return _SOURCES[field.evidence.source] if field.evidence else ""


def _exclusions(field: Field) -> str:
    return "; ".join(f"{name} {reason}" for name, reason in field.excluded.items())


def _listed(names: Sequence[str]) -> str:
    return " and ".join([", ".join(names[:-1]), names[-1]] if len(names) > 1 else names)
