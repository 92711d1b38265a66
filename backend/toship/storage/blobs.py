"""Content-addressed, compressed storage of what users upload."""

import hashlib
import io
import json
import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any

from sqlalchemy import ColumnElement, bindparam, delete, select
from sqlalchemy.orm import Session

from toship.storage import results
from toship.storage.database import batches, insert_new
from toship.storage.rehearsal import holding_blobs, prepared
from toship.storage.tables import Blob, JudgementSet, Output, ScoreSet, SuiteVersion, TestSet, TestSetVersion, Traffic

# Written into every blob of columns, so that a later form can be told from this one.
_COLUMNS_FORMAT = 1
_CELLS_AT_ONCE = 20_000
# Built once, since an analysis may read thousands of small blobs.
_BY_HASH = select(Blob.hash, Blob.data).where(
    Blob.project_id == bindparam("project_id"), Blob.hash.in_(bindparam("hashes", expanding=True))
)
_ENCODER = json.JSONEncoder(sort_keys=True, separators=(",", ":"), allow_nan=False)


def encode_lines(lines: Sequence[str]) -> bytes:
    """Encodes lines as a clean UTF-8 file, so that `sha256sum` of such a file gives the stored hash."""
    encoded = io.BytesIO()
    encoded.writelines(f"{line}\n".encode() for line in lines)
    return encoded.getvalue()


def encode_columns(columns: Mapping[str, Any]) -> bytes:
    """Gives JSON with sorted keys and no spaces. An iterator is written in parts, so other threads run meanwhile."""
    encoded = io.BytesIO()
    encoded.write(b'{"columns":{')
    for number, name in enumerate(sorted(columns)):
        encoded.write(b"%b%b:" % (b"," if number else b"", _as_json(name)))
        cells = columns[name]
        encoded.write(b"[%b]" % b",".join(_json_parts(cells)) if isinstance(cells, Iterator) else _as_json(cells))
    encoded.write(b'},"format":%d}' % _COLUMNS_FORMAT)
    return encoded.getvalue()


def _json_parts(cells: Iterator[Any]) -> Iterator[bytes]:
    while some := list(islice(cells, _CELLS_AT_ONCE)):
        yield _as_json(some)[1:-1]


def _as_json(value: object) -> bytes:
    return _ENCODER.encode(value).encode()


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


@dataclass(frozen=True)
class Packed:
    """Content as it is stored."""

    hash: str
    data: bytes

    @classmethod
    def of(cls, content: bytes) -> "Packed":
        return cls(digest(content), zlib.compress(content, 3))


class Blobs:
    def __init__(self, session: Session, project_id: int) -> None:
        self._session = session
        self._project_id = project_id

    @property
    def _mine(self) -> ColumnElement[bool]:
        return Blob.project_id == self._project_id

    def put(self, content: bytes) -> str:
        return self.put_packed(Packed.of(content))[0]

    def put_lines(self, lines: Sequence[str]) -> str:
        return self.put_packed(prepared(self._session, tuple(lines), lambda: Packed.of(encode_lines(lines))))[0]

    def put_packed(self, *packed: Packed) -> list[str]:
        rows = [{"project_id": self._project_id, "hash": each.hash, "data": each.data} for each in packed]
        insert_new(self._session, Blob.__table__, rows)
        return [each.hash for each in packed]

    def get(self, key: str) -> bytes:
        return zlib.decompress(self._compressed([key])[key])

    def _compressed(self, keys: Sequence[str]) -> dict[str, bytes]:
        return {
            key: data
            for session in holding_blobs(self._session)
            for some in batches(keys)
            for key, data in session.execute(_BY_HASH, {"project_id": self._project_id, "hashes": some})
        }

    def has_all(self, keys: Sequence[str]) -> bool:
        return set(self._session.scalars(select(Blob.hash).where(self._mine, Blob.hash.in_(keys)))) == set(keys)

    def lines(self, key: str) -> list[str]:
        return [line[:-1].decode() for line in io.BytesIO(self.get(key))]

    def columns(self, key: str) -> dict[str, Any]:
        return self.many_columns([key])[0]

    def many_columns(self, keys: Sequence[str]) -> list[dict[str, Any]]:
        compressed = self._compressed(keys)
        return [json.loads(zlib.decompress(compressed[key]))["columns"] for key in keys]

    def delete_unused(self) -> None:
        """Deletes the blobs that no upload points to any more, and whatever was computed from them."""
        session = self._session
        test_sets = select(TestSet.id).where(TestSet.project_id == self._project_id)
        used: set[str | None] = set()
        for table in (Output, JudgementSet, ScoreSet):
            used.update(session.scalars(select(table.hash).where(table.test_set_id.in_(test_sets))))
        for version in session.scalars(select(TestSetVersion).where(TestSetVersion.test_set_id.in_(test_sets))):
            used.update((version.source_hash, version.documents_hash, *(key for _, key in version.reference_hashes)))
        for suite in session.scalars(select(SuiteVersion).where(SuiteVersion.test_set_id.in_(test_sets))):
            used.update((suite.definition_hash, suite.cases_hash))
        used.update(session.scalars(select(Traffic.hash).filter_by(project_id=self._project_id)))
        unused = [key for key in session.scalars(select(Blob.hash).where(self._mine)) if key not in used]
        results.forget(session, self._project_id, unused)
        for keys in batches(unused):
            session.execute(delete(Blob).where(self._mine, Blob.hash.in_(keys)))
