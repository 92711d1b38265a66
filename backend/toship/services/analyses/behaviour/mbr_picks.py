"""What a metric's picks keep and lose, from a worker's probe."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from toship.arrays import Floats, Ints, mean_score, mean_statistics
from toship.behaviour.mbr import Probed, names_lost, numbers_lost
from toship.metrics.base import Setup
from toship.results.mbr import BadPick, Item, Keeping, Loss, MetricPicks
from toship.stats.significance import ALPHA, Comparisons, compare_systems

_BAD_PICKS_SHOWN = 30

_Lost = Sequence[list[list[str]] | None]  # by segment and system; None where the source has nothing to lose


@dataclass(frozen=True)
class Sample:
    """The segments and the systems that are probed."""

    rows: list[int]
    total: int  # of the test set's lines
    source: list[str]
    outputs: dict[str, list[str]]
    documents: Ints | None
    setup: Setup


def _compare(values: Mapping[str, Floats], sample: Sample) -> Comparisons:
    statistics = {name: mean_statistics(own) for name, own in values.items() if not np.isnan(own).all()}
    return compare_systems(statistics, mean_score, sample.documents)


def _keeping(lost: _Lost, probed: Probed, sample: Sample) -> Keeping | None:
    by_picks, by_all = np.full((2, len(lost)), np.nan)
    for row, (own, pick) in enumerate(zip(lost, probed.picks, strict=True)):
        if own is not None and pick is not None:
            by_picks[row], by_all[row] = not own[pick], np.mean([not each for each in own])
    if not (segments := int((~np.isnan(by_picks)).sum())):
        return None
    compared = _compare({"all": by_all, "picks": by_picks}, sample)
    return Keeping(
        segments=segments,
        by_picks=compared.estimates["picks"].value,
        by_all_outputs=compared.estimates["all"].value,
        p_value=compared.differences["all", "picks"].p_value,
    )


def _losses(probed: Probed, sample: Sample) -> dict[str, Loss]:
    known = probed.utilities[~np.isnan(probed.utilities)]
    if not (known.size and known.std()):
        return {}
    # A number or a name counts only where an ordinary word of the same pick can be set against it.
    has_word = ~np.isnan(probed.losses["word"])
    counted = has_word | (not has_word.any())  # in Thai, say, no word can be told, and the other losses stand alone
    scaled = {kind: np.where(counted, own / known.std(), np.nan) for kind, own in probed.losses.items()}
    compared = _compare(scaled, sample)
    losses = {}
    for kind in filter(compared.estimates.__contains__, probed.losses):
        to_word = compared.differences.get((kind, "word"))  # the word's loss minus this one
        p_value = to_word.p_value if to_word else None
        losses[kind] = Loss(
            segments=int((~np.isnan(scaled[kind])).sum()),
            mean=compared.estimates[kind].value,
            ci=compared.estimates[kind].ci,
            word_mean=compared.estimates[kind].value + to_word.delta if to_word else None,
            p_value=p_value,
            is_blind=bool(to_word and to_word.delta > 0 and p_value is not None and p_value < ALPHA),
        )
    return losses


def _bad_picks(item: Item, lost: _Lost, probed: Probed, sample: Sample) -> Iterator[BadPick]:
    """A loss that every output shares is not the metric's choice, and is mostly none: a unit was converted."""
    systems = list(sample.outputs)
    for row, (own, pick) in enumerate(zip(lost, probed.picks, strict=True)):
        if own is None or pick is None or not own[pick] or all(own):
            continue
        keeping = (system for system, each in enumerate(own) if not each)
        other = systems[max(keeping, key=np.nan_to_num(probed.utilities[row], nan=-np.inf).__getitem__)]
        yield BadPick(
            line=sample.rows[row] + 1,
            item=item,
            lost=own[pick],
            source=sample.source[row],
            system=systems[pick],
            pick=sample.outputs[systems[pick]][row],
            other_system=other,
            other=sample.outputs[other][row],
        )


def describe_picks(sample: Sample, probed: Probed) -> MetricPicks:
    systems, setup = list(sample.outputs), sample.setup
    segments = list(zip(sample.source, zip(*sample.outputs.values(), strict=True), strict=True))
    lost: dict[Item, _Lost] = {
        "number": [numbers_lost(source, outputs, setup.source_lang, setup.target_lang) for source, outputs in segments],
        "name": [names_lost(source, outputs) for source, outputs in segments],
    }
    picks = {row: systems[pick] for row, pick in zip(sample.rows, probed.picks, strict=True) if pick is not None}
    bad_picks = [each for item, own in lost.items() for each in _bad_picks(item, own, probed, sample)]
    return MetricPicks(
        picks=[picks.get(row) for row in range(sample.total)],
        segments=len(picks),
        shares=dict(zip(systems, probed.shares(), strict=True)),
        kept={item: keeping for item, own in lost.items() if (keeping := _keeping(own, probed, sample))},
        losses=_losses(probed, sample),
        bad_picks=sorted(bad_picks, key=lambda each: each.line)[:_BAD_PICKS_SHOWN],
        total_bad_picks=len(bad_picks),
    )
