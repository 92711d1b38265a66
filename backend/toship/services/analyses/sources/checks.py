"""Warnings on outputs, for every page that shows their scores."""

from collections.abc import Collection

from pydantic import BaseModel

from toship.arrays import Progress
from toship.metrics.base import Corpus
from toship.metrics.checks import check_output
from toship.metrics.checks.content import empty_reference
from toship.notices import Notice, findings_about, notice
from toship.results.standings import as_notices
from toship.services.analyses.sources.evidence import Evidence
from toship.services.engine.inputs import Inputs
from toship.services.engine.specs import AnalysisSpec
from toship.services.engine.work import Task, Work
from toship.services.uploads.checks import twin_warnings
from toship.warning_codes import WarningCode


class _Findings(BaseModel):
    warnings: list[Notice]  # their messages go on from the system's name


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
            warnings.append(notice(WarningCode.NOT_CHECKED, str(outcome.reason)))
    return warnings
