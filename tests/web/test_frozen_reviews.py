"""A review's explorer and its suite links show what the review saw."""

import re
from datetime import datetime, timedelta
from importlib.metadata import version
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pytest
from sacrebleu.metrics import CHRF
from sqlalchemy import select, update

from support.api import form, table
from support.data import damaged, sentences, text
from support.pages import links, settled, table_rows, words
from toship.metrics import STRING_METRICS
from toship.metrics.learned import ModelCard
from toship.services.engine import execution, scoring
from toship.services.engine.offers import Offer
from toship.storage import jobs, results
from toship.storage.tables import Job, Project, Result
from toship.storage.team_tables import Review

SOURCE, REFERENCE = sentences(30, 1), sentences(30, 2)
OLD, NEW = damaged(REFERENCE, 0.6), damaged(REFERENCE, 0.1)
SYSTEMS = {"baseline": "old", "candidate": "new"}
YEARS = list(range(1970, 1990))
SUITE = f"""source_lang: de
target_lang: en
tests:
  - {{name: years, capability: numbers, type: MFT, template: "Es war {{y}}.", fill: {{y: {YEARS}}},
     expect: {{contains: "{{y}}"}}}}
"""


def years_lost(count):
    return ["It was then."] * count + [f"It was {year}." for year in YEARS[count:]]


@pytest.fixture
def api(one_api):
    one_api.outputs(one_api.test_set("t", SOURCE, [REFERENCE]), old=OLD, new=NEW)
    return one_api


def open_review(api):
    return api.ok("POST", "/reviews", json={"title": "r", **SYSTEMS}, wait=120)


def candidate_scores(api, metric, **query):
    page = api.get("/test-sets/t/segments", **SYSTEMS, metrics=metric, order="line", **query)
    return [segment["candidate"]["scores"].get(metric) for segment in page["segments"]]


def forget_versions(database, review):
    """Makes the review look as the first release stored it."""
    with database.write() as session:
        stored = session.get(Review, review["id"])
        stored.frozen = {name: stored.frozen[name] for name in ("format", "verdict", "leaderboards")}


def test_a_review_records_the_version_that_made_it(api, sqlite_server):
    review = open_review(api)
    assert re.fullmatch(rf"{re.escape(version('toship'))}\+[0-9a-f]{{16}}", review["toship_version"])
    for shown in (settled(api, f"/reviews/{review['id']}"), api.get(f"/reviews/{review['id']}/report").decode()):
        assert f"with toship {review['toship_version']}" in words(shown)
    forget_versions(sqlite_server.database, review)
    assert api.get(f"/reviews/{review['id']}")["toship_version"] is None


def test_the_explorer_keeps_the_scores_of_before_a_fix(api, sqlite_server, monkeypatch):
    review = open_review(api)
    right = [CHRF().sentence_score(line, [reference]).score for line, reference in zip(NEW, REFERENCE, strict=True)]

    # Another fingerprint, and code that finds no match, stand for an upgrade that changes chrF.
    chrf, statistics = STRING_METRICS["chrf"], STRING_METRICS["chrf"].statistics
    monkeypatch.setattr(scoring.StatisticsSpec, "installed_code", classmethod(lambda _: "toship later"))
    monkeypatch.setattr(chrf, "statistics", lambda *given: statistics(*given) * np.tile([1, 1, 0], 6), raising=False)
    with sqlite_server.database.write() as session:
        mine = select(Project.id).filter_by(name=api.project).scalar_subquery()
        session.execute(update(Result).filter_by(project_id=mine).values(created_at=review_time(review, days=-60)))
    execution.tidy(sqlite_server.database)

    assert candidate_scores(api, "chrf") == [0] * 30
    assert candidate_scores(api, "chrf", review=review["id"]) == pytest.approx(right)


def review_time(review, days):
    return datetime.fromisoformat(review["created_at"]) + timedelta(days=days)


class ModelWorker:
    """Plays a worker of learned metrics, whose model gives every segment of an output the same score."""

    def __init__(self, database, api):
        self.database, self.api = database, api

    def offer(self, model):
        card = ModelCard(f"COMET ({model})", f"model:{model}", ("de", "en"), reads_source=True, reads_reference=True)
        with self.database.write() as session:
            jobs.announce(session, "played", ["gpu"], {"comet": Offer(card=card).model_dump(mode="json")}, 600)

    def score(self, **by_system):
        self.api.send("GET", "/test-sets/t/leaderboard", metrics="comet")
        with self.database.read() as session:
            queued = session.execute(select(Job.id, Job.label).filter_by(queue="gpu", state="queued")).all()
        for job, label in queued:
            statistics = np.tile([by_system[label.split()[2]], 1.0, 0, 0], (30, 1))
            execution.finish(
                self.database, execution.claim(self.database, job, "played", 60), results.encode_array(statistics)
            )


