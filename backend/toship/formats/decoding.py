"""Bytes -> text, for every reader."""

import codecs
import gzip
import io
import zlib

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
_GZIP = b"\x1f\x8b"
_NOT_TEXT = {b"PK\x03\x04": "a zip archive or a workbook", b"\xd0\xcf\x11\xe0": "an Office file", b"%PDF-": "a PDF"}


def decode(file: File, encoding: str | None = None) -> str:
    content = gunzip(file, limits.UNPACKED_BYTES)
    for magic, kind in _NOT_TEXT.items():
        if content.startswith(magic):
            raise InvalidInput(f"{file.name} is {kind}, not text. Save it as plain text or CSV.")
    # A byte-order mark is better evidence than a parameter that was meant for all the files of an upload.
    chosen = _marked_encoding(content) or encoding or _unmarked_encoding(content)
    try:
        text = content.decode(chosen)
    except UnicodeDecodeError as error:
        line = content[: error.start].decode(chosen, "ignore").count("\n") + 1
        raise InvalidInput(
            f"{file.name}, line {line}: the text is not valid {chosen.upper()}. "
            "Save it as UTF-8, or name its encoding with `encoding`."
        ) from None
    except (LookupError, ValueError):
        raise InvalidInput(f"{quoted(chosen)} is not a known text encoding.") from None
    if unstorable := UNSTORABLE.search(text):
        line = text.count("\n", 0, unstorable.start()) + 1
        what = "a NUL character" if unstorable[0] == "\0" else "a lone surrogate"
        raise InvalidInput(f"{file.name}, line {line}: {what} is not text. Is the encoding right?")
    return text.lstrip("\ufeff")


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
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(file.content)) as stream:
            content = stream.read(most + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InvalidInput(f"{file.name} is a damaged gzip file: {error}.") from None
    if len(content) > most:
        raise TooLarge(f"{file.name} unpacks to more than the limit of {limits.UNPACKED_BYTES >> 20:,} MiB.")
    return content


def split_lines(text: str) -> list[str]:
    """Only LF or CRLF ends a line. `str.splitlines` would also split at U+2028 and shift every later segment."""
    text = text.replace("\r\n", "\n") if "\n" in text else text.replace("\r", "\n")
    return text.removesuffix("\n").split("\n") if text else []


def count_lines(text: str) -> int:
    """Counts what `split_lines` would give without splitting, which for a gigabyte of newlines takes many more."""
    ending = "\n" if "\n" in text else "\r"
    return text.count(ending, 0, len(text) - 1) + 1 if text else 0


def check_row_count(name: str, rows: int) -> None:
    if rows > limits.TABLE_ROWS:
        raise TooLarge(f"{name} has more than the limit of {limits.TABLE_ROWS:,} rows.")


def table_lines(name: str, text: str) -> list[str]:
    """Splits a table into its lines, unless those after its first pass the limit on rows."""
    check_row_count(name, count_lines(text) - 1)
    return split_lines(text)
