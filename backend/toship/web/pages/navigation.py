"""Where each page of a project stands, and the links between them."""

from dataclasses import dataclass
from typing import get_args

from toship.results.accounts import MemberRole
from toship.services.analyses.declaration import Place, Section
from toship.services.analyses.registry import ANALYSES
from toship.web.urls import page_url

REVIEWS = Place("/reviews", "Reviews")
REVIEW = Place("/reviews/{review}", "Reviews")
POLICY = Place("/policy", "Verdict")
UPLOAD = Place("/upload", "Upload")
TEAM = Place("/team", "Team")
STUDIES = Place("/studies", "Human scores", "Studies")
STUDY = Place("/studies/{study}", "Human scores")
STUDY_PLAN = Place("/ask-humans", "Human scores", "Ask humans")
TRAINED_METRICS = Place("/trained-metrics", "Metrics", "Your own")
TRAINED_METRIC = Place("/trained-metrics/{name}", "Metrics")
MODELS = Place("/models", "Metrics", "Models")
_OTHER_PLACES = (
    REVIEWS,
    REVIEW,
    POLICY,
    UPLOAD,
    TEAM,
    STUDIES,
    STUDY,
    STUDY_PLAN,
    TRAINED_METRICS,
    TRAINED_METRIC,
    MODELS,
)
_PLACES = (*(analysis.page for analysis in ANALYSES if analysis.page), *_OTHER_PLACES)


@dataclass(frozen=True)
class NavigationLink:
    title: str
    url: str
    is_current: bool


def route_of(place: Place) -> str:
    return "/projects/{project}" + place.path


def place_at(route: str) -> Place:
    return next(place for place in _PLACES if route_of(place) == route)


def sections(here: Place, project: str, test_set: str | None, role: MemberRole) -> list[NavigationLink]:
    links = []
    for section in get_args(Section):
        first = next(place for place in _PLACES if place.section == section)
        if first != UPLOAD or role != "viewer":
            links.append(NavigationLink(section, _url(first, project, test_set), section == here.section))
    return links


def tabs(here: Place, project: str, test_set: str | None) -> list[NavigationLink]:
    """The related questions of this page's section."""
    related = (place for place in _PLACES if place.section == here.section)
    return [NavigationLink(place.tab, _url(place, project, test_set), place == here) for place in related if place.tab]


def _url(place: Place, project: str, test_set: str | None) -> str:
    """The chosen test set is carried along, except to the overview, which shows them all."""
    return page_url(project, place.path.removeprefix("/"), test_set=test_set) if place.path else page_url(project)
