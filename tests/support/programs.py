"""Real programs for the tests to run against. A test that needs a missing one is skipped, with the reason."""

import contextlib
import itertools
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import httpx
import psycopg
import pytest

from support.api import http

TOSHIP = Path(sys.executable).with_name("toship")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def eventually(check, seconds=200):
    deadline = time.monotonic() + seconds
    while not (found := check()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.03)
    return found


def environment(**settings):
    clean = {name: value for name, value in os.environ.items() if not name.startswith("TOSHIP_")}
    return clean | {f"TOSHIP_{name.upper()}": str(value) for name, value in settings.items()}


@contextlib.contextmanager
def running(*command, cwd=None, stderr=None, **settings):
    # Not a session of its own: some kernels would give it a share of the processor that it lacks in a container.
    process = subprocess.Popen(
        list(map(str, command)), env=environment(**settings), cwd=cwd, stderr=stderr, process_group=0
    )
    try:
        yield process
    finally:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@dataclass
class Server:
    url: str
    process: subprocess.Popen

    def health(self):
        assert self.process.poll() is None, "the server has ended"
        with contextlib.suppress(httpx.TransportError):
            return http.get(f"{self.url}/api/v1/health", timeout=30).json()


@contextlib.contextmanager
def server(data, command=(TOSHIP, "serve"), port=None, **settings):
    port = port or free_port()
    with running(*command, "--data", data, "--port", port, cwd=data, **{"workers": 1, **settings}) as process:
        started = Server(f"http://127.0.0.1:{port}", process)
        eventually(started.health)
        yield started


def toship(*words, **settings):
    return subprocess.run([TOSHIP, *map(str, words)], capture_output=True, text=True, env=environment(**settings))


class Postgres:
    def __init__(self, port, run, folder, user):
        self._port, self._run, self._folder, self._user = port, run, folder, user
        self._root = f"postgresql://postgres@127.0.0.1:{port}"
        self._numbers = itertools.count()

    def start(self):
        options = f"--options=-F -h 127.0.0.1 -p {self._port} -k {self._folder}"
        self._run("pg_ctl", "start", "--wait", f"--log={self._folder}/log", options)

    def crash(self):
        self._run("pg_ctl", "stop", "--mode=immediate", check=False)

    def limit_files(self, size):
        limit_files(int(Path(self._folder, "data/postmaster.pid").read_text().split()[0]), size, self._user)

    def new_database(self):
        name = f"test{next(self._numbers)}"
        with psycopg.connect(f"{self._root}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{self._root}/{name}"


@contextlib.contextmanager
def postgres():
    initdb = max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None) or shutil.which("initdb")
    if not initdb:
        pytest.skip("PostgreSQL is not installed")
    user = "postgres" if os.geteuid() == 0 else None  # it refuses to run as root
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def run(program, *words, check=True):
            command = [Path(initdb).with_name(program), "--pgdata", f"{folder}/data", *words]
            subprocess.run(command, check=check, user=user, cwd=folder, stdout=subprocess.DEVNULL)

        run("initdb", "--username=postgres", "--auth=trust", "--encoding=UTF8", "--no-sync")
        cluster = Postgres(port, run, folder, user)
        cluster.start()
        try:
            yield cluster
        finally:
            cluster.crash()


def redis(port):
    if not shutil.which("redis-server"):
        pytest.skip("Redis is not installed")
    return running("redis-server", "--bind", "127.0.0.1", "--port", port, "--save", "", "--logfile", os.devnull)


@contextlib.contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if not path:
        pytest.skip("Chromium is not installed")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])
        yield browser
        browser.close()


def family(pid):
    """A process and its descendants, on Linux."""
    children = (child for file in Path(f"/proc/{pid}/task").glob("*/children") for child in file.read_text().split())
    return [pid, *(each for child in children for each in family(int(child)))]


def usage(pid):
    """Processor seconds of a process's family, and the sum of their peaks of memory in bytes."""
    ticks = sum(
        int(n) for p in family(pid) for n in Path(f"/proc/{p}/stat").read_text().rpartition(")")[2].split()[11:13]
    )
    peaks = (re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{each}/status").read_text())[1] for each in family(pid))
    return ticks / os.sysconf("SC_CLK_TCK"), 1024 * sum(map(int, peaks))


def limit_files(pid, size, user=None):
    """Makes writes past `size` fail for a process's family, as on a full disk. A small file system would need root."""
    for each in family(pid):
        subprocess.run(["prlimit", f"--pid={each}", f"--fsize={size}:"], user=user, check=each == pid)
