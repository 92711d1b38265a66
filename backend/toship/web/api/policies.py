"""A project's policy."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from toship.results.policies import Effects, Policy, Rules
from toship.services.team import policies
from toship.storage.policies import DEFAULT_RULES
from toship.web.api.bodies import JsonBody, RawBody
from toship.web.api.parameters import PROJECT, Nothing, Strict
from toship.web.context import AdminDb, Db

router = APIRouter(tags=["reviews"])


class PolicyBody(Rules, JsonBody):
    """A policy's rules. The version, author and date that `GET` adds may be sent back, and are ignored."""

    version: int | None = None
    author: str | None = None
    created_at: str | None = None


class ThresholdsBody(Effects, JsonBody):
    min_effect: float = Field(ge=0)


class AtPolicyVersion(Strict):
    version: int | None = Field(
        default=None, ge=0, lt=2**31, description="By default the latest; 0 is the default policy"
    )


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
