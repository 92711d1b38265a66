import numpy as np
import pytest

from support.data import damaged, sentences
from toship.arrays import no_progress
from toship.metrics import METRICS
from toship.metrics.base import Corpus, Setup
from toship.stats import known_pairs
from toship.stats.known_pairs import KnownPairs, compare_new_pairs
from toship.stats.significance import Procedure, compare_systems

REFERENCE = sentences(30)
CHRF = METRICS["chrf"]


def statistics(seed):
    return CHRF.statistics(damaged(REFERENCE, 0.1 * seed, seed), Corpus(REFERENCE, [REFERENCE]), Setup("de", "en"))


@pytest.fixture
def tested(monkeypatch):
    """The pairs of each call that were really tested."""
    calls, compare_pairs = [], known_pairs.compare_pairs
    monkeypatch.setattr(known_pairs, "compare_pairs", lambda *given: calls.append(given[1]) or compare_pairs(*given))
    return calls


def after(known, systems, procedure, context="chrf", documents=None):
    compared, known = compare_new_pairs(known, context, systems, CHRF.score, documents, procedure, no_progress)
    afresh = compare_systems(systems, CHRF.score, documents, procedure)
    assert (compared.estimates, dict(compared.differences)) == (afresh.estimates, afresh.differences)
    return KnownPairs.decode(known.encode())


@pytest.mark.parametrize("procedure", [Procedure(), Procedure(correction="holm"), Procedure("bootstrap")])
def test_any_history_gives_what_testing_afresh_does_and_tests_only_what_is_new(procedure, tested):
    gappy = statistics(4)
    gappy[:7] = np.nan
    b, c, d = statistics(1), statistics(2), statistics(3)
    known = after(KnownPairs.decode(None), {"b": b, "c": c, "d": d}, procedure)
    known = after(known, {"a": gappy, "b": b, "c": c, "d": d}, procedure)
    assert tested[-1] == [("a", "b"), ("a", "c"), ("a", "d")]
    # Deleted, and renamed so that every pair is turned round.
    known = after(known, {"z": gappy, "y": b, "x": d}, procedure)
    assert tested[-1] == []
    after(known, {"z": gappy, "y": b, "x": d, "twin of x": d}, procedure)
    assert len(tested[-1]) == 3


def test_nothing_is_reused_under_other_documents_code_or_resamples(tested):
    systems = {"a": statistics(1), "b": statistics(2)}
    known = after(KnownPairs.decode(None), systems, Procedure())
    after(known, systems, Procedure(), documents=np.arange(30) // 3)
    after(known, systems, Procedure(), context="mended chrf")
    after(known, systems, Procedure(at_least=20_000))
    assert tested == [[("a", "b")]] * 4
