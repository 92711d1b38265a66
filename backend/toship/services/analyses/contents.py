"""What a project offers to choose from: test sets, their systems and their metrics."""

from collections.abc import Hashable
from dataclasses import dataclass

from toship.metrics import LEARNED_METRICS
from toship.results.catalogue import ProjectInfo, TestSetInfo
from toship.services.analyses.sources.evidence import gather
from toship.services.analyses.sources.metric_scores import default_metrics, label_of, offered_metrics
from toship.services.engine.offers import Offers
from toship.services.uploads.test_sets import describe
from toship.storage import catalogue
from toship.storage.database import Database


@dataclass(frozen=True)
class TestSetContents:
    info: TestSetInfo
    systems: list[str]
    scored: list[str]  # those with an output or imported scores
    outputs: int
    rated: int  # systems with human scores
    protocols: list[str]
    default_metrics: list[str]
    metrics: dict[str, str]  # labels by name


@dataclass(frozen=True)
class Contents:
    project: ProjectInfo
    test_sets: dict[str, TestSetContents]
    default_metrics: list[str]
    metrics: dict[str, str]


def project_state(database: Database, project: str) -> Hashable:
    """Stays equal until somebody writes to the project, or the models that the workers offer change."""
    with database.read() as session:
        owner, offers = catalogue.project(session, project), Offers(session)
        return owner.id, owner.created_at, owner.revision, tuple(map(offers.of, LEARNED_METRICS))


def project_contents(database: Database, project: str) -> Contents:
    with database.read() as session:
        owner = catalogue.project(session, project)
        every = gather(session, owner)
        return Contents(
            ProjectInfo.model_validate(owner, from_attributes=True),
            {
                evidence.name: TestSetContents(
                    describe(evidence.version),
                    evidence.systems,
                    evidence.scored,
                    len(evidence.outputs),
                    len({each.system_id for each in evidence.judgements}),
                    sorted({each.protocol for each in evidence.judgements}),
                    default_metrics([evidence]),
                    {metric: label_of(every, metric) for metric in offered_metrics([evidence])},
                )
                for evidence in every
            },
            default_metrics(every),
            {metric: label_of(every, metric) for metric in offered_metrics(every)},
        )
