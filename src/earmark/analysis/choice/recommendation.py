"""The decision, with its reason in a sentence or three."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations

from earmark.analysis.choice.decision import EvidenceSource, Field, Ground
from earmark.analysis.choice.everyday import in_a_hundred, so_many_wrong
from earmark.analysis.choice.latency import said_of_latency
from earmark.analysis.choice.phrases import (
    basis,
    both_rates,
    exclusions,
    gap,
    limit_on,
    listed,
    rate,
    sample_name,
)
from earmark.analysis.choice.volume import at_volume, monthly_costs
from earmark.analysis.choice.weaknesses import Weakness, said_of, weaknesses_of
from earmark.analysis.finding import Finding
from earmark.analysis.stats.claims import Scope
from earmark.analysis.stats.ranking import Pair
from earmark.analysis.stats.swap_test import fewest_units
from earmark.analysis.stats.units import FEWEST_WORDS
from earmark.scoring.metrics import METRICS
from earmark.scoring.metrics.edit_rates import EditRate

_FAR_MORE_AUDIO = 100


class Decision(Finding, frozen=True):
    recommended: str | None
    ground: Ground | None
    sentence: str
    conclusion: str
    reason: str
    """These two say the same as the sentence, in everyday words."""
    evidence: EvidenceSource | None
    """What the verdict on accuracy rests on."""
    holds_for: Scope | None
    """Which audio the verdict on accuracy is about, or None if it was not tested."""
    recordings_needed: int | None
    """About how many more recordings would extend a win on these to others like them."""
    hours_per_month: float | None
    excluded: dict[str, str]
    pareto_front: list[str]
    pareto_axes: list[str]
    weaknesses: list[Weakness]
    cost_sentences: list[str]
    """Those of its sentences that give a cost or a break-even, and so hold only for this run's prices."""


def recommend(field: Field) -> Decision:
    name, ground = field.choose() or (None, None)
    weaknesses = [*weaknesses_of(field, name)] if name else []
    parts = _parts(field, name, ground, weaknesses)
    conclusion, *reasons = _parts(replace(field, is_everyday=True), name, ground, weaknesses)
    pairs = _deciding_pairs(field)
    return Decision(
        name,
        ground,
        " ".join(parts),
        conclusion,
        " ".join(reasons),
        field.evidence.source if field.evidence else None,
        _narrowest(pairs),
        _recordings_needed(pairs),
        field.limits.hours_per_month,
        field.excluded,
        *field.pareto(),
        weaknesses,
        [*(at_volume(field, name) if name else monthly_costs(field, field.shortlist))],
    )


def _parts(field: Field, name: str | None, ground: Ground | None, weaknesses: list[Weakness]) -> list[str]:
    if not (name and ground):
        return [*_no_choice(field)]
    return [
        *_use(field, name, ground),
        *_limits_in_doubt(field, name),
        *said_of_latency(field.rows[name].live, field.limits.max_latency),
        *said_of(field, name, weaknesses),
        *at_volume(field, name),
        *_left_out(field, name),
    ]


def _deciding_pairs(field: Field) -> list[Pair]:
    """Returns the pairs behind `winners.accuracy`: the ties among winners, or a sole winner's wins."""
    if field.evidence is None:
        return []
    winners, pairs = field.evidence.ranking.winners, field.evidence.ranking.pairs
    return [pair for pair in pairs if pair.names <= {*winners} or [pair.better] == winners]


def _narrowest(pairs: Sequence[Pair]) -> Scope | None:
    scopes = {pair.holds_for for pair in pairs}
    return "these recordings" if "these recordings" in scopes else "others like them" if pairs else None


def _recordings_needed(pairs: Sequence[Pair]) -> int | None:
    return max((pair.recordings_needed for pair in pairs if pair.recordings_needed), default=None)


def _pairs_of(field: Field, name: str, rivals: Sequence[str]) -> list[Pair]:
    return [pair for rival in rivals if (pair := field.pair(name, rival))]


