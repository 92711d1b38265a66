"""These tests need the neural extra: `make test-neural`. They run on a GPU if there is one."""

from types import SimpleNamespace

import pytest


@pytest.fixture(scope="session")
def models():
    """Imported late: pytest's controlling process loads this file too, and would wait for torch to no purpose."""
    from support import models

    return models


@pytest.fixture(scope="session")
def encoder(models, tmp_path_factory):
    return models.xlm_roberta(tmp_path_factory.mktemp("encoder"))


@pytest.fixture(scope="session")
def tiny_encoder(models, tmp_path_factory):
    """A plain encoder with a masked-language head."""
    from transformers import BertForMaskedLM

    return models.bert(tmp_path_factory.mktemp("models") / "tiny-bert", BertForMaskedLM)


def _saved(models, factory, name, encoder, kind):
    folder = factory.mktemp("models") / name
    return SimpleNamespace(folder=folder, model=models.comet(folder, encoder, kind, hidden_sizes=[16]))


@pytest.fixture(scope="session")
def tiny_comet(models, tmp_path_factory, encoder):
    from comet.models import RegressionMetric

    return _saved(models, tmp_path_factory, "tiny-da", encoder, RegressionMetric)


@pytest.fixture(scope="session")
def tiny_qe(models, tmp_path_factory, encoder):
    from comet.models import ReferencelessRegression

    return _saved(models, tmp_path_factory, "tiny-qe", encoder, ReferencelessRegression)


@pytest.fixture(scope="session")
def tiny_metricx(models, tmp_path_factory):
    root = tmp_path_factory.mktemp("metricx")
    return SimpleNamespace(
        folder=root / "mt5", model=models.mt5(root / "mt5"), tokeniser=models.t5_tokeniser(root / "t")
    )
