"""Prism (Thompson and Post 2020): how likely a multilingual translation model finds one sentence, given another.

The authors' own model needs an old fairseq, so this runs on M2M-100.
"""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import torch
from transformers import AutoConfig, M2M100ForConditionalGeneration, M2M100Tokenizer

from toship.errors import Unavailable
from toship.languages import language
from toship.metrics.base import Setup
from toship.metrics.learned import LearnedMetric, ModelCard, ModelChoice, SegmentScore
from toship.metrics.neural.checkpoints import find_checkpoint
from toship.metrics.neural.runtime import runtime_for
from toship.metrics.neural.scorer import Context, NeuralScorer, Triple

# Where M2M-100's code is not the standard one.
_STANDARD = {"ns": "nso"}


class Sentence(NamedTuple):
    text: str
    language: str


class Translator:
    def __init__(self, choice: ModelChoice) -> None:
        self.runtime = runtime_for(choice)
        self.checkpoint = checkpoint = find_checkpoint(choice.model, "config.json")
        if (kind := checkpoint.load(AutoConfig).model_type) != "m2m_100":
            raise Unavailable(f"{checkpoint.name} is a {kind} model, but Prism needs one of M2M-100's kind.")
        self._tokenizer = checkpoint.load(M2M100Tokenizer)
        self._model = checkpoint.load_weights(M2M100ForConditionalGeneration).to(self.runtime.device)
        tags = self._tokenizer.lang_code_to_id
        self.tags = {language(_STANDARD.get(code, code)).code: tag for code, tag in tags.items()}
        self.tags["nb"] = self.tags["no"]

    def _encode(self, sentence: Sentence) -> tuple[list[int], bool]:
        ids = self._tokenizer.encode(sentence.text, add_special_tokens=False, verbose=False)
        room = self._model.config.max_position_embeddings - 2
        return [self.tags[sentence.language], *ids[:room], self._tokenizer.eos_token_id], len(ids) > room

    def log_probabilities(self, pairs: Sequence[tuple[Sentence, Sentence]]) -> list[SegmentScore]:
        """The mean log₂ probability of the second sentence's tokens and its end, given the first."""
        encoded = {sentence: self._encode(sentence) for pair in pairs for sentence in pair}
        ids = [(encoded[given][0], encoded[scored][0]) for given, scored in pairs]
        # Each scored token costs a row of logits as wide as the vocabulary, far more than a token that is read.
        scores = self.runtime.in_batches(ids, [len(given) + 2 * len(scored) for given, scored in ids], self._force)
        truncated = (encoded[given][1] or encoded[scored][1] for given, scored in pairs)
        return list(map(SegmentScore, scores, truncated))

    def _force(self, batch: list[tuple[list[int], list[int]]]) -> list[float]:
        given, scored = (self._pad(side) for side in zip(*batch, strict=True))
        logits = self._model(
            **given, labels=scored["input_ids"].masked_fill(scored["attention_mask"] == 0, -100)
        ).logits
        losses = torch.nn.functional.cross_entropy(
            logits.flatten(0, 1), scored["input_ids"].flatten(), reduction="none"
        )
        # The language tag is dictated, not predicted.
        counted = scored["attention_mask"][:, 1:]
        means = (losses.view(len(batch), -1)[:, 1:] * counted).sum(1) / counted.sum(1)
        return list((-means / math.log(2)).tolist())

    def _pad(self, sentences: Sequence[list[int]]) -> Any:
        return self._tokenizer.pad({"input_ids": list(sentences)}, return_tensors="pt").to(self.runtime.device)


_translator = cache(Translator)


class Prism(NeuralScorer):
    def __init__(self, metric: LearnedMetric, choice: ModelChoice) -> None:
        self._translator = translator = _translator(choice)
        self.runtime = translator.runtime
        options = {"metric": metric.name, "log": 2}
        self.card = ModelCard(
            label=metric.label,
            signature=translator.checkpoint.signature("toship-1", "transformers", choice.precision, **options),
            languages=tuple(sorted(translator.tags)),
            reads_source=not metric.needs_reference,
            reads_reference=metric.needs_reference,
            only_its_languages=True,
        )

    def context(self, source: Sequence[str], output: Sequence[str], reference: Sequence[str], setup: Setup) -> Context:
        languages = language(setup.source_lang).code, language(setup.target_lang).code
        return Context(languages, languages)

    def score_triples(self, triples: Sequence[Triple], context: tuple[str, str]) -> list[SegmentScore]:
        source_lang, target_lang = context
        outputs = [Sentence(each.output, target_lang) for each in triples]
        if self.card.reads_source:
            sources = [Sentence(each.source, source_lang) for each in triples]
            return self._translator.log_probabilities(list(zip(sources, outputs, strict=True)))
        # One direction alone would not notice an output that leaves half of the reference out.
        pairs = [(Sentence(each.reference, target_lang), output) for each, output in zip(triples, outputs, strict=True)]
        each_way = self._translator.log_probabilities([*pairs, *((output, other) for other, output in pairs)])
        return [
            SegmentScore((forward.score + back.score) / 2, forward.truncated)
            for forward, back in zip(each_way, each_way[len(pairs) :], strict=False)
        ]


load = Prism
