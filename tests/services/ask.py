"""Uploads a small project unless it is there, and prints three results. test_fixes.py runs it on faulty copies."""

import json
import sys

from support.data import OUTPUT, REFERENCE, SOURCE
from support.planning import answer, run_job
from toship.formats import records
from toship.services.analyses.behaviour.overlap import OverlapQuery, plan_overlap
from toship.services.analyses.rankings.campaign import plan_campaign
from toship.services.analyses.rankings.leaderboard import LeaderboardQuery, plan_leaderboard
from toship.services.analyses.sources.queries import HumanScale
from toship.services.engine.worker import Worker
from toship.services.paging import Paging
from toship.services.uploads import judgements, outputs, projects, test_sets
from toship.settings import Settings
from toship.storage.database import Database
from toship.storage.migrate import migrate

settings = Settings(data=sys.argv[1], database_url=None)
migrate(database := Database(settings))
worker, computed = Worker(database, settings, ["cpu"]), []


def settled(plan):
    while (asked := answer(database, "p", plan)).jobs:
        for job in asked.jobs:
            run_job(worker, job.id)
            computed.append(job.label)
    return asked.value


if not projects.list_projects(database, Paging()).total:
    projects.put_project(database, "p")
    text = records.TestSetText(records.Text("source", SOURCE), {"A": records.Text("reference", REFERENCE)})
    test_sets.put_test_set(database, "p", "t", test_sets.TestSetUpload("de", "en", text))
    outputs.put_output(database, "p", "t", "a", records.Text("output", OUTPUT))
    rows = [records.Row(line, "a", str(line), 20.0 * line, "rater") for line in range(1, 5)]
    judgements.add_judgements(database, "p", "t", [("da", records.Table("ratings", records.Rows.of(rows), "line"))])

board = settled(lambda work: plan_leaderboard(work, "t", LeaderboardQuery(metrics=["chrf"])))
answers = {
    "chrf": board.systems[0].scores["chrf"].value,
    "rater's mean": settled(lambda work: plan_campaign(work, "t", HumanScale())).annotators[0].mean,
    "words": settled(lambda work: plan_overlap(work, OverlapQuery())).texts[0].words,
    "computed": computed,
}
print(json.dumps(answers))
