"""CSV and TSV files as people save them: any separator, a title above the header, empty rows."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from earmark.datasets.columns import column_named, columns_of
from earmark.datasets.dataset import NumberedRow, some
from earmark.datasets.ids import MEDIA_SUFFIX
from earmark.datasets.input_file import InputFile
from earmark.datasets.times import parse_seconds
from earmark.datasets.transcripts.speaker_labels import NUMBERED, is_name
from earmark.errors import InputError
from earmark.text_files import MAX_WHOLE_BYTES

if TYPE_CHECKING:
    from earmark.datasets.workbooks import Sheet

Cells: TypeAlias = tuple[int, list[str]]

_SEPARATORS = "\t;,|"
_HEAD_LINES = 30
_MAX_CELL_LINES = 5_000
_TOTALS = ("total", "total:", "totals", "grand total")
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')
_NAMES_IDS = re.compile(r"(?i)(?:\b|_)(?:id|name|clip|file|utterance|index|sample|nr|number)\b|^no\.|^#")
_DECIMAL_COMMA = re.compile(r"-?\d+,\d+")

# One cell may hold the transcript of a whole meeting.
csv.field_size_limit(MAX_WHOLE_BYTES)


class ReadTable(NamedTuple):
    """A table's rows, and what its reader learned on the way."""

    rows: Iterator[NumberedRow]
    separator: str = ","
    unsure_header: InputError | None = None
    """Why the first row, which is read as a clip, may be a header of unknown names."""


def table_of(file: InputFile, needs_key: bool = False) -> ReadTable:
    """The rows below the header. A table with no header is taken as ids and texts.

    With `needs_key`, the header is the first line that names a column to join by, and there are no rows
    without one.
    """
    if file.suffix != ".xlsx":
        return _table(file.lines(), file, needs_key)
    sheet = _only_sheet(file)
    table = _table(iter(sheet.lines), file, needs_key)
    if sheet.converted and not (needs_key or file.options.format):
        return table._replace(rows=_as_typed(table.rows, sheet.converted, file))
    return table


def _table(lines: Iterator[str], file: InputFile, needs_key: bool) -> ReadTable:
    path, column = file.path, file.options.text_column
    head = list(islice(lines, _HEAD_LINES))
    if needs_key and not (column := _key_column(head)):
        return ReadTable(iter(()))
    separator, header_line = _find_header(head, column) or (_likeliest_separator(head, file), None)
    skipped = header_line or 0
    # Lists such as LJSpeech's have bars, no header and no quoting.
    is_bare = separator == "\t" or (separator == "|" and header_line is None)
    body = chain(head[skipped:], lines)
    rows = _filled(_bare(body, separator, skipped) if is_bare else _quoted(body, separator, path, skipped))
    if header_line is None:
        return _headerless(rows, separator, file)
    line, header = next(rows)
    names = [name.strip() for name in header]
    while not names[-1]:
        names.pop()
    columns = columns_of(tuple(names))
    if not names[0] and set(names[1:]) <= {columns.text, columns.hypothesis}:
        names[0] = "index"  # As pandas and R write it.
    if repeated := [name for name in names if name and names.count(name) > 1]:
        raise InputError(f"has two columns named '{repeated[0]}'. Rename one.", path, line)
    return ReadTable(_named(rows, names, separator, path), separator)


def _key_column(head: list[str]) -> str | None:
    headers = (columns_of(tuple(cells)) for cells in map(split_cells, head) if len(cells) > 1)
    return next(filter(None, (own.id or own.audio or own.recording or own.speaker for own in headers)), None)


def split_cells(line: str) -> list[str]:
    """The cells of one line, whichever separator it has."""
    return _split(line, separator_in(line))


def separator_in(line: str) -> str:
    """What parts the cells of one line."""
    return next((separator for separator in _SEPARATORS if separator in line), ",")


def _split(line: str, separator: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]


