"""A trained metric's report in two or three sentences."""

from collections.abc import Mapping

from toship.charts.numbers import p_statement, percent
from toship.results.trained_metrics import CONCLUSIONS, Findings, Gain, SliceTrial
from toship.stats.resampling import FEWEST_DOCUMENTS
from toship.training.split import FOLDS
from toship.wording import counted, joined


def answer_of(name: str, findings: Findings) -> str:
    answer = CONCLUSIONS[findings.conclusion].format(name=name)
    if findings.conclusion == "too_few_documents":
        return f"T{answer[1:]}."
    if findings.conclusion != "better" or (over_chrf := findings.gains.get("chrf")) is None:
        return f"{answer}."
    # A plain encoder is easy to beat, so the answer names the metric that costs nothing too.
    if beats_chrf(findings.gains):
        return f"{answer}, and better than chrF."
    return f"{answer}, but {'worse' if over_chrf.is_significant else 'not clearly better'} than chrF."


def beats_chrf(gains: Mapping[str, Gain]) -> bool:
    return "chrf" in gains and gains["chrf"].delta > 0 and gains["chrf"].is_significant


def detail_of(name: str, findings: Findings) -> str:
    own, base, chrf = (percent(findings.report[each].pair_accuracy) for each in (name, "base", "chrf"))
    gain = findings.gains.get("base")
    tested = f" ({p_statement(gain.p_value)})" if gain and gain.p_value is not None else ""
    sentences = [
        f"On {counted(findings.documents, 'held-out document')} it orders {own} of the pairs of translations as "
        f"your raters do. Its base orders {base}{tested}, and chrF {chrf}."
    ]
    if findings.conclusion == "too_few_documents":
        sentences.append(
            f"One document in {FOLDS} is held out, and it takes {FEWEST_DOCUMENTS} or more of those to tell."
        )
    if losses := [_place(each) for each in findings.slices if _is_loss(each)]:
        sentences.append(f"It is worse than its base on {joined(losses)}.")
    return " ".join(sentences)


def _is_loss(trial: SliceTrial) -> bool:
    gain = trial.gains.get("base")
    return gain is not None and gain.delta < 0 and gain.is_significant


def _place(trial: SliceTrial) -> str:
    return f"{trial.test_set} ({trial.domain})" if trial.domain else trial.test_set
