"""What a listener's answers show. Settled spans give differences between systems, never absolute rates.

The level of 5% is divided among the pairs, and each interval is widened by the lead that chance would give.
"""

from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from earmark.analysis.by_ear.betting import Draws, chance_lead
from earmark.analysis.by_ear.corrections import (
    Answer,
    conflicts_in,
    imported_files,
    own_corrections,
)
from earmark.analysis.by_ear.disputes import Dispute, Disputes, disputes_of
from earmark.analysis.by_ear.fixes import confirmed_fixes
from earmark.analysis.by_ear.outcomes import Lead, Listening
from earmark.analysis.by_ear.spans import Line, WindowText, errors_in, optional_in
from earmark.analysis.by_ear.written_reference import find_written_reference
from earmark.analysis.choice.decision import Evidence, EvidenceSource, strongest
from earmark.analysis.evaluation import Evaluation
from earmark.analysis.stats.claims import ERRORS, Scope
from earmark.analysis.stats.jackknife import ALPHA
from earmark.analysis.stats.ranking import Pair, Ranking, ranking_of, unbeaten
from earmark.arrays import Floats
from earmark.transcript import plain


class PairRule(NamedTuple):
    """What it takes for one of two systems to beat the other. The page is given the same figures."""

    systems: tuple[int, int]
    weight: float
    """The summed weight of the spans in which the two differ."""
    chance: float
    handicaps: tuple[float, float]
    """For each of the two, about how many more words than the other it lost in failed clips."""


def find_listening(evaluation: Evaluation) -> Listening | None:
    own = own_corrections(evaluation.data, evaluation.config)
    if own is None:
        return None
    files = imported_files(evaluation.data)
    has_checks = any(each.checks for each in files if each.settings == own.settings)
    others = [
        each.settings for each in files if each.settings != own.settings and (each.disputes or each.checks)
    ]
    return replace(
        _settled(evaluation, own.disputes) if own.disputes else Listening(),
        fixes=confirmed_fixes(evaluation, own.checks) if has_checks else None,
        written=find_written_reference(evaluation, own.written) if own.written else None,
        conflicts=list(conflicts_in(files, own.settings)),
        unused=list(dict.fromkeys(others)),
    )


def rankings_by_ear(
    evaluation: Evaluation, listening: Listening | None
) -> dict[EvidenceSource, Ranking | None]:
    """Returns the rankings that the decision can use."""
    return {
        "listening": _by_spans(evaluation, listening) if listening else None,
        "written reference": listening.written.ranking if listening and listening.written else None,
    }


def _by_spans(evaluation: Evaluation, listening: Listening) -> Ranking | None:
    """Ranks by the settled spans, with failed clips counted."""
    ranking = listening.ranking
    if not ranking:
        return None
    pairs = [_for_decision(evaluation, *each) for each in zip(ranking.pairs, listening.leads, strict=True)]
    systems = disputes_of(evaluation).systems
    failed = [name for name in systems if evaluation.series(name).failed.any()]
    return ranking_of(systems, pairs, "span", ranking.units, failed)


def needs_ears(evaluation: Evaluation) -> bool:
    """Tells whether some clips have no independent reference, so that only listening can judge them."""
    return not evaluation.doubt and (evaluation.basis == "agreement" or not evaluation.has_reference.all())


def decided_by_ear(
    evaluation: Evaluation, rankings: Mapping[EvidenceSource, Ranking | None]
) -> Evidence | None:
    """Returns a ranking by ear that has one winner. It covers more clips than references to only some do."""
    decided = {source: each for source, each in rankings.items() if each and len(each.winners) == 1}
    return strongest(decided) if decided and needs_ears(evaluation) else None


def pair_rules(evaluation: Evaluation, disputes: Disputes) -> list[PairRule]:
    """Returns the rule for each pair of systems. No answer changes it."""
    weights = np.array([each.weight for each in disputes.spans], dtype=np.float64)
    all_stakes = np.array([each.stakes for each in disputes.spans], dtype=np.float64)
    words = disputes.common + sum(_length(each, ()) for each in disputes.spans)
    rules = []
    for (a, b), stakes in zip(disputes.pairs, all_stakes.T, strict=True):
        lost = words * _extra_loss(evaluation, disputes.systems[a], disputes.systems[b])
        chance = chance_lead(stakes[stakes > 0], ALPHA / len(disputes.pairs))
        rules.append(
            PairRule((a, b), float(weights[stakes > 0].sum()), chance, (max(lost, 0), max(-lost, 0)))
        )
    return rules


def _for_decision(evaluation: Evaluation, pair: Pair, lead: Lead) -> Pair:
    """Leaves a pair untested if counting its failed clips would change the outcome."""
    assert pair.interval
    lost = _extra_loss(evaluation, pair.first, pair.second)
    is_still_open = pair.interval[0] + lost <= 0 <= pair.interval[1] + lost
    stands = not lost or (lead.despite_failures if pair.better else is_still_open)
    return pair if stands else replace(pair, better=None, holds_for=None, outage=True)


