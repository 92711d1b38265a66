"""What did the team decide?"""

from typing import Any

from fastapi import APIRouter
from starlette.responses import HTMLResponse

from toship import resources
from toship.charts.baselines import baseline_history
from toship.errors import counted
from toship.exports import sheets
from toship.exports.leaderboard import leaderboard_tables
from toship.results.reviews import Review
from toship.services.paging import Paging
from toship.services.team import baselines, reviews
from toship.stats.verdict import passes
from toship.web.api.parameters import Id
from toship.web.assets import plotly_script
from toship.web.pages.frame import Headline, Page
from toship.web.pages.verdict import verdict_view
from toship.web.templates import render
from toship.web.urls import api_url

router = APIRouter()

_BASELINES_SHOWN = 12


@router.get("/projects/{project}/reviews")
async def review_list(page: Page) -> HTMLResponse:
    def context() -> dict[str, Any]:
        paging = page.query(Paging)
        found = reviews.list_reviews(page.database, page.project, paging)
        history = baselines.list_baselines(page.database, page.project, Paging(limit=_BASELINES_SHOWN)).baselines[::-1]
        metrics = dict.fromkeys(score.metric for each in reversed(history) for score in each.scores)
        waiting = counted(sum(each.status == "open" for each in found.reviews), "review")
        answer = f"The baseline is {history[-1].system}." if history else "No review has set a baseline yet."
        return {
            "reviews": found,
            "paging": paging,
            "charts": [baseline_history(history, metric) for metric in metrics],
            "headline": Headline(answer, f"Waiting for a decision: {waiting}.") if found.total or history else None,
            "twin": page.twin("reviews", query=paging),
        }

    return await page.show("reviews", context)


def _review_view(project: str, review: Review, *, linked: bool) -> dict[str, Any]:
    return verdict_view(project, review.verdict, review.id, linked=linked) | {
        "review": review,
        "passes": passes(review.decision),
        "boards": [leaderboard_tables(board)[0] for board in review.leaderboards],
        "shown": sheets.shown,
    }


@router.get("/projects/{project}/reviews/{review}")
async def review_page(page: Page, review: Id) -> HTMLResponse:
    def context() -> dict[str, Any]:
        found = reviews.get_review(page.database, page.project, review)
        return _review_view(page.project, found, linked=True) | {"twin": api_url(page.project, "reviews", str(review))}

    return await page.show("review", context)


def standalone(project: str, review: Review) -> bytes:
    """The review's page with its styles and scripts inside, and no links."""
    assets = {
        name: (resources.STATIC / name).read_text("utf-8")
        for name in ("theme.css", "components.css", "reviews.css", "charts.js")
    }
    context = {"project": {"name": project}, "assets": assets, "plotly": plotly_script(False).decode()}
    return bytes(render("report.html", _review_view(project, review, linked=False) | context).body)
