"""The cost of the judge, and its start."""

from typing import Annotated

from fastapi import Query
from pydantic import Field

from toship.results.judge import JudgePlan
from toship.services.analyses.judge_runs import judge_plan, start_judge
from toship.web.api.parameters import TEST_SET, Strict
from toship.web.context import Db
from toship.web.turns import Router

router = Router(tags=["jobs"])


class OfSystems(Strict):
    system: list[str] = Field(default=[], description="Repeat it for several. By default all that have an output")


@router.get(TEST_SET + "/judge")
def get_judge_plan(database: Db, project: str, test_set: str, query: Annotated[OfSystems, Query()]) -> JudgePlan:
    """The requests and tokens that the judge would take, and those that it has taken. This starts nothing."""
    return judge_plan(database, project, test_set, query.system)


@router.post(TEST_SET + "/judge")
def run_judge(database: Db, project: str, test_set: str, query: Annotated[OfSystems, Query()]) -> JudgePlan:
    """Has the judge score the outputs. Their text goes to the server that the operator has named."""
    start_judge(database, project, test_set, query.system)
    return judge_plan(database, project, test_set, query.system)
