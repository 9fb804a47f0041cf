"""Hands the user's term list to a system, so that it can be compared with its unbiased self."""

from collections.abc import Sequence

from earmark.backends.add_ons import TermLimits, as_prompt
from earmark.backends.checkpoints import fetch
from earmark.backends.model import Model
from earmark.backends.trust import check_trusted
from earmark.config.schema import Config
from earmark.config.system_spec import SystemSpec, refuse_namesakes
from earmark.datasets.word_lists import given_terms
from earmark.errors import InputError


def with_biased_twins(specs: Sequence[SystemSpec]) -> list[SystemSpec]:
    """Follows each system that has no `bias` option with its biased self, named `NAME+terms`."""
    both = []
    for spec in specs:
        both.append(spec)
        if "bias" not in spec.options:
            both.append(spec._replace(name=f"{spec.name}+terms", options={**spec.options, "bias": "true"}))
    refuse_namesakes([spec.name for spec in both], "systems", "a=whisper:base")
    return both


def terms_for(model: Model, config: Config) -> tuple[str, ...]:
    """Reads the list that the user wrote. Raises unless the model takes all of it, since none is cut."""
    if not config.scoring.terms:
        raise InputError("biasing needs your list of terms. Add --terms FILE, with one term a line.")
    limits = model.backend.term_limits()
    if limits is None:
        raise InputError(
            f"{model.label} takes no list of terms{model.backend.terms_advice}. "
            "To run it unbiased, give it the option bias=false."
        )
    if limits.displaces and getattr(model.backend.options, limits.displaces):
        raise InputError(f"{model.label} is sent the terms as its {limits.displaces}. Remove that option.")
    terms = given_terms(config.scoring.terms)
    if problem := limits.problem(terms) or _too_many_tokens(limits, terms, config):
        raise InputError(f"{model.label} {problem}. Edit the list, or give it the option bias=false.")
    return terms


def _too_many_tokens(limits: TermLimits, terms: Sequence[str], config: Config) -> str | None:
    """Counts the list's tokens where that can matter: none is shorter than a byte."""
    prompt = f" {as_prompt(terms)}"
    if not limits.tokenizer or len(prompt.encode()) <= limits.tokens:
        return None
    from tokenizers import Tokenizer

    check_trusted(limits.tokenizer, config.models)
    try:
        folder = fetch(limits.tokenizer, ["tokenizer.json"]).path
    except InputError:
        return f"takes {limits.tokens} bytes of terms, as Whisper's tokenizer cannot be downloaded"
    count = len(Tokenizer.from_file(f"{folder}/tokenizer.json").encode(prompt, add_special_tokens=False))
    return (
        f"takes {limits.tokens} tokens of terms, and the list has {count:,}"
        if count > limits.tokens
        else None
    )
