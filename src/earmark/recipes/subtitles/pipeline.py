"""`pipeline=subtitles`, around any back end."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import asdict, dataclass, replace

import msgspec

from earmark.audio.sound import Sound
from earmark.backends.model import resolve_model
from earmark.backends.operations import DetectLanguage, Transcribe, TranscribeEach, TranscriptsByLanguage
from earmark.config.schema import Config
from earmark.config.system_spec import SystemSpec, option_names
from earmark.errors import InputError
from earmark.recipes.base import Recipe, Recognition, Runner, together
from earmark.recipes.pieces import (
    SHORTEST_TRUNCATED,
    SPLIT_SHARE,
    find_pieces,
    join_texts,
    placed,
    transcribe_in_pieces,
)
from earmark.recipes.speech_regions import silero_model, speech_regions
from earmark.recipes.subtitles.denoising import denoised, denoiser_model
from earmark.recipes.subtitles.gates import Gates, Route, silences
from earmark.recipes.subtitles.options import (
    WINDOW_SECONDS,
    SubtitleOptions,
    resolve_detector,
    take_subtitle_options,
)
from earmark.recipes.subtitles.trace import PipelineTrace, Region
from earmark.records import GateChange
from earmark.scoring.normalizers.scripts import language_code
from earmark.transcript import Seconds, Segment, Span, Transcript

_SHORTEST_AUDITED_SILENCE: Seconds = 1.0


@dataclass(frozen=True)
class _Plan:
    clean: Sound
    gates: Gates
    routes: list[Route]
    changes: list[GateChange]


class SubtitlePipeline(Recipe):
    def __init__(self, spec: SystemSpec, config: Config) -> None:
        self.options, spec = take_subtitle_options(spec)
        self.model = resolve_model(spec, config.models, also_known=option_names(SubtitleOptions))
        language = self.options.language or config.language
        self._main_tag = None if language == "auto" else language
        if self._main_tag:
            self.model.backend.check_language(self._main_tag)
        if not self.model.traits.takes_language:
            self.options = replace(self.options, both_ways=None)  # Its two readings would be one.
        self._vad, self._denoiser = silero_model(), denoiser_model()
        self._detector = resolve_detector(self.options.detector, spec, config)
        self.helpers = [self._detector, self._vad, self._denoiser]
        self.settings = {
            "pipeline": "subtitles",
            **asdict(self.options),
            "language": self._main_tag,
            "languages": self.options.languages and list(self.options.languages),
            "detector": self._detector.label,
        }

    async def transcribe(self, runner: Runner, sound: Sound) -> Recognition:
        plan = await self._plan(runner, sound)
        routes = [route for route in plan.routes if route.language]
        hearings = await together(self._hear(runner, plan, route) for route in routes)
        kept, changes = [], list(plan.changes)
        for route, hearing in zip(routes, hearings, strict=True):
            segments, more = _gated(plan.gates, route, hearing)
            kept += segments
            changes += more
        written = [each for hearing in hearings for each in hearing.transcripts if each.text.strip()]
        trace = PipelineTrace(
            plan.gates.main,
            tuple(route.region for route in plan.routes),
            any(map(_has_logprobs, written)) if written else None,
            any(each.timed_segments for each in written) if written else None,
        )
        return Recognition(
            Transcript(
                join_texts([each.text for each in kept]),
                tuple(kept),
                plan.gates.main if kept else None,
                split_speakers=len(routes) > 1 and any(each.speaker for each in kept),
            ),
            tuple(sorted(changes, key=lambda change: change.start)),
            msgspec.to_builtins(trace),
        )

    async def denoised(self, runner: Runner, sound: Sound) -> Sound:
        limit = self.options.denoise
        return sound if limit is None else await denoised(runner, self._denoiser, sound, limit)

    @property
    def listening(self) -> Hashable:
        """Equal for pipelines that find the same regions, languages and denoised audio."""
        return self._detector.key, self.options.denoise, self.options.vad, self.options.region_rules

    @property
    def is_own_detector(self) -> bool:
        """Then recognition gives the denoised audio's languages with no further encoding."""
        return self._reads_many_ways and self.model.checkpoint.revision == self._detector.checkpoint.revision

    async def languages_when_denoised(self, runner: Runner, sound: Sound) -> list[str]:
        """What the detector would have made of each region, had it heard the denoised audio."""
        plan = await self._plan(runner, sound)

        async def language(route: Route) -> str:
            span = route.region.start, route.region.end
            if self.is_own_detector and route.language:
                return _likeliest((await self._hear(runner, plan, route)).shares)[0]
            return (await self._detect(runner, plan.clean, span)).language

        return await together(map(language, plan.routes))

    async def undone(self, runner: Runner, sound: Sound) -> list[GateChange]:
        """The changes made before decoding, each with the text that the model writes without it."""
        plan = await self._plan(runner, sound)
        routes = {route.change: route for route in plan.routes if route.change and route.language}

        async def with_text(change: GateChange) -> GateChange:
            language, audio = change.language or plan.gates.main, plan.clean.cut(change.start, change.end)
            if not self._can_hear(language) or (
                change.gate == "vad" and audio.duration < _SHORTEST_AUDITED_SILENCE
            ):
                return change
            if change in routes and self._reads_many_ways:
                transcript = (await self._hear(runner, plan, routes[change])).transcripts[-1]
            else:
                transcript = await self._read(runner, audio, language)
            return msgspec.structs.replace(change, text=transcript.text)

        return await together(map(with_text, plan.changes))

    async def _plan(self, runner: Runner, sound: Sound) -> _Plan:
        """All that the helpers do. Its steps are the same for every system with the same helpers."""
        if self.options.vad is None:
            spans = await find_pieces(runner, sound, WINDOW_SECONDS)
        else:
            spans = await speech_regions(runner, self._vad, sound, self.options.region_rules)
        regions = await together(self._detect(runner, sound, span) for span in spans)
        clean = await self.denoised(runner, sound)
        gates = Gates(
            self.options, language_code(self._main_tag) or self._most_spoken(regions), self._can_hear
        )
        routes = gates.routes(regions)
        changes = [*silences(regions, sound.duration), *(route.change for route in routes if route.change)]
        return _Plan(clean, gates, routes, changes)

    async def _detect(self, runner: Runner, sound: Sound, span: Span) -> Region:
        shares = await runner.step(self._detector, DetectLanguage(), sound.cut(*span))
        return Region(*span, *_likeliest(shares))

    def _most_spoken(self, regions: Sequence[Region]) -> str:
        seconds: dict[str, Seconds] = defaultdict(float)
        for region in regions:
            seconds[region.language] += region.duration * region.probability
        return max(filter(self._can_hear, seconds), key=seconds.__getitem__, default="en")

    def _can_hear(self, language: str) -> bool:
        try:
            self.model.backend.check_language(language)
        except InputError:
            return False
        return True

    @property
    def _reads_many_ways(self) -> bool:
        """Earmark's own engine decodes one encoding in several languages."""
        return self.model.kind == "whisper"

    async def _hear(self, runner: Runner, plan: _Plan, route: Route) -> TranscriptsByLanguage:
        """In the route's language, and in a second one where a gate needs that or has overruled it."""
        region, gates = route.region, plan.gates
        assert route.language
        audio = plan.clean.cut(region.start, region.end)
        both_ways = self.options.both_ways is not None and gates.is_doubtful(route)
        if not self._reads_many_ways:
            first = await self._read(runner, audio, route.language)
            again = both_ways and (self.model.traits.logprobs or _has_logprobs(first))
            return TranscriptsByLanguage(
                [first, await self._read(runner, audio, gates.main)] if again else [first]
            )
        second = gates.main if both_ways else region.language
        languages = list(dict.fromkeys([route.language, *filter(self._can_hear, [second])]))
        operation = TranscribeEach(languages, self.options.word_times or None)
        hearing = await runner.step(self.model, operation, audio)
        if hearing.transcripts[0].truncated and audio.duration > SHORTEST_TRUNCATED:
            hearing.transcripts[0] = await self._read(
                runner, audio, route.language, SPLIT_SHARE * audio.duration
            )
        return hearing

    async def _read(
        self, runner: Runner, audio: Sound, language: str, max_seconds: Seconds | None = None
    ) -> Transcript:
        """The main language goes to the back end as the user wrote it, region and all."""
        tag = self._main_tag if language == language_code(self._main_tag) else language
        operation = Transcribe(tag, self.options.word_times or None)
        return await transcribe_in_pieces(runner, self.model, operation, audio, max_seconds)


