"""Pairwise accuracy on a simulated collection of the size of Kocmi et al.'s (2021). Linux only.

.venv/bin/python benchmarks/accuracy_scale.py
"""

import itertools
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from simulated import warm_up
from support import programs
from support.api import Api
from toship.formats.records import Row, Rows, Table
from toship.services.uploads.imported_scores import store_scores
from toship.services.uploads.judgements import store_judgements
from toship.services.uploads.projects import ensure_project
from toship.services.uploads.test_sets import TestSetUpload, store_test_set
from toship.settings import Settings
from toship.storage.database import Database
from toship.storage.migrate import migrate

SYSTEMS, JUDGEMENTS_EACH, METRICS = 4_380, 526, 11
SIZES = (2, 2, 2, 3, 3, 4)  # systems in a campaign


def store_campaign(session, owner, name, size, generator):
    version, _, _ = store_test_set(session, owner, name, TestSetUpload("de", "en"), replace=False)
    quality = {f"{name}-{n}": generator.normal(70, 2) for n in range(size)}
    rows = [
        Row(0, system, f"s{segment}", float(score), f"rater{segment % 9}")
        for system, mean in quality.items()
        for segment, score in enumerate(generator.normal(mean, 15, JUDGEMENTS_EACH).clip(0, 100).round())
    ]
    store_judgements(session, owner, version, "da", Table("simulated", Rows.of(rows), "opaque"), replace=False)
    for metric in range(METRICS):
        rows = [Row(0, system, "", generator.normal(mean, 0.5 + metric / 5)) for system, mean in quality.items()]
        store_scores(
            session, owner, version, f"m{metric}", Table("simulated", Rows.of(rows), "none"), True, replace=False
        )


def load(data):
    database = Database(Settings(data=data, database_url=None, broker_url=None))
    migrate(database)
    generator, left = np.random.default_rng(0), SYSTEMS
    for number, size in enumerate(itertools.cycle(SIZES)):
        size = left if left <= max(SIZES) else size
        with database.write() as session:
            store_campaign(session, ensure_project(session, "kocmi"), f"c{number}", size, generator)
        if not (left := left - size):
            return


def main():
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        with ProcessPoolExecutor(1) as pool:
            pool.submit(load, Path(folder)).result()
        stored = time.perf_counter() - start
        with programs.server(Path(folder), workers=2) as server:
            warm_up(server)
            start = time.perf_counter()
            table = Api(server.url, "kocmi").get("/accuracy")["columns"]["all"]
            seconds, memory = time.perf_counter() - start, programs.usage(server.process.pid)[1]
    print(f"{SYSTEMS:,} systems, {SYSTEMS * JUDGEMENTS_EACH:,} judgements, {table['pairs']:,} pairs")
    print(f"storing them: {stored:.0f} s")
    print(f"{len(table['metrics'])} metrics: {seconds:.1f} s, {seconds / stored:.2f} of the time to store the data")
    print(f"peak memory of the server and its workers: {memory / 1e9:.2f} GB")
    sys.exit(stored > 120 or seconds > 15 or memory >= 2e9)


if __name__ == "__main__":
    main()
