"""Checks how a run's references were read, once there are transcripts to show it."""

from dataclasses import replace

import msgspec

from earmark.datasets.dataset import Dataset
from earmark.datasets.mismatches import refuse_worse_reading
from earmark.errors import InputError
from earmark.records import BASE_CONDITION
from earmark.runfolder.data import RunData


def refuse_misread_references(dataset: Dataset, data: RunData) -> None:
    """Refuses a reference whose second reading a system's transcript bears out, as `earmark score` does."""
    series = [attempts for (_, *rest), attempts in data.series.items() if rest == [BASE_CONDITION, 0]]
    for index, clip in enumerate(data.clips):
        if readings := dataset.second_readings.get(clip.id):
            for attempts in series:
                refuse_worse_reading(clip.reference, readings, attempts[index].transcript)


def without_references(data: RunData, refusal: InputError) -> RunData:
    """The run with its transcripts, which may have been paid for, but nothing to give a wrong rate."""
    note = f"No error rates are given, since a reference may be misread. {refusal}"
    record = msgspec.structs.replace(
        data.record, notes=(note, *data.record.notes), reference_notes=(note, *data.record.reference_notes)
    )
    return replace(
        data, record=record, clips=[msgspec.structs.replace(clip, reference=None) for clip in data.clips]
    )
