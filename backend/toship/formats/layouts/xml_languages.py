"""Settles the language pair of a WMT XML file. Participants tag their own outputs, and some tags are wrong."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from toship.errors import InvalidInput
from toship.formats.layouts.base import Pair, Reading
from toship.formats.records import File
from toship.languages import is_language, is_same_language, language, pair_name, pairs_match
from toship.notices import notice
from toship.warning_codes import WarningCode
from toship.wording import listed, quoted


@dataclass
class Tags:
    """The `lang` attributes of one document."""

    source: str
    translations: dict[tuple[str, str], str] = field(default_factory=dict)  # by element ("ref" or "hyp") and name


def settle_pair(file: File, documents: Sequence[Tags], named: Pair | None, reading: Reading) -> Pair | None:
    """Returns the file's pair and warns of the tags that disagree with it. `named` is the pair in the file's name."""
    sources = sorted({language(each.source).tag for each in documents if is_language(each.source)})
    if not all(_agree(tag, sources[-1]) for tag in sources):
        raise _mixed(file, documents)
    if named and sources and not is_same_language(named[0], sources[0]):
        named = None
    fallback = named or reading.languages_of(file) or (None, None)
    source, target = sources[0] if sources else fallback[0], _target(file, documents, named) or fallback[1]
    wrong = _wrong_tags(documents, source, target)
    if not (source and target):
        if invalid := [tag for tag in wrong if not is_language(tag)]:
            raise InvalidInput(f"{file.name}: {quoted(invalid[0])} is no language code. Give its pair as `pairs`.")
        return None
    if reading.wants((source, target)):
        for tag, names in wrong.items():
            message = (
                f"{file.name} has lang={quoted(tag)} on {listed(names)}. "
                f"The tag is ignored, and the whole file is read as {pair_name(source, target)}."
            )
            reading.warnings.append(notice(WarningCode.LANGUAGE_TAG, message))
    return source, target


def _target(file: File, documents: Sequence[Tags], named: Pair | None) -> str | None:
    """Picks the target language: the one in the file's name if the tags allow it, or else that of most translations."""
    tagged = [
        {key: language(tag).tag for key, tag in each.translations.items() if is_language(tag)} for each in documents
    ]
    # Each translation has one vote for each tag that it bears, however many documents it covers.
    votes = sorted({(tag, *key) for tags in tagged for key, tag in tags.items()})
    if not votes:
        return None
    counts, by_references = Counter(tag for tag, _, _ in votes), Counter(tag for tag, kind, _ in votes if kind == "ref")
    support = {tag: (counts[tag], by_references[tag]) for tag in counts}
    ranked = sorted(support, key=support.__getitem__, reverse=True)
    if named and (agreeing := [tag for tag in ranked if _agree(tag, named[1])]):
        target = agreeing[0]
    elif named and len(votes) == 1 and not is_same_language(ranked[0], named[1]):
        target = named[1]
    else:
        target, named = ranked[0], None
        if any(support[tag] == support[target] and not _agree(tag, target) for tag in ranked):
            raise _mixed(file, documents)
    # A document with all its translations in another language is no slip. Only the name can outvote a lone one.
    for tags in tagged:
        if len(tags) > (1 if named else 0) and not any(_agree(tag, target) for tag in tags.values()):
            raise _mixed(file, documents)
    return target


def _wrong_tags(documents: Sequence[Tags], source: str | None, target: str | None) -> dict[str, list[str]]:
    """Returns each tag that disagrees with the pair, with the names of what bears it."""
    bearers = defaultdict(set)
    for each in documents:
        if each.source and not _agree(each.source, source):
            bearers[each.source].add("the source")
        for (kind, name), tag in each.translations.items():
            if not _agree(tag, target):
                bearers[tag].add(f"reference {name}" if kind == "ref" else name)
    return {tag: sorted(names) for tag, names in bearers.items()}


def _agree(tag: str, other: str | None) -> bool:
    """`zh` agrees with `zh-CN`, but `zh-TW` does not, and an invalid tag agrees with nothing."""
    return other is not None and is_language(tag) and pairs_match((tag, tag), (other, other))


def _mixed(file: File, documents: Sequence[Tags]) -> InvalidInput:
    pairs = {f"{each.source}-{tag}" for each in documents for tag in each.translations.values()}
    return InvalidInput(f"{file.name} mixes languages: {listed(sorted(pairs))}.")
