"""Uploading, listing and deleting human scores."""

import dataclasses
from collections import Counter
from collections.abc import Iterable

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from toship.errors import InvalidInput, NotFound
from toship.formats.records import Protocol, Row, Table
from toship.notices import Notice, notice
from toship.results.catalogue import JudgementList, TableReceipt
from toship.services.paging import Paging
from toship.services.uploads import row_sets
from toship.services.uploads.deletions import finish_deletion
from toship.storage import audit, catalogue
from toship.storage.blobs import Blobs
from toship.storage.database import Database
from toship.storage.tables import JudgementSet, Output, Project, TestSetVersion
from toship.warning_codes import WarningCode
from toship.wording import listed, quoted

_BY_RELIABILITY = ("mqm", "esa", "sqm", "da")


def add_judgements(
    database: Database,
    project: str,
    test_set: str,
    protocol: Protocol,
    table: Table,
    *,
    replace: bool = False,
    dry_run: bool = False,
) -> TableReceipt:
    with database.write(dry_run=dry_run) as session:
        owner = catalogue.project(session, project, lock=True)
        version = catalogue.test_set(session, owner, test_set)
        merged = store_judgements(session, owner, version, protocol, table, replace=replace)
        warnings = unmatched_system_warnings(session, version, merged)
        scores = [row.score for row in table.rows if row.score is not None]
        if protocol != "mqm" and scores and max(scores) <= 10:
            message = f"No score is above {max(scores):g}, but {protocol.upper()} runs from 0 to 100."
            warnings.append(notice(WarningCode.NARROW_SCALE, message))
        return merged.receipt(dry_run, warnings)


def store_judgements(
    session: Session, owner: Project, version: TestSetVersion, protocol: Protocol, table: Table, *, replace: bool
) -> row_sets.Merge:
    rated = {row.system for row in table.rows if not row.control}
    if not rated:
        raise InvalidInput(f"{table.file} holds nothing but quality control.")
    # Control items may name a system that is none, such as REFERENCE.
    table = dataclasses.replace(table, rows=[row for row in table.rows if row.system in rated])
    if table.segment_ids == "none":
        row_sets.refuse_repeats(table)
    blobs = Blobs(session, owner.id)
    row_sets.refuse_misplaced(blobs, version, table)
    mine = JudgementSet.test_set_id == version.test_set_id, JudgementSet.protocol == protocol
    stored = {each.system.name: each for each in catalogue.current(session, JudgementSet, *mine)}
    merged = row_sets.merge(blobs, list(stored.values()), table, version.segments, overwrite=replace)
    by_segment = merged.table.segment_ids != "none"

    def build(rows: list[Row]) -> JudgementSet:
        rows = [row for row in rows if not row.control]
        return JudgementSet(
            protocol=protocol,
            has_raw=all(row.score is not None for row in rows),
            has_z=all(row.z is not None or (by_segment and row.annotator) for row in rows),
        )

    row_sets.store(session, owner, version, stored, merged, build)
    if merged.rows:
        audit.record(session, owner, f"uploaded {protocol} judgements on {version.name}: {merged.told}")
    return merged


def unmatched_system_warnings(session: Session, version: TestSetVersion, merged: row_sets.Merge) -> list[Notice]:
    """Warns of scored systems that have no output. A misspelt name would otherwise go unnoticed."""
    known = {each.system.name for each in catalogue.current(session, Output, Output.test_set_id == version.test_set_id)}
    unknown = sorted({row.system for row in merged.table.rows} - known - {*merged.near_matches, *version.references})
    if not (known and unknown):
        return []
    return [notice(WarningCode.NO_OUTPUT, f"This test set has no output of {listed(unknown)}. Check the spelling.")]


def list_judgements(
    database: Database,
    project: str,
    test_set: str,
    paging: Paging,
    *,
    protocol: str | None = None,
    system: str | None = None,
    version: int | None = None,
) -> JudgementList:
    with database.read() as session:
        owner = catalogue.project(session, project)
        mine = JudgementSet.test_set_id == catalogue.test_set(session, owner, test_set).test_set_id
        every = session.scalars(catalogue.uploads_query(JudgementSet, mine)).all()
        protocol = protocol or default_protocol([each for each in every if each.is_current])
        sets = row_sets.chosen_sets([each for each in every if each.protocol == protocol], system, version)
        rows, total = row_sets.page_of_rows(Blobs(session, owner.id), sets, paging)
        ids = sets[0].segment_ids if sets else None
        return JudgementList(total=total, protocol=protocol, segment_ids=ids, judgements=rows)


def delete_judgements(database: Database, project: str, test_set: str, protocol: str, system: str | None) -> None:
    with database.write() as session:
        owner = catalogue.project(session, project, lock=True)
        conditions = [
            JudgementSet.test_set_id == catalogue.test_set(session, owner, test_set).test_set_id,
            JudgementSet.protocol == protocol,
        ]
        if system is not None:
            conditions.append(JudgementSet.system_id == catalogue.system(session, owner, system).id)
        if not session.scalar(select(JudgementSet.id).where(*conditions).limit(1)):
            whose = "" if system is None else f" of {quoted(system)}"
            raise NotFound(f"Test set {quoted(test_set)} has no {protocol} judgements{whose}.")
        session.execute(delete(JudgementSet).where(*conditions))
        finish_deletion(
            session,
            owner,
            f"{protocol} judgements of {system or 'all'} on {test_set}",
            test_set=test_set,
            system=system,
        )


def default_protocol(judgements: Iterable[JudgementSet]) -> str | None:
    """The protocol that covers most systems. Of several such, the most reliable."""
    covered = Counter(each.protocol for each in judgements)
    return max(_BY_RELIABILITY, key=covered.__getitem__) if covered else None
