"""Which of a test set's ratings a trained metric may be judged on, and the warnings that say so."""

from collections.abc import Iterable

from toship.notices import Notice, notice
from toship.services.analyses.sources.evidence import Evidence
from toship.services.analyses.sources.human_scores import HumanScores
from toship.services.analyses.sources.unseen import Unseen
from toship.warning_codes import WarningCode
from toship.wording import joined, listed


def unseen_by(
    evidence: Evidence, metrics: Iterable[str], human: HumanScores, *, same_lines: bool = False
) -> Unseen | None:
    """Which ratings these metrics may be judged on. None if on all, as when the ratings are not tied to lines."""
    signatures = sorted({evidence.trained[metric].card.signature for metric in metrics if metric in evidence.trained})
    if not (signatures and human.segments.count and evidence.version.source_hash):
        return None
    outdated = {
        each.system.name for each in evidence.judgements if human.includes(each) and not evidence.is_current(each)
    }
    current = human.rows.keys() - outdated
    return Unseen(
        signatures=signatures,
        source=evidence.version.source_hash,
        outputs={each.system.name: each.hash for each in evidence.outputs if each.system.name in current},
        outdated=sorted(outdated),
        same_lines=same_lines,
    )


def unseen_warnings(evidence: Evidence, metrics: Iterable[str], human: HumanScores | None) -> list[Notice]:
    names = [metric for metric in metrics if metric in evidence.trained]
    if not (names and human and evidence.outputs):
        return []
    trained = joined(names, last="or")
    if (unseen := unseen_by(evidence, names, human)) is None:
        message = (
            f"The ratings of {evidence.name} are not tied to lines, so they are used whole. If {trained} was trained "
            "on the same translations, it looks better here than it is."
        )
        return [notice(WarningCode.MAY_BE_TRAINED_ON, message)]
    messages = [
        f"Translations that {trained} was trained or chosen on are left out, for every metric. What remains are "
        "its held-out documents and later ratings."
    ]
    if unseen.outdated:
        whose = listed(unseen.outdated)
        messages.append(
            f"On {evidence.name}, the ratings of {whose} are left out, as {trained} may have seen the old text."
        )
    return [notice(WarningCode.HELD_OUT_ONLY, message) for message in messages]
