"""Which job comes next. Gates go first, and projects take turns, so that none can keep the workers to itself."""

from collections.abc import Sequence

from sqlalchemy import ColumnElement, case, func, or_, select
from sqlalchemy.orm import Session, aliased

from toship.storage.database import Clock
from toship.storage.tables import Job

_other = aliased(Job)
_SAME_PROJECT = _other.project_id == Job.project_id
_RUNNING = select(func.count()).where(_SAME_PROJECT, _other.state == "running").correlate(Job).scalar_subquery()
_LAST_TURN = select(func.max(_other.started_at)).where(_SAME_PROJECT).correlate(Job).scalar_subquery()
# The later of two jobs on one topic waits, so that it can start from the earlier one's workings.
_BUSY_TOPICS = select(_other.topic).where(_other.state == "running", _other.topic.is_not(None))
# `send_at` is a pause only until a job is sent to a broker. After that, it says when to send it again.
_CAN_START = (
    Job.state == "queued",
    or_(Job.sends > 0, Job.send_at <= Clock()),
    or_(Job.topic.is_(None), Job.topic.not_in(_BUSY_TOPICS)),
)


def next_queued(session: Session, queues: Sequence[str], *conditions: ColumnElement[bool]) -> int | None:
    """Picks the project with the fewest running jobs, or the longest wait. Within it, what people wait for is first."""
    waiting = *_CAN_START, Job.queue.in_(queues), *conditions
    has_gate = func.max(case((Job.is_gate, 1), else_=0))
    projects = select(Job.project_id).where(*waiting).group_by(Job.project_id)
    in_turn = projects.order_by(has_gate.desc(), _RUNNING, func.coalesce(_LAST_TURN, 0), func.min(Job.id))
    if (project_id := session.scalar(in_turn.limit(1))) is None:
        return None
    own = select(Job.id).where(*waiting, Job.project_id == project_id)
    scores_first = Job.output_hash.is_(None)  # they are shown before the tests are done
    return session.scalar(own.order_by(Job.is_gate.desc(), Job.urgent.desc(), scores_first, Job.id).limit(1))
