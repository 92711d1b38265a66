"""A project's rules for a verdict. Every change is a new version."""

from collections.abc import Callable

from toship.errors import InvalidInput
from toship.results.policies import MOST_SIGNALS, Effects, Policy, PolicySignal, Rules
from toship.storage import catalogue
from toship.storage.database import Database
from toship.storage.policies import find_policy, store_policy


def get_policy(database: Database, project: str, version: int | None = None) -> Policy:
    with database.read() as session:
        return find_policy(session, catalogue.project(session, project), version)


def put_policy(database: Database, project: str, rules: Rules) -> Policy:
    return _change(database, project, lambda _: rules)


def adopt_thresholds(database: Database, project: str, adopted: Effects) -> Policy:
    """Changes one metric's thresholds and nothing else. A metric that is no signal yet becomes one."""

    def change(current: Rules) -> Rules:
        thresholds = adopted.model_dump(include={"min_effect", "clear_effect"})
        signals = {signal.metric: signal for signal in current.signals}
        signals[adopted.metric] = signals.get(adopted.metric, PolicySignal(metric=adopted.metric)).model_copy(
            update=thresholds
        )
        if len(signals) > MOST_SIGNALS:
            raise InvalidInput(f"A policy has at most {MOST_SIGNALS} signals.")
        return current.model_copy(update={"signals": list(signals.values())})

    return _change(database, project, change)


def _change(database: Database, project: str, change: Callable[[Rules], Rules]) -> Policy:
    with database.write() as session:
        owner = catalogue.project(session, project, lock=True)
        store_policy(session, owner, change(find_policy(session, owner)))
        return find_policy(session, owner)