def _only_sheet(file: InputFile) -> "Sheet":
    """The workbook's only sheet, or its only one with a header."""
    from earmark.datasets.workbooks import Sheet, read_sheets

    sheets = read_sheets(file)
    column = file.options.text_column
    headed = [name for name, sheet in sheets.items() if _find_header(sheet.lines[:_HEAD_LINES], column)]
    if len(names := headed or list(sheets)) > 1:
        problem = (
            f"has several sheets that may hold transcripts: {some(names)}. Save the right one by itself."
        )
        raise InputError(problem, file.path)
    return sheets[names[0]] if names else Sheet([], set())


def _as_typed(
    rows: Iterator[NumberedRow], converted: set[tuple[int, str]], file: InputFile
) -> Iterator[NumberedRow]:
    """Passes the rows on, and refuses a text that Excel has turned into a value."""
    for line, row in rows:
        columns = columns_of(tuple(row))
        named = column_named(file.options.text_column, row)
        for name in [named] if named else [columns.text, columns.hypothesis]:
            if (line, row.get(name)) in converted:
                problem = f"Excel has turned this `{name}` into the value {row[name]}."
                fix = (
                    f"Format the column as Text and type it again, or add {file.options.flag('format')} table"
                )
                raise InputError(f"{problem} {fix} to score the value.", file.path, line)
        yield line, row


def _find_header(head: list[str], text_column: str | None) -> tuple[str, int] | None:
    """The separator, and the index of the first line that names known columns or the user's."""
    for index, line in enumerate(head):
        for separator in filter(line.__contains__, _SEPARATORS):
            cells = [cell for cell in _split(line[:10_000], separator) if cell]
            if len(cells) > 1 and column_named(text_column, cells):
                return separator, index
            columns = columns_of(tuple(cells))
            # One known name is weak evidence: a clip may say just "text", and a title just "Transcript".
            if sum(map(bool, columns)) > 1 or (
                columns.has_content
                and (len(cells) > 1 or line.lstrip('"').startswith(separator))
                and _has_no_digit(cells)
                and all(sum(map(bool, _split(above, separator))) < 2 for above in head[:index])
            ):
                return separator, index
    if head and columns_of((head[0].strip().strip('"'),)).has_content and "\t" not in "".join(head):
        return "\t", 0
    return None


def _likeliest_separator(head: list[str], file: InputFile) -> str:
    """The one that most often comes first on a line, since ids hold none and texts may hold any."""
    firsts = [match[0] for line in head if (match := re.search(f"[{_SEPARATORS}]", line))]
    if not firsts or (file.suffix == ".tsv" and "\t" in "".join(head)):
        return "\t"
    return max(_SEPARATORS, key=firsts.count)


def _filled(rows: Iterator[Cells]) -> Iterator[Cells]:
    return (row for row in rows if any(map(str.strip, row[1])) and not row[1][0].startswith("```"))


def _quoted(lines: Iterable[str], separator: str, path: Path, skipped: int) -> Iterator[Cells]:
    # A space before an opening quote is a habit of hand-typed files; after any other separator it is kept.
    tidied = (
        line.replace(separator + ' "', separator + '"') if line.count('"') == 2 else line for line in lines
    )
    reader = csv.reader(tidied, delimiter=separator, strict=True)
    line = skipped + 1
    try:
        for cells in reader:
            yield line, cells
            line = skipped + reader.line_num + 1
    except csv.Error:
        problem = 'has a stray or unclosed quote. Put the cell in quotes and double those inside it ("").'
        raise InputError(problem, path, line) from None


