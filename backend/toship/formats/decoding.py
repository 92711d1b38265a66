"""Bytes -> text, for every reader."""

import codecs
import gzip
import io
import re
import zlib
from collections.abc import Iterator

from toship import limits
from toship.errors import InvalidInput, TooLarge
from toship.formats.records import File
from toship.names import UNSTORABLE
from toship.wording import quoted

# UTF-32's little-endian mark begins with UTF-16's, so it is tried first.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8"),
)
_UTF8_MARKS = re.compile(b"(?:%b)++" % codecs.BOM_UTF8)
_PIECE_BYTES = 2**20
_GZIP = b"\x1f\x8b"
_NOT_TEXT = {b"PK\x03\x04": "a zip archive or a workbook", b"\xd0\xcf\x11\xe0": "an Office file", b"%PDF-": "a PDF"}


def decode(file: File, encoding: str | None = None) -> str:
    return as_utf8(file, encoding).decode()


def as_utf8(file: File, encoding: str | None = None) -> bytes:
    """The file's text, checked. It stays bytes, since one emoji makes a string take four bytes for every letter."""
    content = gunzip(file, limits.UNPACKED_BYTES)
    for magic, kind in _NOT_TEXT.items():
        if content.startswith(magic):
            raise InvalidInput(f"{file.name} is {kind}, not text. Save it as plain text or CSV.")
    # A byte-order mark is better evidence than a parameter that was meant for all the files of an upload.
    chosen = _marked_encoding(content) or encoding or _unmarked_encoding(content)
    if not (chosen.lower() == "utf-8" and _is_clean_utf8(content)):
        return _decoded(file.name, content, chosen).lstrip("\ufeff").encode()
    marks = _UTF8_MARKS.match(content)
    return content[marks.end() :] if marks else content


def _is_clean_utf8(content: bytes) -> bool:
    pieces = (content[start : start + _PIECE_BYTES] for start in range(0, len(content), _PIECE_BYTES))
    try:
        return not any("\0" in piece for piece in codecs.iterdecode(pieces, "utf-8"))
    except UnicodeDecodeError:
        return False


def _decoded(name: str, content: bytes, encoding: str) -> str:
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        line = content[: error.start].decode(encoding, "ignore").count("\n") + 1
        raise InvalidInput(
            f"{name}, line {line}: the text is not valid {encoding.upper()}. "
            "Save it as UTF-8, or name its encoding with `encoding`."
        ) from None
    except (LookupError, ValueError):
        raise InvalidInput(f"{quoted(encoding)} is not a known text encoding.") from None
    if unstorable := UNSTORABLE.search(text):
        line = text.count("\n", 0, unstorable.start()) + 1
        what = "a NUL character" if unstorable[0] == "\0" else "a lone surrogate"
        raise InvalidInput(f"{name}, line {line}: {what} is not text. Is the encoding right?")
    return text


def decode_start(content: bytes) -> str:
    """As much as can be made of a file's first bytes, to tell what kind of file it is."""
    if content.startswith(_GZIP):
        try:
            content = zlib.decompressobj(wbits=31).decompress(content, 4 * len(content))
        except zlib.error:
            return ""
    return content.decode(_marked_encoding(content) or _unmarked_encoding(content), "replace").lstrip("\ufeff")


def _marked_encoding(content: bytes) -> str | None:
    return next((name for mark, name in _MARKS if content.startswith(mark)), None)


def _unmarked_encoding(content: bytes) -> str:
    """UTF-16 without a mark shows itself by the NUL that is half of each newline, always on the same side."""
    head = content[:4096]
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if len(content) % 2 == 0 and max(even, odd) > max(1, len(head) // 16, 8 * min(even, odd)):
        return "utf-16-le" if odd > even else "utf-16-be"
    return "utf-8"


def gunzip(file: File, most: int) -> bytes:
    """The content as it is, unless it is compressed."""
    if not file.content.startswith(_GZIP):
        return file.content
    unpacked = io.BytesIO()  # filled in pieces: asked for all at once, the reader would reserve the whole limit
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(file.content)) as stream:
            while unpacked.tell() <= most and (piece := stream.read(_PIECE_BYTES)):
                unpacked.write(piece)
    except (OSError, EOFError, zlib.error) as error:
        raise InvalidInput(f"{file.name} is a damaged gzip file: {error}.") from None
    if unpacked.tell() > most:
        raise TooLarge(f"{file.name} unpacks to more than the limit of {limits.UNPACKED_BYTES >> 20:,} MiB.")
    return unpacked.getvalue()


def split_lines(text: str) -> list[str]:
    return list(lines_of(text.encode()))


def with_line_feeds(content: bytes) -> bytes:
    """Only LF or CRLF ends a line, unless a file has nothing but CR."""
    return content.replace(b"\r\n", b"\n") if b"\n" in content else content.replace(b"\r", b"\n")


def lines_of(content: bytes) -> Iterator[str]:
    """The lines of UTF-8. `str.splitlines` would also split at U+2028 and shift every later segment."""
    return (line.decode().removesuffix("\n") for line in io.BytesIO(with_line_feeds(content)))


def count_lines(content: bytes) -> int:
    """Counts the lines without splitting, which for a gigabyte of newlines would take many more."""
    ending = b"\n" if b"\n" in content else b"\r"
    return content.count(ending, 0, len(content) - 1) + 1 if content else 0


def check_row_count(name: str, rows: int) -> None:
    if rows > limits.TABLE_ROWS:
        raise TooLarge(f"{name} has more than the limit of {limits.TABLE_ROWS:,} rows.")


def table_lines(file: File) -> list[str]:
    """Splits a table into its lines, unless those after its first pass the limit on rows."""
    content = as_utf8(file)
    check_row_count(file.name, count_lines(content) - 1)
    return list(lines_of(content))
