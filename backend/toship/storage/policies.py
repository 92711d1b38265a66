"""Reads and writes the versions of a project's policy."""

from typing import Any

from sqlalchemy import select
from sqlalchemy.orm import Session

from toship.errors import NotFound
from toship.names import check_name
from toship.results.policies import Policy, PolicySignal, Rules
from toship.storage import audit
from toship.storage.tables import Project
from toship.storage.team_tables import PolicyVersion

DEFAULT_RULES = Rules(
    signals=[
        PolicySignal(metric="comet", applies_to="with-references"),
        PolicySignal(metric="chrf", applies_to="with-references"),
        PolicySignal(metric="comet-qe", applies_to="without-references"),
    ]
)


def find_policy(session: Session, project: Project, version: int | None = None) -> Policy:
    query = select(PolicyVersion).filter_by(project_id=project.id).order_by(PolicyVersion.version.desc()).limit(1)
    if row := session.scalar(query if version is None else query.filter_by(version=version)):
        return Policy(**row.rules, version=row.version, author=row.author, created_at=row.created_at)
    if version:
        raise NotFound(f"The policy has no version {version}.")
    return Policy(**dict(DEFAULT_RULES), version=0)


def store_policy(session: Session, owner: Project, rules: Rules) -> None:
    for signal in rules.signals:
        check_name("metric", signal.metric)
    current = find_policy(session, owner)
    if stored_rules(current) != stored_rules(rules):
        version, author = current.version + 1, audit.actor_of(session).name
        session.add(PolicyVersion(project_id=owner.id, version=version, rules=stored_rules(rules), author=author))
        audit.record(session, owner, f"changed the policy to version {version}")


def stored_rules(rules: Rules) -> dict[str, Any]:
    """A policy's rules as they are stored, without its version and author."""
    return rules.model_dump(include=set(Rules.model_fields))
