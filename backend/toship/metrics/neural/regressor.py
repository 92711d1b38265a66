"""A trained metric's model: its base with low-rank adapters (Hu et al. 2021), and a linear head on a few features.

A team has thousands of ratings, where COMET's own head took hundreds of thousands. So the head reads measures that
mean something already, and the adapters move the encoder that they are measured with.
"""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import torch
from peft import LoraConfig, inject_adapter_in_model

from toship.errors import Unavailable
from toship.metrics.base import Corpus, Setup
from toship.metrics.chrf import Chrf
from toship.metrics.neural.bases import Base
from toship.metrics.neural.scorer import Triple

Weights = dict[str, Any]  # tensors by name

BASE_SCORE = 0  # its column among the features
_DEPTHS = 1 / 3, 2 / 3, 1  # of the layers whose tokens are matched
_FEATURES = 5 + 6 * len(_DEPTHS)
_RANK = 8
_CHRF = Chrf()


class Encoded(NamedTuple):
    sentence: Any
    tokens: Any  # unit vectors by depth and token, with the marks for start and end

    @property
    def nbytes(self) -> int:
        return int(self.sentence.nbytes + self.tokens.nbytes)


class Regressor:
    def __init__(self, base: Base, device: Any, seed: int = 0) -> None:
        self.base, self.device = base, device
        base.model.requires_grad_(False)
        modules = base.encoder.named_modules()
        linear = [name for name, each in modules if isinstance(each, torch.nn.Linear) and "pooler" not in name]
        with torch.random.fork_rng(devices=[]):
            torch.default_generator.manual_seed(seed)
            inject_adapter_in_model(LoraConfig(r=_RANK, lora_alpha=2 * _RANK, target_modules=linear), base.encoder)
            self.head = torch.nn.Linear(_FEATURES, 1)
        # What standardises the features, so that one rate of learning suits them all.
        self.head.register_buffer("centre", torch.zeros(_FEATURES))
        self.head.register_buffer("spread", torch.ones(_FEATURES))
        # Dropout stays off in training too: its noise would drown the small differences between two translations.
        self.module = torch.nn.ModuleDict({"base": base.model, "head": self.head}).to(device).eval()

    def _changing(self) -> Weights:
        """The adapters and the head, under names that do not depend on the library that adds adapters."""
        adapters = {name.replace(".default", ""): each for name, each in self.base.encoder.named_parameters()}
        head = {f"head.{name}": each for name, each in self.head.state_dict().items()}
        return {name: each for name, each in adapters.items() if "lora_" in name} | head

    def weights(self) -> Weights:
        return {name: each.detach().cpu().clone() for name, each in self._changing().items()}

    def set_weights(self, weights: Mapping[str, Any]) -> None:
        own = self._changing()
        if {name: each.shape for name, each in own.items()} != {name: each.shape for name, each in weights.items()}:
            raise Unavailable(f"These weights do not fit {self.base.checkpoint.name}.")
        with torch.no_grad():
            for name, each in own.items():
                each.copy_(weights[name])

    def encode(self, sentences: Sequence[str]) -> list[Encoded]:
        options = {"padding": True, "truncation": True, "max_length": self.base.limit, "return_tensors": "pt"}
        batch = self.base.tokenizer(list(sentences), **options).to(self.device)
        embeddings, layers = self.base.encode(batch["input_ids"], batch["attention_mask"])
        chosen = torch.stack([layers[round(depth * (len(layers) - 1))] for depth in _DEPTHS], dim=1)
        tokens = torch.nn.functional.normalize(chosen, dim=-1)
        lengths = batch["attention_mask"].sum(1).tolist()
        return [Encoded(embeddings[row], tokens[row, :, :length]) for row, length in enumerate(lengths)]

    def features(self, triples: Sequence[Triple], encoded: Mapping[str, Encoded]) -> Any:
        """A row for each triple, from its sentences as `encode` gives them."""
        sources, outputs, references = zip(*triples, strict=True)
        embeddings = (torch.stack([encoded[each].sentence for each in side]) for side in (sources, outputs, references))
        base_scores = self.base.score(*(each.to(self.device) for each in embeddings))
        chrf = _CHRF.segment_score(_CHRF.statistics(outputs, Corpus(sources, [references]), Setup("und", "und")))
        surface = [[score / 100, *_lengths(each)] for score, each in zip(chrf.tolist(), triples, strict=True)]
        matches = torch.stack([_matches(*(encoded[sentence].tokens for sentence in each)) for each in triples])
        return torch.column_stack([base_scores, torch.tensor(surface, device=self.device), matches.to(self.device)])

    def predict(self, features: Any) -> Any:
        """In standard deviations of a rater's scores."""
        return self.head((features - self.head.centre) / self.head.spread).view(-1)


def _lengths(triple: Triple) -> tuple[float, float, float]:
    output, reference = math.log1p(len(triple.output.strip())), math.log1p(len(triple.reference.strip()))
    return reference, output - reference, abs(output - reference)


def _matches(source: Any, output: Any, reference: Any) -> Any:
    """At each depth, how far tokens lie from their nearest on the other side, as in BERTScore.

    Against the reference there are sums beside the means, since raters count errors.
    """
    to_reference, to_source = (1 - output @ other.transpose(1, 2) for other in (reference, source))
    added, omitted = to_reference.amin(2), to_reference.amin(1)
    means = (each.mean(1) for each in (added, omitted, to_source.amin(2), to_source.amin(1)))
    return torch.cat([*means, added.sum(1).log1p(), omitted.sum(1).log1p()])
