"""What `transcribe` writes."""

from typing import Annotated

from earmark.config.fields import ConfigSection, setting


class TranscribeConfig(ConfigSection, frozen=True):
    format: Annotated[
        tuple[str, ...], setting("txt, md, srt, vtt or json; several may be joined by commas.", commas=True)
    ] = ("txt", "md", "srt", "vtt", "json")
    line_width: Annotated[
        int,
        setting("Columns in a line of subtitles. A Chinese, Japanese or Korean character takes two.", ge=10),
    ] = 42