def _gated(
    gates: Gates, route: Route, hearing: TranscriptsByLanguage
) -> tuple[list[Segment], list[GateChange]]:
    first = hearing.transcripts[0]
    segments: Sequence[Segment] = _placed(first, route.region, route.language)
    kept, changes = [], []
    if gates.is_doubtful(route) and len(hearing.transcripts) > 1:
        main = _placed(hearing.transcripts[1], route.region, gates.main)
        segments, change = gates.better_way(route.region, segments, main)
        changes += [change] if change else []
    for segment in segments:
        passed, more = gates.sift(segment, is_timed=any(each.timed_segments for each in hearing.transcripts))
        kept += [passed] if passed else []
        changes += more
    return kept, changes


def _placed(transcript: Transcript, region: Region, language: str | None) -> list[Segment]:
    """On the recording's clock and within the region. Text without times takes the whole region."""
    return [
        replace(
            each,
            text=each.text.strip(),
            start=min(each.start, region.duration),
            end=min(each.end, region.duration),
            language=language,
            # Each region is a request of its own, and a label holds only within one.
            speaker=each.speaker and f"{region.start:g}s.{each.speaker}",
        ).shifted(region.start)
        for each in placed(transcript, (0.0, region.duration))
        if each.text.strip()
    ]


def _has_logprobs(transcript: Transcript) -> bool:
    return any(segment.avg_logprob is not None for segment in transcript.segments)


def _likeliest(shares: dict[str, float]) -> tuple[str, float]:
    return max(shares.items(), key=lambda pair: pair[1])
