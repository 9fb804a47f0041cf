"""Writes report.html: one file that holds its styles, scripts, data and audio, and asks for nothing else."""

from collections.abc import Iterator, Sequence
from itertools import chain, zip_longest
from typing import Any

import msgspec
from markupsafe import Markup

from earmark.analysis.cost.hosting import HOURS_A_MONTH
from earmark.analysis.entity_mistakes import Mistakes
from earmark.analysis.evaluation import Evaluation
from earmark.analysis.findings import Findings
from earmark.rendering import figures
from earmark.rendering.blocks import SYSTEM_COLOURS, Section
from earmark.rendering.html import playback
from earmark.rendering.html.explorer import Explorer
from earmark.rendering.html.frame import write_html
from earmark.rendering.html.privacy import Redact, redacted, redactor
from earmark.rendering.html.questions import Questions
from earmark.rendering.html.replay import Replays
from earmark.rendering.html.timeline import Timelines
from earmark.rendering.sections.cost import contenders_on_cost, shown_hours
from earmark.runfolder.folder import OutputFolder

_STYLES = "theme page charts explorer turns listening replay print".split()
_SCRIPTS = (
    "dom player hosting costs cost_figures alignment search turns explorer stopping answers span_question "
    "stretch_question listening replay theme page"
).split()


def write_page(
    folder: OutputFolder,
    findings: Findings,
    evaluation: Evaluation,
    sections: Sequence[Section],
    mistakes: Mistakes,
) -> None:
    settings, redact = evaluation.config.report, redactor(evaluation.names)
    timelines = Timelines(evaluation)
    explorer = Explorer(evaluation, timelines, mistakes)
    questions = Questions(evaluation, timelines)
    replays = Replays(evaluation)
    audio = playback.Playback()
    if settings.audio and any(clip.digest for clip in evaluation.clips):
        needed = zip_longest(questions.moments(), explorer.moments(), replays.moments())
        moments = filter(None, chain.from_iterable(needed))
        room, cache = settings.embed_mb * 1e6, evaluation.config.execution.cache
        audio = playback.write_playback(folder, evaluation.clips, moments, room, cache)
    data = {
        "systems": list(map(redact, evaluation.names)),
        "folder": folder.path.resolve().name,
        "explorer": explorer.payload(audio.audible, redact),
        "listening": questions.payload(redact) if questions else None,
        "replay": replays.payload(redact),
        "costs": _costs(findings, evaluation, redact),
        "audio": {
            "folder": playback.FOLDER,
            "piece": playback.PIECE_SECONDS,
            "overlap": playback.OVERLAP_SECONDS,
            "embedded": list(audio.embedded),
            "beside": audio.beside,
        },
    }
    write_html(
        folder.stage("report.html"),
        "page.html",
        redact,
        _STYLES,
        _SCRIPTS,
        bool(audio.beside),
        sections=[section for section in sections if section.name != "transcripts"],
        plot=settings.plot,
        created=evaluation.record.created[:10],
        facts=_facts(evaluation),
        agreement=evaluation.basis == "agreement",
        data=data,
        data_json=_script_json(data),
        audio=audio,
        audio_notes=list(_audio_notes(audio)),
    )


def _script_json(value: object) -> Markup:
    """Encodes JSON with every `<` escaped, so that no text in it can end its script element."""
    return Markup(msgspec.json.encode(value).decode().replace("<", "\\u003c"))


def _facts(evaluation: Evaluation) -> list[str]:
    seconds = sum(clip.duration or 0 for clip in evaluation.clips)
    counts = [
        figures.counted(len(evaluation.names), "system"),
        figures.counted(len(evaluation.clips), "clip"),
    ]
    return [*counts, f"{figures.duration(seconds)} of audio"] if seconds else counts


def _costs(findings: Findings, evaluation: Evaluation, redact: Redact) -> dict[str, Any] | None:
    costs, config = findings.costs, evaluation.config
    systems = [each for each in costs.systems if each.usd_per_hour is not None]
    if not systems:
        return None
    return {
        "systems": redacted(systems, redact),
        "colours": SYSTEM_COLOURS,
        "hoursAMonth": HOURS_A_MONTH,
        "hours": shown_hours(findings),
        "contenders": list(map(redact, contenders_on_cost(findings))),
        "sentences": list(map(redact, findings.decision.cost_sentences)),
        "utilisation": costs.utilisation,
        "fixed": costs.fixed_monthly,
        "reserved": bool(costs.reserved),
        "gpuSpeed": config.cost.gpu_speed,
    }


def _audio_notes(audio: playback.Playback) -> Iterator[str]:
    if audio.beside:
        yield f"Some audio lies in the folder '{playback.FOLDER}'. Keep it beside this page."
    if audio.limited:
        yield (
            f"Audio is limited to {playback.MAX_HOURS} hours or {playback.MAX_PIECES:,} clips: "
            "those that matter most."
        )
    if audio.lost:
        yield f"No playback for {figures.counted(audio.lost, 'recording')}: moved or changed since the run."
