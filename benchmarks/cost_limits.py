"""Asks for work at each limit on cost and just past it, of a server whose processes have 4 GB each. Linux only.

.venv/bin/python benchmarks/cost_limits.py [tested_systems] [bootstrap_resamples] [queued_jobs]
"""

import os
import random
import signal
import sys
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from simulated import Text, capped_service, run_parts
from support import programs
from support.api import table
from support.data import sentences
from toship import limits

SEGMENTS = 12  # few, since time grows with them and the memory for pairs and resamples does not


def is_tested(systems, **query):
    generator = random.Random(0)
    rows = [(f"s{n}", line, generator.random()) for n in range(systems) for line in range(1, SEGMENTS + 1)]
    with capped_service() as (server, api):
        path = api.test_set("t", sentences(SEGMENTS), [])
        api.ok("POST", f"{path}/scores", table("system,segment,score", rows), metric="m")
        start, query = time.perf_counter(), {"metrics": "m", "pairs_top": 100} | query
        programs.eventually(lambda: api.send("GET", f"{path}/leaderboard", wait=100, **query).status_code != 202, 7_200)
        board, seconds = api.get(f"{path}/leaderboard", **query), time.perf_counter() - start
        api.html("/leaderboard").raise_for_status()
        memory = programs.usage(server.process.pid)[1]
    (metric,) = board["metrics"]
    print(f"{systems:,} systems: {metric['state']} in {seconds:.0f} s, {memory / 1e9:.1f} GB {metric['reason'] or ''}")
    assert len(board["systems"]) == systems
    return metric["state"] == "ready"


def tested_systems():
    return is_tested(limits.TESTED_SYSTEMS) and not is_tested(limits.TESTED_SYSTEMS + 1)


def bootstrap_resamples():
    query = {"test": "bootstrap", "correction": "holm"}
    return is_tested(100, **query) and not is_tested(101, **query)


def queued_jobs():
    """The worker is frozen, so that nothing gets done."""
    systems = 100
    with capped_service() as (server, api):
        paths = [Text(SEGMENTS + n).upload(api, f"t{n}") for n in range(limits.QUEUED_JOBS // systems + 1)]
        for n, path in enumerate(paths):
            text = Text(SEGMENTS + n)
            api.outputs(path, **{f"s{number}": text.output() for number in range(systems)})
        os.kill(programs.family(server.process.pid)[1], signal.SIGSTOP)
        answers = {}  # by the number of unfinished jobs before the request
        for path in paths:
            jobs = api.ok("GET", "/jobs")["own_unfinished"]
            answers[jobs] = api.send("GET", f"{path}/leaderboard", metrics="ter").status_code
    print(", and ".join(f"with {jobs:,} unfinished jobs: {answers[jobs]}" for jobs in sorted(answers)[-2:]))
    return 429 in answers.values() and all(
        status == (202 if jobs < limits.QUEUED_JOBS else 429) for jobs, status in answers.items()
    )


if __name__ == "__main__":
    run_parts(tested_systems, bootstrap_resamples, queued_jobs)
