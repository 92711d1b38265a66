"""Projects, their systems, and imports."""

from pathlib import PurePosixPath
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import Field

from toship.errors import InvalidInput
from toship.results.catalogue import ImportReceipt, ProjectInfo, ProjectList, SystemInfo, SystemList
from toship.services.analyses.sources.queries import Names
from toship.services.uploads import imports, projects, systems
from toship.web.api.bodies import JsonBody, RawBody
from toship.web.api.parameters import PROJECT, Listed, Nothing
from toship.web.api.uploads import BINARY, BodyOrForm, Renaming, UploadOptions, documented_body
from toship.web.context import AdminDb, CreatorDb, Db

router = APIRouter(tags=["projects"])

SYSTEM = PROJECT + "/systems/{system:path}"


class Described(JsonBody):
    """Fields that are left out stay as they are."""

    description: str = Field(default="", max_length=10_000)


class DescribedSystem(Described):
    family: str | None = Field(default=None, max_length=200, description="Shared by versions of one model")
    meta: dict[str, Any] = Field(default={})


@router.get("/projects")
def list_projects(database: Db, query: Listed) -> ProjectList:
    return projects.list_projects(database, query)


@router.put(PROJECT, openapi_extra=Described.documented())
def put_project(database: CreatorDb, project: str, body: RawBody, _: Nothing) -> ProjectInfo:
    return projects.put_project(database, project, **Described.parse(body).model_dump(exclude_unset=True))


@router.get(PROJECT)
def get_project(database: Db, project: str, _: Nothing) -> ProjectInfo:
    return projects.get_project(database, project)


@router.delete(PROJECT, status_code=204)
def delete_project(database: AdminDb, project: str, _: Nothing) -> None:
    projects.delete_project(database, project)


@router.get(PROJECT + "/systems")
def list_systems(database: Db, project: str, query: Listed) -> SystemList:
    return systems.list_systems(database, project, query)


@router.put(SYSTEM, openapi_extra=DescribedSystem.documented())
def put_system(database: Db, project: str, system: str, body: RawBody, _: Nothing) -> SystemInfo:
    return systems.put_system(database, project, system, DescribedSystem.parse(body).model_dump(exclude_unset=True))


@router.get(SYSTEM)
def get_system(database: Db, project: str, system: str, _: Nothing) -> SystemInfo:
    return systems.get_system(database, project, system)


@router.delete(SYSTEM, status_code=204)
def delete_system(database: Db, project: str, system: str, _: Nothing) -> None:
    """With its outputs, judgements and imported scores."""
    systems.delete_system(database, project, system)


class ImportOptions(UploadOptions, Renaming):
    name: str | None = Field(default=None, description="Test sets are named NAME.de-en; by default after the file")
    pairs: Names = Field(default=[])


@router.post(
    PROJECT + "/imports", openapi_extra=documented_body({"file": {"type": "array", "items": BINARY}}, raw=True)
)
def import_files(
    database: CreatorDb, project: str, upload: BodyOrForm, query: Annotated[ImportOptions, Query()]
) -> ImportReceipt:
    """Files or a zip in a known layout. Creates the project if it is new."""
    options = upload.options(query)
    files = [file for named in upload.files.values() for file in named]
    # A folder's name, or a zip's.
    roots = {PurePosixPath(file.name.partition("/")[0]) for file in files}
    root = roots.pop() if len(roots) == 1 else None
    name = options.name or (root and (root.name if "/" in files[0].name else root.suffix and root.stem))
    if not name:
        raise InvalidInput("`name` is required: the test sets are called NAME.de-en and so on.")
    return imports.import_files(
        database,
        project,
        name,
        files,
        pairs=options.pairs,
        rename=options.rename,
        replace=options.replace,
        dry_run=options.dry_run,
    )