def _extra_loss(evaluation: Evaluation, first: str, second: str) -> float:
    return _share_lost(evaluation, first, second) - _share_lost(evaluation, second, first)


def _share_lost(evaluation: Evaluation, name: str, other: str) -> float:
    """Of the other's text, the share that is in clips which this one failed."""
    failed = evaluation.series(name).failed
    if not failed.any():
        return 0.0
    sizes = np.array([len(plain(each.transcript)) for each in evaluation.data.attempts(other)])
    return float(sizes[failed].sum() / max(sizes.sum(), 1))


def compare_by_ear(
    disputes: Disputes, rules: Sequence[PairRule], errors: Floats, answered: Sequence[bool], words: float
) -> tuple[Ranking, list[Lead]]:
    """`errors` has a row for each span and a column for each system, and is NaN where none is settled."""
    pairs, leads = [], []
    weights = np.array([each.weight for each in disputes.spans], dtype=np.float64)
    all_stakes = np.array([each.stakes for each in disputes.spans], dtype=np.float64)
    readings = np.array([each.reading_of for each in disputes.spans])
    alpha = ALPHA / len(disputes.pairs)
    for ((a, b), _, chance, handicaps), stakes in zip(rules, all_stakes.T, strict=True):
        first, second = disputes.systems[a], disputes.systems[b]
        values, drawn = errors[:, a] - errors[:, b], stakes > 0
        # The page passes over spans that only beaten systems dispute, so each pair has its own sample.
        seen = int(np.argmin([*np.array(answered)[drawn], False]))
        # Joining compounds can take typed text past a span's stake, which the page relies on as a bound.
        draws = Draws(weights[drawn], values.clip(-stakes, stakes)[drawn], seen)
        # That excess, and spans that differ only in spacing, are added as they are.
        known = float(np.nansum(values) - np.nansum(draws.values))
        low, high = draws.lower_bound() + known, known - (-draws).lower_bound()
        total = min(max(draws.estimate() + known, low), high)
        better = (
            second if draws.exceeds(chance, alpha) else first if (-draws).exceeds(chance, alpha) else None
        )
        bounds = min(low, high) / words, max(low, high) / words
        # Errors that both share are not heard, so only a small difference can be called a tie.
        is_tested = better or max(map(abs, bounds)) <= ERRORS.small_gap
        scope: Scope | None = "these recordings" if is_tested else None
        interval = bounds[0] - chance / words, bounds[1] + chance / words
        pairs.append(Pair(first, second, total / words, interval, None, better, scope))
        lead, handicap = (draws, handicaps[1]) if better == second else (-draws, handicaps[0])
        is_exact = not np.isnan(values[readings[:, a] != readings[:, b]]).any()
        leads.append(Lead(first, second, total, is_exact, chance, lead.exceeds(chance + handicap, alpha)))
    settled = int(np.count_nonzero(~np.isnan(errors[:, 0])))
    return Ranking(unbeaten(disputes.systems, pairs), pairs, "span", settled), leads


def settled_errors(
    evaluation: Evaluation, disputes: Disputes, answers: Mapping[str, Answer]
) -> tuple[Floats, float]:
    """Each system's errors in each span, and the length of the text with those spans put right."""
    errors = np.full((len(disputes.spans), len(disputes.systems)), np.nan)
    words = float(disputes.common)
    for row, dispute in zip(errors, disputes.spans, strict=True):
        span = dispute.span
        heard = answers[span.key].heard if span.key in answers else ()
        # A reading that was picked is normalised already, and a second pass could change it.
        offered = {text.normalized: text for text in dispute.texts}
        truths = [offered.get(t) or WindowText(" ".join(evaluation.words(span.clip, t)), t) for t in heard]
        words += _length(dispute, [truth.normalized for truth in truths])
        if truths:
            optional = {truth: optional_in(evaluation, span.clip, truth.normalized) for truth in truths}
            own = [
                min(errors_in(evaluation, span.clip, t, text, optional[t]) for t in truths)
                for text in dispute.texts
            ]
            row[:] = [own[reading] for reading in dispute.reading_of]
    return errors, max(words, 1)


def _settled(evaluation: Evaluation, answers: Mapping[str, Answer]) -> Listening:
    disputes = disputes_of(evaluation)
    errors, words = settled_errors(evaluation, disputes, answers)
    answered = [each.span.key in answers for each in disputes.spans]
    settled = int(np.count_nonzero(~np.isnan(errors[:, 0])))
    found = Listening(len(errors), settled, sum(answered) - settled, disputes.clips, round(words))
    if not settled:
        return found
    ranking, leads = compare_by_ear(disputes, pair_rules(evaluation, disputes), errors, answered, words)
    return replace(found, ranking=ranking, leads=leads)


def _length(dispute: Dispute, truths: Sequence[str]) -> float:
    """Of a span less its margins: as it was heard, or else the mean of its readings."""
    span = dispute.span
    by_character = span.line.places is not None
    margins = (span.window[1] - span.window[0]) - (span.stretch[1] - span.stretch[0])
    return fmean(len(Line.of(text, by_character).units) for text in truths or span.windows) - margins
