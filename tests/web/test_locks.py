"""What must go on while a project's write lock is held, and what a large upload does without it."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from support.api import Api, form, http, table
from support.data import OUTPUT, REFERENCE, SOURCE, text
from support.programs import eventually
from toship.services.team import reviews
from toship.services.uploads import judgements, row_sets
from toship.storage import catalogue
from toship.web.api import judgements as judgement_routes
from toship.web.api import uploads

RATINGS = table("system,segment,score", [("a", 1, 50), ("a", 2, 60)])


@pytest.fixture(params=["sqlite", "postgresql"])
def server(request):
    return request.getfixturevalue(f"{request.param}_server")


@pytest.fixture
def api(server, request):
    api = Api(server.url, request.node.name[:150]).created()
    api.outputs(api.test_set(), a=OUTPUT, b=REFERENCE)
    return api


@contextmanager
def locked(server, api):
    with server.database.write() as session:
        catalogue.locked_project(session, api.project)
        yield


def meanwhile(monkeypatch, module, name, action):
    """Runs an action right after the first call of a function. Gives the list of all its calls."""
    function, calls = getattr(module, name), []

    def watched(*arguments, **options):
        calls.append(result := function(*arguments, **options))
        if len(calls) == 1:
            action()
        return result

    monkeypatch.setattr(module, name, watched)
    return calls


def test_dry_runs_take_no_lock_and_answer_as_the_upload_does(server, api):
    api.ok("POST", "/test-sets/t/judgements", RATINGS)
    sheet = table("source,reference,new", zip(SOURCE, REFERENCE, OUTPUT, strict=True))
    requests = [
        ("PUT", "/test-sets/u", form()),
        ("PUT", "/test-sets/t/outputs/a", {"content": text(SOURCE), "replace": True}),
        ("POST", "/test-sets/t/judgements", {"content": RATINGS + b"a,3,70\n"}),
        ("POST", "/test-sets/t/scores", {"content": RATINGS, "metric": "m"}),
        ("PUT", "/traffic/live", {"content": text(SOURCE), "lang": "de"}),
        ("POST", "/imports", {"files": {"file": ("batch.de-en.csv", sheet)}}),
    ]
    for method, path, options in requests:
        events = api.ok("GET", "/audit")["total"]
        with locked(server, api):
            rehearsed = api.ok(method, path, dry_run=True, **options)
        assert api.ok("GET", "/audit")["total"] == events
        ignored = dict.fromkeys(["dry_run", "created_at"])
        assert rehearsed["change"] != "unchanged" and rehearsed | ignored == api.ok(method, path, **options) | ignored


def test_writers_queue_without_starving_readers(server, api):
    other = Api(server.url, f"other {api.project}").created()
    with ThreadPoolExecutor(45) as pool:
        with locked(server, api):
            sent = [pool.submit(api.ok, "PUT", f"/systems/s{n}", json={}) for n in range(45)]
            eventually(lambda: server.database.engine.pool.checkedout() > 3)
            for _ in range(20):
                assert http.get(f"{server.url}/api/v1/health").status_code == 200
                assert other.ok("GET", "/systems")["total"] == 0
            assert not any(each.done() for each in sent) and server.database.engine.pool.checkedout() < 10
        assert len([each.result() for each in sent]) == 45


@pytest.mark.parametrize("is_overtaken", [False, True])
def test_a_large_table_is_merged_outside_the_lock_and_loses_nothing_that_came_meanwhile(api, monkeypatch, is_overtaken):
    monkeypatch.setattr(row_sets, "MANY_ROWS", 0)

    def another_write():
        if is_overtaken:
            api.ok("POST", "/test-sets/t/judgements", table("system,segment,score", [("a", 3, 70)]))
        else:
            api.outputs("/test-sets/t", c=SOURCE)

    merges = meanwhile(monkeypatch, judgements, "merge", another_write)
    merge = judgements.merge

    def merge_while_another_writes(*given, **options):
        api.ok("PUT", "/systems/unblocked", json={"description": str(len(merges))})
        return merge(*given, **options)

    monkeypatch.setattr(judgements, "merge", merge_while_another_writes)
    assert api.ok("POST", "/test-sets/t/judgements", RATINGS)["added"] == 2
    scores = [row["score"] for row in api.ok("GET", "/test-sets/t/judgements")["judgements"]]
    assert (scores, len(merges)) == (([50, 60, 70], 3) if is_overtaken else ([50, 60], 1))


def test_a_review_is_planned_outside_the_lock_and_again_if_its_output_is_replaced(api, monkeypatch):
    asked = {"title": "b", "baseline": "a", "candidate": "b"}
    api.ok("POST", "/reviews", json=asked, wait=100)
    replaced = {}
    meanwhile(
        monkeypatch,
        reviews,
        "plan_review",
        lambda: replaced.update(api.ok("PUT", "/test-sets/t/outputs/b", text(SOURCE), replace=True)),
    )
    review = api.ok("POST", "/reviews", json=asked, wait=100)
    assert review["verdict"]["inputs"][0]["outputs"]["b"] == replaced["hash"]


def test_two_large_uploads_are_read_at_once_but_only_one_of_a_project(sqlite_server, monkeypatch):
    monkeypatch.setattr(uploads, "_LARGE_BYTES", len(RATINGS) - 1)
    first, second, third = (Api(sqlite_server.url, f"large {n}").created() for n in range(3))
    (path,) = {api.test_set() for api in (first, second, third)}
    read, reading, go_on = judgement_routes.read_judgements, [], threading.Event()

    def read_slowly(file, *given):
        reading.append(file.name)
        go_on.wait()
        return read(file, *given)

    monkeypatch.setattr(judgement_routes, "read_judgements", read_slowly)
    with ThreadPoolExecutor(5) as pool:
        try:
            sent = []
            for number, api in enumerate([first, first, first, second, third]):
                options = {"files": {"file": (api.project, RATINGS)}, "campaign": f"c{number}"}
                sent.append(pool.submit(api.ok, "POST", f"{path}/judgements", **options))
                first.outputs(path, **{f"small{number}": "wxyz"})
                eventually(lambda number=number: len(reading) >= (1 if number < 3 else 2))
            assert reading == [first.project, second.project]
        finally:
            go_on.set()
    assert [each.result()["added"] for each in sent] == [2] * 5
