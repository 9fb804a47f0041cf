"""The one place where a user's bytes become text."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TextIO
from unicodedata import normalize

from earmark.errors import InputError

MAX_FILE_BYTES = 2_000_000_000
"""The size limit for files that are read a line at a time: some five million manifest rows."""
MAX_WHOLE_BYTES = 200_000_000
"""The size limit for files that are read whole: some 3,000 hours of speech as plain text."""

_UNICODE = "utf-8 utf-8-sig utf-16 utf-16-le utf-16-be utf-32 utf-32-le utf-32-be".split()
# Each rarer one would be chosen wrongly more often than rightly: Baltic takes `naïve` for `naļve`.
_CODE_PAGES = (
    "cp1252 mac-roman cp1250 iso8859-2 cp1251 koi8-r cp1253 cp1254 cp1255 cp1256 cp874 "
    "cp932 euc-jp cp949 gb18030 big5"
).split()
_COLOUR = re.compile(r"\x1b\[[\d;]*m")


class TextFile:
    """A user's file, gzipped or not. `code_page` is its encoding unless it is Unicode."""

    def __init__(self, path: Path, code_page: str | None = None) -> None:
        self.path = path
        self.code_page = code_page
        self.notes: list[str] = []
        """Names the encoding, once the file has been read as text, if that is a guess."""

    @cached_property
    def content(self) -> bytes:
        """The file's bytes, unpacked."""
        with reading(self.path, MAX_FILE_BYTES):
            if not self.path.is_file():
                raise InputError("is not an ordinary file. Save the text to a file and name that.", self.path)
            content = self.path.read_bytes()
        return _gunzipped(content, self.path) if self.path.suffix.lower() == ".gz" else content

    @cached_property
    def encoding(self) -> str:
        """The name of the file's encoding, which is noted if it is a guess."""
        content = self.content
        if not _may_be_wide(content[:1000]) and (
            content.isascii() or is_unicode(content.decode(errors="surrogateescape"))
        ):
            return "utf-8"  # Nothing needs guessing, and chardet takes 90 ms to load.
        import chardet

        candidates = [*_UNICODE, *([self.code_page] if self.code_page else _CODE_PAGES)]
        try:
            found = chardet.detect(
                content, max_bytes=len(content), include_encodings=candidates, no_match_encoding=None
            )["encoding"]
        except ValueError:
            raise InputError(f"'{self.code_page}' is no encoding that Earmark knows. Try cp1252.") from None
        if not found:
            raise InputError("is not text. Save it as UTF-8, or name its --encoding.", self.path)
        name = codecs.lookup(found).name
        if name not in _UNICODE and not self.code_page:
            _refuse_damaged_utf8(content, self.path)
            self.notes.append(f"{self.path.name} is read as {name}. If that is wrong, add --encoding NAME.")
        return name

    @cached_property
    def text(self) -> str:
        """The file's text, composed (NFC), with `\\n` between lines."""
        with reading(self.path, MAX_WHOLE_BYTES):
            _check_size(len(self.content), MAX_WHOLE_BYTES, self.path)
        with self._decoded() as stream:
            return tidy(stream.read())

    def lines(self) -> Iterator[str]:
        """Yields the same text a line at a time, line ends included."""
        with self._decoded() as stream:
            while block := stream.readlines(io.DEFAULT_BUFFER_SIZE):
                text = "".join(block)
                yield from block if tidy(text) == text else map(tidy, block)

    @contextmanager
    def _decoded(self) -> Iterator[TextIO]:
        try:
            yield io.TextIOWrapper(io.BytesIO(self.content), self.encoding)
        except UnicodeError:
            problem = f"is cut short, or is not all {self.encoding}. Save it again as UTF-8."
            raise InputError(problem, self.path) from None


def read_text(path: Path) -> str:
    """Reads a user's file as text, whatever its encoding."""
    return TextFile(path).text


def read_lines(path: Path) -> Iterator[str]:
    """Reads a user's file a line at a time, line ends included."""
    return TextFile(path).lines()


def is_unicode(text: str) -> bool:
    """Tells whether a text is valid Unicode, which a file name or argument in another encoding is not."""
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True


@contextmanager
def reading(path: Path, limit: int | None = None) -> Iterator[None]:
    """Refuses a file past the limit, and turns the system's complaints about it into ours."""
    try:
        if limit:
            _check_size(path.stat().st_size, limit, path)
        yield
    except FileNotFoundError:
        raise InputError("no such file or folder.", path) from None
    except OSError as error:
        raise InputError(f"cannot be read ({error.strerror or error}).", path) from None


def _may_be_wide(start: bytes) -> bool:
    """Whether bytes may be UTF-16 or UTF-32, which put a NUL beside each space and line end."""
    return b"\0" in start and 2 * len(re.findall(rb"\0[ \n]|[ \n]\0", start)) >= len(
        re.findall(rb"[ \n]", start)
    )


def _refuse_damaged_utf8(content: bytes, path: Path) -> None:
    """Refuses a file that is mostly UTF-8, since any code page would garble all of that part."""
    text = content.decode(errors="replace")
    if 2 * text.count("\ufffd") < len(text) - len(text.encode("ascii", "ignore")):
        line = text.count("\n", 0, text.index("\ufffd")) + 1
        raise InputError("mixes text encodings, or is cut short. Save it again as UTF-8.", path, line)


def _check_size(size: int, limit: int, path: Path) -> None:
    if size > limit:
        raise InputError(f"is too large; the limit is {limit / 1e6:,.0f} MB, unpacked. Split it.", path)


def _gunzipped(packed: bytes, path: Path) -> bytes:
    try:
        content = gzip.GzipFile(fileobj=io.BytesIO(packed)).read(MAX_FILE_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"is not a whole gzip file ({error}).", path) from None
    _check_size(len(content), MAX_FILE_BYTES, path)
    return content


def tidy(text: str) -> str:
    """Drops the byte-order marks of joined files, the padding of exports and the colours of a terminal."""
    text = _COLOUR.sub("", text) if "\x1b" in text else text
    return normalize("NFC", text.replace("\ufeff", "").replace("\0", ""))
