"""Content-addressed, compressed storage of what users upload."""

import hashlib
import json
import zlib
from collections.abc import Sequence
from typing import Any

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from toship.storage import results
from toship.storage.database import batches
from toship.storage.tables import Blob, JudgementSet, Output, ScoreSet, SuiteVersion, TestSet, TestSetVersion, Traffic

# Written into every blob of columns, so that a later form can be told from this one.
_COLUMNS_FORMAT = 1


def encode_lines(lines: Sequence[str]) -> bytes:
    """Encodes lines as a clean UTF-8 file, so that `sha256sum` of such a file gives the stored hash."""
    return "".join(line + "\n" for line in lines).encode()


def encode_columns(columns: dict[str, Any]) -> bytes:
    document = {"format": _COLUMNS_FORMAT, "columns": columns}
    return json.dumps(document, sort_keys=True, separators=(",", ":"), allow_nan=False).encode()


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


class Blobs:
    def __init__(self, session: Session, project_id: int) -> None:
        self._session = session
        self._project_id = project_id
        self._mine = Blob.project_id == project_id

    def put(self, content: bytes) -> str:
        key = digest(content)
        if not self._session.scalar(select(Blob.hash).where(self._mine, Blob.hash == key)):
            self._session.add(Blob(project_id=self._project_id, hash=key, data=zlib.compress(content, 3)))
            self._session.flush()
        return key

    def get(self, key: str) -> bytes:
        return zlib.decompress(self._session.scalars(select(Blob.data).where(self._mine, Blob.hash == key)).one())

    def has_all(self, keys: Sequence[str]) -> bool:
        return set(self._session.scalars(select(Blob.hash).where(self._mine, Blob.hash.in_(keys)))) == set(keys)

    def lines(self, key: str) -> list[str]:
        return self.get(key).decode().split("\n")[:-1]

    def columns(self, key: str) -> dict[str, Any]:
        return self.many_columns([key])[0]

    def many_columns(self, keys: Sequence[str]) -> list[dict[str, Any]]:
        query = select(Blob.hash, Blob.data).where(self._mine)
        compressed = {
            key: data for some in batches(keys) for key, data in self._session.execute(query.where(Blob.hash.in_(some)))
        }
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
