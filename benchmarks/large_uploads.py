"""Large tables of simulated ratings: their cost, and what others notice of them. Linux only.

.venv/bin/python benchmarks/large_uploads.py [cost] [sqlite] [postgresql]
"""

import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from simulated import Text, ratings, run_parts, seconds_for, service
from support import programs
from support.api import Api

MILLIONS, SMALL_UPLOADS = 3, 45


def store(api, table):
    api.ok("POST", f"{api.test_set('large', None, [])}/judgements", table, segment_ids="opaque")


def cost():
    table = ratings(MILLIONS * 10**6)
    with service() as (server, api):
        before = programs.usage(server.process.pid)[1]
        seconds = seconds_for(store, api, table) / MILLIONS
        memory = (programs.usage(server.process.pid)[1] - before) / len(table)
    print(f"{MILLIONS} million ratings: {seconds:.1f} s a million, and {memory:.1f}x the file's size in memory")
    return seconds <= 5 and memory <= 10


def longest_wait(database, **settings):
    """Small uploads arrive in the same project, all at once, every few seconds until the large one is stored."""
    table, text = ratings(MILLIONS * 10**6), Text(50)
    with service(**settings) as (server, api), ThreadPoolExecutor(SMALL_UPLOADS + 2) as pool:
        other = Api(server.url, "other").created()
        small, output = text.upload(api), text.output()
        text.upload(other)
        writing = pool.submit(seconds_for, store, api, table)

        def crowd():
            sent = 0
            while not writing.done():
                names = [f"u{sent + n}" for n in range(SMALL_UPLOADS)]
                sent += len(list(pool.map(lambda name: api.outputs(small, **{name: output}), names)))
                time.sleep(2)
            return sent

        crowding, waits = pool.submit(crowd), []
        while not writing.done():
            waits += [seconds_for(server.health), *(seconds_for(each.get, f"{small}/outputs") for each in (api, other))]
            time.sleep(0.05)
        print(
            f"{database}: the slowest of {len(waits)} reads took {max(waits):.2f} s, "
            f"1/{writing.result() / max(waits):.0f} of the write, beside {crowding.result()} small uploads"
        )
    return max(waits) < 1


def sqlite():
    return longest_wait("SQLite")


def postgresql():
    with programs.postgres() as cluster:
        return longest_wait("PostgreSQL", database_url=cluster.new_database())


if __name__ == "__main__":
    run_parts(cost, sqlite, postgresql)
