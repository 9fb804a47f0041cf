"""`earmark.transcribe`: transcripts and subtitles as files."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any, Literal, overload

from earmark.analysis.finding import Finding
from earmark.api.planning import DryRun, Inputs, load_dataset, open_workbench
from earmark.api.result import Result
from earmark.config.load import load_config
from earmark.config.transcribe import TranscribeConfig
from earmark.datasets.dataset import some
from earmark.errors import InputError, did_you_mean
from earmark.execution.attempts import Plan, execute_plan
from earmark.execution.pipeline_extras import check_keep_audio, denoised_files, export_denoised
from earmark.execution.preflight import approve, rehearse_plan, review_stored_steps
from earmark.execution.speaker_checks import with_speaker_sources
from earmark.execution.workbench import Workbench
from earmark.recipes.system import System, build_systems
from earmark.records import Attempt, Clip, Status
from earmark.rendering.blocks import Block, Bullets, Paragraph, Section
from earmark.rendering.figures import counted
from earmark.rendering.transcript_formats import writers
from earmark.runfolder.file_names import file_names
from earmark.runfolder.folder import OutputFolder
from earmark.transcript import Seconds, as_transcript

_DEFAULT_OUTPUT = "transcripts"
_LISTED = 10


class Transcribed(Finding, frozen=True):
    """The outcome for one system and recording, with the files that were written."""

    system: str
    id: str
    status: Status
    reason: str | None
    text: str | None
    language: str | None
    audio_seconds: Seconds | None
    files: list[str]


class TranscriptionReport(Finding, Result, frozen=True):
    """What `transcribe` returns: each transcript, and where it was written."""

    transcripts: list[Transcribed]
    """Listed system by system, in the clips' order."""
    folder: str
    notes: list[str]

    @property
    def exit_status(self) -> int:
        return int(any(each.status != "ok" for each in self.transcripts))

    def sections(self) -> Sequence[Section]:
        files = [file for each in self.transcripts for file in each.files]
        unfinished = [
            f"{each.id}, {each.system}: {each.status}: {each.reason}"
            for each in self.transcripts
            if each.status != "ok"
        ]
        blocks: list[Block] = [Bullets(_first(lines)) for lines in (files, unfinished, self.notes) if lines]
        lead = f"Wrote {counted(len(files), 'file')} to '{self.folder}'."
        if unfinished:
            lead += f" {counted(len(unfinished), 'transcript')} did not finish; the same command tries again."
        return [Section("transcripts", "Transcripts", [*blocks, Paragraph(lead, "lead")])]


def _first(lines: list[str]) -> list[str]:
    return lines if len(lines) <= _LISTED else [*lines[:_LISTED], f"and {len(lines) - _LISTED:,} more"]


@overload
def transcribe(
    inputs: Inputs = (), systems: str | Sequence[str] = (), *, dry_run: Literal[True], **settings: Any
) -> DryRun: ...
@overload
def transcribe(
    inputs: Inputs = (), systems: str | Sequence[str] = (), **settings: Any
) -> TranscriptionReport: ...
def transcribe(
    inputs: Inputs = (),
    systems: str | Sequence[str] = (),
    *,
    config: str | Path | None = None,
    overrides: Sequence[str] = (),
    **settings: Any,
) -> TranscriptionReport | DryRun:
    """Transcribe recordings, and write each as `CLIP.srt` and so on, in a folder per system if several.

    Args:
        inputs: Recordings, folders of them, or manifests.
        systems: Each is `[name=]backend:model[?option=value&...]`.
        config: A YAML file of settings.
        overrides: Settings written as `key.path=value`.
        **settings: The flags of `earmark transcribe` as keywords, such as `format=` or `output=`.

    >>> import earmark
    >>> earmark.transcribe("talk.mp4", "whisper:base", format="srt").transcripts[0].files  # doctest: +SKIP
    """
    resolved = load_config(
        "transcribe", {"inputs": inputs, "systems": systems, **settings}, config, overrides
    )
    if not resolved.systems:
        raise InputError("no system. Name one, as in -s whisper:base.")
    formats = _formats(resolved.transcribe)
    chosen = build_systems(resolved.systems, resolved)
    check_keep_audio(resolved, chosen)
    clips = load_dataset(resolved).clips
    stems = _stems(chosen, clips)
    names = [f"{stem}.{suffix}" for stem in stems.values() for suffix in formats]
    if resolved.pipeline.keep_audio:
        names += [name for name, _, _ in denoised_files(chosen, clips)]
    with ExitStack() as opened:
        path = Path(resolved.output or _DEFAULT_OUTPUT)
        folder = None if resolved.execution.dry_run else opened.enter_context(OutputFolder(path, names))
        bench = opened.enter_context(open_workbench(resolved))
        plan = with_speaker_sources(bench, Plan(chosen, bench.media.inspect(clips)))
        bench.prepare(plan.models)
        return bench.run(_write_transcripts(bench, plan, folder, stems, formats))


