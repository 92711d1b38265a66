"""A project's rules for a verdict. Every change is a new version."""

from collections.abc import Callable

from sqlalchemy.orm import Session

from toship.errors import Conflict, InvalidInput
from toship.results.policies import MOST_SIGNALS, CheckedPolicy, Effects, Policy, PolicySignal, Rules
from toship.services.analyses.meta.reference_variants import find_variants
from toship.services.analyses.sources.evidence import gather
from toship.services.analyses.verdict.policy_checks import policy_warnings
from toship.storage import catalogue
from toship.storage.database import Database
from toship.storage.policies import find_policy, store_policy
from toship.storage.tables import Project


def get_policy(database: Database, project: str, version: int | None = None) -> CheckedPolicy:
    with database.read() as session:
        owner = catalogue.project(session, project)
        return _checked(session, owner, find_policy(session, owner, version))


def put_policy(database: Database, project: str, rules: Rules, if_version: int | None = None) -> CheckedPolicy:
    """Stores the rules. With `if_version`, only if that is still the latest, so that nobody's change is lost."""

    def change(current: Policy) -> Rules:
        if if_version not in (None, current.version):
            raise Conflict(
                f"The policy is now at version {current.version}, by {current.author}, and this change was made to "
                f"version {if_version}. Load it again, and repeat your change."
            )
        return rules

    return _change(database, project, change)


def adopt_thresholds(database: Database, project: str, adopted: Effects) -> CheckedPolicy:
    """Changes one metric's thresholds and nothing else. A metric that is no signal yet becomes one."""
    with database.read() as session:
        variants = find_variants(gather(session, catalogue.project(session, project)))

    def change(current: Rules) -> Rules:
        thresholds = adopted.model_dump(include={"min_effect", "clear_effect"})
        signals = {signal.metric: signal for signal in current.signals}
        for metric in variants.get(adopted.metric, [adopted.metric]):
            signals[metric] = signals.get(metric, PolicySignal(metric=metric)).model_copy(update=thresholds)
        if len(signals) > MOST_SIGNALS:
            raise InvalidInput(f"A policy has at most {MOST_SIGNALS} signals.")
        return current.model_copy(update={"signals": list(signals.values())})

    return _change(database, project, change)


def _change(database: Database, project: str, change: Callable[[Policy], Rules]) -> CheckedPolicy:
    with database.write() as session:
        owner = catalogue.project(session, project, lock=True)
        store_policy(session, owner, change(find_policy(session, owner)))
        return _checked(session, owner, find_policy(session, owner))


def _checked(session: Session, project: Project, policy: Policy) -> CheckedPolicy:
    return CheckedPolicy(**dict(policy), warnings=policy_warnings(policy, gather(session, project)))
