"""The ratings and the text that a metric is trained on and reported on."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np
from pydantic import BaseModel

from toship.arrays import Floats, ratio
from toship.errors import InvalidInput
from toship.formats.records import Documents
from toship.languages import pair_name
from toship.notices import Notice, notice
from toship.services.analyses.sources.evidence import Evidence
from toship.services.analyses.sources.human_choice import scores_of
from toship.services.analyses.sources.human_scores import HumanScores, SegmentMeans
from toship.services.analyses.sources.human_translations import human_translations
from toship.services.engine.inputs import Uploads
from toship.services.uploads.campaigns import by_pool
from toship.storage.tables import JudgementSet
from toship.training.segments import Segment, Translation
from toship.training.split import Split, split_documents
from toship.warning_codes import WarningCode
from toship.wording import joined, quoted


class RatedText(BaseModel):
    """One test set's part, as a spec names it."""

    test_set: str
    language_pair: str
    is_trained_on: bool  # otherwise it is only reported on
    source: str
    references: list[str]
    outputs: dict[str, str]
    human: HumanScores

    def segments(self, uploads: Uploads, first_document: int) -> Iterator[Segment]:
        """Unrated lines come too, since they are text of their documents."""
        lines = self.human.segments
        known = Documents(**uploads.columns([lines.documents])[0]) if lines.documents else Documents([])
        numbers = known.numbers()
        outputs = {system: uploads.lines(key) for system, key in self.outputs.items()}
        ratings = self.human.load(uploads).means[self.human.basis]
        texts = zip(uploads.lines(self.source), *map(uploads.lines, self.references), strict=True)
        for row, (source, *references) in enumerate(texts):
            if source.strip() and (filled := tuple(each for each in references if each.strip())):
                rated = (system for system in outputs if system in ratings and not np.isnan(ratings[system][row]))
                yield Segment(
                    self.test_set,
                    row + 1,
                    self.language_pair,
                    known.domain[row] if known.domain else None,
                    first_document + int(row if numbers is None else numbers[row]),
                    source,
                    filled,
                    tuple(Translation(system, outputs[system][row], ratings[system][row]) for system in rated),
                )


def load_split(uploads: Uploads, texts: Sequence[RatedText], fold: int = 0) -> Split:
    segments: list[Segment] = []
    for text in texts:
        segments += text.segments(uploads, max((each.document for each in segments), default=-1) + 1)
    split = split_documents(segments, [each.test_set for each in texts if each.is_trained_on], fold)

    # Raters are standardised again without the held-out lines, so that not even their mean is trained on.
    ratings, targets = {}, {}
    for text in texts:
        used = (each for each in (*split.training, *split.choosing) if each.test_set == text.test_set)
        if lines := {each.line for each in used if each.translations}:
            rated = text.human.load(uploads, lines)
            ratings[text.test_set], targets[text.test_set] = rated.means[text.human.basis], _standardised(rated)

    def rated_again(segment: Segment) -> Segment:
        name, row = segment.test_set, segment.line - 1
        translations = (
            replace(each, rating=ratings[name][each.system][row], target=targets[name][each.system][row])
            for each in segment.translations
        )
        return replace(segment, translations=tuple(translations))

    return replace(split, training=[*map(rated_again, split.training)], choosing=[*map(rated_again, split.choosing)])


def _standardised(rated: SegmentMeans) -> dict[str, Floats]:
    """By rater. Where some judgements name none, the test set's raters count as one."""
    raw, z = rated.means["raw"], rated.means["z"]
    if z.keys() >= raw.keys():
        return z
    every = np.concatenate(list(raw.values()))
    return {system: ratio(own - np.nanmean(every), np.nanstd(every, keepdims=True)) for system, own in raw.items()}


def rater_warnings(uploads: Uploads, texts: Sequence[RatedText]) -> Iterator[Notice]:
    for text in texts:
        if confounded := sorted(text.human.load(uploads).confounded):
            message = (
                f"On {text.test_set}, most ratings of {joined(confounded)} come from raters who rated no other system. "
                "So the report may measure the raters' severity. Have the same people rate every system."
            )
            yield notice(WarningCode.RATERS_CONFOUNDED, message)


