"""Tests only the pairs that have not been tested before, so that one more system costs n tests and not n².

A system is recognised by its statistics, whatever it is called. Since all pairs use the same random numbers, a pair
that is known has the result that testing it again would give.
"""

import hashlib
import json
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from toship.arrays import Floats, Ints, Progress, ScoreFunction
from toship.stats.pair_table import ROW, PairTable, Way, as_rows, row_of, turned_round
from toship.stats.significance import Comparisons, Procedure, compare_pairs


@dataclass(frozen=True)
class KnownPairs:
    """Uncorrected tests. They hold no names, so a deleted system leaves nothing readable in them."""

    identities: Sequence[str]  # of the systems, in the order of their names
    rows: np.ndarray
    ways: Sequence[Way]

    @classmethod
    def decode(cls, data: bytes | None) -> "KnownPairs":
        head, _, rows = (data or b"[[],[]]").partition(b"\n")
        identities, ways = json.loads(head)
        return cls(identities, np.frombuffer(rows, ROW), [Way(*way) for way in ways])

    def encode(self) -> bytes:
        return b"%b\n%b" % (json.dumps([self.identities, self.ways]).encode(), self.rows.tobytes())

    def table(self, names: Sequence[str], procedure: Procedure) -> PairTable:
        table = PairTable(sorted(names), self.rows, self.ways)
        return table.corrected() if procedure.correction == "holm" else table


def compare_new_pairs(
    known: KnownPairs,
    context: str,
    statistics: Mapping[str, Floats],
    score: ScoreFunction,
    documents: Ints | None,
    procedure: Procedure,
    progress: Progress,
) -> tuple[Comparisons, KnownPairs]:
    """Gives what `compare_systems` would. `context` names what else a result depends on, such as the metric."""
    names = sorted(statistics)
    first, second = np.triu_indices(len(names), 1)
    settings = context, procedure, procedure.resamples(len(first)), procedure.samples_tails(len(first))
    identities = _identities([statistics[name] for name in names], documents, repr(settings))
    earlier = {identity: place for place, identity in enumerate(known.identities)}
    places = np.array([earlier.get(identity, -1) for identity in identities], np.intp)
    is_known = (places[first] >= 0) & (places[second] >= 0)

    rows = np.zeros(len(first), ROW)
    known_first, known_second = places[first[is_known]], places[second[is_known]]
    found = known.rows[row_of(known_first, known_second, len(earlier))]
    rows[is_known] = turned_round(found, known_first > known_second)
    new = [(names[a], names[b]) for a, b in zip(first[~is_known].tolist(), second[~is_known].tolist(), strict=True)]
    compared = compare_pairs(statistics, new, score, documents, procedure, progress)
    ways = {way: index for index, way in enumerate(known.ways)}
    rows[~is_known] = as_rows([compared.differences[pair] for pair in new], ways)

    used, rows["way"] = np.unique(rows["way"], return_inverse=True)
    every_way = list(ways)
    now_known = KnownPairs(identities, rows, [every_way[index] for index in used])
    return Comparisons(compared.estimates, now_known.table(names, procedure)), now_known


def _identities(statistics: Sequence[Floats], documents: Ints | None, settings: str) -> list[str]:
    shared = settings.encode() + (b"" if documents is None else documents.tobytes())
    seen: Counter[str] = Counter()
    identities = []
    for rows in statistics:
        digest = hashlib.sha256(shared + rows.tobytes()).hexdigest()[:32]
        seen[digest] += 1
        identities.append(f"{digest}:{seen[digest]}")  # systems with the same output are a pair too
    return identities