def _use(field: Field, name: str, ground: Ground) -> Iterator[str]:
    if field.headline_limit is not None:
        yield from _within_limit(field, name, ground)
        return
    pairs = _pairs_of(field, name, field.rivals(name))
    wins = [pair for pair in pairs if pair.better == name]
    if ground == "accuracy" and (len(field.allowed) > 1 or wins == pairs):
        among = " of those left" if field.excluded and len(field.allowed) > 1 else ""
        yield f"Use {name}."
        yield f"It is the most accurate{among}{_lead(field, wins)}."
        yield from _reach(field, wins)
        return
    pair = max(
        (
            each
            for each in pairs
            if ground not in ("speed", "latency") or each.second in field.affordable(field.shortlist)
        ),
        key=lambda each: (
            not field.is_close(each),
            field.shortfall(name, each.second),
            -(field.cost(each.second) or 0),
        ),
    )
    rival = f"{pair.second}{basis(field, pairs)} ({gap(field, pair)})"
    advantage = _advantage(field, name, pair.second, ground)
    if field.is_close(pair):
        yield f"Use {name}."
        yield f"It is as accurate as {rival}{advantage}."
    else:
        yield f"Use {name} for now."
        yield f"It cannot yet be told from {rival}{advantage}."
        yield from _audio_needed(field, pair)


def _lead(field: Field, wins: Sequence[Pair]) -> str:
    """Where a system's wins hold, and the closest of them."""
    nearest = min(wins, key=lambda pair: abs(pair.difference), default=None)
    if field.is_everyday and field.metric and nearest and (counts := both_rates(field, nearest)):
        own = so_many_wrong(field.metric, counts[0])
        return f"{basis(field, wins)}: it gets {own}, against {counts[1]} for {nearest.second}"
    return basis(field, wins) + (f", ahead of {nearest.second} ({gap(field, nearest)})" if nearest else "")


def _reach(field: Field, wins: Sequence[Pair]) -> Iterator[str]:
    """Whether a system's wins hold for other audio, or what it would take."""
    assert field.evidence
    sample = sample_name(field)
    for pair in wins:
        if pair.is_by_size_alone and pair.interval and pair.interval[1] >= 0:
            yield f"The extra errors of {pair.second} lie in a few passages, as a loop's or a dropout's do."
    if _narrowest(wins) == "others like them":
        yield f"That holds for other {sample}s like these."
    elif more := _recordings_needed(wins):
        about = "At least" if field.evidence.ranking.units == 1 else "About"
        what = f"recording{'s' * (more > 1)}, each of a new speaker," if sample == "speaker" else None
        what = what or f"{sample}{'s' * (more > 1)}"
        yield f"{about} {more:,} more {what} would show whether that holds for others like them."


def _advantage(field: Field, name: str, rival: str, ground: Ground) -> str:
    if ground == "accuracy":
        return ""
    if ground == "latency":
        return ", and its text is final sooner"
    if ground == "speed":
        ratio = (field.rows[name].times_real_time or 0) * (field.rows[rival].rtf or 0)
        return f", and is {ratio:,.1f} times as fast"
    share = (field.cost(name) or 0) / (field.cost(rival) or 1)
    part = (
        "half" if round(share, 2) == 0.5 else f"{share:.0%} of" if 0.01 < share < 0.99 else f"{share:.2%} of"
    )
    return f", at {part} the cost"


def _within_limit(field: Field, name: str, ground: Ground) -> Iterator[str]:
    assert field.metric and field.headline_limit is not None
    best = {"cost": "the cheapest ", "speed": "the fastest ", "latency": "the soonest final "}.get(
        ground, "the most accurate "
    )
    if ground == "cost" and any(field.cost(each) is None for each in field.allowed):
        best += "of known price "
    limit = limit_on(field, field.metric, field.headline_limit)
    yield f"Use {name}."
    yield f"It is {best * (len(field.allowed) > 1)}within {limit}, at {rate(field, name)}."


def _limits_in_doubt(field: Field, name: str) -> Iterator[str]:
    unsure = [
        limit_on(field, METRICS[metric], limit)
        for metric, limit in field.max_rates.items()
        if (bounds := field.rate(name, metric)[1]) is None or bounds[1] > limit
    ]
    if unsure:
        yield f"More audio is needed to be sure that it stays within {listed(unsure)}."


