"""A trained metric against chrF on Bio-MQM de-en, over five folds by document.

    .venv-neural/bin/python benchmarks/trained_metric.py [--base MODEL] [--folds N] [--pretraining STEP ...]
        [--traffic FILE] [--systems N]

Each fold holds out another fifth of the documents. Accuracy is pooled over the folds' pairs, and tau is their mean.
DAPT and kNN-TAPT need `--traffic`, a file with a sentence on each line.
"""

import argparse
import logging
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "tests"))

from support import inline
from support.api import Api
from support.data import lines_of, public
from support.training import MemoryJournal, splits_of
from toship.metrics.learned import ModelChoice
from toship.stats.resampling import SEED
from toship.training.course import Assignment, recipes_for
from toship.training.neural.recipes import train

BASE = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--base", default=BASE)
    parser.add_argument("--folds", type=int, default=5)
    parser.add_argument("--pretraining", nargs="*", default=[], choices=["dapt", "tapt", "knn-tapt"])
    parser.add_argument("--traffic", type=Path)
    parser.add_argument("--systems", type=int, help="keep only so many, to save time")
    options = parser.parse_args()

    logging.disable(logging.INFO)  # the COMET package turns it on for every library
    with tempfile.TemporaryDirectory() as scratch, inline.service(Path(scratch)) as service:
        ratings = public("bio/mqm_bio.de-en.tsv")
        api = Api(service.url, "p").created()
        api.ok("POST", "/imports", files={"file": (ratings.name, ratings.read_bytes())}, name="bio")
        systems = [each["name"] for each in api.get("/systems")["systems"] if each["name"] != "ref"]
        kept = np.linspace(0, len(systems) - 1, options.systems or len(systems)).round()
        for name in (name for place, name in enumerate(systems) if place not in kept):
            api.ok("DELETE", f"/systems/{name}")
        splits = splits_of(service.database, "p", options.folds)

    traffic, reports = lines_of(options.traffic) if options.traffic else [], []
    for fold, split in enumerate(splits):
        started = time.perf_counter()
        assignment = Assignment("ours", split, traffic, recipes_for(options.pretraining), SEED, "benchmark")
        findings = train(assignment, ModelChoice(options.base), MemoryJournal()).findings
        reports.append(findings.report)
        print(f"Fold {fold + 1}: {time.perf_counter() - started:.0f} s, {findings.conclusion}")
        for recipe in findings.recipes:
            print(f"  {recipe}", flush=True)

    figures = {}
    for metric in reports[0]:
        own = [report[metric] for report in reports]
        pairs = sum(each.pairs for each in own)
        accuracy = sum((each.pair_accuracy or 0) * each.pairs for each in own) / pairs if pairs else np.nan
        figures[metric] = np.array([100 * accuracy, np.mean([each.kendall for each in own])])
        print(f"{metric}: {figures[metric][0]:.1f}% of {pairs} pairs, tau {figures[metric][1]:.3f}")
    points, tau = figures["ours"] - figures["chrf"]
    print(f"Over chrF: {points:+.1f} points (target 2) and {tau:+.3f} tau (target 0.06)")


if __name__ == "__main__":
    main()
