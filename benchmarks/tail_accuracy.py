"""Small p-values by importance sampling, against 20 million plain resamples, on the systems of WMT24 en-cs."""

import itertools
import sys
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from support.data import lines_of, public
from toship.metrics import STRING_METRICS
from toship.metrics.base import Corpus, Setup
from toship.stats.resampling import SEED
from toship.stats.tails import small_p_value

RESAMPLES, BATCH = 20_000_000, 50_000
SMALLEST, LARGEST = 1e-5, 0.005  # at the smallest, the plain resamples' own error is 7%


def plain_p_value(first, second, score, bar, resamples):
    generator, reached = np.random.default_rng(1), 0
    for _ in range(resamples // BATCH):
        swaps = np.unpackbits(generator.integers(0, 256, (BATCH, len(first) // 8 + 1), np.uint8), 1, len(first))
        moved = swaps.astype(np.float32) @ (second - first).astype(np.float32)  # whole numbers, and so exact
        reached += (np.abs(score(second.sum(axis=0) - moved) - score(first.sum(axis=0) + moved)) >= bar).sum()
    return reached / resamples


def ratios(metric):
    """Of the estimate to the plain p-value, by document, for each pair whose estimate lies in the range."""
    folder = public("wmt24/txt")
    reference = lines_of(folder / "references/en-cs.refA.txt")[1:]
    _, documents = np.unique(lines_of(folder / "documents/en-cs.docs")[1:], return_inverse=True)
    in_document = np.eye(documents.max() + 1)[documents].T
    systems = [
        in_document @ metric.statistics(lines_of(path)[1:], Corpus(reference, [reference]), Setup("en", "cs"))
        for path in sorted(folder.glob("system-outputs/en-cs/*.txt"))
    ]
    for first, second in itertools.combinations(systems, 2):
        bar = abs(metric.score(second.sum(axis=0)) - metric.score(first.sum(axis=0))) - 1e-9
        if SMALLEST < (estimate := small_p_value(first, second, metric.score, bar, SEED)) < LARGEST:
            yield estimate / plain_p_value(first, second, metric.score, bar, RESAMPLES)


def main():
    found = np.array([ratio for name in ("chrf", "bleu") for ratio in ratios(STRING_METRICS[name])])
    print(
        f"{len(found)} pairs: {found.mean():.3f} times the plain p-value, from {found.min():.2f} to {found.max():.2f}"
    )
    sys.exit(bool(np.abs(found - 1).max() > 0.25))


if __name__ == "__main__":
    main()
