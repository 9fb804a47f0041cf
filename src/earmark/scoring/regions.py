"""The stretches of each clip that DER and JER score, from the user's UEM file."""

from collections.abc import Sequence

from earmark.datasets.dataset import some
from earmark.errors import InputError
from earmark.records import Clip, RunRecord
from earmark.scoring.scorer import Regions


def scored_regions(record: RunRecord, clips: Sequence[Clip]) -> Regions:
    """Finds each clip's stretches in the run's UEM. A clip that is cut from audio has its own clock."""
    by_name = {name.casefold(): spans for name, spans in record.scored_regions.items()}
    regions = {}
    for index, clip in enumerate(clips) if by_name else ():
        spans = by_name.get(clip.id.casefold()) or by_name.get((clip.recording or "").casefold())
        if spans is None and clip.reference is not None:
            named = some(list(record.scored_regions))
            raise InputError(f"The UEM has no line for '{clip.recording or clip.id}'. It names {named}.")
        offset = clip.offset if clip.audio else 0.0
        regions[index] = [(start - offset, end - offset) for start, end in spans or ()]
    return regions