def _usable(evidence: Evidence, protocol: str | None = None) -> list[JudgementSet]:
    """The judgements of machine translations whose text is there as the raters saw it."""
    present = {each.system_id for each in evidence.outputs if each.source_hash == evidence.version.source_hash}
    by_humans = human_translations(evidence)
    return [
        each
        for each in (evidence.judgements if evidence.version.references else ())
        if each.segment_ids == "line"
        and protocol in (None, each.protocol)
        and each.system_id in present
        and each.system.name not in by_humans
        and evidence.is_current(each)
    ]


def _lack(evidence: Evidence, protocol: str | None) -> str:
    """Why a test set has no usable judgements, and what would mend that."""
    name, sets = quoted(evidence.name), [each for each in evidence.judgements if protocol in (None, each.protocol)]
    if not sets:
        return f"{name} has no {f'{protocol.upper()} ' if protocol else ''}ratings."
    if all(each.segment_ids != "line" for each in sets):
        return (
            f"The ratings of {name} have opaque ids or none, so their text is not known. Upload them with line "
            "numbers as segment ids."
        )
    if not evidence.version.references:
        return f"{name} has no reference, which a trained metric reads."
    return f"{name} lacks the outputs that were rated, or they have been replaced since."


def _rated_text(evidence: Evidence, sets: Sequence[JudgementSet], is_trained_on: bool) -> RatedText:
    human, version = scores_of(evidence, sets), evidence.version
    return RatedText(
        test_set=evidence.name,
        language_pair=pair_name(*evidence.languages),
        is_trained_on=is_trained_on,
        source=version.source_hash or "",
        references=[version.references[name] for name in evidence.references(None)],
        outputs={each.system.name: each.hash for each in evidence.outputs if each.system.name in human.rows},
        human=human,
    )


def usable_ratings(every: Sequence[Evidence]) -> dict[str, Counter[str]]:
    """How many judgements each test set has to train on, by protocol."""
    counts: dict[str, Counter[str]] = {}
    for evidence in every:
        for each in _usable(evidence):
            counts.setdefault(evidence.name, Counter())[each.protocol] += each.rows
    return counts


def find_rated_text(
    every: Sequence[Evidence], test_sets: Collection[str], protocol: str | None
) -> tuple[list[RatedText], list[Notice]]:
    """Trains on the named test sets, or on all that can be. The other rated ones are for the report."""
    chosen = [each for each in every if each.name in test_sets or (not test_sets and each.judgements)]
    if not chosen:
        raise InvalidInput("Training takes human ratings that are tied to lines, and this project has none.")
    counts = sum(usable_ratings(chosen).values(), Counter[str]())
    protocol = protocol or max(sorted(counts), key=counts.__getitem__, default=None)
    lacks = [_lack(each, protocol) for each in chosen if not _usable(each, protocol)]
    if lacks and (test_sets or len(lacks) == len(chosen)):
        raise InvalidInput(" ".join(lacks[:3]))
    warnings = [notice(WarningCode.HUMAN_SCORES_LEFT_OUT, f"{lack} It is not trained on.") for lack in lacks]

    texts, names = [], {each.name for each in chosen}
    for evidence in every:
        if evidence.name in names and (sets := _usable(evidence, protocol)):
            texts.append(_rated_text(evidence, sets, is_trained_on=True))
        elif sets := _usable(evidence):
            texts.append(_rated_text(evidence, by_pool(sets)[0], is_trained_on=False))
    used = {each.test_set for each in texts}
    if bare := [each.name for each in every if each.name in used and not each.version.documents]:
        message = (
            f"No documents are known for {joined(bare)}, so each line counts as one. If lines do come from shared "
            "documents, the report is too kind."
        )
        warnings.append(notice(WarningCode.SEGMENT_UNIT, message))
    return texts, warnings
