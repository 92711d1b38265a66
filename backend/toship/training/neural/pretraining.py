"""Continued masked-language-model training of the encoder (Gururangan et al. 2020)."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import torch
from transformers import AutoModelForMaskedLM, DataCollatorForLanguageModeling

from toship.arrays import Progress
from toship.errors import Unavailable
from toship.metrics.learned import loading
from toship.metrics.neural.bases import Base
from toship.training.neural.loop import Stage, Trainer, shuffled_steps

NEIGHBOURS = 3  # that kNN-TAPT adds for each sentence

_MASKED_SHARE = 0.15
_STEP_SENTENCES = 16
_LEARNING_RATE = 5e-4
_MOST_MEASURED = 1_000  # sentences, for the masked loss
_CHUNK = 256  # sentences between reports of progress
_UNMASKED = -100  # the label that transformers gives the other tokens


class _Masked(NamedTuple):
    """A sentence, and the seed of its masks. The masks do not depend on which batch it falls in."""

    ids: list[int]
    seed: int


@dataclass(frozen=True)
class Cost:
    steps: int = 0
    sentences: frozenset[str] = frozenset()
    tokens: int = 0

    def __add__(self, other: "Cost") -> "Cost":
        return Cost(self.steps + other.steps, self.sentences | other.sentences, self.tokens + other.tokens)


def _masked_language_head(base: Base) -> Any:
    try:
        with loading(f"The encoder of {base.checkpoint.name}"):
            model = base.built_on().load_weights(AutoModelForMaskedLM)
        if not (head := getattr(model, "lm_head", None) or getattr(model, "cls", None)):
            raise Unavailable("Only the heads of the BERT and RoBERTa families can be used.")
    except Unavailable as error:
        raise Unavailable(
            f"Pretraining needs a masked-language head, and none was found for {base.checkpoint.name}. Train without "
            f"pretraining, or set TOSHIP_TRAINING_BASE to a model such as FacebookAI/xlm-roberta-base. {error}"
        ) from error
    return head.requires_grad_(False)


class Pretrainer:
    def __init__(self, trainer: Trainer) -> None:
        self._trainer, self._base, self._device = trainer, trainer.regressor.base, trainer.runtime.device
        self._head = _masked_language_head(self._base).to(self._device)
        self._collator = DataCollatorForLanguageModeling(self._base.tokenizer, mlm_probability=_MASKED_SHARE)

    def _ids(self, sentences: Sequence[str]) -> list[list[int]]:
        return list(self._base.tokenizer(list(sentences), truncation=True, max_length=self._base.limit)["input_ids"])

    def _losses(self, sentences: Sequence[_Masked]) -> list[Any]:
        """For each sentence, the loss of each token that was masked."""
        ids, labels = [], []
        for each in sentences:
            with torch.random.fork_rng(devices=[]):
                torch.default_generator.manual_seed(each.seed)
                masked = self._collator([each.ids])
            ids.append(masked["input_ids"][0].tolist())
            labels.append(masked["labels"][0])
        batch = self._base.tokenizer.pad({"input_ids": ids}, return_tensors="pt").to(self._device)
        wanted = torch.nn.utils.rnn.pad_sequence(labels, batch_first=True, padding_value=_UNMASKED).to(self._device)
        is_masked = wanted != _UNMASKED
        # The head is run on the masked tokens alone: with a multilingual vocabulary it costs more than the encoder.
        logits = self._head(self._base.encoder(**batch)[0][is_masked])
        losses = torch.nn.functional.cross_entropy(logits, wanted[is_masked], reduction="none")
        return list(losses.split(is_masked.sum(1).tolist()))

    def train(self, name: str, sentences: Sequence[str], passes: int) -> Cost:
        ids, seed = self._ids(sentences), f"{self._trainer.seed} {name}"
        seeds, tokens = random.Random(seed), sum(map(len, ids))
        usual = _MASKED_SHARE * tokens / len(ids)  # masked tokens in a sentence
        steps = [
            sorted((_Masked(each, seeds.getrandbits(32)) for each in step), key=lambda each: len(each.ids))
            for number in range(passes)
            for step in shuffled_steps(ids, _STEP_SENTENCES, f"{seed} {number}")
        ]

        def loss(part: Sequence[_Masked]) -> Any:
            return torch.cat(self._losses(part)).sum() / (usual * len(part))

        self._trainer.run(Stage(name, steps, loss, _LEARNING_RATE))
        return Cost(len(steps), frozenset(sentences), passes * tokens)

    def masked_loss(self, sentences: Sequence[str], progress: Progress) -> float:
        """The mean over masked tokens, which are the same ones at every call."""
        sample = random.Random(0).sample(sentences, min(_MOST_MEASURED, len(sentences)))
        masked, losses = [_Masked(ids, seed) for seed, ids in enumerate(self._ids(sample))], []
        for start in range(0, len(masked), _CHUNK):
            progress(start / len(masked))
            chunk = masked[start : start + _CHUNK]
            losses += self._trainer.runtime.in_batches(chunk, [len(each.ids) for each in chunk], self._losses)
        return float(torch.cat(losses).mean())

    def nearest(self, sentences: Sequence[str], traffic: Sequence[str], progress: Progress) -> list[str]:
        """The sentences of the traffic that are among the nearest to any of the given ones."""

        def embed(batch: list[str]) -> list[Any]:
            return [each.sentence.cpu() for each in self._trainer.regressor.encode(batch)]

        every, vectors = [*sentences, *traffic], []
        for start in range(0, len(every), _CHUNK):
            progress(start / len(every))
            chunk = every[start : start + _CHUNK]
            vectors += self._trainer.runtime.in_batches(chunk, list(map(len, self._ids(chunk))), embed)
        own, others = torch.nn.functional.normalize(torch.stack(vectors)).split([len(sentences), len(traffic)])
        count = min(NEIGHBOURS, len(traffic))
        nearest = torch.cat([(some @ others.T).topk(count).indices for some in own.split(_CHUNK)])
        return [traffic[index] for index in nearest.unique().tolist()]
