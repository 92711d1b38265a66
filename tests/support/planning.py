"""Plans and jobs, one step at a time."""

from toship.jobs.runner import carry_out
from toship.services.engine import execution
from toship.services.engine.work import Lacking, look, queue


def answer(database, project, plan):
    """Runs a plan once, and queues jobs for whatever it lacks."""
    seen = look(database, project, plan)
    return queue(database, project, seen, plan) if isinstance(seen, Lacking) else seen


def run_job(worker, job_id):
    if held := execution.claim(worker.database, job_id, worker.name, worker.settings.lease_seconds):
        carry_out(worker, held)
