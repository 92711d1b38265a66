"""Can these human scores be trusted?"""

from typing import Any

from fastapi import APIRouter
from starlette.responses import HTMLResponse

from toship.charts import numbers
from toship.charts.campaign import annotator_habits, error_rates, raw_against_z
from toship.errors import counted
from toship.results.campaign import Campaign
from toship.services.analyses.rankings.campaign import plan_campaign
from toship.services.analyses.sources.queries import HumanScale
from toship.web.pages.cache import cached
from toship.web.pages.frame import Headline, Page

router = APIRouter()

_ANNOTATORS_SHOWN = 12
_WEAK_AGREEMENT = 0.2
_THIN_COVERAGE = 0.5  # of the best covered system's segments


@router.get("/projects/{project}/human")
@cached
async def human(page: Page) -> HTMLResponse:
    rated = {name: each for name, each in page.contents.test_sets.items() if each.rated}
    if not rated:
        return await page.show("human", lambda: {"rated": rated})
    name = given if (given := page.given("test_set") or "") in rated else next(iter(rated))
    protocols = rated[name].protocols
    query = page.query(HumanScale, **({} if page.given("protocol") in protocols else {"protocol": None}))
    found = await page.ask(lambda work: plan_campaign(work, name, query))

    def context() -> dict[str, Any]:
        shared = {"rated": rated, "name": name, "protocols": protocols, "query": query, "found": found}
        if found is None:
            return shared
        systems = found.ranking.systems
        both = len(systems) > 1 and all(each.raw is not None and each.z is not None for each in systems)
        people = found.annotators
        return shared | {
            "headline": _headline(found),
            "twin": page.twin("test-sets", name, "campaign", query=query),
            "shown": people if page.given("all") else people[:_ANNOTATORS_SHOWN],
            "habits": annotator_habits(people, found.scale) if len(people) > 1 else None,
            "raw_against_z": raw_against_z(systems) if both else None,
            "errors": error_rates(found.errors, [each.name for each in systems]) if found.errors else None,
        }

    return await page.show("human", context)


def _headline(found: Campaign) -> Headline:
    systems, people = found.ranking.systems, found.annotators
    if found.segment_ids == "none":
        return Headline("These are scores of whole systems, so nothing in them can be checked.")
    by = f" by {counted(len(people), 'annotator')}" if people else ""
    judgements = counted(sum(each.judgements or 0 for each in systems), "judgement")
    facts = [f"{judgements} of {counted(len(systems), 'system')}{by}."]
    doubts = []
    if any(each.code == "ids-may-not-be-lines" for each in found.warnings):
        doubts.append("the scores may not belong to the lines that they name")
    tested = [each for each in people if each.control_p_value is not None]
    if doubtful := [each for each in tested if each.is_doubtful]:
        doubts.append(f"{len(doubtful)} of {len(tested)} annotators did not clearly score damaged translations lower")
    elif tested:
        facts.append(f"All {len(tested)} who were tested scored damaged translations lower.")
    alpha = found.agreement.alpha_z if found.agreement else None
    if alpha is not None:
        facts.append(f"Where two rated one translation, their agreement is α = {numbers.fixed(alpha, 2)}.")
        doubts += ["annotators hardly agree on single segments"] * (alpha < _WEAK_AGREEMENT)
    covered = [each.segments or 0 for each in systems]
    doubts += ["some systems were rated on far fewer segments"] * (min(covered) < _THIN_COVERAGE * max(covered))
    doubts += ["raw and standardised scores name different winners"] * any(
        w.code == "bases-disagree" for w in found.warnings
    )
    if doubts:
        return Headline(f"Take care: {', and '.join(doubts[:2])}.", " ".join(facts), "mixed")
    if alpha is None and not tested:
        return Headline(
            "The annotators cannot be checked: there are no control items and no shared ratings.", " ".join(facts)
        )
    return Headline("Nothing here speaks against these scores.", " ".join(facts), "better")
