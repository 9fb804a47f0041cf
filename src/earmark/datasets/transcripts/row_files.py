"""Transcripts in JSON, JSON Lines, CSV and TSV."""

import re
from pathlib import Path
from typing import Any

from earmark.datasets.columns import columns_of
from earmark.datasets.dataset import Role, Transcripts
from earmark.datasets.json_files import decode, document_rows, is_json_lines, json_rows
from earmark.datasets.manifests import read_transcript_rows
from earmark.datasets.row_fields import with_numbers
from earmark.datasets.tables import table_rows
from earmark.datasets.transcripts.vendor_json import read_vendor_json
from earmark.errors import InputError
from earmark.text_files import read_text

_COMPLAINT = re.compile(r"(?i)err(?:ors?)?(?:_?(?:code|msg|message|type))?|message|detail")
_BESIDE_IT = re.compile(
    r"(?i)(?:status_?)?code|status|type|title|category|reason|details|request_?id|timestamp"
)


def read_json(path: Path, role: Role) -> Transcripts:
    if is_json_lines(path):
        return read_transcript_rows(json_rows(path), path, role)
    text = read_text(path)
    document = decode(text, path)
    if not role.is_reference and _is_failure(document):
        return Transcripts.whole(path, None, [f"{path.name} holds a service's error, not a transcript."])
    if (said := read_vendor_json(document, path)) is not None:
        return Transcripts.whole(path, said)
    if _is_failure(document):
        raise InputError("holds a service's error, not a transcript.", path)
    return read_transcript_rows(document_rows(document, text, path), path, role)


def _is_failure(document: Any) -> bool:
    """An object of id to text may have the id `error`, but it has other ids too."""
    if not isinstance(document, dict) or len(document) > 200:
        return False
    columns = columns_of(tuple(document))
    if document.get(columns.text) or columns.hypothesis or columns.audio:
        return False
    said = [key for key, value in document.items() if value and not _BESIDE_IT.fullmatch(key)]
    has_failed = str(document.get("status")).lower() in ("error", "failed")
    return has_failed or (bool(said) and all(map(_COMPLAINT.fullmatch, said)))


def read_table(path: Path, role: Role) -> Transcripts:
    notes: list[str] = []
    found = read_transcript_rows(table_rows(path, notes), path, role)
    with_numbers(found.rows or found).notes += notes
    return found
