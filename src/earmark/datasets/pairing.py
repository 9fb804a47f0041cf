"""Pairs references with recordings, and hypotheses with references. Pairing changes no text."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from msgspec.structs import replace

from earmark.config.reading import ReadingConfig
from earmark.datasets.dataset import Dataset, ReadOptions, Side, read_options, some
from earmark.datasets.folders import left_out
from earmark.datasets.formats import read_transcripts
from earmark.datasets.ids import default_id, locate, within_folders
from earmark.datasets.mismatches import refuse_misread_ids, refuse_misread_lines, refuse_misread_texts
from earmark.datasets.parts import (
    in_common_parts,
    may_be_one_recording,
    refuse_mixed_parts,
    rows_or_recording,
)
from earmark.datasets.row_fields import working_time
from earmark.datasets.sources import NamedSource, SideSource, read_source, read_systems
from earmark.errors import InputError
from earmark.records import Clip
from earmark.transcript import Text, as_transcript
from earmark.turns import stated_turns

_Value = TypeVar("_Value")


@dataclass
class Paired:
    """The reference's clips, and every system's hypothesis for each."""

    clips: list[Clip]
    hypotheses: dict[str, list[Text | None]]
    """For each system, one entry per clip; None where it has no hypothesis."""
    notes: list[str]
    reference_notes: list[str]
    """Those of the notes that are about how the reference was read."""
    seconds: dict[str, list[float | None]] = field(default_factory=dict)
    """For each system whose rows have a `time`, how long each clip took."""


def attach_references(
    clips: Sequence[Clip],
    source: Path,
    alternatives: Path | None = None,
    reading: ReadingConfig | None = None,
    is_sample: bool = False,
) -> Dataset:
    """Gives each clip its reference from `source`. A clip that is not there keeps the one that it has.

    With `is_sample` the clips are only some of their set, so the source may have any number of others.
    """
    check_alternatives(source, alternatives)
    reading = reading or ReadingConfig()
    options = read_options(reading, alternatives, is_reference=True)
    references = read_transcripts(source, options._replace(one_recording=len(clips) == 1 and not is_sample))
    references, targets, notes = _among_recordings(references, clips, options, is_sample)
    rows = _lined_up(references.clips, targets, len(clips))
    attached = [
        replace(clip, reference=row.reference, metadata=row.metadata | clip.metadata)
        if row and row.reference is not None
        else clip
        for clip, row in zip(clips, rows, strict=True)
    ]
    others = [old for old, new in zip(clips, attached, strict=True) if old is new]
    if kept := [clip.id for clip in others if clip.reference is not None]:
        notes.append(f"Not in {source.name}, so keeping the reference that they had: {some(kept)}.")
    if bare := [clip.id for clip in others if clip.reference is None]:
        notes.append(f"No reference for {some(bare)}.")
    second_readings = {
        clips[target].id: readings
        for index, target in enumerate(targets)
        if target is not None and (readings := references.second_readings_of(index))
    }
    return Dataset(attached, notes + _ignored_stretches(references, reading), second_readings=second_readings)


def hypotheses_of_recordings(
    side: Side, clips: Sequence[Clip], reading: ReadingConfig, options: ReadOptions
) -> tuple[list[Clip | None], list[str]]:
    """For each clip, the side's entry for it, if any. Also gives the notes on reading and pairing."""
    side, targets, notes = _among_recordings(side, clips, options, is_sample=False)
    refuse_misread_texts(Side(clips=list(clips)), side, targets, read_options(reading, None, True), options)
    return _lined_up(side.clips, targets, len(clips)), notes


def _among_recordings(
    side: Side, clips: Sequence[Clip], options: ReadOptions, is_sample: bool
) -> tuple[Side, list[int | None], list[str]]:
    """The side in the recordings' parts, the index of each part's recording, and notes."""
    recordings = Side(clips=list(clips))
    side = rows_or_recording(side, recordings)
    refuse_misread_ids(side, recordings, options)
    if side.paired_by == "position" and len(clips) > 1:
        raise InputError("has no ids to pair with the recordings. Add an `id` to each row.", side.source)
    notes = list(side.notes)
    return side, _targets(side, recordings, notes, "recording", is_sample), notes


def _lined_up(values: Iterable[_Value | None], targets: list[int | None], count: int) -> list[_Value | None]:
    """The values in the order of their targets, with None for each target that has none."""
    return list(map(dict(zip(targets, values, strict=True)).get, range(count)))


