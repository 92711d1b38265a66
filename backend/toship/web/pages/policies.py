"""What does it take to ship?"""

from dataclasses import dataclass

from fastapi import APIRouter
from starlette.responses import HTMLResponse

from toship.metrics import METRICS
from toship.results.policies import Policy
from toship.services.team import policies
from toship.web.pages.contexts import PageContext
from toship.web.pages.frame import Frame, PageFrame
from toship.web.pages.navigation import POLICY, route_of
from toship.web.urls import api_url
from toship.wording import joined

router = APIRouter()


@dataclass(frozen=True, kw_only=True)
class PolicyContext(PageContext):
    template = "policies.html"

    policy: Policy
    metrics: str  # the labels of its metrics, joined for a sentence


@router.get(route_of(POLICY))
async def policy_page(page: PageFrame) -> HTMLResponse:
    return await page.show(lambda: _context(page))


def _context(page: Frame) -> PolicyContext:
    policy = policies.get_policy(page.database, page.project)
    labels = [METRICS[each.metric].label if each.metric in METRICS else each.metric for each in policy.signals]
    metrics = joined(list(dict.fromkeys(labels)), last="or")
    return PolicyContext(twin=api_url(page.project, "policy"), tabular=False, policy=policy, metrics=metrics)
