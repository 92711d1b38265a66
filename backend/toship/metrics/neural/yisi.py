"""YiSi (Lo 2019) on single subwords and without semantic roles: YiSi-1 against the reference, YiSi-2 the source."""

import hashlib
import math
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import torch

from toship.metrics.base import Setup
from toship.metrics.learned import LearnedMetric, ModelChoice, SegmentScore
from toship.metrics.neural.scorer import Context, Embedding, NeuralScorer, Triple
from toship.metrics.neural.token_encoder import TokenEncoder, token_encoder

ALPHA = 0.7  # the weight of recall


class Idf:
    """log(1 + (N + 1) / (n + 1)), for a token that n of a text's N segments hold."""

    def __init__(self, encoder: TokenEncoder, segments: tuple[str, ...]) -> None:
        self.key = hashlib.sha256("\n".join(segments).encode()).hexdigest()
        self._segments = len(segments)
        self._holding = Counter(token for segment in segments for token in set(encoder.tokens(segment)))

    def shares(self, tokens: Sequence[int]) -> torch.Tensor:
        weights = torch.tensor([math.log1p((self._segments + 1) / (self._holding[token] + 1)) for token in tokens])
        return weights / weights.sum()


_idf = lru_cache(maxsize=8)(Idf)


class YiSi(NeuralScorer):
    def __init__(self, metric: LearnedMetric, choice: ModelChoice) -> None:
        self._encoder = token_encoder(choice)
        self.card, self.runtime = self._encoder.card(metric, n=1, alpha=ALPHA), self._encoder.runtime

    def context(self, source: Sequence[str], output: Sequence[str], reference: Sequence[str], setup: Setup) -> Context:
        # With no reference, the output is the only text in its language to take weights from.
        texts = (reference, reference) if self.card.reads_reference else (output, source)
        weights = [_idf(self._encoder, tuple(text)) for text in texts]
        return Context(tuple(each.key for each in weights), weights)

    def score_triples(self, triples: Sequence[Triple], context: Sequence[Idf]) -> list[SegmentScore]:
        texts = [(each.output, each.reference if self.card.reads_reference else each.source) for each in triples]
        embedded = self._encoder.embeddings.of([side for pair in texts for side in pair])
        pairs = [(embedded[output], embedded[other]) for output, other in texts]
        return [SegmentScore(_yisi(a, b, *context), a.truncated or b.truncated) for a, b in pairs]


def _yisi(output: Embedding, other: Embedding, output_idf: Idf, other_idf: Idf) -> float:
    if not (output.tokens and other.tokens):
        return 0.0
    similarity = output.vectors[1:-1] @ other.vectors[1:-1].T
    precision = float(output_idf.shares(output.tokens) @ similarity.amax(1))
    recall = float(other_idf.shares(other.tokens) @ similarity.amax(0))
    return precision * recall / (ALPHA * precision + (1 - ALPHA) * recall) if min(precision, recall) > 0 else 0.0


load = YiSi
