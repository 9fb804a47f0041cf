"""Word documents, such as the transcript that Teams exports."""

import lzma
import re
import zipfile
import zlib
from pathlib import Path
from unicodedata import normalize
from xml.parsers import expat

from earmark.datasets.columns import columns_of
from earmark.datasets.dataset import Side
from earmark.datasets.input_file import InputFile
from earmark.datasets.transcripts.plain_text import read_speech
from earmark.datasets.transcripts.rows import read_transcript_rows
from earmark.datasets.transcripts.speaker_labels import is_name
from earmark.errors import InputError
from earmark.text_files import MAX_WHOLE_BYTES, reading

MAX_XML_BYTES = 50_000_000
"""Unpacked. Teams writes about 1 MB for each hour."""

_BREAKS = {"p": "\n", "tr": "\n", "br": "\n", "cr": "\n", "tab": "\t", "noBreakHyphen": "-"}
# Tracked deletions and moves, the second copy of a text box, tab stops, and readings above kanji.
_UNSEEN = {"del", "moveFrom", "Fallback", "pPr", "rt"}
# XML can hold neither of these.
_CELL_END, _CELL_BREAK = "\x01", "\x02"
_TURN_NUMBER = rf"{_CELL_BREAK}\d+\.?{_CELL_END}"
_FIRST_CELL = re.compile(
    rf"(?m)^(?:{_TURN_NUMBER})?{_CELL_BREAK}?([^\n:{_CELL_END}{_CELL_BREAK}]+){_CELL_END}(?=[^\n])"
)
_BROKEN = (zipfile.BadZipFile, zlib.error, lzma.LZMAError, expat.ExpatError)


def read_docx(file: InputFile) -> Side:
    """Reads the document's text, with tracked changes accepted, as a table, a meeting or prose."""
    path = file.path
    with reading(path, MAX_WHOLE_BYTES):
        try:
            text = _text(path)
        except (*_BROKEN, LookupError, EOFError, RuntimeError, ValueError):
            raise InputError(
                "is not a Word document that opens. Save it again as .docx or .txt.", path
            ) from None
    text = normalize("NFC", text)
    if not file.options.format and (found := _headed_table(text, file)):
        return found
    text = _FIRST_CELL.sub(lambda cell: f"{cell[1]}: " if is_name(cell[1]) else cell[0], text)
    text = text.replace(_CELL_END, "\n").replace(_CELL_BREAK, "\n")
    return read_speech(text, file)


def _headed_table(text: str, file: InputFile) -> Side | None:
    """The rows of a table whose header names the speakers or the ids, if it is most of the document."""
    lines = enumerate(text.replace(_CELL_BREAK, " ").split("\n"), 1)
    rows = [(at, [cell.strip() for cell in line.split(_CELL_END)[:-1]]) for at, line in lines]
    rows = [(at, cells) for at, cells in rows if len(cells) > 1 and any(cells)]
    if 2 * sum(len(cell) for _, cells in rows for cell in cells) < len(text) and not file.options.text_column:
        return None
    for place, (_, names) in enumerate(rows[:-1]):
        columns = columns_of(tuple(names))
        if (columns.speaker or columns.id or columns.audio) and all(len(name.split()) < 4 for name in names):
            below = [
                (at, dict(zip(names, cells, strict=False)))
                for at, cells in rows[place + 1 :]
                if cells != names
            ]
            found = read_transcript_rows(below, file.path, file.options)
            found.notes.append(f"{file.path.name}: only its table is read.")
            return found
    return None


def _text(path: Path) -> str:
    parts: list[str] = []
    open_tags: list[str] = []
    unseen, is_hidden = 0, False

    def start(name: str, attributes: dict[str, str]) -> None:
        nonlocal unseen, is_hidden
        open_tags.append(tag := name.rpartition(":")[2])
        unseen += tag in _UNSEEN
        if tag in ("r", "vanish"):
            is_hidden = tag == "vanish" and not {"0", "false"} & set(attributes.values())
        if tag in _BREAKS and not unseen:
            parts.append(_CELL_BREAK if _BREAKS[tag] == "\n" and "tc" in open_tags else _BREAKS[tag])

    def end(name: str) -> None:
        nonlocal unseen
        unseen -= (tag := open_tags.pop()) in _UNSEEN
        if tag == "tc" and not unseen:
            parts.append(_CELL_END)

    def characters(data: str) -> None:
        if open_tags[-1] == "t" and not (unseen or is_hidden):
            parts.append(data)

    def refuse(*declaration: object) -> None:
        raise ValueError("Word declares no entities, which can expand without bound.")

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.StartDoctypeDeclHandler = characters, refuse
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if name.startswith("word/document")]
        body = archive.getinfo(min(names))
        if body.file_size > MAX_XML_BYTES:
            problem = f"unpacks to {body.file_size / 1e6:,.0f} MB; the limit is {MAX_XML_BYTES / 1e6:.0f} MB."
            raise InputError(f"{problem} Save it as .txt.", path)
        with archive.open(body) as file:
            parser.ParseFile(file)
    return "".join(parts)
