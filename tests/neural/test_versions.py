"""Stored scores of learned metrics outlive changes to the code, so each version's scores are pinned here.

If this fails, a change has altered a metric's scores. Raise that metric's `version` in toship/metrics/__init__.py, so
that what is stored is computed again, and add its new scores under the new version. Never edit those of an old one.
"""

import json
from dataclasses import replace
from itertools import product

import pytest
import safetensors.torch
import torch
import transformers

from support import models
from support.data import OUTPUT, REFERENCE, SOURCE
from toship.metrics import JUDGE, LEARNED_METRICS
from toship.metrics.base import Corpus, Setup
from toship.metrics.learned import ModelChoice
from toship.metrics.neural.checkpoints import find_checkpoint
from toship.metrics.trained import TRAINED
from toship.settings import Settings

# On the seeded models below: an ordinary segment, an exact one, an empty one and one that is cut off.
PINNED = {
    ("comet", 1): [15.678, 11.903, 9.152, 1.438],
    ("comet-qe", 1): [27.598, 35.086, 36.137, 36.632],
    ("metricx", 1): [11.477, 9.528, 9.707, 9.718],
    ("metricx-qe", 1): [11.455, 9.466, 9.543, 9.718],
    ("bertscore", 1): [97.686, 98.064, 0.0, 62.429],
    ("yisi-1", 1): [97.405, 97.898, 0.0, 62.564],
    ("yisi-2", 1): [79.671, 96.174, 0.0, 72.206],
    ("bleurt", 1): [-55.796, -58.574, -77.868, 194.06],
    ("prism", 1): [-906.008, -810.276, -820.781, -708.676],
    ("prism-src", 1): [-931.233, -806.114, -840.675, -591.941],
}


@pytest.fixture(scope="module")
def folders(tmp_path_factory, tiny_comet, tiny_qe, tiny_metricx):
    root = tmp_path_factory.mktemp("pinned")
    return {
        "comet_model": tiny_comet.folder,
        "comet_qe_model": tiny_qe.folder,
        "metricx_model": tiny_metricx.folder,
        "metricx_tokenizer": tiny_metricx.tokeniser,
        "encoder_model": models.bert(root / "bert"),
        "bleurt_model": models.bert(root / "bleurt", transformers.BertForSequenceClassification, num_labels=1),
        "prism_model": models.m2m_100(root / "m2m"),
    }


def statistics(scorer, long):
    output = [OUTPUT[0], REFERENCE[1], "", "boat " * long]
    return scorer.statistics(output, Corpus(SOURCE, [REFERENCE, OUTPUT]), Setup("de", "en", 2))


# The judge has its prompt's hash in its signature, in place of a version.
@pytest.mark.parametrize(
    "metric", [each for each in LEARNED_METRICS.values() if each != JUDGE], ids=lambda metric: metric.name
)
def test_the_scores_of_this_version_have_not_changed(metric, folders):
    tokeniser = metric.tokenizer_setting and str(folders[metric.tokenizer_setting])
    scorer = metric.load(ModelChoice(str(folders[metric.setting]), layer=2, tokenizer=tokeniser))
    rows = statistics(scorer, long=1600 if metric.module == "metricx" else 600)
    assert rows[:, 0] == pytest.approx(PINNED[metric.name, metric.version], abs=0.01)
    assert rows[:, 1:].tolist() == [[1, 0, 0], [1, 0, 0], [1, 0, 1], [1, 1, 0]]


def test_a_raised_version_has_its_own_signature_and_so_its_own_stored_segments(tiny_comet):
    first, choice = replace(LEARNED_METRICS["comet"], version=1), ModelChoice(str(tiny_comet.folder))
    assert replace(first, version=2).load(choice).card.signature == f"{first.load(choice).card.signature}|version:2"


def test_a_trained_metrics_file_of_format_1_gives_the_scores_that_it_always_has(tiny_encoder):
    """The file is put together here, so this also pins the names of its tensors."""
    generator, weights = torch.Generator().manual_seed(0), {}
    linear = {f"attention.self.{part}": (32, 32) for part in ("query", "key", "value")}
    linear |= {"attention.output.dense": (32, 32), "intermediate.dense": (32, 48), "output.dense": (48, 32)}
    shapes = {"head.weight": (1, 23), "head.bias": (1,), "head.centre": (23,), "head.spread": (23,)}
    for layer, (name, (size_in, size_out)) in product(range(3), linear.items()):
        shapes[f"encoder.layer.{layer}.{name}.lora_A.weight"] = 8, size_in
        shapes[f"encoder.layer.{layer}.{name}.lora_B.weight"] = size_out, 8
    for name, shape in shapes.items():
        weights[name] = torch.rand(shape, generator=generator) / 5 + (1 if name == "head.spread" else -0.1)
    revision = find_checkpoint(str(tiny_encoder)).revision
    origin = {"name": "ours", "base": "tiny-bert", "revision": revision, "is_local": True, "data": "d", "format": 1}
    weights["origin"] = torch.tensor(list(json.dumps(origin).encode()), dtype=torch.uint8)
    scorer = TRAINED.load_weights(safetensors.torch.save(weights), Settings(training_base=str(tiny_encoder)))
    rows = statistics(scorer, long=600)
    assert rows[:, 0] == pytest.approx([-16.800, -14.754, -0.695, -64.759], abs=0.01)
    assert rows[:, 1:].tolist() == [[1, 0, 0], [1, 0, 0], [1, 0, 1], [1, 1, 0]]
