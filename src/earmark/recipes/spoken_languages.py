"""Keeps a model that cannot be told a language from clips that are in one that it lacks.

Such a model writes nonsense for them, where one that is told would have refused.
"""

from collections import Counter
from collections.abc import Iterable

from earmark.backends.model import Model
from earmark.errors import InputError
from earmark.recipes.system import System
from earmark.records import Clip
from earmark.scoring.normalizers import known_language
from earmark.scoring.normalizers.guessing import guess_languages
from earmark.transcript import plain


def check_contestant_languages(system: System, clips: Iterable[Clip]) -> None:
    """Raises if the model lacks the language of every clip. On a mixed set, slices show where it fails."""
    model = system.recipe.model
    if model.traits.takes_language:
        return
    is_told = system.recipe.settings.get("language")
    refusals = _refusals(model, (clip.language for clip in clips) if is_told else _languages_of(clips))
    if refusals and all(refusals):
        raise InputError(f"no clip is in a language that the system has: {refusals[0]}")


def check_assumed_english(system: System, clips: Iterable[Clip]) -> None:
    """Raises if a system that was told no language would take clips in another for English."""
    if system.recipe.model.backend.assumes_english() and not system.recipe.settings.get("language"):
        spoken = Counter(_languages_of(clip for clip in clips if clip.language or plain(clip.reference)))
        if (usual := max(spoken, key=spoken.__getitem__, default=None)) not in (None, "en"):
            raise InputError(f"{system.name} takes all audio for English. Add --language {usual}.")


def check_listener_languages(model: Model, clips: Iterable[Clip], language: str | None) -> None:
    """Raises if the model lacks the language of any clip, where it would mark every system down."""
    if refusal := next(filter(None, _refusals(model, (clip.language or language for clip in clips))), None):
        raise InputError(f"the listener cannot judge these clips: {refusal}")


def _languages_of(clips: Iterable[Clip]) -> list[str | None]:
    """Gives each clip's stated language, or else that of its reference, if it has one."""
    clips = list(clips)
    references = [plain(clip.reference) for clip in clips]
    return [
        known_language(clip.language) or (guess if reference else None)
        for clip, reference, guess in zip(clips, references, guess_languages(references), strict=True)
    ]


def _refusals(model: Model, tags: Iterable[str | None]) -> list[InputError | None]:
    """Gives the model's objection to each distinct language, or None where it has none."""
    if model.traits.takes_language:
        return []
    return [_refusal(model, known_language(tag)) for tag in dict.fromkeys(tags)]


def _refusal(model: Model, language: str | None) -> InputError | None:
    try:
        if language:
            model.backend.check_language(language)
    except InputError as error:
        return error
    return None
