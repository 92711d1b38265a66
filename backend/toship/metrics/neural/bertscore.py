"""BERTScore F1 (Zhang et al. 2020), without idf weights or rescaling."""

from collections.abc import Sequence

from toship.metrics.learned import LearnedMetric, ModelChoice, SegmentScore
from toship.metrics.neural.scorer import Embedding, NeuralScorer, Triple
from toship.metrics.neural.token_encoder import token_encoder


class BertScore(NeuralScorer):
    def __init__(self, metric: LearnedMetric, choice: ModelChoice) -> None:
        self._encoder = token_encoder(choice)
        self.card, self.runtime = self._encoder.card(metric, idf="no"), self._encoder.runtime

    def score_triples(self, triples: Sequence[Triple], context: None) -> list[SegmentScore]:
        embedded = self._encoder.embeddings.of([side for each in triples for side in (each.output, each.reference)])
        pairs = [(embedded[each.output], embedded[each.reference]) for each in triples]
        return [SegmentScore(_f1(output, other), output.truncated or other.truncated) for output, other in pairs]


def _f1(output: Embedding, reference: Embedding) -> float:
    if not (output.tokens and reference.tokens):
        return 0.0
    # As in the authors' package, a token may match the marks for start and end, which themselves count for nothing.
    similarity = output.vectors @ reference.vectors.T
    precision, recall = float(similarity[1:-1].amax(1).mean()), float(similarity[:, 1:-1].amax(0).mean())
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0


load = BertScore
