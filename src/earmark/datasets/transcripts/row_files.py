"""Transcripts in JSON, JSON Lines and tables."""

import re
from itertools import chain, islice

from earmark.datasets.columns import columns_of
from earmark.datasets.dataset import Side
from earmark.datasets.input_file import InputFile
from earmark.datasets.json_files import as_row
from earmark.datasets.row_fields import with_numbers
from earmark.datasets.tables import table_of
from earmark.datasets.transcripts.plain_text import read_prose, with_ids_weighed
from earmark.datasets.transcripts.rows import read_transcript_rows
from earmark.datasets.transcripts.tab_lists import read_tab_list
from earmark.errors import InputError

_EXCELS_ERROR = "#NAME?"
"""What is saved in place of a text that starts with a dash."""
_IN_PROSE = re.compile(r"[^\s,;]+[,;] |\d+[.)]\t")


def read_json(file: InputFile) -> Side:
    """Reads JSON Lines, a list of rows, or an object of id to text or with one list of rows in it."""
    members = (
        file.json if isinstance(file.json, dict) and not columns_of(tuple(file.json)).has_content else {}
    )
    lists = [name for name, own in members.items() if isinstance(own, list) and own and type(own[0]) is dict]
    if len(lists) != 1:
        return read_transcript_rows(file.json_rows(), file.path, file.options)
    rows = members[lists[0]]
    if not file.options.text_column:  # They may be rival guesses, or stand beside the transcript.
        problem = f"is the reply of no known service. Its `{lists[0]}` have the fields: {', '.join(rows[0])}."
        fix = f"If they are the transcript, name their text with {file.options.flag('column')}."
        raise InputError(f"{problem} {fix}", file.path)
    found = read_transcript_rows(((0, as_row(row, file.path, 0)) for row in rows), file.path, file.options)
    # A reply is of one recording, so a first field of numbers only counts or times its parts.
    found.are_segments = len(found.clips) > 1 and all(clip.id.isdecimal() for clip in found.clips)
    return found


def read_table(file: InputFile) -> Side:
    """Reads CSV, TSV, a workbook, or a text file that holds a table."""
    rows, separator, unsure_header = table_of(file)
    first = list(islice(rows, 1))
    found = (read_tab_list(file, first[0]) if first else None) or with_numbers(
        read_transcript_rows(chain(first, rows), file.path, file.options), separator
    )
    found.unsure_header = unsure_header
    if _EXCELS_ERROR in (texts := found.texts) and not file.options.format:
        problem = f"has {_EXCELS_ERROR} for its text, as Excel took it for a formula."
        fix = f"Type it again, or add {file.options.flag('format')} table to score that."
        raise found.error(f"{problem} {fix}", texts.index(_EXCELS_ERROR))
    # A comma follows spoken words too, and word processors put a tab after the number in a list.
    if file.suffix in (".csv", ".tsv", ".xlsx") or file.options.format or not _IN_PROSE.match(file.head[-1]):
        return found
    return with_ids_weighed(found, file) or read_prose(file)
