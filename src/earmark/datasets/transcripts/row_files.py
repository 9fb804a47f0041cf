"""Transcripts in JSON, JSON Lines, CSV and TSV."""

from pathlib import Path

from earmark.datasets.dataset import Role, Transcripts
from earmark.datasets.json_files import decode, document_rows, is_json_lines, json_rows
from earmark.datasets.manifests import read_transcript_rows, with_numbers
from earmark.datasets.tables import table_rows
from earmark.datasets.transcripts.vendor_json import read_vendor_json
from earmark.text_files import read_text


def read_json(path: Path, role: Role) -> Transcripts:
    if is_json_lines(path):
        return read_transcript_rows(json_rows(path), path, role)
    text = read_text(path)
    document = decode(text, path)
    if (said := read_vendor_json(document, path)) is not None:
        return Transcripts.whole(path, said)
    return read_transcript_rows(document_rows(document, text, path), path, role)


def read_table(path: Path, role: Role) -> Transcripts:
    notes: list[str] = []
    found = with_numbers(read_transcript_rows(table_rows(path, notes), path, role))
    found.notes += notes
    return found
