"""Stored scores of learned metrics outlive changes to the code, so each version's scores are pinned here.

If this fails, a change has altered a metric's scores. Raise that metric's `version` in toship/metrics/__init__.py, so
that what is stored is computed again, and add its new scores under the new version. Never edit those of an old one.
"""

from dataclasses import replace

import pytest
import transformers

from support import models
from support.data import OUTPUT, REFERENCE, SOURCE
from toship.metrics import LEARNED_METRICS
from toship.metrics.base import Corpus, Setup
from toship.metrics.learned import ModelChoice

# On the seeded models below: an ordinary segment, an exact one, an empty one and one that is cut off.
PINNED = {}


@pytest.fixture(scope="module")
def folders(tmp_path_factory, tiny_comet, tiny_qe):
    root = tmp_path_factory.mktemp("pinned")
    return {
        "comet_model": tiny_comet.folder,
        "comet_qe_model": tiny_qe.folder,
        "encoder_model": models.bert(root / "bert"),
        "bleurt_model": models.bert(root / "bleurt", transformers.BertForSequenceClassification, num_labels=1),
        "prism_model": models.m2m_100(root / "m2m"),
    }


def statistics(scorer):
    output = [OUTPUT[0], REFERENCE[1], "", "boat " * 600]
    return scorer.statistics(output, Corpus(SOURCE, [REFERENCE, OUTPUT]), Setup("de", "en", 2))


@pytest.mark.parametrize("metric", LEARNED_METRICS.values(), ids=lambda metric: metric.name)
def test_the_scores_of_this_version_have_not_changed(metric, folders):
    rows = statistics(metric.load(ModelChoice(str(folders[metric.setting]), layer=2)))
    print("PIN", repr(metric.name), [round(x, 3) for x in rows[:, 0].tolist()])
    assert rows[:, 0] == pytest.approx(PINNED[metric.name, metric.version], abs=0.01)
    assert rows[:, 1:].tolist() == [[1, 0, 0], [1, 0, 0], [1, 0, 1], [1, 1, 0]]


def test_a_raised_version_has_its_own_signature_and_so_its_own_stored_segments(tiny_comet):
    first, choice = replace(LEARNED_METRICS["comet"], version=1), ModelChoice(str(tiny_comet.folder))
    assert replace(first, version=2).load(choice).card.signature == f"{first.load(choice).card.signature}|version:2"
