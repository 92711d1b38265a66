"""COMET (Rei et al. 2020) and its family, with unbabel-comet's own model classes and checkpoints."""

import argparse
import logging
import warnings
import zipfile
from collections.abc import Sequence
from typing import Any

import torch
from comet import load_from_checkpoint
from comet.models import ReferencelessRegression, RegressionMetric, UnifiedMetric
from pytorch_lightning import callbacks
from pytorch_lightning.utilities import AttributeDict

from toship.errors import Unavailable
from toship.metrics.learned import LearnedMetric, ModelCard, ModelChoice, SegmentScore
from toship.metrics.neural.checkpoints import Checkpoint, find_checkpoint, refuse_missing_weights
from toship.metrics.neural.coverage import languages_of
from toship.metrics.neural.runtime import Runtime, runtime_for
from toship.metrics.neural.scorer import Embedding, Embeddings, NeuralScorer, Triple

_WEIGHTS = "checkpoints/model.ckpt"
# Older checkpoints name these classes beside their weights.
_HARMLESS = [argparse.Namespace, AttributeDict, callbacks.ModelCheckpoint, callbacks.EarlyStopping]


def load(metric: LearnedMetric, choice: ModelChoice) -> NeuralScorer:
    runtime = runtime_for(choice)
    checkpoint = find_checkpoint(choice.model, "hparams.yaml", _WEIGHTS)
    model = _load_model(checkpoint)
    inputs = model.hparams.input_segments if isinstance(model, UnifiedMetric) else ["src", "ref"]
    if model.requires_references() and not metric.needs_reference:
        raise Unavailable(f"{checkpoint.name} needs references, which {metric.label} must do without.")
    card = ModelCard(
        label=f"{metric.label} ({checkpoint.name.rpartition('/')[2]})",
        signature=checkpoint.signature("authors", "unbabel-comet", choice.precision),
        languages=languages_of(model.encoder.model.config),
        reads_source="src" in inputs,
        reads_reference=metric.needs_reference and "ref" in inputs and not isinstance(model, ReferencelessRegression),
    )
    return (SeparateComet if isinstance(model, RegressionMetric) else JointComet)(model, card, runtime)


def _load_model(checkpoint: Checkpoint) -> Any:
    logging.getLogger("pytorch_lightning").setLevel(logging.ERROR)
    path = checkpoint.folder / _WEIGHTS
    with torch.serialization.safe_globals(_HARMLESS), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # about the unused keys that every published checkpoint has
        stored = set(torch.load(path, "cpu", weights_only=True, mmap=zipfile.is_zipfile(path))["state_dict"])
        model = load_from_checkpoint(str(path))
    refuse_missing_weights(checkpoint, (name for name, _ in model.named_parameters() if name not in stored))
    return model.eval()  # it arrives in training mode, with dropout on


def _token_counts(model: Any, sentences: Sequence[str]) -> list[int]:
    return [len(ids) for ids in model.encoder.tokenizer(list(sentences), verbose=False)["input_ids"]]


class SeparateComet(NeuralScorer):
    """For models that embed source, output and reference each alone, so that no sentence is embedded twice."""

    def __init__(self, model: Any, card: ModelCard, runtime: Runtime) -> None:
        self.card, self.runtime = card, runtime
        self._model = model.to(runtime.device)
        self._embeddings = Embeddings(self._embed)

    def _embed(self, sentences: list[str]) -> list[Embedding]:
        def run(batch: list[str]) -> list[Any]:
            encoded = self._model.encoder.prepare_sample(batch).to(self.runtime.device)
            vectors = self._model.compute_sentence_embedding(encoded["input_ids"], encoded["attention_mask"])
            return [row.clone() for row in vectors.float().cpu()]  # a view would keep its whole batch alive

        limit = self._model.encoder.max_positions - 2
        counts = _token_counts(self._model, sentences)
        vectors = self.runtime.in_batches(sentences, [min(count, limit) for count in counts], run)
        return [Embedding(vector, count > limit) for vector, count in zip(vectors, counts, strict=True)]

    def score_triples(self, triples: Sequence[Triple], context: None) -> list[SegmentScore]:
        read = [each if self.card.reads_reference else each[:2] for each in triples]
        embedded = self._embeddings.of([sentence for each in read for sentence in each])
        source, output, *reference = (
            torch.stack([embedded[sentence].vectors for sentence in side]).to(self.runtime.device)
            for side in zip(*read, strict=True)
        )
        with torch.no_grad():
            if reference:
                scores = self._model.estimate(source, output, *reference).score
            else:  # the package offers these features only together with the encoder
                features = torch.cat([output, source, output * source, (output - source).abs()], dim=1)
                scores = self._model.estimator(features).view(-1)
        truncated = (any(embedded[sentence].truncated for sentence in each) for each in read)
        return list(map(SegmentScore, scores.tolist(), truncated))


class JointComet(NeuralScorer):
    """For CometKiwi, XCOMET and any other model, through the package's own `predict`."""

    def __init__(self, model: Any, card: ModelCard, runtime: Runtime) -> None:
        self.card, self.runtime = card, runtime
        self._model = model

    def score_triples(self, triples: Sequence[Triple], context: None) -> list[SegmentScore]:
        fields = {"src": self.card.reads_source, "mt": True, "ref": self.card.reads_reference}
        samples = [{name: text for name, text in zip(fields, each, strict=True) if fields[name]} for each in triples]
        counts = [_token_counts(self._model, list(sample.values())) for sample in samples]
        limit = self._model.encoder.max_positions
        if isinstance(self._model, UnifiedMetric):
            joins = self._model.encoder.size_separator - 2  # each part's own two marks give way to the separator
            lengths = [sum(parts) + joins * (len(parts) - 1) for parts in counts]
        else:
            lengths = list(map(max, counts))
        longest = min(limit, max(lengths))
        scores = None
        while scores is None:
            size = min(len(samples), max(1, self.runtime.batch_tokens // longest))
            scores = self.runtime.attempt(self._predict, (samples, size), size, longest)
        truncated = (length > limit or max(parts) > limit - 2 for length, parts in zip(lengths, counts, strict=True))
        return list(map(SegmentScore, scores, truncated))

    def _predict(self, work: tuple[list[dict[str, str]], int]) -> list[float]:
        samples, size = work
        device = self.runtime.device
        where = {"gpus": 0} if device.type == "cpu" else {"accelerator": device.type, "devices": [device.index or 0]}
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Lightning's advice on data loaders
            prediction = self._model.predict(samples, size, progress_bar=False, num_workers=0, **where)
        return list(prediction.scores)
