"""Training itself, on simulated ratings and tiny models."""

import contextlib
import shutil
from dataclasses import replace

import numpy as np
import pytest
import safetensors.torch
import torch
import transformers
from comet.models import RegressionMetric

from support import inline, models
from support.api import Api
from support.data import sentences
from support.training import MemoryJournal, rate, simulated, splits_of, upload_rated
from toship.errors import Unavailable
from toship.metrics.learned import ModelChoice
from toship.metrics.neural.regressor import Regressor
from toship.training.course import Assignment, recipes_for
from toship.training.neural import loop, recipes, regression
from toship.training.report import pair_accuracy
from toship.training.segments import own_sentences

DOCUMENTS = 30
EVERY_STEP = ["dapt", "tapt", "knn-tapt"]


@pytest.fixture(scope="module")
def service(tmp_path_factory):
    with inline.service(tmp_path_factory.mktemp("training")) as running:
        yield running


@pytest.fixture(scope="module")
def split(service):
    upload_rated(Api(service.url, "p").created(), documents=DOCUMENTS)
    return splits_of(service.database, "p")[0]


@pytest.fixture(autouse=True)
def one_epoch(monkeypatch):
    monkeypatch.setattr(regression, "MOST_EPOCHS", 1)


def train(split, base, pretraining=(), traffic=(), seed=1, journal=None):
    assignment = Assignment("ours", split, traffic, recipes_for(pretraining), seed, "0" * 64)
    return recipes.train(assignment, ModelChoice(str(base)), journal or MemoryJournal())


def small(split):
    return replace(split, training=split.training[:16], choosing=split.choosing[:4], held_out=split.held_out[:4])


def after_each_stage(journal):
    """The weights, whether or not the choosing split kept them."""
    stages = (safetensors.torch.load(each) for each in journal.checkpoints.values())
    return torch.cat([tensors[name].flatten().double() for tensors in stages for name in sorted(tensors)])


def test_shuffled_ratings_show_no_skill_where_the_true_ones_do(service, split, tiny_encoder):
    upload_rated(Api(service.url, "shuffled").created(), documents=DOCUMENTS, shuffled=True)
    assert train(splits_of(service.database, "shuffled")[0], tiny_encoder).findings.conclusion == "no_skill"
    assert train(split, tiny_encoder).findings.report["ours"].pair_accuracy_ci[0] > 0.7


def test_every_recipe_is_reported_and_no_held_out_text_is_read_before_the_report(split, tiny_encoder, monkeypatch):
    read, before_report = [], set()
    tokenise, report = transformers.PreTrainedTokenizerBase.__call__, recipes._report

    def recording(tokenizer, texts, **options):
        read.extend(texts)
        return tokenise(tokenizer, texts, **options)

    monkeypatch.setattr(transformers.PreTrainedTokenizerBase, "__call__", recording)
    monkeypatch.setattr(recipes, "_report", lambda *given: before_report.update(read) or report(*given))
    split = replace(small(split), held_out=split.held_out)
    held_out = {*own_sentences(split.held_out), *(own.text for each in split.held_out for own in each.translations)}
    fresh = sentences(64, 99, words=16)
    traffic = [*fresh, *held_out, *(f"today {each.upper()} today" for each in held_out if len(each) >= 30)]
    findings = train(split, tiny_encoder, EVERY_STEP, traffic, journal=(journal := MemoryJournal())).findings

    assert before_report >= {*fresh, *own_sentences(split.training)} and set(read) >= held_out
    assert not any(each in text.lower() for each in held_out for text in before_report)
    by_recipe = {each.recipe: each for each in findings.recipes}
    costs = {name: (each.pretraining_steps, each.pretraining_sentences) for name, each in by_recipe.items()}
    assert 32 < costs.pop("knn-tapt")[1] <= 32 + 64
    assert costs == {"none": (0, 0), "dapt": (4, 64), "tapt": (6, 32), "dapt+tapt": (10, 96)}
    assert all(each.masked_loss_after < each.masked_loss_before for each in findings.recipes[1:])
    (chosen,) = (each for each in findings.recipes if each.chosen)
    assert chosen.choosing_accuracy == max(each.choosing_accuracy for each in findings.recipes)
    assert chosen.held_out_accuracy == findings.report["ours"].pair_accuracy
    shares = [share for share, _ in journal.shown]
    assert shares == sorted(shares) and shares[-1] > 0.95


