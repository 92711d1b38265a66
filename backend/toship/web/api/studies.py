"""Studies and their raters' links."""

from fastapi import Request
from pydantic import Field

from toship.results.studies import NewStudy, RaterWithLink, Study, StudyList, StudyProtocol
from toship.services.analyses.sources.matchup import MatchupQuery
from toship.services.team.studies import lifecycle
from toship.web.api.bodies import JsonBody, RawBody
from toship.web.api.parameters import PROJECT, TEST_SET, Id, Listed, Nothing
from toship.web.authentication import RATING_PAGE
from toship.web.context import Db
from toship.web.turns import Router
from toship.web.urls import absolute

router = Router(tags=["studies"])

STUDY = TEST_SET + "/studies/{study}"
LINK = STUDY + "/raters/{rater}/link"


class StudyBody(MatchupQuery, JsonBody):
    protocol: StudyProtocol = "esa"
    raters: list[str] = Field(min_length=1, description="A name for each")
    segments: int | None = Field(default=None, ge=1, description="Documents are drawn until they hold this many")
    attention_checks: bool = True


class RaterBody(JsonBody):
    name: str


@router.post(TEST_SET + "/studies", openapi_extra=StudyBody.documented())
def start_study(request: Request, database: Db, project: str, test_set: str, body: RawBody, _: Nothing) -> NewStudy:
    """Starts a study. Only this answer holds its raters' links."""
    asked = StudyBody.parse(body)
    design = lifecycle.Design(asked.matchup(), asked.protocol, asked.raters, asked.segments, asked.attention_checks)
    return lifecycle.start_study(database, project, test_set, design, absolute(request, RATING_PAGE))


@router.get(PROJECT + "/studies")
def list_all_studies(database: Db, project: str, query: Listed) -> StudyList:
    return lifecycle.list_studies(database, project, None, query)


@router.get(TEST_SET + "/studies")
def list_studies(database: Db, project: str, test_set: str, query: Listed) -> StudyList:
    return lifecycle.list_studies(database, project, test_set, query)


@router.get(STUDY)
def get_study(database: Db, project: str, test_set: str, study: Id, _: Nothing) -> Study:
    """A look is taken as its last rating is stored, so `wait` never has to."""
    return lifecycle.get_study(database, project, test_set, study)


@router.post(STUDY + "/close")
def close_study(database: Db, project: str, test_set: str, study: Id, _: Nothing) -> Study:
    """Ends a study early. Its ratings are kept, and have no vote."""
    return lifecycle.close_study(database, project, test_set, study)


@router.delete(STUDY, status_code=204)
def delete_study(database: Db, project: str, test_set: str, study: Id, _: Nothing) -> None:
    """Deletes a study with its ratings."""
    lifecycle.delete_study(database, project, test_set, study)


@router.post(STUDY + "/raters", openapi_extra=RaterBody.documented())
def add_rater(
    request: Request, database: Db, project: str, test_set: str, study: Id, body: RawBody, _: Nothing
) -> RaterWithLink:
    name = RaterBody.parse(body).name
    return lifecycle.add_rater(database, project, test_set, study, name, absolute(request, RATING_PAGE))


@router.post(LINK)
def issue_link(
    request: Request, database: Db, project: str, test_set: str, study: Id, rater: Id, _: Nothing
) -> RaterWithLink:
    """Gives the rater a new link, which ends their earlier one."""
    return lifecycle.issue_link(database, project, test_set, study, rater, absolute(request, RATING_PAGE))


@router.delete(LINK, status_code=204)
def revoke_link(database: Db, project: str, test_set: str, study: Id, rater: Id, _: Nothing) -> None:
    lifecycle.revoke_link(database, project, test_set, study, rater)
