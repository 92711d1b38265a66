"""Warnings on the texts of an upload."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from toship.formats.records import TestSetText, Text
from toship.formats.test_sets import has_canary
from toship.metrics.base import Corpus
from toship.metrics.checks import check_output
from toship.metrics.checks.content import empty_reference
from toship.notices import Notice, findings_about, notice
from toship.results.standings import as_notices
from toship.warning_codes import WarningCode
from toship.wording import counted, listed


def text_warnings(text: TestSetText) -> list[Notice]:
    source = text.source
    warnings = [warning for each in (source, *text.references.values()) for warning in each.warnings]
    if empty := [number for number, line in enumerate(source.lines, 1) if not line.strip()]:
        message = f"{source.file} has {counted(len(empty), 'empty line')}, kept as segments."
        warnings.append(notice(WarningCode.EMPTY_LINES, message, empty))
    if has_canary(source):
        message = f"{source.file} starts with WMT's canary, which is no segment. Remove that line from every file."
        warnings.append(notice(WarningCode.CANARY, message, [1]))
    for reference in text.references.values():
        warnings += findings_about(reference.file, as_notices(empty_reference(reference.lines, source.lines)))
    return warnings


def output_warnings(subject: str, output: Text, corpus: Corpus, target_lang: str) -> list[Notice]:
    findings = as_notices(check_output(output.lines[: len(corpus.source)], corpus, target_lang))
    return [*output.warnings, *findings_about(subject, findings)]


def twin_warnings(test_set: str, hashes: Mapping[str, str], concerned: Collection[str]) -> list[Notice]:
    """Warns where a concerned system has the same output as another. `hashes` has every system's output."""
    twins = defaultdict(list)
    for system, key in sorted(hashes.items()):
        twins[key].append(system)
    return [
        notice(WarningCode.EQUALS_OTHER_SYSTEM, f"On {test_set}, these have the very same output: {listed(names)}.")
        for names in twins.values()
        if len(names) > 1 and any(name in concerned for name in names)
    ]
