"""Real processes are broken. Afterwards every acknowledged upload is whole, and every job has ended visibly."""

import contextlib
import itertools
import os
import random
import signal
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest
from sacrebleu.metrics import CHRF
from sqlalchemy import func, select

import toship
from support import programs
from support.api import Api, http
from support.data import damaged, sentences, text
from support.programs import eventually
from support.stack import Stack
from toship.jobs.celery_app import Publisher
from toship.settings import Settings
from toship.storage import catalogue
from toship.storage.database import Database
from toship.storage.tables import Blob, Job, Result

REFERENCE = sentences(200)
LONG = sentences(8, words=220)  # CharacTER takes a second or two on these
SLOW = damaged(LONG, 0.4)

_numbers = itertools.count()


@pytest.fixture(scope="module", params=["embedded", "celery"])
def parts(request, tmp_path_factory):
    with programs.postgres() if request.param == "celery" else contextlib.nullcontext() as postgres:
        stack = Stack(tmp_path_factory.mktemp("stack"), postgres)
        yield stack
        stack.kill()


@pytest.fixture
def stack(parts):
    parts.start()
    return parts


on_celery = pytest.mark.parametrize("parts", ["celery"], indirect=True)


class Uploader:
    """Remembers what the service has acknowledged."""

    def __init__(self, stack):
        self.stack, self.sent, self.acknowledged = stack, {}, set()
        self.api = Api(stack.url, f"p{next(_numbers)}").created()
        self.api.test_set("t", REFERENCE, [REFERENCE])

    def upload(self):
        name = f"s{(seed := next(_numbers))}"
        self.sent[name] = damaged(REFERENCE, 0.3, seed)
        with contextlib.suppress(httpx.TransportError):
            status = self.api.send("PUT", f"/test-sets/t/outputs/{name}", text(self.sent[name])).status_code
            assert status in (200, 503)
            self.acknowledged |= {name} if status == 200 else set()
            return status

    @contextlib.contextmanager
    def uploading(self):
        """From three threads, so that whatever breaks finds an upload under way."""
        stop = threading.Event()

        def keep_on():
            while not stop.is_set() and self.upload() == 200:
                pass

        with ThreadPoolExecutor(3) as pool:
            threads = [pool.submit(keep_on) for _ in range(3)]
            try:
                eventually(lambda: len(self.acknowledged) > 3)
                yield
            finally:
                stop.set()
        for thread in threads:
            thread.result()

    def start_slow_job(self):
        # A worker remembers the lines that it has scored. More spaces make them new, and leave their score as it is.
        spaces = " " * (1 + next(_numbers))
        self.slow_output = [line.replace(" ", spaces, 1) for line in SLOW]
        self.api.outputs(self.api.test_set("long", LONG, [LONG]), slow=self.slow_output)
        jobs = self.api.send("GET", "/test-sets/long/leaderboard", metrics="character").json()["jobs"]
        return next(job["id"] for job in jobs if job["label"].startswith("CharacTER"))

    def assert_slow_job_done(self, job, attempts):
        alone = toship.compare({"slow": SLOW}, [LONG], lang="de-en", metrics=["character"])
        assert self.api.scores("/test-sets/long", "character") == {"slow": alone.systems[0].scores["character"].value}
        assert self.api.get(f"/jobs/{job}")["attempt"] == attempts

    def assert_whole(self, failed=0):
        api = self.api
        assert self.upload() == 200
        stored = {each["name"] for each in api.get("/systems", limit=1000)["systems"]} - {"slow"}
        assert self.acknowledged <= stored <= self.sent.keys()
        for name in stored:
            assert api.ok("GET", f"/test-sets/t/outputs/{name}") == text(self.sent[name])
        oracle = CHRF(references=[REFERENCE])
        expected = {name: oracle.corpus_score(self.sent[name], None).score for name in stored}
        assert api.scores("/test-sets/t", "chrf") == pytest.approx(expected)
        eventually(lambda: not api.get("/jobs")["unfinished"])
        assert api.get("/jobs")["failed"] == failed
        with self.stack.database.read() as session:
            project = catalogue.project(session, api.project).id
            done = set(session.scalars(select(Job.key).filter_by(project_id=project, state="done")))
            assert set(session.scalars(select(Result.key).filter_by(project_id=project))) == done
            blobs = session.scalar(select(func.count()).select_from(Blob).filter_by(project_id=project))
        assert blobs == 1 + len(stored) + 2 * hasattr(self, "slow_output"), "no text without its upload"


@pytest.fixture
def team(stack):
    return Uploader(stack)


def test_a_worker_killed_mid_job(stack, team):
    job = team.start_slow_job()
    stack.signal_worker_of(job)
    team.assert_slow_job_done(job, 2)
    team.assert_whole()


