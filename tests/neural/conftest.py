"""These tests need the neural extra: `make test-neural`. They run on a GPU if there is one."""

from types import SimpleNamespace

import pytest
import transformers
from comet.models import ReferencelessRegression, RegressionMetric

from support import models


@pytest.fixture(scope="session")
def encoder(tmp_path_factory):
    return models.xlm_roberta(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    """A plain encoder with a masked-language head."""
    return models.bert(tmp_path_factory.mktemp("models") / "tiny-bert", transformers.BertForMaskedLM)


def _saved(factory, name, encoder, kind):
    folder = factory.mktemp("models") / name
    return SimpleNamespace(folder=folder, model=models.comet(folder, encoder, kind, hidden_sizes=[16]))


@pytest.fixture(scope="session")
def tiny_comet(tmp_path_factory, encoder):
    return _saved(tmp_path_factory, "tiny-da", encoder, RegressionMetric)


@pytest.fixture(scope="session")
def tiny_qe(tmp_path_factory, encoder):
    return _saved(tmp_path_factory, "tiny-qe", encoder, ReferencelessRegression)


@pytest.fixture(scope="session")
def tiny_metricx(tmp_path_factory):
    root = tmp_path_factory.mktemp("metricx")
    return SimpleNamespace(
        folder=root / "mt5", model=models.mt5(root / "mt5"), tokeniser=models.t5_tokeniser(root / "t")
    )
