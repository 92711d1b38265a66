"""Holds some systems' translations of a suite to its expectations."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

from pydantic import BaseModel

from toship.arrays import Progress
from toship.behaviour.expectations import PATTERN_SECONDS, TIMED_OUT, Examiner
from toship.behaviour.suites import Suite
from toship.notices import Notice, notice
from toship.results.suites import Example, TestInfo, Translated
from toship.services.analyses.sources.checks import plan_checks
from toship.services.analyses.sources.evidence import Evidence
from toship.services.engine.inputs import Inputs
from toship.services.engine.specs import AnalysisSpec
from toship.services.engine.work import Task, Work
from toship.storage.blobs import Blobs
from toship.storage.tables import SuiteVersion
from toship.warning_codes import WarningCode
from toship.wording import counted


class FailedCase(BaseModel):
    line: int
    original: int | None
    faults: list[str]


class FailedCases(BaseModel):
    tests: list[dict[int, FailedCase]]  # by the number of the case


class SuiteSpec(AnalysisSpec):
    kind = "suite"

    cases: str
    source: str
    output: str

    def analyse(self, inputs: Inputs, progress: Progress) -> FailedCases:
        suite = Suite.model_validate(inputs.columns([self.cases])[0])
        examiner = Examiner(suite, inputs.lines(self.source), inputs.lines(self.output))
        tests = []
        for test in suite.tests:
            tests.append(
                {
                    number: FailedCase(line=case.line, original=case.original, faults=faults)
                    for number, case in enumerate(test.cases)
                    if (faults := examiner.faults(case))
                }
            )
            progress(len(tests) / len(suite.tests))
        return FailedCases(tests=tests)


@dataclass(frozen=True)
class SuiteRun:
    """What is known of some systems on one suite."""

    evidence: Evidence
    tests: Sequence[TestInfo]
    outputs: Mapping[str, str]  # hashes by system, of the outputs that translate the suite's present sentences
    failures: Mapping[str, list[dict[int, FailedCase]]]  # by system and then by test, once they are computed
    unchecked: Mapping[str, str]  # why a system that has an output has no result
    read_lines: Callable[[str], list[str]]

    def why_not(self, system: str) -> str | None:
        """Why the system can have no result, if that is so."""
        if system in self.unchecked or system in self.outputs:
            return self.unchecked.get(system)
        return f"{system} has no output on the suite {self.evidence.name}."

    def warnings(self, work: Work) -> list[Notice]:
        warnings = [notice(WarningCode.NOT_CHECKED, why) for why in self.unchecked.values()]
        for name, tests in self.failures.items():
            if late := sum(TIMED_OUT in each.faults for test in tests for each in test.values()):
                message = (
                    f"Patterns took over {PATTERN_SECONDS} s, so {counted(late, 'case')} of {name} count as failed."
                )
                warnings.append(notice(WarningCode.PATTERN_TIMEOUT, message))
        return warnings + plan_checks(work, self.evidence, self.outputs)

    def example(self, test: str, failure: FailedCase, system: str, other: str | None) -> Example:
        """Shows a failure of `system` with its text, beside the translation of a system that passes."""
        source, output = map(self.read_lines, (self.evidence.version.source_hash or "", self.outputs[system]))

        def translated(row: int) -> Translated:
            return Translated(line=row + 1, source=source[row], output=output[row])

        return Example(
            **dict(translated(failure.line)),
            test=test,
            original=None if failure.original is None else translated(failure.original),
            faults=failure.faults,
            other_output=self.read_lines(self.outputs[other])[failure.line] if other else None,
        )


def run_suite(work: Work, suite: SuiteVersion, evidence: Evidence, systems: Collection[str] | None) -> SuiteRun:
    """Asks for the results of the named systems, or of all that have an output."""
    name, source = evidence.name, evidence.version.source_hash or ""
    outputs, unchecked = {}, {}
    for output in evidence.outputs:
        system = output.system.name
        if systems is not None and system not in systems:
            continue
        if output.source_hash == source:
            outputs[system] = output.hash
        else:  # the translations of earlier sentences would be held to the wrong expectations
            unchecked[system] = f"The sentences of {name} have changed since {system} translated them."

    tasks = [
        Task(SuiteSpec(cases=suite.cases_hash, source=source, output=key), f"{name} on {system}")
        for system, key in outputs.items()
    ]
    failures = {}
    for system, outcome in zip(outputs, work.fetch(tasks), strict=True):
        if outcome.state == "ready":
            failures[system] = FailedCases.model_validate_json(outcome.data).tests
        elif outcome.reason:
            unchecked[system] = outcome.reason
    tests = [TestInfo(**test) for test in suite.tests]
    return SuiteRun(evidence, tests, outputs, failures, unchecked, cache(Blobs(work.session, work.project.id).lines))