def _best_left_out(field: Field, name: str) -> Pair | None:
    """Returns this system's pair with the excluded system that beats it by most, if any does."""
    losses = [pair for pair in _pairs_of(field, name, [*field.excluded]) if pair.better == pair.second]
    return max(losses, key=lambda pair: abs(pair.difference), default=None)


def _left_out(field: Field, name: str) -> Iterator[str]:
    if loss := _best_left_out(field, name):
        better = f"{loss.second} is more accurate than {name}{basis(field, [loss])} ({gap(field, loss)})"
        yield f"{better}, but {field.excluded[loss.second]}."
    if others := exclusions(field, but=loss.second if loss else None):
        yield f"Left out: {others}."


def _no_choice(field: Field) -> Iterator[str]:
    names = field.shortlist
    if not field.working:
        yield "No system finished any clip."
    elif len(field.rows) == 1:
        yield from _only_system(field, field.working[0])
    elif not names or len(field.working) == 1:
        yield f"No recommendation: {exclusions(field)}."
    elif field.evidence is None:
        yield "No winner on accuracy: with no independent reference, agreement cannot show who is right."
        yield from _other_winners(field)
        yield from monthly_costs(field, names)
        judge = "another --judge" if any(row.judge for row in field.rows.values()) else "--judge"
        yield (
            "To find out, settle the disputed places by ear, or supply a correct transcript."
            if field.is_everyday
            else "To find out, settle the disputed spans by ear in report.html, "
            f"or give --reference or {judge}."
        )
        yield from _left_out(field, names[0])
    elif len(names) == 1 or all(map(field.is_outclassed, names)):
        yield from _nothing_good_left(field, names[0])
    else:
        yield from _no_winner(field, names)
        yield from monthly_costs(field, names)
        yield from _left_out(field, names[0])


def _only_system(field: Field, name: str) -> Iterator[str]:
    """Gives the only system's rate, and says whether it keeps the user's limits."""
    objections = [*dict.fromkeys(field.objections(name))]
    if objections:
        yield f"{name} is ruled out: it {'; it '.join(objections)}."
    if not (objections and (field.metric is None or field.is_over_limit(name))):
        yield _alone(field, name)
    if field.max_rates and not objections:
        limits = [limit_on(field, METRICS[metric], limit) for metric, limit in field.max_rates.items()]
        yield f"It is within {listed(limits)}."
        yield from _limits_in_doubt(field, name)


def _alone(field: Field, name: str) -> str:
    if field.metric is None or field.rate(name)[0] is None:
        return f"{name} is the only system, and it has no independent reference to be measured against."
    if field.is_everyday:
        return f"{name} gets {so_many_wrong(field.metric, in_a_hundred(field.rate(name)[0] or 0.0)[0])}."
    return f"{name} has a {field.metric.label} of {rate(field, name)}."


def _nothing_good_left(field: Field, name: str) -> Iterator[str]:
    """Which system was best, why it is out, and what to test next."""
    loss = _best_left_out(field, name)
    if not _pairs_of(field, name, field.working):
        yield f"No recommendation: {name} could be compared with no other system."
        yield from _left_out(field, name)
        yield _alone(field, name)
        return
    if loss:
        yield "No recommendation: the most accurate system is left out."
    else:
        yield f"No recommendation: {name} is not shown to be as accurate as what is left out."
    yield from _left_out(field, name)
    has_rate = field.rate(name)[0] is not None
    if has_rate:
        yield _alone(field, name)
    retiring = [field.costs.of(each) for each in field.excluded if field.costs.of(each).retirement]
    successors = [*dict.fromkeys(each.successor for each in retiring if each.successor)]
    step = "more audio" if not loss else listed(successors) or "another system that meets your limits"
    option = "--max-wer" if isinstance(field.metric, EditRate) else "--max-rate"
    how = "" if field.is_everyday else f" with {option}"
    yield f"Test {step} next" + f", or say{how} what is accurate enough" * has_rate + "."