def _bare(lines: Iterable[str], separator: str, skipped: int) -> Iterator[Cells]:
    """Splits lines into cells where quoting is not the rule."""
    # Most TSV has no quoting, and the csv module would let one opening quote swallow the rows below it.
    held: Cells | None = None
    for number, line in enumerate(lines, skipped + 1):
        cells = line.rstrip("\n").split(separator)
        if held:
            closes = cells[0].endswith('"') and cells[0].count('"') % 2
            if closes or (len(cells) == 1 and " " in line and number - held[0] < _MAX_CELL_LINES):
                cells[:1] = [*held[1][:-1], f"{held[1][-1]}\n{cells[0]}"]
                number = held[0]
            else:
                yield held[0], unquoted(held[1])
            held = None
        if cells[-1].startswith('"') and cells[-1].count('"') % 2:
            held = number, cells
        else:
            yield number, unquoted(cells) if '"' in line else cells
    if held:
        yield held[0], unquoted(held[1])


def unquoted(cells: list[str]) -> list[str]:
    return [cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell for cell in cells]


def _headerless(rows: Iterator[Cells], separator: str, file: InputFile) -> ReadTable:
    path, notes = file.path, file.notes
    head = list(islice(rows, _HEAD_LINES))
    if len(head) > 1 and _is_wide_header(head[0][1]):
        problem = f"has no known name for its text among {some(head[0][1])}."
        fix = f"Name the column with {file.options.flag('column')}, or add a header row."
        raise InputError(f"{problem} {fix}", path, head[0][0])
    if head and all(_is_timed_label(cells) for _, cells in head):
        return ReadTable(_named(chain(head, rows), ["start", "end", "text"], separator, path), separator)
    skip = 0
    while skip < len(head) - 1 and _is_heading(head[skip][1], [cells for _, cells in head[skip + 1 :]]):
        skip += 1
    if skip:
        notes.append(f"{path.name}: what stands above line {head[skip][0]} is taken as a heading.")
    first, last = ([cells[column].strip() for _, cells in head[skip:]] for column in (0, -1))
    id_last = " " in "".join(first) and all(
        re.fullmatch(r"\S*(?:[A-Za-z_-]\d|\d[_-])\S*", cell) for cell in last
    )
    names, rows = ["text", "id"] if id_last else ["id", "text"], chain(head[skip:], rows)
    if not id_last and _are_speakers(first):
        names[0] = "speaker"
        notes.append(f"{path.name}: not counted as speech: the speakers in the first column.")
    elif separator == "|" and any(len(cells) == 3 and cells[1] == cells[2] != "" for _, cells in head):
        rows = ((line, cells[::2] if len(cells) == 3 else cells) for line, cells in rows)
        notes.append(f"{path.name}: the third column is read as the text, as in LJSpeech.")
    is_unsure = not (id_last or file.options.format) and _may_be_header([cells for _, cells in head[skip:]])
    doubt = _header_refusal(head[skip], file) if is_unsure else None
    # Neither speakers nor phrases are ids that the other side could confirm.
    if doubt and (
        names[0] == "speaker"
        or 2 * sum(" " in own and not MEDIA_SUFFIX.search(own) for own in first) > len(first)
    ):
        raise doubt
    return ReadTable(_named(rows, names, separator, path), separator, doubt)


def _is_wide_header(cells: list[str]) -> bool:
    """Whether a row is three or more names, where a table without a header has only ids and texts."""
    are_names = all(cell[:1].isalpha() and len(cell.split()) < 4 for cell in cells)
    return len(cells) > 2 and are_names and _is_word(cells[0])


def _may_be_header(rows: list[list[str]]) -> bool:
    """Whether the first cell is a word that never comes back, beside another word or above codes."""
    if len(rows) < 2 or not _is_word(rows[0][0]) or any(row[0] == rows[0][0] for row in rows[1:]):
        return False
    is_name = rows[0][-1].strip().isidentifier() and rows[0][-1].casefold() != rows[0][0].casefold()
    return is_name or not any(_is_word(row[0]) for row in rows[1:])


def _header_refusal(row: Cells, file: InputFile) -> InputError:
    problem = f"may be a header of unknown names: {some(row[1])}."
    column, layout = file.options.flag("column"), file.options.flag("format")
    fix = f"If it is, name the text with {column}; if not, add {layout} table."
    return InputError(f"{problem} {fix}", file.path, row[0])


