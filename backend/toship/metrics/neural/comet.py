"""COMET (Rei et al. 2020) and its family, with unbabel-comet's own model classes and checkpoints."""

from collections.abc import Mapping, Sequence
from typing import Any

import torch
from comet.models import ReferencelessRegression, RegressionMetric, UnifiedMetric
from pytorch_lightning.utilities import move_data_to_device

from toship.errors import Unavailable
from toship.metrics.learned import LearnedMetric, ModelCard, ModelChoice, ModelError, SegmentScore
from toship.metrics.neural.comet_checkpoints import find_comet, load_comet
from toship.metrics.neural.coverage import languages_of
from toship.metrics.neural.runtime import Runtime, runtime_for
from toship.metrics.neural.scorer import Embedding, Embeddings, NeuralScorer, Triple, embed_in_batches, token_counts


def load(metric: LearnedMetric, choice: ModelChoice) -> NeuralScorer:
    runtime = runtime_for(choice)
    checkpoint = find_comet(choice.model)
    model = load_comet(checkpoint)
    inputs = model.hparams.input_segments if isinstance(model, UnifiedMetric) else ["src", "ref"]
    if model.requires_references() and not metric.needs_reference:
        raise Unavailable(f"{checkpoint.name} needs references, which {metric.label} must do without.")
    card = ModelCard(
        label=f"{metric.label} ({checkpoint.name.rpartition('/')[2]})",
        signature=checkpoint.signature("authors", "unbabel-comet", choice.precision),
        languages=languages_of(model.encoder.model.config),
        reads_source="src" in inputs,
        reads_reference=metric.needs_reference and "ref" in inputs and not isinstance(model, ReferencelessRegression),
        marks_errors=isinstance(model, UnifiedMetric) and model.word_level,
    )
    return (SeparateComet if isinstance(model, RegressionMetric) else JointComet)(model, card, runtime)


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

        encoder = self._model.encoder
        return embed_in_batches(self.runtime, encoder.tokenizer, encoder.max_positions - 2, sentences, run)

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
    """For CometKiwi, XCOMET and any other model, through its own steps.

    The package's `predict` would do the same, but fails on any machine that has Apple's GPU.
    """

    def __init__(self, model: Any, card: ModelCard, runtime: Runtime) -> None:
        self.card, self.runtime = card, runtime
        self._model = model.to(runtime.device)

    def score_triples(self, triples: Sequence[Triple], context: None) -> list[SegmentScore]:
        fields = {"src": self.card.reads_source, "mt": True, "ref": self.card.reads_reference}
        samples = [{name: text for name, text in zip(fields, each, strict=True) if fields[name]} for each in triples]
        counts = [token_counts(self._model.encoder.tokenizer, list(sample.values())) for sample in samples]
        limit = self._model.encoder.max_positions
        if isinstance(self._model, UnifiedMetric):
            joins = self._model.encoder.size_separator - 2  # each part's own two marks give way to the separator
            lengths = [sum(parts) + joins * (len(parts) - 1) for parts in counts]
        else:
            lengths = list(map(max, counts))
        scored = self.runtime.in_batches(samples, [min(length, limit) for length in lengths], self._score_batch)
        return [
            each._replace(truncated=length > limit or max(parts) > limit - 2)
            for each, length, parts in zip(scored, lengths, counts, strict=True)
        ]

    def _score_batch(self, samples: list[dict[str, str]]) -> list[SegmentScore]:
        batch = move_data_to_device(self._model.prepare_for_inference(samples), self.runtime.device)
        prediction = self._model.predict_step(batch)
        scores = prediction.scores.float().tolist()
        if not self.card.marks_errors:
            return [SegmentScore(score, False) for score in scores]
        return [
            SegmentScore(score, False, tuple(_error(span, sample["mt"]) for span in spans))
            for score, sample, spans in zip(scores, samples, prediction.metadata.error_spans, strict=True)
        ]


def _error(span: Mapping[str, Any], output: str) -> ModelError:
    """A span's first token may include the space before it."""
    text = output[span["start"] : span["end"]].lstrip()
    return ModelError(span["severity"], "", text, span["end"] - len(text) if text else None)
