"""Policies, reviews, baselines and the audit trail."""

import time
from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic import Field, StringConstraints
from starlette.concurrency import run_in_threadpool

from toship.exports.audit import audit_tables
from toship.exports.baselines import baseline_tables
from toship.exports.reviews import review_list_tables, review_tables
from toship.results.audit import EventList
from toship.results.baselines import BaselineList
from toship.results.policies import Effects, Policy, Rules
from toship.results.reviews import CommentInfo, CommentList, Review, ReviewList, Vote
from toship.services.analyses.sources.queries import VerdictQuery
from toship.services.team import audit, baselines, policies, reviews
from toship.storage.policies import DEFAULT_RULES
from toship.web.api.bodies import JsonBody, RawBody
from toship.web.api.parameters import PROJECT, Id, Listed, Listing, Nothing, Strict
from toship.web.api.responses import Formatted, Waiting, download, file_of, gives, in_format, pending
from toship.web.context import AdminDb, Db, ViewerDb, settle
from toship.web.pages.reviews import standalone

router = APIRouter(tags=["reviews"])

REVIEW = PROJECT + "/reviews/{review}"


class FormattedListing(Listing, Formatted): ...


Tabular = Annotated[FormattedListing, Query()]


class PolicyBody(Rules, JsonBody):
    """What `GET` adds may be sent back, and is ignored."""

    version: int | None = None
    author: str | None = None
    created_at: str | None = None


class ThresholdsBody(Effects, JsonBody):
    min_effect: float = Field(ge=0)


class AtPolicyVersion(Strict):
    version: int | None = Field(
        default=None, ge=0, lt=2**31, description="By default the latest; 0 is the default policy"
    )


class ReviewBody(VerdictQuery, JsonBody):
    title: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]


class CommentBody(JsonBody):
    text: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=10_000)]
    test_set: str | None = None
    line: int | None = Field(default=None, ge=1, lt=2**31)


class DecisionBody(JsonBody):
    decision: Vote
    reason: str = Field(default="", max_length=10_000, description="Required to go against the verdict")
    make_baseline: bool = False


@router.get(PROJECT + "/policy")
def get_policy(database: Db, project: str, query: Annotated[AtPolicyVersion, Query()]) -> Policy:
    return policies.get_policy(database, project, query.version)


@router.put(PROJECT + "/policy", openapi_extra=PolicyBody.documented())
def put_policy(database: AdminDb, project: str, body: RawBody, _: Nothing) -> Policy:
    return policies.put_policy(database, project, PolicyBody.parse(body))


@router.post(PROJECT + "/policy/thresholds", openapi_extra=ThresholdsBody.documented())
def adopt_thresholds(database: AdminDb, project: str, body: RawBody, _: Nothing) -> Policy:
    """Sets one metric's thresholds, and makes it a signal if it is none."""
    return policies.adopt_thresholds(database, project, ThresholdsBody.parse(body))


@router.delete(PROJECT + "/policy")
def reset_policy(database: AdminDb, project: str, _: Nothing) -> Policy:
    """Goes back to the default rules, as a new version."""
    return policies.put_policy(database, project, DEFAULT_RULES)


@router.post(PROJECT + "/reviews", openapi_extra=ReviewBody.documented(), **gives(Review))
async def create_review(
    database: Db, project: str, body: RawBody, query: Annotated[Waiting, Query()]
) -> Response | Review:
    """A 202 has created nothing: send the request again."""
    asked, deadline = ReviewBody.parse(body), time.monotonic() + query.wait
    while True:
        found = await settle(
            database, project, lambda work: reviews.plan_review(work, asked), deadline - time.monotonic()
        )
        if found.jobs:
            return pending(found.jobs)
        if review := await run_in_threadpool(reviews.create_review, database, project, asked.title, asked):
            return review


@router.get(PROJECT + "/reviews", response_model=ReviewList)
def list_reviews(database: Db, project: str, query: Tabular) -> Response:
    return in_format(reviews.list_reviews(database, project, query), query.format, review_list_tables)


@router.get(REVIEW, response_model=Review)
def get_review(database: Db, project: str, review: Id, query: Annotated[Formatted, Query()]) -> Response:
    return in_format(reviews.get_review(database, project, review), query.format, review_tables)


@router.get(REVIEW + "/report", response_class=Response, responses=file_of("text/html"))
def get_report(database: Db, project: str, review: Id, _: Nothing) -> Response:
    """One HTML file that needs no server."""
    found = reviews.get_review(database, project, review)
    return download(standalone(project, found), f"review-{review}-{found.title}.html", "text/html")


@router.delete(REVIEW, status_code=204)
def delete_review(database: AdminDb, project: str, review: Id, _: Nothing) -> None:
    reviews.delete_review(database, project, review)


@router.post(REVIEW + "/comments", openapi_extra=CommentBody.documented())
def add_comment(database: ViewerDb, project: str, review: Id, body: RawBody, _: Nothing) -> CommentInfo:
    comment = CommentBody.parse(body)
    return reviews.add_comment(database, project, review, comment.text, comment.test_set, comment.line)


@router.get(REVIEW + "/comments")
def list_comments(database: Db, project: str, review: Id, query: Listed) -> CommentList:
    comments = reviews.get_review(database, project, review).comments
    return CommentList(total=len(comments), comments=query.of(comments))


@router.delete(REVIEW + "/comments/{comment}", status_code=204)
def delete_comment(database: ViewerDb, project: str, review: Id, comment: Id, _: Nothing) -> None:
    """One's own, or as an admin anyone's."""
    reviews.delete_comment(database, project, review, comment)


@router.post(REVIEW + "/decisions", openapi_extra=DecisionBody.documented())
def decide(database: Db, project: str, review: Id, body: RawBody, _: Nothing) -> Review:
    return reviews.decide(database, project, review, reviews.Ballot(**dict(DecisionBody.parse(body))))


@router.get(PROJECT + "/baselines", response_model=BaselineList)
def list_baselines(database: Db, project: str, query: Tabular) -> Response:
    """Newest first, so the first is the project's baseline."""
    return in_format(baselines.list_baselines(database, project, query), query.format, baseline_tables)


@router.get(PROJECT + "/audit", response_model=EventList)
def list_events(database: Db, project: str, query: Tabular) -> Response:
    return in_format(audit.list_events(database, project, query), query.format, audit_tables)


@router.get("/audit", response_model=EventList)
def list_service_events(database: AdminDb, query: Tabular) -> Response:
    """Sign-ins, accounts, tokens and deleted projects."""
    return in_format(audit.list_events(database, None, query), query.format, audit_tables)
