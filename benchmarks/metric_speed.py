"""Each metric and the significance tests against sacreBLEU's, side by side on one core.

.venv/bin/pip install bleuscore  # not among the pinned tools, since it has no wheel for Linux arm64
.venv/bin/python benchmarks/metric_speed.py
"""

import sys
import time
from pathlib import Path

import bleuscore
import fastchrf
import numpy as np
from sacrebleu.metrics import BLEU, CHRF, TER
from sacrebleu.significance import PairedTest
from sacrebleu.tokenizers.tokenizer_13a import Tokenizer13a
from sacrebleu.tokenizers.tokenizer_re import TokenizerRegexp
from sacrebleu.tokenizers.tokenizer_ter import TercomTokenizer
from threadpoolctl import threadpool_limits

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from support.data import lines_of, public
from support.plain_character import plain_character
from toship.metrics import STRING_METRICS, string_metric
from toship.metrics.base import Corpus, Setup
from toship.stats.significance import compare_systems

PEERS = {"bleu": (BLEU, {}, 12), "chrf": (CHRF, {}, 10), "chrf++": (CHRF, {"word_order": 2}, 10), "ter": (TER, {}, 50)}
SETUP = Setup("de", "en")
RUNS = 5


def timed(work, *arguments, runs=RUNS):
    """The median processor time. No run starts with anything tokenised or remembered."""
    times = []
    for _ in range(runs):
        for cached in (Tokenizer13a.__call__, TokenizerRegexp.__call__, TercomTokenizer.__call__):
            cached.cache_clear()
        string_metric._prepared.cache_clear()
        start = time.process_time()
        result = work(*arguments)
        times.append(time.process_time() - start)
    return np.median(times), result


def ours(name, outputs, reference):
    return [STRING_METRICS[name].statistics(output, Corpus(reference, [reference]), SETUP) for output in outputs]


def sacrebleus(name, outputs, reference):
    kind, options, _ = PEERS[name]
    metric = kind(references=[reference], **options)
    return [metric._extract_corpus_statistics(output, None) for output in outputs]


def by_fastchrf(outputs, reference):
    return fastchrf.pairwise_chrf(list(zip(*outputs, strict=True)), [[line] for line in reference])


def by_bleuscore(outputs, reference):
    return [bleuscore.compute([[line] for line in reference], output) for output in outputs]


def by_plain_python(outputs, reference):
    return [plain_character(a.split(), b.split()) for output in outputs for a, b in zip(output, reference, strict=True)]


def report(what, our_time, peer, peer_time, target=0):
    ratio = peer_time / our_time
    missed = f", UNDER THE TARGET OF {target}x" if ratio < target else ""
    print(f"{what}: {our_time:.3f} s; {peer}: {peer_time:.3f} s; {ratio:.1f}x{missed}", flush=True)
    return ratio >= target


def scoring():
    folder = public("wmt22/txt")
    reference = lines_of(next(folder.glob("references/*.de-en.ref.A.*")))
    outputs = [lines_of(path) for path in sorted(folder.glob("system-outputs/*.de-en.*"))]
    print(f"WMT22 de-en, {len(outputs)} systems")
    for name, (_, _, target) in PEERS.items():
        our_time, found = timed(ours, name, outputs, reference)
        peer_time, expected = timed(sacrebleus, name, outputs, reference, runs=1 if name == "ter" else RUNS)
        assert np.array_equal(found, expected), f"{name} differs from sacreBLEU"
        yield report(name, our_time, "sacreBLEU", peer_time, target)
        if name == "bleu":
            yield report(name, our_time, "bleuscore", timed(by_bleuscore, outputs, reference)[0], 1)
        if name == "chrf":
            yield report(name, our_time, "fastchrf", timed(by_fastchrf, outputs, reference)[0], 1)
    our_time, peer_time = timed(ours, "character", outputs, reference)[0], timed(by_plain_python, outputs, reference)[0]
    yield report("character", our_time, "Python with RapidFuzz", peer_time)


def testing():
    """With chrF. Both sides score the text too, as sacreBLEU's test cannot start from statistics."""
    reference = lines_of(public("wmt24/txt/references/en-cs.refA.txt"))[1:]
    outputs = {path.stem: lines_of(path)[1:] for path in sorted(public("wmt24/txt/system-outputs/en-cs").glob("*.txt"))}

    def all_pairs():
        statistics = dict(zip(outputs, ours("chrf", outputs.values(), reference), strict=True))
        return compare_systems(statistics, STRING_METRICS["chrf"].score).differences

    def one_baseline():
        return PairedTest(list(outputs.items())[:9], {"chrF": CHRF(references=[reference])}, None, test_type="ar")()

    our_time, pairs = timed(all_pairs)
    what = f"all {len(pairs)} pairs of {len(outputs)} WMT24 en-cs systems"
    yield report(what, our_time, "sacreBLEU, one against 8", timed(one_baseline, runs=1)[0], 1)


def main():
    for name in (*PEERS, "character"):
        ours(name, [["a b"]], ["b a"])  # loads the kernels
    with threadpool_limits(1):
        met = [*scoring(), *testing()]
    sys.exit(not all(met))


if __name__ == "__main__":
    main()
