"""Training without a job."""

from toship.services.analyses.sources.evidence import gather
from toship.services.engine.inputs import Uploads
from toship.services.team.trained_metrics.rated_text import find_rated_text, load_split
from toship.storage import catalogue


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
