"""Imports public WMT data and compares with what its organisers published."""

import csv
import itertools
import re

import numpy as np
import pytest
from scipy import stats

from support.api import Api, by_name
from support.data import lines_of, public
from support.inline import toship

PAIR = "/test-sets/wmt22.de-en"


def rows(path):
    header, *lines = (line.split() for line in lines_of(path) if line.strip())
    return [dict(zip(header, line, strict=True)) for line in lines]


def plain(name):
    return re.sub(r"\.\d+$", "", name)


def imported(server, folder, *flags):
    done = toship("import", public(folder), "--project", folder, *flags, url=server.url)
    assert done.returncode == 0, done.stderr
    return Api(server.url, folder)


@pytest.fixture(scope="module")
def wmt22(sqlite_server):
    return imported(sqlite_server, "wmt22", "--pairs", "de-en")


@pytest.fixture(scope="module")
def published():
    with public("wmt22/scores/automatic-scores.tsv").open() as stream:
        found = [row for row in csv.DictReader(stream, delimiter="\t") if row["pair"] == "de-en"]
    return lambda metric: {row["system"]: float(row["score"]) for row in found if row["metric"] == metric}


def da(name):
    return public(f"wmt22/humaneval/DA/newstest2022-toen/{name}.csv")


def test_bleu_and_chrf(wmt22, published):
    assert wmt22.scores(PAIR, "bleu") == pytest.approx(published("bleu-all"), abs=1e-6)
    assert wmt22.scores(PAIR, "chrf", references="B") == pytest.approx(published("chrf-B"), abs=1e-6)


def test_da_means_p_values_and_clusters(wmt22):
    found = wmt22.get(f"{PAIR}/human", test="rank-sum")
    systems = by_name(found["systems"])
    for row in rows(da("ad-sys-scores-de-en")):
        ours = [systems[plain(row["SYS"])][key] for key in ("raw", "z", "segments", "judgements")]
        assert ours == pytest.approx([float(row[key]) for key in ("RAW.SCR", "Z.SCR", "N", "N.ALL")])
    header, first, *_ = (line.split() for line in lines_of(da("adwilcox-deen")))
    want = {plain(name): float(p) for name, p in zip(header[1:], first[2:], strict=True)}
    assert {p["worse"]: p["p_value"] for p in found["pairs"] if p["better"] == plain(first[0])} == pytest.approx(
        want, abs=1e-4
    )
    starts = {plain(row["SYSTEM"]): int(row["CLUSTER_START"]) for row in rows(da("clusters")) if row["SRC"] == "de"}
    clusters = sorted(set(starts.values()))
    assert {name: each["cluster"] for name, each in systems.items()} == {
        n: clusters.index(s) + 1 for n, s in starts.items()
    }


def test_pairwise_accuracy(wmt22, published):
    bleu = published("bleu-all")
    z = {name: {} for name in bleu}
    for row in rows(da("ad-seg-scores-de-en")):
        z.get(plain(row["SYS"]), {})[row["SID"]] = float(row["Z.SCR"])
    separated = []
    for a, b in itertools.combinations(bleu, 2):
        gaps = [z[a][key] - z[b][key] for key in z[a] if key in z[b]]
        if stats.wilcoxon(gaps).pvalue < 0.05:
            separated.append(np.mean(gaps) * (bleu[a] - bleu[b]) > 0)
    column = wmt22.get("/accuracy", metrics="bleu")["columns"]["p05"]
    assert (column["pairs"], column["metrics"]["bleu"]["accuracy"]) == (
        len(separated),
        pytest.approx(np.mean(separated)),
    )


def test_outliers_of_mathur_et_al(sqlite_server):
    found = by_name(
        [
            each | {"name": each["test_set"]}
            for each in imported(sqlite_server, "wmt19").get("/correlations", metrics="TER,YiSi-2")["test_sets"]
        ]
    )
    assert len(found) == 18
    # From the tables of "Tangled up in BLEU" (2020): systems kept, and Pearson's r with and without outliers.
    for pair, metric, want in (("en-kk", "TER", (9, 0.94, 0.55)), ("en-de", "YiSi-2", (20, 0.92, -0.01))):
        own = found[f"wmt19.{pair}"]
        kept = sum(not system["outlier"] for system in own["systems"])
        ours = own["metrics"][metric]
        assert (kept, ours["pearson"], ours["pearson_without_outliers"]) == pytest.approx(want, abs=0.005)


def test_mqm_equals_the_published_segment_scores(sqlite_server):
    api, published = imported(sqlite_server, "mqm"), rows(public("mqm/mqm_ted_ende.avg_seg_scores.tsv"))
    systems = api.human("/test-sets/mqm.en-de")
    assert len(systems) == 14
    for name, system in systems.items():
        own = [row["mqm_avg_score"] for row in published if row["system"] == {"ref": "ref-A"}.get(name, name)]
        assert system["raw"] == pytest.approx(np.mean([float(each) for each in own if each != "None"]), abs=1e-5)


def test_raw_da_beside_xml_gives_the_published_z(sqlite_server):
    systems = imported(sqlite_server, "wmt21").human("/test-sets/wmt21.xh-zu")
    published = rows(next(public("wmt21").rglob("ad-sys-scores-xh-zu.csv")))
    assert {name: each["z"] for name, each in systems.items()} == pytest.approx(
        {plain(row["SYS"]): float(row["Z.SCR"]) for row in published}
    )
