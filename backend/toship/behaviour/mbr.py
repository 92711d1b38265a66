"""Minimum Bayes risk decoding as a probe of a metric (after Amrhein and Sennrich 2022)."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from toship.arrays import Floats, Progress, ratio
from toship.behaviour.damages import SINGLE_CHANGES, damage, names_in
from toship.behaviour.quantities import lost_numbers, numbers_of

# Scores outputs, given each one's source and reference. Higher is better, and NaN stands for no score.
ScoreTriples = Callable[[Sequence[str], Sequence[str], Sequence[str]], Floats]

# Segments whose picks and changed copies are scored together, while a model still holds their embeddings.
_CHUNK = 25
_TIE = 1e-9


@dataclass(frozen=True)
class Probed:
    """Every array has a row for each segment."""

    utilities: Floats  # with a column for each system
    picks: list[int | None]  # None where nothing could be scored
    losses: dict[str, Floats]  # of utility by kind of change, and NaN where it does not apply

    def shares(self) -> Floats:
        """How often each system's output is picked. Systems with equal text share the pick."""
        best = np.fmax.reduce(self.utilities, axis=1, keepdims=True)
        is_best = (self.utilities >= best - _TIE).astype(np.float64)
        counts = ratio(is_best, is_best.sum(axis=1, keepdims=True)).sum(axis=0)
        return ratio(counts, counts.sum(keepdims=True))


def _utilities(
    candidates: Sequence[tuple[int, int, str]],
    source: Sequence[str],
    outputs: Sequence[Sequence[str]],
    score: ScoreTriples,
) -> Floats:
    """Each candidate is a row, a system and a text. The text's references are the other systems' outputs."""
    if not candidates:
        return np.zeros(0)
    triples = [
        (source[row], text, other[row])
        for row, system, text in candidates
        for number, other in enumerate(outputs)
        if number != system
    ]
    scores = score(*zip(*triples, strict=True)).reshape(len(candidates), -1)
    counts = (~np.isnan(scores)).sum(axis=1)
    return np.where(counts > 0, np.nansum(scores, axis=1) / np.maximum(counts, 1), np.nan)


def probe(
    source: Sequence[str], outputs: Sequence[Sequence[str]], lang: str, score: ScoreTriples, progress: Progress
) -> Probed:
    changed = [damage(output, source, lang, kinds=SINGLE_CHANGES) for output in outputs]
    utilities = np.zeros((len(source), len(outputs)))
    picks: list[int | None] = []
    losses = {kind: np.full(len(source), np.nan) for kind in SINGLE_CHANGES}
    for start in range(0, len(source), _CHUNK):
        progress(start / len(source))
        rows = range(start, min(start + _CHUNK, len(source)))
        every = [(row, system, output[row]) for row in rows for system, output in enumerate(outputs)]
        utilities[rows] = _utilities(every, source, outputs, score).reshape(len(rows), -1)
        picks += [None if np.isnan(own).all() else int(np.nanargmax(own)) for own in utilities[rows]]

        # Each pick is scored again beside its copies: YiSi weighs words by the text that it is given.
        copies = {}
        for row in rows:
            if (system := picks[row]) is not None:
                copies[row, "pick"] = row, system, outputs[system][row]
                for kind, own in changed[system].items():
                    if row in own.lines:
                        copies[row, kind] = row, system, own.lines[row]
        scored = dict(zip(copies, _utilities(list(copies.values()), source, outputs, score), strict=True))
        for (row, kind), utility in scored.items():
            if kind in losses:
                losses[kind][row] = scored[row, "pick"] - utility
    return Probed(utilities, picks, losses)


def numbers_lost(source: str, outputs: Sequence[str], source_lang: str, target_lang: str) -> list[list[str]] | None:
    """The numbers of the source that each output lacks. None if the source has none."""
    if not numbers_of(source, source_lang):
        return None
    lost = {output: lost_numbers(source, output, source_lang, target_lang) for output in set(outputs)}
    return [lost[output] for output in outputs]


def names_lost(source: str, outputs: Sequence[str]) -> list[list[str]] | None:
    """Likewise for names. A word that only a few outputs share with the source is mostly one left untranslated."""
    counts = Counter(name for output in outputs for name in set(names_in(output, source)))
    if not (names := sorted(name for name, count in counts.items() if 2 * count >= len(outputs))):
        return None
    return [[name for name in names if name.casefold() not in output.casefold()] for output in outputs]