def test_a_worker_frozen_mid_job(stack, team):
    job = team.start_slow_job()
    frozen = stack.signal_worker_of(job, signal.SIGSTOP)
    spare = (
        programs.running(programs.TOSHIP, "worker", **stack.settings) if stack.postgres else contextlib.nullcontext()
    )
    with spare:
        team.assert_slow_job_done(job, 2)
        eventually(lambda: not team.api.get("/jobs")["unfinished"])
    with contextlib.suppress(ProcessLookupError):  # the embedded server has ended its own
        os.kill(frozen, signal.SIGCONT)
    team.assert_whole()
    team.assert_slow_job_done(job, 2)


@on_celery
def test_a_worker_frozen_inside_a_transaction_does_not_keep_its_project_locked(stack, team):
    workers = Database(Settings(**stack.settings))
    workers.limit_idle_writes(1)
    with pytest.raises(Exception, match=r"idle-in-transaction|closed"), workers.write() as session:
        catalogue.project(session, team.api.project, lock=True)
        assert team.upload() == 200
    team.assert_whole()


def test_a_job_that_kills_its_process_fails_visibly_and_alone(stack, team):
    job = team.start_slow_job()
    for attempt in (1, 2, 3):
        stack.signal_worker_of(job, signal.SIGKILL, attempt)
    (metric,) = team.api.get("/test-sets/long/leaderboard", metrics="character")["metrics"]
    assert (metric["state"], "Its worker" in metric["reason"]) == ("failed", True)
    assert "1 job did not finish" in eventually(lambda: "did not" in (page := team.api.html("").text) and page)
    team.assert_whole(failed=1)


def test_the_server_killed_during_uploads(stack, team):
    _, *workers = programs.family(stack["server"].process.pid)
    with team.uploading():
        stack["server"].process.kill()
    for pid in workers:
        status = Path(f"/proc/{pid}/status")
        eventually(lambda status=status: not status.exists() or "zombie" in status.read_text(), 20)
    stack.kill("server")
    stack.start()
    team.assert_whole()


@on_celery
def test_redis_down_at_upload_and_restarted_empty(stack, team):
    stack.kill("redis", "worker")
    assert team.upload() == 200
    waiting = team.api.send("GET", "/test-sets/t/leaderboard", metrics="chrf")
    assert (waiting.status_code, waiting.json()["partial"]["metrics"][0]["state"]) == (202, "pending")
    eventually(lambda: stack["server"].health()["workers"]["cpu"] == 0)
    unready = http.get(f"{stack.url}/api/v1/health?ready=true")
    assert (unready.status_code, unready.json()["broker"]) == (503, "unreachable")
    assert programs.toship("worker", "--check", **stack.settings).returncode == 2
    stack.start()
    assert programs.toship("worker", "--check", **stack.settings).returncode == 0

    team.start_slow_job()  # so that the next upload's messages wait in Redis, and are lost with it
    assert team.upload() == 200
    time.sleep(0.3)
    stack.kill("redis")
    stack.start()
    team.assert_whole()


@on_celery
def test_postgresql_crashes_during_uploads_and_jobs(stack, team):
    with team.uploading():
        stack.postgres.crash()
    assert (team.upload(), stack["server"].health()["status"]) == (503, 503)
    stack.postgres.start()
    team.assert_whole()


@on_celery
def test_duplicate_messages(stack, team):
    publisher, job = Publisher(Settings(**stack.settings)), team.start_slow_job()
    for number in [job] * 5 + [job + 10_000]:
        publisher.send(number, "cpu", urgent=True)
    team.assert_whole()
    team.assert_slow_job_done(job, 1)


def test_two_uploads_of_one_name_at_once(team):
    outputs = [damaged(REFERENCE, 0.5, -seed) for seed in range(1, 7)]
    with ThreadPoolExecutor(len(outputs)) as pool:
        replies = pool.map(lambda lines: team.api.send("PUT", "/test-sets/t/outputs/one", text(lines)), outputs)
        statuses = [reply.status_code for reply in replies]
    assert sorted(statuses) == [200] + [409] * 5
    team.sent["one"] = outputs[statuses.index(200)]
    team.acknowledged.add("one")
    team.assert_whole()


def test_a_full_disk(stack, team):
    team.assert_whole()
    server = stack["server"].process.pid
    programs.limit_files(server, 0)
    if stack.postgres:
        stack.postgres.limit_files(0)
    assert team.upload() == 503
    large = {"file": ("large.txt", random.Random(0).randbytes(2**20).hex().encode())}
    assert "disk is full" in team.api.refused(503, "PUT", "/test-sets/t/outputs/large", files=large) or stack.postgres
    programs.limit_files(server, "unlimited")
    if stack.postgres:  # it stops when its log cannot be written
        stack.postgres.crash()
        stack.postgres.start()
    team.assert_whole()


def test_two_servers_migrate_at_once(empty_settings):
    settings = {"database_url": empty_settings.database_url or ""}
    with contextlib.ExitStack() as stack, ThreadPoolExecutor(2) as pool:
        servers = list(pool.map(stack.enter_context, [programs.server(empty_settings.data, **settings) for _ in "ab"]))
        Api(servers[0].url, "p").created()
        assert Api(servers[1].url, "p").ok("GET", "")["name"] == "p"
