"""What the pages that judge metrics on a project's system pairs share."""

from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel

from toship.charts.pools import PairLink
from toship.services.analyses.meta.pair_groups import SCENARIOS
from toship.web.pages.frame import Frame


def shown_metric(page: Frame, best_first: Sequence[str]) -> str:
    return asked if (asked := page.given("metric")) and asked in best_first else best_first[0]


def pair_link(page: Frame, metric: str) -> PairLink:
    return lambda pair: page.url(
        "comparison", test_set=pair.test_set, baseline=pair.first, candidate=pair.second, metric=metric
    )


def pool_context(page: Frame, route: str, query: BaseModel, found: BaseModel | None) -> dict[str, Any]:
    domains = sorted(
        {domain for each in page.contents.test_sets.values() if each.rated for domain in each.info.domains}
    )
    return {
        "found": found,
        "query": query.model_dump(),
        "twin": page.twin(route, query=query),
        "scenarios": SCENARIOS,
        "domains": domains,
        "metric": None,
    }
