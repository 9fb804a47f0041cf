"""Excel workbooks."""

import io
import re
from functools import reduce
from typing import Any, NamedTuple
from xml.etree.ElementTree import fromstring
from zipfile import BadZipFile, ZipFile

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from earmark.errors import InputError
from earmark.text_files import MAX_WHOLE_BYTES, TextFile

_GENERAL, _TEXT = "0", "49"
"""The ids of the two number formats that show a value as it was typed."""
_VALUE = re.compile(
    r'<(?:\w+:)?c r="([A-Z]+)(\d+)"(?![^>]* t="(?:s|str)")([^>/]*)>'
    r"(?:<[^>]*f\b[^>]*>[^<]*){0,2}<(?:\w+:)?v>([^<]*)"
)


class Sheet(NamedTuple):
    """One sheet, with each of its rows as a line of CSV."""

    lines: list[str]
    converted: set[tuple[int, str]]
    """The line and value of each cell that does not hold what was typed, as 0.5 stands for `50%`."""


def read_sheets(file: TextFile) -> dict[str, Sheet]:
    """Each visible sheet that has cells, by name."""
    try:
        archive = ZipFile(io.BytesIO(file.content))
        if sum(part.file_size for part in archive.infolist()) > MAX_WHOLE_BYTES:
            problem = f"unpacks to more than {MAX_WHOLE_BYTES / 1e6:.0f} MB. Save it as .csv."
            raise InputError(problem, file.path)
        book = CalamineWorkbook.from_filelike(io.BytesIO(file.content))
        shown = [each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
        sheets = {name: book.get_sheet_by_name(name, load_merged_cells=False) for name in shown}
        return {
            name: _sheet(sheet.to_python(), sheet.start, _converted_cells(archive, name))
            for name, sheet in sheets.items()
            if sheet.start
        }
    except (CalamineError, BadZipFile, LookupError, SyntaxError):
        raise InputError("is not a workbook that opens. Save it again as .xlsx or .csv.", file.path) from None


def _sheet(rows: list[list[Any]], start: tuple[int, int], converted: dict[tuple[int, int], str]) -> Sheet:
    top, left = start
    cells = [list(map(_written, row)) for row in rows]
    values = set()
    for (row, column), stored in converted.items():
        if 0 <= row - top < len(cells) and 0 <= column - left < len(cells[0]):
            cells[row - top][column - left] = value = cells[row - top][column - left] or stored
            values.add((row + 1, value))
    lines = [",".join('"' + cell.replace('"', '""') + '"' for cell in row) + "\n" for row in cells]
    return Sheet(["\n"] * top + lines, values)


def _converted_cells(archive: ZipFile, sheet_name: str) -> dict[tuple[int, int], str]:
    """By row and column, the errors, and the numbers that are shown as dates, percentages and the like."""
    # Calamine gives neither a cell's format nor its error.
    converted = {'t="e"', 't="d"', *(f's="{style}"' for style in _converting_styles(archive))}
    return {
        (int(row) - 1, reduce(lambda at, letter: 26 * at + ord(letter) - 64, column, 0) - 1): value
        for column, row, attributes, value in _VALUE.findall(_sheet_xml(archive, sheet_name))
        if value and not converted.isdisjoint(attributes.split())
    }


def _converting_styles(archive: ZipFile) -> list[int]:
    """The styles that show a number otherwise than as it is stored."""
    if "xl/styles.xml" not in archive.namelist():
        return []
    styles = fromstring(archive.read("xl/styles.xml"))
    own = styles.iterfind("{*}numFmts/*")
    plain = {
        _GENERAL,
        _TEXT,
        *(each.get("numFmtId") for each in own if each.get("formatCode") in ("General", "@")),
    }
    formats = (each.get("numFmtId", _GENERAL) for each in styles.iterfind("{*}cellXfs/*"))
    return [style for style, shown in enumerate(formats) if shown not in plain]


def _sheet_xml(archive: ZipFile, name: str) -> str:
    sheets = {
        each.get("name"): each for each in fromstring(archive.read("xl/workbook.xml")).iterfind("{*}sheets/*")
    }
    link = {key.rpartition("}")[2]: value for key, value in sheets[name].items()}["id"]
    links = fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = {each.get("Id"): each.attrib["Target"] for each in links}[link]
    return archive.read("xl/" + target.removeprefix("/").removeprefix("xl/")).decode(errors="replace")


def _written(cell: object) -> str:
    # Excel keeps every number as a float, and the id 7 must not become 7.0.
    return str(cell).removesuffix(".0") if isinstance(cell, float) else " ".join(str(cell).split())
