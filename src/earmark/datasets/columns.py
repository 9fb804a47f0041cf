"""The names that manifests and tables give to the fields that Earmark reads."""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

_REFERENCES = "reference ref reference_text ref_text ground_truth truth"
# Earlier names win. Letter case, spaces, hyphens and underscores do not matter.
_NAMES = {
    "id": "id utt_id utterance_id clip_id segment_id audio_id sample_id file_id utt uid key",
    "audio": "audio_filepath audio_path audio_file audio_filename audio wav wav_path wav_filename "
    "file_path file_name path file datei dateiname fichier archivo arquivo файл "
    "파일 파일명 ファイル名 文件名",
    "text": f"text {_REFERENCES} sentence transcript "
    "transcription normalized_text target transkript transkription texte texto testo transcripción "
    "transcripcion transcrição текст 텍스트 전사 テキスト 文本",
    "hypothesis": "pred_text hypothesis hyp hypothesis_text hyp_text prediction predicted_text pred "
    "predicted asr_text asr_output recognized_text",
    "offset": "offset start start_time start_timestamp begin begin_time",
    "end": "end end_time end_timestamp stop stop_time",
    "duration": "duration",
    "speaker": "speaker speaker_id client_id spk spk_id speaker_name",
    "language": "language lang locale language_code source_lang",
    "recording": "recording recording_id",
}
_WITH_UNIT = re.compile(
    r"(?i)((?:offset|start|begin|end|stop|duration)(?:[\s_-]?time)?)"
    r"(?:[\s_(\[-]+s|[\s_(\[-]*(?:secs?|seconds|(?P<milli>ms|millis|milliseconds)))[)\]]?"
)


class Columns(NamedTuple):
    """Each field's name as the file spells it, or an empty string."""

    id: str
    audio: str
    text: str
    hypothesis: str
    offset: str
    end: str
    duration: str
    speaker: str
    language: str
    recording: str

    @property
    def has_content(self) -> bool:
        return bool(self.audio or self.text or self.hypothesis)


@lru_cache(maxsize=256)
def columns_of(names: tuple[str, ...]) -> Columns:
    """Which of these names holds each field."""
    spelled = {_squeezed(name): name for name in reversed(names)}

    def first(aliases: str) -> str:
        return next((spelled[key] for key in _keys(aliases) if key in spelled), "")

    columns = Columns(**{field: first(aliases) for field, aliases in _NAMES.items()})
    # Beside a column that calls itself the reference, a transcript is what a system wrote.
    if not columns.hypothesis and names_a_reference(columns.text):
        return columns._replace(hypothesis=first("transcript transcription"))
    return columns


def column_named(wanted: str | None, names: Iterable[str]) -> str | None:
    """The column that the user means, as the file spells it."""
    return next((name for name in names if _squeezed(name) == _squeezed(wanted)), None) if wanted else None


def names_a_reference(name: str) -> bool:
    """Whether a column of this name calls itself the reference, as `ground_truth` does."""
    return _squeezed(name) in _keys(_REFERENCES)


@lru_cache(maxsize=256)
def units_in_a_second(name: str) -> int:
    """What a time in the column of this name is divided by: `start_ms` is in milliseconds."""
    match = _WITH_UNIT.fullmatch(name)
    return 1000 if match and match["milli"] else 1


@cache
def _keys(aliases: str) -> tuple[str, ...]:
    return tuple(map(_squeezed, aliases.split()))


def _squeezed(name: str) -> str:
    timed = _WITH_UNIT.fullmatch(name)
    return re.sub(r"[\s_-]+", "", (timed[1] if timed else name).casefold())
