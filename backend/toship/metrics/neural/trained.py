"""A trained metric's file of weights, and scoring with it."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import safetensors.torch
import torch

from toship.errors import Unavailable
from toship.metrics.learned import ModelCard, ModelChoice, SegmentScore
from toship.metrics.neural.bases import Base, load_base
from toship.metrics.neural.coverage import languages_of
from toship.metrics.neural.regressor import Encoded, Regressor, Weights
from toship.metrics.neural.runtime import Runtime, runtime_for
from toship.metrics.neural.scorer import Embedding, Embeddings, NeuralScorer, Triple, embed_in_batches

# Teams keep these files, so the features of a format never change. Other features need another number, beside it.
FORMAT = 1
# The file's own field for metadata cannot be read from bytes, so this tensor holds the origin as JSON.
_ORIGIN = "origin"


@dataclass(frozen=True)
class Origin:
    """What a file of weights was made from."""

    name: str
    base: str  # a hub name, or a folder's own name
    revision: str
    is_local: bool
    data: str  # a hash of the ratings and the text
    format: int = FORMAT


def origin_of(name: str, base: Base, data: str) -> Origin:
    return Origin(name, base.checkpoint.name, base.checkpoint.revision, base.checkpoint.is_local, data)


def pack(weights: Weights, origin: Origin) -> bytes:
    described = torch.tensor(list(json.dumps(asdict(origin)).encode()), dtype=torch.uint8)
    return bytes(safetensors.torch.save(weights | {_ORIGIN: described}))


def _unpack(file: bytes) -> tuple[Weights, Origin]:
    try:
        weights = safetensors.torch.load(file)
        described = json.loads(bytes(weights.pop(_ORIGIN).tolist()))
    except (safetensors.SafetensorError, KeyError, ValueError):
        raise Unavailable("The file is damaged, or does not hold a metric that toship has trained.") from None
    if described["format"] != FORMAT:
        raise Unavailable("The metric was trained by a later version of toship. Upgrade toship to use it.")
    return weights, Origin(**described)


def card_of(weights: Weights, origin: Origin, base: Base) -> ModelCard:
    fields = {
        "trained": origin.format,
        "base": origin.base,
        "rev": origin.revision[:12],
        "data": origin.data[:12],
        "weights": hashlib.sha256(safetensors.torch.save(weights)).hexdigest()[:12],
    }
    signature = "|".join(f"{name}:{value}" for name, value in fields.items())
    return ModelCard(origin.name, signature, languages_of(base.encoder.config), reads_source=True, reads_reference=True)


class Reader:
    """Gives the features of any triples while the weights stay as they are. It encodes each sentence once."""

    def __init__(self, regressor: Regressor, runtime: Runtime) -> None:
        self._regressor, self._runtime = regressor, runtime
        self._embeddings = Embeddings(self._embed)

    def _embed(self, sentences: list[str]) -> list[Embedding]:
        def run(batch: list[str]) -> list[Encoded]:
            # Copied, since a view would keep its whole batch alive.
            return [Encoded(*(part.cpu().clone() for part in each)) for each in self._regressor.encode(batch)]

        base = self._regressor.base
        return embed_in_batches(self._runtime, base.tokenizer, base.limit, sentences, run)

    def read(self, triples: Sequence[Triple]) -> tuple[Any, list[bool]]:
        """The features, and whether any text of each triple was cut off."""
        embedded = self._embeddings.of([sentence for each in triples for sentence in each])
        with torch.no_grad():
            features = self._regressor.features(triples, {text: each.vectors for text, each in embedded.items()})
        return features, [any(embedded[sentence].truncated for sentence in each) for each in triples]


class TrainedScorer(NeuralScorer):
    def __init__(self, regressor: Regressor, card: ModelCard, runtime: Runtime) -> None:
        self.card, self.runtime = card, runtime
        self._regressor, self._reader = regressor, Reader(regressor, runtime)

    def score_triples(self, triples: Sequence[Triple], context: None) -> list[SegmentScore]:
        features, truncated = self._reader.read(triples)
        with torch.no_grad():
            return list(map(SegmentScore, self._regressor.predict(features).tolist(), truncated))


def load(file: bytes, choice: ModelChoice) -> TrainedScorer:
    """A base from the hub is fetched by its revision. One from a folder must be the one that `choice` names."""
    weights, origin = _unpack(file)
    remedy = f"{origin.name} was trained from the folder {origin.base}. Set TOSHIP_TRAINING_BASE to a copy of that."
    try:
        base = load_base(choice.model if origin.is_local else f"{origin.base}@{origin.revision}")
    except Unavailable as error:
        raise Unavailable(f"{remedy} {error}" if origin.is_local else str(error)) from error
    if base.checkpoint.revision != origin.revision:
        raise Unavailable(f"{remedy} The files of {base.checkpoint.name} differ.")
    runtime = runtime_for(choice)
    regressor = Regressor(base, runtime.device)
    regressor.set_weights(weights)
    return TrainedScorer(regressor, card_of(weights, origin, base), runtime)
