"""Projects."""

from toship.results.catalogue import ProjectInfo, ProjectList
from toship.services.uploads import projects
from toship.web.api.bodies import Described, RawBody
from toship.web.api.parameters import PROJECT, Listed, Nothing
from toship.web.context import AdminDb, CreatorDb, Db
from toship.web.turns import Router

router = Router(tags=["projects"])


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