def pair_transcripts(
    reference_source: SideSource,
    hypothesis_sources: Sequence[SideSource | NamedSource],
    *,
    alternatives: Path | None = None,
    reading: ReadingConfig | None = None,
    as_sclite: bool = False,
) -> Paired:
    """Reads both sides and lines them up. With no hypotheses, the reference's own `pred_text` is read."""
    check_alternatives(reference_source, alternatives)
    reading = reading or ReadingConfig()
    as_reference, as_hypothesis = (read_options(reading, alternatives, side) for side in (True, False))
    reference = read_source(reference_source, as_reference)
    if not (hypothesis_sources or reference.other_column or reading.hypothesis_column):
        raise InputError("Name a hypothesis to score, or give one manifest with both `text` and `pred_text`.")
    hypotheses = read_systems(hypothesis_sources or [reference_source], as_hypothesis)
    if not reference.clips:
        raise InputError("The reference holds no transcripts.", reference.source)
    for hypothesis in hypotheses.values():
        _refuse_turns_for_words(reference, hypothesis)
    if (
        reference.stretches
        and not reading.whole_recordings
        and (timed := _by_time(reference, hypotheses, as_sclite))
    ):
        return timed
    for hypothesis in hypotheses.values():
        refuse_misread_ids(reference, hypothesis, as_reference)
        refuse_misread_ids(hypothesis, reference, as_hypothesis)
        refuse_misread_lines(reference, hypothesis)

    reference, hypotheses = in_common_parts(reference, hypotheses, reading.whole_recordings)
    notes = [note for side in (reference, *hypotheses.values()) for note in side.notes]
    notes += _unscored_predictions(reference, hypotheses.values())
    lined_up, seconds = {}, {}
    for name, hypothesis in hypotheses.items():
        notes += _unread(reference, hypothesis)
        targets = _hypothesis_targets(hypothesis, reference, notes)
        refuse_misread_texts(reference, hypothesis, targets, as_reference, as_hypothesis)
        lined_up[name] = _lined_up(hypothesis.texts, targets, len(reference.clips))
        if hypothesis.clips and "time" in hypothesis.clips[0].metadata:
            seconds[name] = _lined_up(map(working_time, hypothesis.clips), targets, len(reference.clips))
    on_reference = [*reference.notes, *_ignored_stretches(reference, reading)]
    notes = list(dict.fromkeys(notes + on_reference))
    return _without_unreferenced(Paired(reference.clips, lined_up, notes, on_reference, seconds))


def _unscored_predictions(reference: Side, hypotheses: Iterable[Side]) -> list[str]:
    """Says so if the reference's file also holds a system's output, which is not among those scored."""
    if not (reference.source and reference.other_column) or any(
        each.source == reference.source for each in hypotheses
    ):
        return []
    return [f"{reference.source} gives only the reference. To score its own hypotheses too, name it twice."]


def check_alternatives(reference: SideSource | None, alternatives: Path | None) -> None:
    """Refuses `--alternatives` where they could not apply to the reference."""
    if alternatives is None:
        return
    if not alternatives.exists():
        raise InputError("no such file or folder.", alternatives)
    if isinstance(reference, Path) and reference.is_dir():
        count = sum(file.suffix.lower() == ".nlp" for file in reference.rglob("*"))
    else:
        count = isinstance(reference, Path) and reference.suffix.lower() == ".nlp"
    if not count:
        raise InputError("--alternatives needs a reference in Rev's .nlp format.")
    if count > 1 and not alternatives.is_dir():
        raise InputError("fits only one reference. Name the folder of .norm.json files.", alternatives)


def _refuse_turns_for_words(*sides: Side) -> None:
    """Refuses RTTM against a side that does not say who spoke when."""
    for side, other in (sides, sides[::-1]):
        if side.clips and as_transcript(side.clips[0].reference).has_only_turns:
            turns = (turn for text in other.texts for turn in stated_turns(as_transcript(text)))
            if (any(other.texts) or other is sides[0]) and not any(turn.speaker for turn in turns):
                problem = "is RTTM, which has no words to score, and the other side has no speakers' turns"
                raise InputError(f"{problem}. Compare it with RTTM, STM or SegLST.", side.source)


def _by_time(reference: Side, hypotheses: dict[str, Side], as_sclite: bool) -> Paired | None:
    """Pairs an STM or CTM reference by time. None if no hypothesis is of those formats."""
    from earmark.datasets.time_pairing import pair_by_time, pairs_alike_whole, unit_of_pairing

    units = {name: unit_of_pairing(reference, hypothesis) for name, hypothesis in hypotheses.items()}
    if "recording" in units.values() and not as_sclite:
        units |= {name: "recording" for name, own in hypotheses.items() if pairs_alike_whole(reference, own)}
    refuse_mixed_parts(units)
    if "recording" in units.values():
        return None
    clips, lined_up = pair_by_time(
        reference, list(hypotheses.values()), "segment" in units.values(), as_sclite
    )
    sides = (reference, *hypotheses.values())
    notes = [note for side in sides for note in side.notes + _unread(side, Side())]
    return Paired(clips, dict(zip(hypotheses, lined_up, strict=True)), notes, reference.notes)


