"""What a trained metric starts from: a COMET model or a plain encoder."""

from abc import ABC, abstractmethod
from typing import Any

import torch
from comet.models import ReferencelessRegression, RegressionMetric
from transformers import AutoModel, AutoTokenizer

from toship.errors import Unavailable
from toship.metrics.learned import loading
from toship.metrics.neural.checkpoints import Checkpoint, find_checkpoint
from toship.metrics.neural.comet_checkpoints import find_comet, load_comet, read_hparams
from toship.metrics.neural.token_encoder import input_limit


class Base(ABC):
    """An encoder, with the score that it gives before any training."""

    checkpoint: Checkpoint
    model: Any  # holds all the weights
    encoder: Any  # the transformers model within it
    tokenizer: Any
    limit: int  # of tokens in a sentence

    @abstractmethod
    def encode(self, ids: Any, mask: Any) -> tuple[Any, Any]:
        """Each sentence's embedding, and its tokens' states in every layer."""

    @abstractmethod
    def score(self, source: Any, output: Any, reference: Any) -> Any:
        """From the sentences' embeddings."""

    @abstractmethod
    def built_on(self) -> Checkpoint:
        """The model that may have a masked-language head for this encoder."""


class PlainEncoder(Base):
    def __init__(self, checkpoint: Checkpoint) -> None:
        self.checkpoint = checkpoint
        self.model = self.encoder = checkpoint.load_weights(AutoModel)
        self.tokenizer = checkpoint.load(AutoTokenizer)
        self.limit = input_limit(self.tokenizer, self.encoder.config)

    def encode(self, ids: Any, mask: Any) -> tuple[Any, Any]:
        layers = self.encoder(input_ids=ids, attention_mask=mask, output_hidden_states=True).hidden_states
        return (layers[-1] * mask[..., None]).sum(1) / mask.sum(1, keepdim=True), layers

    def score(self, source: Any, output: Any, reference: Any) -> Any:
        return torch.cosine_similarity(output, reference)

    def built_on(self) -> Checkpoint:
        return self.checkpoint


class CometBase(Base):
    def __init__(self, checkpoint: Checkpoint) -> None:
        self.checkpoint, self.model = checkpoint, load_comet(checkpoint)
        if not isinstance(self.model, RegressionMetric) or isinstance(self.model, ReferencelessRegression):
            raise Unavailable(
                f"{checkpoint.name} cannot be trained further. Set TOSHIP_TRAINING_BASE to a plain encoder, or to a "
                "COMET model that embeds source, output and reference each alone, such as Unbabel/wmt22-comet-da."
            )
        self.encoder, self.tokenizer = self.model.encoder.model, self.model.encoder.tokenizer
        self.limit = self.model.encoder.max_positions - 2

    def encode(self, ids: Any, mask: Any) -> tuple[Any, Any]:
        # The package gives only the sentence's embedding, so the layers are taken on their way there.
        taken = []
        with self.model.encoder.register_forward_hook(lambda _, __, result: taken.append(result["all_layers"])):
            return self.model.compute_sentence_embedding(ids, mask), taken[0]

    def score(self, source: Any, output: Any, reference: Any) -> Any:
        return self.model.estimate(source, output, reference).score

    def built_on(self) -> Checkpoint:
        return find_checkpoint(read_hparams(self.checkpoint.folder)["pretrained_model"], "config.json")


def load_base(model: str) -> Base:
    """`model` is a folder, or a hub name with an optional @revision."""
    with loading(model):
        try:
            find_checkpoint(model, "hparams.yaml", unhashed="checkpoints")
        except Unavailable:
            return PlainEncoder(find_checkpoint(model, "config.json"))
        return CometBase(find_comet(model))