def _is_word(cell: str) -> bool:
    """Whether a cell could name a column: it has no digit, and names no recording."""
    return _has_no_digit([cell]) and not MEDIA_SUFFIX.search(cell.strip())


def _are_speakers(labels: list[str]) -> bool:
    """Whether these are names that keep coming back. A code that comes back is a duplicate id."""
    if not labels or 3 * len(set(labels)) > 2 * len(labels):
        return False
    return all(NUMBERED.fullmatch(own) or (is_name(own) and _has_no_digit([own])) for own in labels)


def _is_timed_label(cells: list[str]) -> bool:
    """Whether a row is two times and a text, as in an Audacity label track."""
    return len(cells) == 3 and all(
        not cell.isdigit() and parse_seconds(cell) is not None for cell in cells[:2]
    )


def _is_heading(cells: list[str], below: list[list[str]]) -> bool:
    """Whether a row is a title, or a header that names the ids or is a word above codes and phrases."""
    unlike_ids = _has_no_digit(cells) and not _has_no_digit(below[-1][:1])
    if MEDIA_SUFFIX.search(cells[0].strip()) and len(cells) > 1:
        return False
    if "".join(cells[1:]).strip():
        known = columns_of((cells[0].strip(),))
        is_terse = " " not in cells[1].strip() and 2 * sum(" " in row[-1].strip() for row in below) > len(
            below
        )
        is_unlike = is_terse and not any(_is_word(row[0]) for row in below)
        above_recordings = all(MEDIA_SUFFIX.search(row[0].strip()) for row in below)
        is_header = above_recordings or (unlike_ids and (_NAMES_IDS.search(cells[0]) or is_unlike))
        return bool(known.id or known.recording or is_header)
    has_space = " " in cells[0].strip() and (len(cells) == 1 or " " not in below[-1][0].strip())
    return has_space or cells[0].startswith(("#", "sep=")) or (unlike_ids and cells[0].istitle())


def _has_no_digit(cells: list[str]) -> bool:
    return not re.search(r"\d", "".join(cells))


def _named(rows: Iterator[Cells], names: list[str], separator: str, path: Path) -> Iterator[NumberedRow]:
    columns = columns_of(tuple(names))
    width, text = len(names), columns.text or columns.hypothesis
    texts = {columns.text, columns.hypothesis}
    decimals = [columns.offset, columns.end, columns.duration] if separator == ";" else []
    for line, cells in rows:
        if len(cells) != width:
            cells = _fitted(cells, width, separator if names[-1] in texts else None, path, line)
        cells = list(map(str.strip, cells))
        row = dict(zip(names, cells))  # noqa: B905 - the keyword takes a fifth of a large file's time
        row.pop("", None)
        if cells == names or (not row.get(text) and cells[0].lower() in _TOTALS):
            continue
        for name in decimals:
            if _DECIMAL_COMMA.fullmatch(row.get(name, "")):
                row[name] = row[name].replace(",", ".")
        yield line, row


def _fitted(cells: list[str], width: int, joiner: str | None, path: Path, line: int) -> list[str]:
    """Pads or joins a row's cells to the width of the table."""
    # Editors trim empty cells from the end of a row, and people leave commas in a last column unquoted.
    while len(cells) > width and not cells[-1].strip():
        cells.pop()
    if len(cells) == 1 < width and " " in cells[0].strip():
        raise InputError("has no separator between its columns.", path, line)
    if len(cells) <= width:
        return cells + [""] * (width - len(cells))
    if (
        joiner in (",", ";")
        and all(cell.startswith(" ") for cell in cells[width:])
        and cells[width - 1][:1] != " "
    ):
        return [*cells[: width - 1], joiner.join(cells[width - 1 :])]
    fix = "Name every column in a header row (id, text...), and quote cells that hold the separator."
    raise InputError(f"has {len(cells)} cells where {width} are expected. {fix}", path, line)