def _hypothesis_targets(hypothesis: Side, reference: Side, notes: list[str]) -> list[int | None]:
    """For each clip of the hypothesis, the index of its reference."""
    if "position" not in (hypothesis.paired_by, reference.paired_by):
        return _targets(hypothesis, reference, notes, "reference")
    if len(hypothesis.clips) != len(reference.clips):
        counts = f"{len(reference.clips):,} in the reference, {len(hypothesis.clips):,} in the hypothesis"
        problem = f"Texts without ids pair by position, but their numbers differ: {counts}."
        raise InputError(problem + _advice_to_join(hypothesis, reference), hypothesis.source)
    return list(range(len(reference.clips)))


def _targets(
    texts: Side, among: Side, notes: list[str], kind: str, is_sample: bool = False
) -> list[int | None]:
    """Where each text belongs `among` the clips. An unknown id is an error; a stray file is left out."""
    notes += _unread(texts, among)
    if len(texts.clips) == len(among.clips) == 1 and (
        not is_sample or (texts.lines, texts.paths) == ([0], [texts.source])
    ):
        return [0]
    _refuse_whole_for_part(texts, among)
    targets = within_folders(texts, among, locate(texts, among))
    unknown = [index for index, target in enumerate(targets) if target is None]
    rows = [index for index in unknown if not texts.is_whole_file(index)]
    # A corpus's references may be given with some of its recordings, so long as none goes without.
    may_have_more = is_sample or (kind == "recording" and len(targets) - len(unknown) == len(among.clips))
    if unknown and (len(unknown) == len(targets) or (rows and not may_have_more)):
        index = (rows or unknown)[0]
        examples = some([clip.id for clip in among.clips])
        problem = f"unknown id '{texts.clips[index].id}': no {kind} has it. The ids there are {examples}."
        raise texts.error(problem + _advice_to_join(texts, among), index)
    if rows:
        notes.append(
            f"No {kind} for these ids, which are left out: {some([texts.clips[i].id for i in rows])}."
        )
    if texts.source and (strays := [texts.paths[index] for index in unknown if texts.is_whole_file(index)]):
        notes += left_out(strays, texts.source, f"as no {kind} has their name")
    return targets


def _advice_to_join(*sides: Side) -> str:
    """Names the flag that joins one side's rows, where it would."""
    fits = all(side.paths for side in sides) and any(
        may_be_one_recording(*two) for two in (sides, sides[::-1])
    )
    return " If the rows are parts of one recording, add --whole-recordings." if fits else ""


def _refuse_whole_for_part(texts: Side, among: Side) -> None:
    """Refuses a whole recording's text for its first clip, which has the same name."""
    wholes = [index for index in range(len(texts.clips)) if texts.stretches or texts.is_whole_file(index)]
    pieces = Counter(clip.recording for clip in among.clips) if wholes else {}
    given_in_pieces = {texts.clips[index].id.rpartition("@")[0] for index in wholes}
    for index in wholes:
        name = texts.clips[index].id
        if pieces.get(name, 0) > 1 and name not in given_in_pieces:
            problem = f"covers all of '{name}', which is in several clips. Give a text for each clip."
            raise texts.error(problem, index)


def _unread(texts: Side, other: Side) -> list[str]:
    """Notes a folder's unreadable files, or raises if the other side names one or it may hold rows."""
    if not texts.unread or not texts.source:
        return []
    names = {clip.id.rpartition("/")[2].casefold() for clip in other.clips}
    names |= {default_id(file.name).casefold() for file in other.unread if file.suffix != ".json"}
    kinds = {path.suffix for path in texts.paths}
    for file, error in texts.unread.items():
        if default_id(file.name).casefold() in names or (file.suffix in kinds and any(texts.lines)):
            raise error
    return left_out(list(texts.unread), texts.source, "as not transcripts")


def _ignored_stretches(reference: Side, reading: ReadingConfig) -> list[str]:
    """Refuses an STM whose ignored stretches cannot be left out, unless the user accepts that."""
    if not (ignored := [stretch for stretch in reference.stretches if stretch.ignored]):
        return []
    if not reading.whole_recordings:
        problem = "marks stretches to be ignored, which only hypotheses in CTM allow."
        fix = "Add --whole-recordings to count the words heard in them as insertions."
        raise InputError(f"{problem} {fix}", ignored[0].path, ignored[0].line)
    return [f"Words heard in the reference's {len(ignored):,} ignored stretches count as insertions."]


def _without_unreferenced(paired: Paired) -> Paired:
    kept = [index for index, clip in enumerate(paired.clips) if clip.reference is not None]
    if len(kept) == len(paired.clips):
        return paired
    if not kept:
        raise InputError("No row of the reference has a `text`.")
    bare = [clip.id for clip in paired.clips if clip.reference is None]
    lined_up = {name: [texts[index] for index in kept] for name, texts in paired.hypotheses.items()}
    notes = [*paired.notes, f"Left out, as they have no reference text: {some(bare)}."]
    seconds = {name: [times[index] for index in kept] for name, times in paired.seconds.items()}
    return Paired([paired.clips[index] for index in kept], lined_up, notes, paired.reference_notes, seconds)
