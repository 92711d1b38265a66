"""A worker's access to the uploads and the earlier results that a spec names."""

from collections.abc import Iterable, Sequence
from typing import Any

from sqlalchemy.orm import Session

from toship.arrays import Floats
from toship.services.engine.worker import Worker
from toship.storage import results, topics
from toship.storage.blobs import Blobs
from toship.storage.database import Database
from toship.storage.trained_metrics import StoredMetric, with_signature


class ResultGone(Exception):
    """An earlier result or a trained metric that the job starts from was deleted while the job waited."""


class Uploads:
    """Reads by hash. Content never changes under its hash, so each read has its own short transaction."""

    def __init__(self, database: Database, project_id: int) -> None:
        self.database = database
        self.project_id = project_id

    def lines(self, key: str) -> list[str]:
        with self.database.read() as session:
            return Blobs(session, self.project_id).lines(key)

    def columns(self, keys: Iterable[str]) -> list[dict[str, Any]]:
        with self.database.read() as session:
            return Blobs(session, self.project_id).many_columns(list(keys))

    def trained_weights(self, signature: str) -> bytes:
        with self.database.read() as session:
            return self._trained(session, signature).weights or b""

    def seen_by(self, signature: str) -> list[str]:
        """The keys of the translations that a trained metric was trained or chosen on."""
        with self.database.read() as session:
            return self._trained(session, signature).seen or []

    def _trained(self, session: Session, signature: str) -> StoredMetric:
        if (stored := with_signature(session, self.project_id, signature)) is None:
            raise ResultGone
        return stored


class Inputs(Uploads):
    def __init__(self, worker: Worker, project_id: int, topic: str | None = None) -> None:
        super().__init__(worker.database, project_id)
        self.worker, self._topic = worker, topic

    def earlier_workings(self) -> bytes | None:
        """What the last job on this one's topic has left."""
        with self.database.read() as session:
            return topics.workings(session, self.project_id, self._topic) if self._topic else None

    def result(self, key: str) -> bytes:
        """The stored result of another job, which this one builds on."""
        return self._results([key])[0]

    def statistics(self, keys: Iterable[str]) -> list[Floats]:
        return [results.decode_array(data) for data in self._results(list(keys))]

    def _results(self, keys: Sequence[str]) -> list[bytes]:
        with self.database.read() as session:
            stored = results.get(session, self.project_id, keys)
        if stored.keys() != set(keys):
            raise ResultGone
        return [stored[key] for key in keys]