def _formats(config: TranscribeConfig) -> dict[str, Callable[[Attempt], str]]:
    """Returns the writer of each format that is asked for, by its suffix."""
    known = writers(config.line_width)
    formats = [each.strip().lower().lstrip(".") for each in config.format]
    for each in formats or [""]:
        if each not in known:
            raise InputError(f"there is no format '{each}'. {did_you_mean(each, known)}")
    return {each: known[each] for each in formats}


def _stems(systems: Sequence[System], clips: Sequence[Clip]) -> dict[tuple[str, str], str]:
    """Returns the file name for each system and clip, less its suffix."""
    files = dict(zip((clip.id for clip in clips), file_names(clip.id for clip in clips), strict=True))
    return {
        (system.name, clip): f"{folder}/{file}" if len(systems) > 1 else file
        for system, folder in zip(systems, file_names(each.name for each in systems), strict=True)
        for clip, file in files.items()
    }


async def _write_transcripts(
    bench: Workbench,
    plan: Plan,
    folder: OutputFolder | None,
    stems: dict[tuple[str, str], str],
    formats: dict[str, Callable[[Attempt], str]],
) -> TranscriptionReport | DryRun:
    await review_stored_steps(bench, plan)
    estimate = approve(bench, plan, await rehearse_plan(bench, plan))
    if folder is None:
        return DryRun.of(estimate)
    done: dict[tuple[str, str], Transcribed] = {}
    untimed: set[str] = set()
    split: set[str] = set()
    dropped: dict[str, Counter[str]] = defaultdict(Counter)
    clips = {clip.id: clip for clip in plan.clips}

    def keep(attempt: Attempt) -> None:
        key, is_ok = (attempt.system, attempt.clip), attempt.status == "ok"
        transcript = as_transcript(attempt.transcript)
        names = {suffix: f"{stems[key]}.{suffix}" for suffix in formats if is_ok}
        for suffix, name in names.items():
            folder.set_source(stems[key], bench.media.sound(clips[attempt.clip]).key)
            folder.write(name, formats[suffix](attempt))
        if transcript.text and not transcript.timed_segments and list(formats) != ["txt"]:
            untimed.add(attempt.system)
        if transcript.split_speakers:
            split.add(attempt.clip)
        for change in attempt.changes:
            if change.action == "dropped" and change.gate != "vad":
                dropped[attempt.system][change.gate] += 1
        done[key] = Transcribed(
            *key,
            attempt.status,
            attempt.reason,
            transcript.text if is_ok else None,
            transcript.language,
            attempt.audio_seconds,
            [str(folder.path / name) for name in names.values()],
        )

    await execute_plan(bench, plan, keep)
    await export_denoised(bench, plan, folder)
    guessed = [
        f"{name} gave no times, so its text is spread evenly. For real times add the option "
        "word_times=true, or pipeline=subtitles."
        for name in sorted(untimed)
    ]
    parted = [f"{some(sorted(split))} went in pieces, so one person may have several labels."] * bool(split)
    kept = [f"The denoised audio is in '{folder.path / 'denoised'}'."] * bench.config.pipeline.keep_audio
    gated = [_dropped_note(name, dropped[name]) for name in sorted(dropped)]
    notes = [*bench.media.notes, *gated, *guessed, *parted, *kept, *folder.commit(replace_all=False)]
    return TranscriptionReport([done[key] for key in stems], str(folder.path), notes)


def _dropped_note(system: str, by_gate: Counter[str]) -> str:
    """Says how much doubtful speech a pipeline left out, and how to see it or keep it."""
    options = "&".join(f"{gate}=off" for gate in by_gate)
    return (
        f"{system} left out {counted(by_gate.total(), 'segment')} as doubtful. --format json lists them "
        f"under `changes`. To switch those gates off, add {options} to the system."
    )