def test_held_out_ratings_do_not_even_shift_a_raters_mean(service, split):
    api, scores = Api(service.url, "other").created(), simulated(DOCUMENTS)[3]
    path, lines = upload_rated(api, documents=DOCUMENTS), {each.line for each in split.held_out}
    harsher = {name: [10 if row + 1 in lines else each for row, each in enumerate(own)] for name, own in scores.items()}
    rate(api, path, harsher, replace=True)
    (other,) = splits_of(service.database, "other")
    assert (other.training, other.choosing) == (split.training, split.choosing) and other.held_out != split.held_out
    for rater in (0, 1):
        own = (each for each in (*split.training, *split.choosing) if each.document % 2 == rater)
        targets = [translation.target for each in own for translation in each.translations]
        assert (np.mean(targets), np.std(targets, ddof=1)) == pytest.approx((0, 1))


class Killed(BaseException):
    pass


class DyingJournal(MemoryJournal):
    """Ends the run after every fifth checkpoint."""

    saves = 0

    def __init__(self):
        super().__init__()
        self.remember = self._remember

    def _remember(self, key, checkpoint):
        self.checkpoints[key], self.saves = checkpoint, self.saves + 1
        if self.saves % 5 == 0:
            raise Killed


@pytest.fixture(scope="module")
def undisturbed(split, tiny_encoder):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(regression, "MOST_EPOCHS", 1)
        return train(small(split), tiny_encoder, ["tapt"], journal=(journal := MemoryJournal())), journal


def test_a_run_that_is_killed_again_and_again_ends_with_the_same_weights(split, tiny_encoder, undisturbed, monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    journal, trained = DyingJournal(), None
    while trained is None:
        with contextlib.suppress(Killed):
            trained = train(small(split), tiny_encoder, ["tapt"], journal=journal)
    assert journal.saves == 2 + 6 + 2 * 4, "each head and each step once"
    assert trained == undisturbed[0] and torch.equal(after_each_stage(journal), after_each_stage(undisturbed[1]))
    assert train(small(split), tiny_encoder, seed=2).weights != train(small(split), tiny_encoder).weights


def test_when_memory_runs_out_the_same_steps_are_taken_in_parts(split, tiny_encoder, undisturbed, monkeypatch):
    encode, most, refused = Regressor.encode, 6, []

    def cramped(regressor, batch):
        if torch.is_grad_enabled() and len(batch) > most:
            refused.append(len(batch))
            raise torch.OutOfMemoryError("CUDA out of memory")
        return encode(regressor, batch)

    monkeypatch.setattr(Regressor, "encode", cramped)
    monkeypatch.setattr(loop, "_CPU_PARTS", 1)
    train(small(split), tiny_encoder, ["tapt"], journal=(journal := MemoryJournal()))
    assert len(refused) == 2
    assert torch.allclose(after_each_stage(journal), after_each_stage(undisturbed[1]), atol=1e-3)
    most = 2
    with pytest.raises(Unavailable, match="one segment does not fit"):
        train(small(split), tiny_encoder)


def test_a_comet_model_is_its_own_base_and_takes_its_encoders_head(split, tmp_path, encoder):
    built_on = shutil.copytree(encoder, tmp_path / "encoder")
    config = transformers.AutoConfig.from_pretrained(built_on, vocab_size=128)
    config.save_pretrained(built_on)
    model = models.comet(tmp_path / "comet", built_on, RegressionMetric, hidden_sizes=[16])
    split = replace(small(split), held_out=split.held_out)
    with pytest.raises(Unavailable, match="Pretraining needs a masked-language head"):
        train(split, tmp_path / "comet", ["tapt"])

    transformers.XLMRobertaForMaskedLM(config).save_pretrained(built_on)
    findings = train(split, tmp_path / "comet", ["tapt"]).findings
    assert findings.recipes[1].masked_loss_after < findings.recipes[1].masked_loss_before
    triples = [(each.source, own.text, *each.references) for each in split.held_out for own in each.translations]
    by_package = np.round(models.predicted(model, *zip(*triples, strict=True)), 6)
    assert findings.report["base"].pair_accuracy == pytest.approx(pair_accuracy(split.held_out, by_package), abs=0.015)


def test_a_base_that_cannot_be_used_says_why(split, tmp_path, tiny_qe):
    with pytest.raises(Unavailable, match="tiny-qe cannot be trained further"):
        train(split, tiny_qe.folder)
    with pytest.raises(Unavailable, match=r"none was found for headless.*lacks 6 weights"):
        train(split, models.bert(tmp_path / "headless"), ["tapt"])