def _no_winner(field: Field, names: Sequence[str]) -> Iterator[str]:
    pairs = [pair for a, b in combinations(names, 2) if (pair := field.pair(a, b))]
    if any(pair.outage for pair in pairs):
        yield from _outage(field, names, pairs)
    elif len(pairs) < len([*combinations(names, 2)]):
        yield f"Not tested: {listed(names)} were not all compared on the same speech."
    elif untested := [pair for pair in pairs if pair.holds_for is None]:
        widest = max(untested, key=lambda pair: abs(pair.difference))
        if widest.interval and len(untested) < len(pairs):
            yield from _leaders(field, names, widest)
        else:
            yield from _contested(field, "Not tested: there is too little to compare {}", names, untested)
        yield from _more_needed(field, widest)
    else:
        yield from _contested(field, "No winner: {} cannot be told apart", names, pairs)
        yield from _audio_needed(field, max(pairs, key=lambda pair: abs(pair.difference)))
        if assumed := [name for name in names if field.costs.of(name).origin == "assumed"]:
            advice = "" if field.is_everyday else "; --machine-price gives a measured one"
            yield f"The cost of {listed(assumed)} is only assumed{advice}."


def _leaders(field: Field, names: Sequence[str], lopsided: Pair) -> Iterator[str]:
    """Says who is still in the running, where one pair of them is too far apart to be called a tie."""
    ahead, behind = lopsided.first, lopsided.second
    if (field.shortfall(ahead, behind) or 0) > 0:
        ahead, behind = behind, ahead
    yield f"No winner yet{basis(field)}: none of {listed(names)} is shown to be worse than another."
    yield f"But {behind} is too far behind {ahead} to call it a tie ({gap(field, lopsided)})."
    if beaten := [name for name in field.allowed if name not in names]:
        yield f"Shown to be less accurate: {listed(beaten)}."


def _contested(field: Field, finding: str, names: Sequence[str], pairs: Sequence[Pair]) -> Iterator[str]:
    """Fills the systems into the finding, and gives the largest difference among them."""
    widest = max(pairs, key=lambda pair: abs(pair.difference))
    ahead = widest.second if (field.shortfall(widest.first, widest.second) or 0) > 0 else widest.first
    size = gap(field, widest, ahead if widest.difference else None)
    finding = finding.format(listed(names)) + basis(field, pairs)
    if field.is_everyday:
        yield from (f"{finding}.", f"On this audio, {size}.")
    else:
        yield f"{finding} ({'largest ' * (len(names) > 2)}{size})."


def _outage(field: Field, names: Sequence[str], pairs: Sequence[Pair]) -> Iterator[str]:
    in_doubt = {name for pair in pairs if pair.outage for name in pair.names}
    down = [name for name in names if name in in_doubt and field.rows[name].failed]
    failures = listed([f"{name} failed {field.rows[name].failed:,}" for name in down])
    yield f"No recommendation: of the clips, {failures}, and the verdict depends on those."
    others = [name for name in field.allowed if name not in down]
    if len(others) > 1 and len(best := field.most_accurate(others)) == 1:
        wins = [pair for pair in _pairs_of(field, best[0], others) if pair.better == best[0]]
        yield f"Of the others, {best[0]} is the most accurate{_lead(field, wins)}."
    yield "Supply the failed clips, or run again to retry them."


def _more_needed(field: Field, pair: Pair) -> Iterator[str]:
    assert field.evidence
    source, ranking = field.evidence
    fewest = fewest_units(len(ranking.pairs))
    if source == "listening":
        yield "Settle more spans in report.html, or add recordings."
    elif source == "written reference":
        yield "Write more of the reference in report.html."
    elif pair.audio_needed:
        yield from _audio_needed(field, pair)
    else:
        yield f"A test needs at least {fewest} clips, or {FEWEST_WORDS} words."


def _audio_needed(field: Field, pair: Pair) -> Iterator[str]:
    if times := pair.audio_needed:
        amount = f"Over {_FAR_MORE_AUDIO}" if times > _FAR_MORE_AUDIO else f"About {float(f'{times:.2g}'):g}"
        more = f", from new {sample_name(field)}s," if pair.holds_for == "others like them" else ""
        yield f"{amount} times as much audio{more} would show a difference of that size."


def _other_winners(field: Field) -> Iterator[str]:
    winners = field.winners()
    cheapest = "cheapest" + " of known price" * any(field.cost(name) is None for name in field.working)
    for names, word in (winners.cost, cheapest), (winners.speed, "fastest"):
        if len(names) == 1:
            yield f"{names[0]} is the {word}."
