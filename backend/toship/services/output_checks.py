"""Warnings on outputs, alike in an upload's answer and on every page that shows their scores."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from pydantic import BaseModel

from toship.arrays import Progress
from toship.errors import counted, listed
from toship.formats.records import TestSetText, Text
from toship.formats.test_sets import has_canary
from toship.metrics.base import Corpus
from toship.metrics.checks import check_output
from toship.metrics.checks.content import empty_reference
from toship.notices import Notice, findings_about, notice
from toship.results.standings import as_notices
from toship.services.evidence import Evidence
from toship.services.inputs import Inputs
from toship.services.specs import AnalysisSpec
from toship.services.work import Task, Work


class _Findings(BaseModel):
    warnings: list[Notice]  # their messages go on from the system's name


def text_warnings(text: TestSetText) -> list[Notice]:
    source = text.source
    warnings = [warning for each in (source, *text.references.values()) for warning in each.warnings]
    if empty := [number for number, line in enumerate(source.lines, 1) if not line.strip()]:
        message = f"{source.file} has {counted(len(empty), 'empty line')}, kept as segments."
        warnings.append(notice("empty-lines", message, empty))
    if has_canary(source):
        message = f"{source.file} starts with WMT's canary, which is no segment. Remove that line from every file."
        warnings.append(notice("canary", message, [1]))
    for reference in text.references.values():
        warnings += findings_about(reference.file, as_notices(empty_reference(reference.lines, source.lines)))
    return warnings


def output_warnings(subject: str, output: Text, corpus: Corpus, target_lang: str) -> list[Notice]:
    findings = as_notices(check_output(output.lines[: len(corpus.source)], corpus, target_lang))
    return [*output.warnings, *findings_about(subject, findings)]


def twin_warnings(test_set: str, hashes: Mapping[str, str], concerned: Collection[str]) -> list[Notice]:
    """`hashes` holds every output's, by system."""
    twins = defaultdict(list)
    for system, key in sorted(hashes.items()):
        twins[key].append(system)
    return [
        notice("equals-other-system", f"On {test_set}, these have the very same output: {listed(names)}.")
        for names in twins.values()
        if len(names) > 1 and any(name in concerned for name in names)
    ]


class ChecksSpec(AnalysisSpec):
    kind = "checks"

    source: str
    references: list[str]
    output: str | None  # None: the one reference is checked
    target_lang: str

    def analyse(self, inputs: Inputs, progress: Progress) -> _Findings:
        corpus = Corpus(inputs.lines(self.source), [inputs.lines(key) for key in self.references])
        if self.output is None:
            return _Findings(warnings=as_notices(empty_reference(corpus.references[0], corpus.source)))
        return _Findings(warnings=as_notices(check_output(inputs.lines(self.output), corpus, self.target_lang)))


def plan_checks(work: Work, evidence: Evidence, systems: Collection[str] | None = None) -> list[Notice]:
    version = evidence.version
    hashes = {
        each.system.name: each.hash for each in evidence.outputs if systems is None or each.system.name in systems
    }
    if not (hashes and version.source_hash):
        return []
    shared = {"source": version.source_hash, "target_lang": version.target_lang}
    specs = [
        (f"Reference {name}", ChecksSpec(**shared, references=[key], output=None))
        for name, key in version.references.items()
    ]
    references = list(version.references.values())
    specs += [(name, ChecksSpec(**shared, references=references, output=key)) for name, key in hashes.items()]
    outcomes = work.fetch([Task(spec, f"Checking {subject} on {evidence.name}") for subject, spec in specs])
    warnings = twin_warnings(evidence.name, hashes, hashes)
    for (subject, _), outcome in zip(specs, outcomes, strict=True):
        if outcome.state == "ready":
            warnings += findings_about(subject, _Findings.model_validate_json(outcome.data).warnings)
        elif outcome.state == "failed":
            warnings.append(notice("not-checked", str(outcome.reason)))
    return warnings
