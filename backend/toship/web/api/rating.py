"""The only route that a rater's token opens."""

from fastapi import Request, Response

from toship.results.rating import Assignment, GivenRating, RatingReceipt
from toship.services.team.studies import tasks
from toship.web.api.bodies import JsonBody, RawBody
from toship.web.api.parameters import Nothing
from toship.web.context import Db
from toship.web.turns import Router

router = Router(tags=["rating"])


class Submission(JsonBody):
    task: str
    ratings: list[GivenRating]


@router.get("/rating")
def get_task(request: Request, response: Response, database: Db, _: Nothing) -> Assignment:
    """Gives the rater's document: the same one until it is submitted. Asking keeps it from going to another."""
    response.headers["Cache-Control"] = "no-store"
    return tasks.next_task(database, request.state.rater_id)


@router.post("/rating", openapi_extra=Submission.documented())
def submit_ratings(request: Request, database: Db, body: RawBody, _: Nothing) -> RatingReceipt:
    given = Submission.parse(body)
    return tasks.submit(database, request.state.rater_id, given.task, given.ratings)
