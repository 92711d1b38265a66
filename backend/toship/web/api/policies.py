"""A project's policy."""

from typing import Annotated

from fastapi import Query
from pydantic import Field

from toship.notices import Notice
from toship.results.policies import CheckedPolicy, Effects, Rules
from toship.services.team import policies
from toship.storage.policies import DEFAULT_RULES
from toship.web.api.bodies import JsonBody, RawBody
from toship.web.api.parameters import PROJECT, Nothing, Strict
from toship.web.context import AdminDb, Db
from toship.web.turns import Router

router = Router(tags=["reviews"])


class PolicyBody(Rules, JsonBody):
    """A policy's rules. The version, author, date and warnings that `GET` adds may be sent back, and are ignored."""

    version: int | None = None
    author: str | None = None
    created_at: str | None = None
    warnings: list[Notice] | None = None


class ThresholdsBody(Effects, JsonBody):
    min_effect: float = Field(ge=0)


class IfPolicyVersion(Strict):
    if_version: int | None = Field(
        default=None, ge=0, lt=2**31, description="Refuse with 409 unless this is still the latest version"
    )


class AtPolicyVersion(Strict):
    version: int | None = Field(
        default=None, ge=0, lt=2**31, description="By default the latest; 0 is the default policy"
    )


@router.get(PROJECT + "/policy")
def get_policy(database: Db, project: str, query: Annotated[AtPolicyVersion, Query()]) -> CheckedPolicy:
    return policies.get_policy(database, project, query.version)


@router.put(PROJECT + "/policy", openapi_extra=PolicyBody.documented())
def put_policy(
    database: AdminDb, project: str, body: RawBody, query: Annotated[IfPolicyVersion, Query()]
) -> CheckedPolicy:
    return policies.put_policy(database, project, PolicyBody.parse(body), query.if_version)


@router.post(PROJECT + "/policy/thresholds", openapi_extra=ThresholdsBody.documented())
def adopt_thresholds(database: AdminDb, project: str, body: RawBody, _: Nothing) -> CheckedPolicy:
    """Sets one metric's thresholds, and makes it a signal if it is none."""
    return policies.adopt_thresholds(database, project, ThresholdsBody.parse(body))


@router.delete(PROJECT + "/policy")
def reset_policy(database: AdminDb, project: str, _: Nothing) -> CheckedPolicy:
    """Goes back to the default rules, as a new version."""
    return policies.put_policy(database, project, DEFAULT_RULES)
