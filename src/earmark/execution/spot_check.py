"""Finds out whether a model whose weights Earmark cannot see has changed since its steps were stored.

With 100 clips, one run finds a change to 10 of them about 96% of the time. With up to 400, four runs find a
change to the words of any one.
"""

import math
from collections.abc import Sequence
from statistics import fmean, pvariance

import msgspec
from rapidfuzz.distance import Levenshtein

from earmark.errors import InputError, StepFailed, StepSkipped
from earmark.execution.runner import run_step
from earmark.execution.steps import FinishedStep, Outcome
from earmark.execution.store import Store
from earmark.execution.workbench import Workbench

_TURNS = 4
"""A run asks for one step in so many, and the next run for others."""
_MOST_STEPS = 100
_ANSWERS = 4
"""For each step, once any answer has differed from the stored one."""
_BEYOND_CHANCE = 1.8
"""In standard deviations. A false alarm only costs running an unbilled model again."""


async def has_changed(bench: Workbench, stored: Sequence[FinishedStep]) -> bool:
    """Asks a model again for a sample of its stored steps. Raises if it answers none."""
    sample = sample_of(bench.store, stored)
    before = {each.key: _content(each.outcome) for each in sample}
    answers: dict[str, list[str]] = {each.key: [] for each in sample}
    failures: list[StepFailed] = []

    async def ask(each: FinishedStep) -> None:
        try:
            answers[each.key].append(_content((await run_step(bench.pool, each.model, each.step)).outcome))
        except StepFailed as error:
            failures.append(error)
        except StepSkipped:
            raise InputError(
                f"the spend cap leaves no room to check the cached results of {model.label}. Add "
                "self_hosted=true if the server is yours, or self_hosted=false if it is a proxy."
            ) from None

    model = sample[0].model
    await bench.for_each(sample, ask, [model])
    if len(failures) == len(sample):
        raise InputError(
            f"{model.label} gave no answer, so there is no telling whether its cached results still hold: "
            f"{str(failures[0]).rstrip('.')}. Put that right, or add --no-recheck to use them as they are."
        )
    bench.store.put(_turn_key(stored), _turn(bench.store, stored) + 1, model.label)
    if all(answer == before[key] for key in answers for answer in answers[key]):
        return False
    await bench.for_each(sample * (_ANSWERS - 1), ask, [model])
    return stand_out([(before[key], answers[key]) for key in answers])


def stand_out(steps: Sequence[tuple[str, Sequence[str]]]) -> bool:
    """Whether the stored texts, each given with its new answers, are the odd ones out beyond chance.

    From one model, a step's stored text is as likely as any new one to be the furthest from the rest.
    """
    if all(len(set(answers)) <= 1 for _, answers in steps):
        return any(answers and answers[0] != stored for stored, answers in steps)
    excess = variance = 0.0
    for texts in ([stored, *answers] for stored, answers in steps if answers):
        to_nearest = [
            min(Levenshtein.distance(text, other) for other in texts[:at] + texts[at + 1 :])
            for at, text in enumerate(texts)
        ]
        excess += to_nearest[0] - fmean(to_nearest)
        variance += pvariance(to_nearest)
    return excess > _BEYOND_CHANCE * math.sqrt(variance)


def sample_of(store: Store, stored: Sequence[FinishedStep]) -> list[FinishedStep]:
    """Returns the steps whose turn it is, spread by age since each run may have had other weights.

    The oldest and the newest are always among them.
    """
    with_words = [each for each in stored if _content(each.outcome).strip()]
    by_age = sorted(with_words or stored, key=lambda each: store.created(each.key))
    stride = max(_TURNS, math.ceil(len(by_age) / _MOST_STEPS))
    places = {0, *range(_turn(store, stored) % stride, len(by_age), stride), len(by_age) - 1}
    return [by_age[place] for place in sorted(places)]


def _turn(store: Store, stored: Sequence[FinishedStep]) -> int:
    return store.get(_turn_key(stored), int) or 0


def _turn_key(stored: Sequence[FinishedStep]) -> str:
    return f"checks:{stored[0].model.key}"


def _content(outcome: Outcome) -> str:
    """A result's text, since times and probabilities vary in their last digits. Without text, all of it."""
    match msgspec.json.decode(outcome.value):
        case {"text": str(text)}:
            return text
    return bytes(outcome.value).decode()
