"""No project, person or request can keep the workers to itself."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import inline
from support.api import Api, table
from support.data import OUTPUT, REFERENCE, SOURCE, damaged, sentences, text
from support.programs import eventually
from support.stack import Stack
from toship import limits
from toship.web import waiting

PAIR = {"baseline": "a", "candidate": "b"}


def project(server, name, token=None):
    api = Api(server.url, name, token).created()
    api.outputs(api.test_set(), a=OUTPUT, b=REFERENCE)
    return api


def labels(api, *states):
    return sorted(job["label"] for job in api.ok("GET", "/jobs")["jobs"] if job["state"] in states)


@pytest.fixture(params=["sqlite", "postgresql"])
def server(request):
    return request.getfixturevalue(f"{request.param}_server")


def test_gates_go_first_and_projects_take_turns(server):
    with server.workers.paused() as run_next:
        apis = {name: project(server, name) for name in ("early", "late", "gate")}
        gate_jobs = len(apis["gate"].send("GET", "/verdict", **PAIR).json()["jobs"])
        order = []
        for _ in range(gate_jobs + 4):
            before = {name: len(labels(api, "done")) for name, api in apis.items()}
            run_next()
            order += [name for name, api in apis.items() if len(labels(api, "done")) > before[name]]
    assert order[: gate_jobs + 2] == ["gate"] * gate_jobs + ["early", "late"] and len(set(order[-2:])) == 2


def test_a_newer_upload_drops_the_work_that_it_outdates(server):
    api = project(server, "outdated")
    with server.workers.paused() as run_next:
        for name in "cde":
            api.outputs("/test-sets/t", **{name: damaged(REFERENCE, 0.5, ord(name))})
            api.send("GET", "/test-sets/t/leaderboard", metrics="chrf")
            while f"chrF of {name} on t" in labels(api, "queued"):
                run_next()
            api.send("GET", "/test-sets/t/leaderboard", metrics="chrf")
            assert labels(api, "queued", "done").count("Testing chrF on t") == 1
        api.ok("PUT", "/test-sets/t/outputs/e", text(damaged(REFERENCE, 0.7)), replace=True)
        assert "Testing chrF on t" not in labels(api, "queued")
        api.outputs("/test-sets/t", f=SOURCE, twin=SOURCE, g=SOURCE[::-1])
        for name in "fg":
            api.ok("PUT", f"/test-sets/t/outputs/{name}", text(OUTPUT), replace=True)
        # The jobs for f's first output are still twin's.
        assert "chrF of f on t" in labels(api, "queued") and "chrF of g on t" not in labels(api, "queued")


def test_a_person_at_the_limit_of_jobs_starts_no_more_but_a_gate_does(sqlite_server, monkeypatch):
    api, path = project(sqlite_server, "limit"), "/test-sets/t/leaderboard"
    with sqlite_server.workers.paused():
        queued = len(api.send("GET", path, metrics="ter").json()["jobs"])
        monkeypatch.setattr(limits, "QUEUED_JOBS", queued)
        assert f"limit of {queued} unfinished jobs" in api.refused(429, "GET", "/overview", metric="chrf++")
        assert (
            api.send("GET", path, metrics="ter").status_code == api.send("GET", "/verdict", **PAIR).status_code == 202
        )
        api.outputs("/test-sets/t", c=SOURCE)
        monkeypatch.setattr(limits, "QUEUED_JOBS", queued + 1)
        assert api.send("GET", "/overview", metric="chrf++").status_code == 202


def test_a_viewer_cancels_their_own_jobs_and_nobody_else_loses_by_it(tmp_path):
    tokens = {}
    for name in ("owner", "viewer"):
        inline.toship("users", "add", name, "--password-stdin", "--data", tmp_path, stdin="a passphrase for tests\n")
        tokens[name] = inline.toship("tokens", "create", name, "--data", tmp_path).stdout.strip()
    with inline.service(tmp_path, auth=True) as server:
        owner, viewer = project(server, "p", tokens["owner"]), Api(server.url, "p", tokens["viewer"])
        owner.ok("PUT", "/members/viewer", json={"role": "viewer"})
        with server.workers.paused():
            others = owner.send("GET", "/overview", metric="chrf++").json()["jobs"]
            own = viewer.send("GET", "/overview", metric="ter").json()["jobs"]
            assert "Cancel what I started" in viewer.html("/work").text
            for path in (f"/jobs/{others[0]['id']}/cancel", "/jobs/cancel", "/jobs/retry"):
                viewer.refused(403, "POST", path)
            assert viewer.ok("POST", f"/jobs/{own[0]['id']}/cancel")["state"] == "failed"
            left = viewer.ok("POST", "/jobs/cancel", own=True)
            assert (left["unfinished"], left["own_unfinished"], left["own_failed"]) == (len(others), 0, len(own))
            assert viewer.ok("POST", "/jobs/retry", own=True)["own_unfinished"] == len(own)
            viewer.ok("POST", "/jobs/cancel", own=True)
        assert viewer.get("/overview", metric="ter")["test_sets"][0]["state"] == "failed"
        assert owner.get("/overview", metric="ter")["test_sets"][0]["state"] == "ready"


def test_clients_that_wait_for_one_answer_plan_it_together(sqlite_server, monkeypatch):
    api, look, plans = project(sqlite_server, "waiting"), waiting.look, []
    monkeypatch.setattr(waiting, "look", lambda *given: plans.append(1) or look(*given))
    with ThreadPoolExecutor(20) as pool:
        with sqlite_server.workers.paused():
            asked = [pool.submit(api.get, "/overview", metric="ter") for _ in range(20)]
            eventually(lambda: sum(each.waiters for each in list(waiting._open_rounds.values())) == 20)
            assert api.send("GET", "/overview", metric="ter", wait=0.05).status_code == 202
            plans.clear()
        assert len({str(each.result()) for each in asked}) == 1
    assert len(plans) <= 3 and not waiting._open_rounds


@pytest.fixture(scope="module")
def stack(tmp_path_factory, postgres):
    stack = Stack(tmp_path_factory.mktemp("stack"), postgres)
    stack.start()
    yield stack
    stack.kill()


def test_a_gate_is_answered_on_celery_while_another_project_has_hours_of_work(stack):
    """No two of these systems share the same segments, so each of 8 leaderboards resamples 80,000 pairs one by one."""
    busy, generator = Api(stack.url, "busy").created(), random.Random(0)
    path = busy.test_set("t", sentences(300), [])
    rows = [(f"s{n}", line, generator.random()) for n in range(400) for line in generator.sample(range(1, 301), 200)]
    busy.ok("POST", f"{path}/scores", table("system,segment,score", rows), metric="m")
    for test in ("randomization", "t-test"):
        for options in ({}, {"unit": "segment"}, {"correction": "holm"}, {"unit": "segment", "correction": "holm"}):
            busy.send("GET", f"{path}/leaderboard", metrics="m", test=test, **options)
    eventually(lambda: "Testing m on t" in labels(busy, "running"))

    gate = Api(stack.url, "gate").created()
    reference = sentences(60)
    gate.outputs(
        gate.test_set("t", sentences(60, 1), [reference]), a=damaged(reference, 0.5), b=damaged(reference, 0.1)
    )
    assert gate.get("/verdict", **PAIR)["decision"] == "better"
    assert labels(busy, "running", "queued").count("Testing m on t") == 8
    assert busy.ok("POST", "/jobs/cancel", own=True)["unfinished"] == 0
