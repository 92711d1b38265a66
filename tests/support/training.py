"""Simulated ratings to train on, and training without a job."""

import random
from contextlib import contextmanager

from support.api import table
from support.data import damaged, sentences
from toship.metrics.trained import TRAINED
from toship.services.analyses.sources.evidence import gather
from toship.services.engine.inputs import Uploads
from toship.services.engine.offers import Offer
from toship.services.team.trained_metrics.rated_text import find_rated_text, load_split
from toship.storage import catalogue, jobs

LINES = 3  # in a document
RATES = {"s0": 0.1, "s1": 0.25, "s2": 0.4, "s3": 0.6}  # of wrong words


def simulated(documents=40, seed=0):
    """A source, a reference, outputs, and each output's score on each line: it falls with every wrong word."""
    source, reference = (sentences(LINES * documents, 2 * seed + side, words=16) for side in (1, 2))
    outputs = {name: damaged(reference, rate, f"{seed} {name}") for name, rate in RATES.items()}
    scores = {
        name: [90 - 5 * sum(map(str.__ne__, a.split(), b.split())) for a, b in zip(lines, reference, strict=True)]
        for name, lines in outputs.items()
    }
    return source, reference, outputs, scores


def rate(api, path, scores, **query):
    """Two raters take the documents in turn, and one of them is harsher."""
    rows = [
        (system, row + 1, score - 8 * (rater := row // LINES % 2), f"r{rater}")
        for system, own in scores.items()
        for row, score in enumerate(own)
    ]
    api.ok("POST", f"{path}/judgements", table("system,segment,score,annotator", rows), **{"protocol": "esa"} | query)


def upload_rated(api, name="t", documents=40, seed=0, pair="de-en", shuffled=False, **query):
    source, reference, outputs, scores = simulated(documents, seed)
    path = api.test_set(name, source, [reference], [f"news\td{row // LINES}" for row in range(len(source))], pair)
    api.outputs(path, **outputs)
    if shuffled:
        every = [score for own in scores.values() for score in own]
        random.Random(0).shuffle(every)
        scores = {system: every[place :: len(scores)] for place, system in enumerate(scores)}
    rate(api, path, scores, **query)
    return path


@contextmanager
def idle_trainer(database):
    """The word of a worker that could train, and never takes a job."""
    with database.write() as session:
        jobs.announce(session, "idle:1", ["gpu"], {TRAINED.name: Offer().model_dump()}, 3600)
    try:
        yield
    finally:
        with database.write() as session:
            jobs.retire(session, "idle:1")


class MemoryJournal:
    def __init__(self):
        self.checkpoints, self.shown = {}, []
        self.recall, self.remember = self.checkpoints.get, self.checkpoints.__setitem__

    def show(self, share, status):
        self.shown.append((share, status))


def splits_of(database, project, folds=1, test_sets=()):
    with database.read() as session:
        owner = catalogue.project(session, project)
        texts, _ = find_rated_text(gather(session, owner), test_sets, None)
        uploads = Uploads(database, owner.id)
    return [load_split(uploads, texts, fold) for fold in range(folds)]
