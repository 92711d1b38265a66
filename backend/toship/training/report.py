"""How well a trained metric and its yardsticks agree with raters, on documents that it has never seen."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
import scipy

from toship.arrays import Floats, Ints, ratio
from toship.results.trained_metrics import Conclusion, Gain, Skill, SliceTrial, Trial
from toship.stats.resampling import FEWEST_DOCUMENTS, Interval
from toship.stats.significance import ALPHA, Comparisons, Procedure, compare_systems
from toship.training.segments import Segment, count_documents, count_translations
from toship.training.split import Split

# A metric's score for each translation, in the order of the segments and of their translations.
Scores = Mapping[str, Floats]

_MOST_JACKKNIFE_GROUPS = 50
_NEAR_A_COIN = 0.6  # above this, an interval that reaches 50% shows a lack of documents and not of skill


def _by_translation(segments: Sequence[Segment], values: Sequence[object]) -> Ints:
    """Numbers the distinct values, of which there is one for each segment, and repeats each for its translations."""
    numbers = {value: number for number, value in enumerate(dict.fromkeys(values))}
    return np.repeat([numbers[value] for value in values], [len(each.translations) for each in segments])


def pair_counts(segments: Sequence[Segment], scores: Floats) -> Floats:
    """For each segment, the pairs that the metric orders as the raters do, and all that neither of them ties."""
    counts, start = [], 0
    for each in segments:
        ratings = np.array([own.rating for own in each.translations])
        own_scores = scores[start : (start := start + len(ratings))]
        signs = np.sign(np.subtract.outer(ratings, ratings)) * np.sign(np.subtract.outer(own_scores, own_scores))
        counts.append([(signs > 0).sum() / 2, (signs != 0).sum() / 2])
    return np.array(counts).reshape(-1, 2)


def pair_accuracy(segments: Sequence[Segment], scores: Floats) -> float | None:
    agreed, pairs = pair_counts(segments, scores).sum(axis=0)
    return float(agreed / pairs) if pairs else None


def _kendall(ratings: Floats, scores: Floats, test_sets: Ints) -> float | None:
    """Within each test set, since neither raters nor metrics keep one scale across languages."""
    taus, sizes = [], []
    for number in np.unique(test_sets):
        own = test_sets == number
        if np.ptp(ratings[own]) and np.ptp(scores[own]):
            taus.append(scipy.stats.kendalltau(ratings[own], scores[own]).statistic)
            sizes.append(own.sum())
    return float(np.average(taus, weights=sizes)) if taus else None


def _kendall_with_interval(segments: Sequence[Segment], scores: Floats) -> tuple[float | None, Interval | None]:
    """The interval is the jackknife's, by document. A bootstrap's would be too narrow with so few of them."""
    ratings = np.array([own.rating for each in segments for own in each.translations])
    test_sets = _by_translation(segments, [each.test_set for each in segments])
    groups = _by_translation(segments, [each.document for each in segments]) % _MOST_JACKKNIFE_GROUPS
    tau, count = _kendall(ratings, scores, test_sets), groups.max() + 1
    if tau is None or count < FEWEST_DOCUMENTS:
        return tau, None
    rests = (groups != left_out for left_out in range(count))
    taus = [_kendall(ratings[rest], scores[rest], test_sets[rest]) or 0.0 for rest in rests]
    margin = float(scipy.stats.t.ppf(1 - ALPHA / 2, count - 1) * np.sqrt((count - 1) * np.var(taus)))
    return tau, (max(-1.0, tau - margin), min(1.0, tau + margin))


def _gain(compared: Comparisons, name: str, other: str, is_testable: bool) -> Gain:
    differences = compared.differences
    difference = differences[other, name] if (other, name) in differences else differences[name, other].reversed()
    return Gain(delta=difference.delta, ci=difference.ci, p_value=difference.p_value if is_testable else None)


def _conclusion(own: Skill, over_base: Gain | None, is_testable: bool) -> Conclusion:
    if not is_testable:
        return "too_few_documents"
    beats_a_coin = own.pair_accuracy_ci is not None and own.pair_accuracy_ci[0] > 0.5
    if not beats_a_coin and (own.pair_accuracy or 0) < _NEAR_A_COIN:
        return "no_skill"
    is_different = over_base is not None and over_base.is_significant
    if over_base and is_different and over_base.delta < 0:
        return "worse"
    if not beats_a_coin:
        return "too_few_documents"
    return "better" if is_different else "no_better"


def run_trial(name: str, segments: Sequence[Segment], scores: Scores) -> Trial:
    """`scores` holds those of `name`, `base` and `chrf`. Length alone is added here."""
    lengths = [-len(each.source) for each in segments for _ in each.translations]
    scores = {**scores, "length": np.array(lengths, dtype=np.float64)}
    telling = np.array([each.has_pair for each in segments])
    counts = {metric: pair_counts(segments, own)[telling] for metric, own in scores.items()}
    documents = np.array([each.document for each in segments])[telling]
    compared = compare_systems(
        {metric: own for metric, own in counts.items() if own.any()},
        lambda sums: ratio(sums[..., 0], sums[..., 1]),
        documents,
        Procedure(unit="document"),
    )
    report = {}
    for metric, own in scores.items():
        accuracy, (tau, tau_ci) = compared.estimates.get(metric), _kendall_with_interval(segments, own)
        report[metric] = Skill(
            pair_accuracy=accuracy.value if accuracy else None,
            pair_accuracy_ci=accuracy.ci if accuracy else None,
            pairs=int(counts[metric][:, 1].sum()),
            kendall=tau,
            kendall_ci=tau_ci,
        )
    is_testable = len(set(documents)) >= FEWEST_DOCUMENTS
    others = [other for other in ("base", "chrf") if {name, other} <= compared.estimates.keys()]
    gains = {other: _gain(compared, name, other, is_testable) for other in others}
    return Trial(
        conclusion=_conclusion(report[name], gains.get("base"), is_testable),
        documents=count_documents(segments),
        translations=count_translations(segments),
        report=report,
        gains=gains,
    )


def run_slices(name: str, split: Split, scores: Scores) -> list[SliceTrial]:
    """A trial for each test set and domain. `scores` runs through the held-out segments, then those from elsewhere."""
    segments = [*split.held_out, *split.elsewhere]
    slices = defaultdict(list)
    for each in segments:
        if each.translations:
            slices[each.language_pair, each.test_set, each.domain].append(each)
    keys = [(each.language_pair, each.test_set, each.domain) for each in segments for _ in each.translations]
    trained_on = {(each.test_set, each.domain) for each in split.training if each.translations}
    trials = []
    for key, own in slices.items() if len(slices) > 1 else ():
        rows = np.array([each == key for each in keys])
        trial = run_trial(name, own, {metric: every[rows] for metric, every in scores.items()})
        where = dict(zip(("language_pair", "test_set", "domain"), key, strict=True))
        trials.append(SliceTrial(**dict(trial), **where, trained_on=key[1:] in trained_on))
    return sorted(trials, key=lambda each: (not each.trained_on, each.language_pair, each.test_set, each.domain or ""))