@pytest.fixture
def models(api, sqlite_server):
    yield ModelWorker(sqlite_server.database, api)
    with sqlite_server.database.write() as session:
        jobs.retire(session, "played")


@pytest.mark.parametrize("is_from_the_first_release", [False, True])
def test_the_explorer_shows_the_reviews_model_and_not_todays(api, models, is_from_the_first_release):
    models.offer("first")
    models.score(old=70, new=80)
    review = open_review(api)
    if is_from_the_first_release:
        forget_versions(models.database, review)
    models.offer("second")
    models.score(old=30, new=20)
    api.ok("POST", "/test-sets/t/scores", table("system,score", [("old", 1), ("new", 2)]), metric="later")

    assert candidate_scores(api, "comet") == [20] * 30
    assert candidate_scores(api, "comet", review=review["id"]) == [80] * 30
    link = next(each for each in links(settled(api, f"/reviews/{review['id']}")) if "metric=comet" in each)
    shown = words(settled(api, "/segments", **dict(parse_qsl(urlsplit(link).query))))
    assert "By COMET (first), new is worse than old on 0 segments and better on 30." in shown
    assert "second" not in shown and "later" not in shown


def test_a_model_that_came_later_is_not_run_for_a_review(api, models):
    review = open_review(api)
    models.offer("second")
    page = api.get("/test-sets/t/segments", **SYSTEMS, review=review["id"])
    assert [metric["name"] for metric in page["metrics"]] == ["chrf", "bleu"]
    (comet,) = api.get("/test-sets/t/segments", **SYSTEMS, review=review["id"], metrics="comet")["metrics"]
    assert (comet["state"], comet["reason"]) == ("unavailable", "The review did not use it.")


def test_outputs_that_were_sent_again_for_a_new_source_raise_no_warning_in_the_review(api):
    review = open_review(api)
    api.ok("PUT", "/test-sets/t", **form(["A mended line.", *SOURCE[1:]], [REFERENCE]), replace=True)
    api.outputs("/test-sets/t", old=OLD, new=NEW)
    page = api.get("/test-sets/t/segments", **SYSTEMS, review=review["id"], line=1)
    assert (page["segments"][0]["source"], page["warnings"]) == (SOURCE[0], [])


@pytest.mark.parametrize("is_from_the_first_release", [False, True])
def test_a_suite_link_shows_the_reviews_suite_outputs_and_policy(api, sqlite_server, is_from_the_first_release):
    api.ok("PUT", "/suites/s", SUITE)
    api.outputs("/test-sets/s", old=years_lost(1), new=years_lost(12))
    review = open_review(api)
    if is_from_the_first_release:
        forget_versions(sqlite_server.database, review)

    api.ok("PUT", "/test-sets/s/outputs/new", text(years_lost(0)), replace=True)
    api.outputs("/test-sets/s", third=years_lost(5))
    api.ok("PUT", "/suites/s", SUITE.replace("name: years", "name: renamed").replace("contains", "lacks"), replace=True)
    api.ok("PUT", "/policy", json={"alpha": 0.001, "signals": [{"metric": "chrf"}]})

    link = next(each for each in links(settled(api, f"/reviews/{review['id']}")) if "/suites?suite=" in each)
    page = settled(api, "/suites", **dict(parse_qsl(urlsplit(link).query)))
    assert [row[:6] for row in table_rows(page, "tests")] == [
        ["years regression numbers, MFT", "20", "1", "12", "11", "0"]
    ]
    assert "11 cases newly failing" in words(page) and "third" not in words(page)
    inner = [each for each in links(page) if "suite=" in each or "/api/" in each]
    assert len(inner) > 4 and all(f"review={review['id']}" in each for each in inner)

    assert api.get("/suites/s/comparison", **SYSTEMS, review=review["id"]) == review["verdict"]["suites"][0]
    assert [test["name"] for test in api.get("/suites/s/comparison", **SYSTEMS)["tests"]] == ["renamed"]
    api.ok("PUT", "/suites/later", SUITE)
    assert "does not rest on" in api.refused(404, "GET", "/suites/later/results", review=review["id"])
