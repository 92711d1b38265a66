"""A blind, shuffled, paired sample of whole documents for human rating, and its way back as judgements."""

import secrets
from collections import defaultdict

from pydantic import BaseModel
from sqlalchemy import select
from sqlalchemy.orm import Session

from toship.errors import Conflict, InvalidInput, NotFound
from toship.exports.sheets import Sheet
from toship.formats.records import CampaignLabel, Protocol, Rows, Table
from toship.results.catalogue import TableReceipt
from toship.results.samples import SampleInfo, SampleList
from toship.services.analyses.sources.documents import draw_documents
from toship.services.analyses.sources.matchup import Matchup
from toship.services.paging import Paging
from toship.services.uploads.judgements import store_judgements
from toship.services.uploads.merging import Merge
from toship.storage import audit, catalogue, rehearsal
from toship.storage.blobs import Blobs
from toship.storage.database import Database
from toship.storage.tables import Output, TestSetVersion
from toship.storage.team_tables import Sample
from toship.wording import quoted


class Item(BaseModel):
    id: str
    document: int
    version: str  # A or B, drawn anew for each document
    system: str
    line: int


class SamplePlan(BaseModel):
    source: str
    outputs: dict[str, str]
    items: list[Item]
    has_own_campaign: bool = False  # not so for a sample from before campaigns, whose ratings may be stored unnamed


def _outputs(session: Session, version: TestSetVersion) -> dict[str, str]:
    outputs = catalogue.current(session, Output, Output.test_set_id == version.test_set_id)
    return {output.system.name: output.hash for output in outputs}


def create_sample(database: Database, project: str, test_set: str, pair: Matchup, segments: int) -> SampleInfo:
    """Draws documents until they hold at least `segments`."""
    random = secrets.SystemRandom()
    with database.write() as session:
        owner = catalogue.project(session, project, lock=True)
        version = catalogue.test_set(session, owner, test_set)
        outputs = _outputs(session, version)
        if lacking := [name for name in pair if name not in outputs]:
            raise NotFound(f"{quoted(lacking[0])} has no output on {quoted(test_set)}.")
        items: list[Item] = []
        for number, own in enumerate(draw_documents(Blobs(session, owner.id), version, segments), 1):
            for letter, system in zip("AB", random.sample(pair, 2), strict=True):
                # The letter keeps a spreadsheet from reading an id as a number.
                items += (
                    Item(id=f"i{secrets.token_hex(6)}", document=number, version=letter, system=system, line=n)
                    for n in own
                )
        hashes = {name: outputs[name] for name in pair}
        plan = SamplePlan(source=version.source_hash or "", outputs=hashes, items=items, has_own_campaign=True)
        sample = Sample(
            test_set_id=version.test_set_id,
            author=database.actor.name,
            baseline=pair.baseline,
            candidate=pair.candidate,
            documents=items[-1].document,
            segments=len(items) // 2,
            plan=plan.model_dump(),
        )
        session.add(sample)
        session.flush()
        audit.record(session, owner, f"drew sample {sample.id} of {pair.baseline} and {pair.candidate} on {test_set}")
        return _info(sample)


def list_samples(database: Database, project: str, test_set: str, paging: Paging) -> SampleList:
    with database.read() as session:
        version = catalogue.test_set(session, catalogue.project(session, project), test_set)
        query = select(Sample).filter_by(test_set_id=version.test_set_id).order_by(Sample.id)
        rows, total = catalogue.page(session, query, paging.offset, paging.limit)
        return SampleList(total=total, samples=[_info(row) for row in rows])


def rating_sheet(database: Database, project: str, test_set: str, sample_id: int) -> Sheet:
    with database.read() as session:
        owner = catalogue.project(session, project)
        plan = SamplePlan.model_validate(_find(session, catalogue.test_set(session, owner, test_set), sample_id).plan)
        blobs = Blobs(session, owner.id)
        if not blobs.has_all([plan.source, *plan.outputs.values()]):
            raise Conflict(f"An output of sample {sample_id} has been deleted.")
        source, outputs = blobs.lines(plan.source), {name: blobs.lines(key) for name, key in plan.outputs.items()}
    header = ["item", "document", "version", "source", "translation", "score", "annotator"]
    rows = [
        [item.id, item.document, item.version, source[item.line - 1], outputs[item.system][item.line - 1], None, None]
        for item in plan.items
    ]
    return Sheet(f"sample {sample_id}", header, rows)


def add_ratings(
    database: Database, project: str, test_set: str, protocol: Protocol, table: Table, *, overwrite: bool, dry_run: bool
) -> TableReceipt:
    """Stores a filled-in sheet, with each sample as a campaign. Its segment column holds item ids, from any sample."""

    def store(session: Session) -> TableReceipt:
        owner = catalogue.project(session, project, lock=True)
        version = catalogue.test_set(session, owner, test_set)
        merges = [
            store_judgements(session, owner, version, protocol, each, replace=overwrite)
            for each in _unblinded(session, version, table)
        ]
        return Merge.of_parts(merges).receipt(dry_run, table.warnings)

    return rehearsal.upload(database, project, store, dry_run=dry_run)


def _unblinded(session: Session, version: TestSetVersion, sheet: Table) -> list[Table]:
    """A table for each sample that the sheet has items of."""
    current = _outputs(session, version)
    stored = session.execute(select(Sample.id, Sample.plan).filter_by(test_set_id=version.test_set_id))
    plans = {number: SamplePlan.model_validate(plan) for number, plan in stored}
    items = {item.id: (number, item) for number, plan in plans.items() for item in plan.items}
    rows = defaultdict(list)
    for row in sheet.rows:
        if row.segment not in items:
            raise InvalidInput(
                f"{sheet.file}, line {row.line}: {quoted(row.segment)} is in no sample of {version.name}."
            )
        number, item = items[row.segment]
        if current.get(item.system) != plans[number].outputs[item.system]:
            raise Conflict(f"The output of {quoted(item.system)} was replaced after its sample was drawn.")
        rows[number].append(row._replace(system=item.system, segment=str(item.line)))
    return [
        Table(
            sheet.file,
            Rows.of(rows[number]),
            "line",
            made_on=_made_on(plans[number], version),
            campaign=CampaignLabel(f"sample {number}", "sample", is_guess=not plans[number].has_own_campaign),
        )
        for number in sorted(rows)
    ]


def _made_on(plan: SamplePlan, version: TestSetVersion) -> dict[str, list[str]]:
    """Marks the ratings as outdated if the source was replaced while the sheet was out."""
    return {} if plan.source == version.source_hash else {system: [plan.source] for system in plan.outputs}


def delete_sample(database: Database, project: str, test_set: str, sample_id: int) -> None:
    """Deletes a sample. Ratings that have already come back from it are kept."""
    with database.write() as session:
        owner = catalogue.project(session, project, lock=True)
        session.delete(_find(session, catalogue.test_set(session, owner, test_set), sample_id))
        audit.record(session, owner, f"deleted sample {sample_id}")


def _find(session: Session, version: TestSetVersion, sample_id: int) -> Sample:
    if sample := session.scalar(select(Sample).filter_by(test_set_id=version.test_set_id, id=sample_id)):
        return sample
    raise NotFound(f"{quoted(version.name)} has no sample {sample_id}.")


def _info(sample: Sample) -> SampleInfo:
    return SampleInfo.model_validate(sample, from_attributes=True)
