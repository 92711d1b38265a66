"""How systems fare on a suite, and where a candidate newly fails."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from pydantic import BaseModel

from toship.arrays import Progress
from toship.behaviour.expectations import PATTERN_SECONDS, TIMED_OUT, Examiner
from toship.behaviour.suites import Suite, TestType
from toship.errors import InvalidInput, NotFound, counted, listed, quoted
from toship.notices import Notice, notice
from toship.results.policies import Rules
from toship.results.suites import (
    CellResult,
    Example,
    Failures,
    Rate,
    SuiteComparison,
    SuiteResults,
    TestChange,
    TestInfo,
    TestResult,
    Translated,
)
from toship.services.analyses.sources.checks import plan_checks
from toship.services.analyses.sources.evidence import Evidence, gather
from toship.services.analyses.sources.queries import FailuresQuery, SuiteComparisonQuery
from toship.services.engine.inputs import Inputs
from toship.services.engine.specs import AnalysisSpec
from toship.services.engine.work import Task, Work
from toship.stats.behaviour import mcnemar, rate_interval
from toship.stats.significance import holm
from toship.storage import catalogue
from toship.storage.blobs import Blobs
from toship.storage.policies import find_policy
from toship.storage.tables import SuiteVersion

_EXAMPLES = 3


class _Failure(BaseModel):
    line: int
    original: int | None
    faults: list[str]


class _Failures(BaseModel):
    tests: list[dict[int, _Failure]]  # by the number of the case


class SuiteSpec(AnalysisSpec):
    kind = "suite"

    cases: str
    source: str
    output: str

    def analyse(self, inputs: Inputs, progress: Progress) -> _Failures:
        suite = Suite.model_validate(inputs.columns([self.cases])[0])
        examiner, found = Examiner(suite, inputs.lines(self.source), inputs.lines(self.output)), _Failures(tests=[])
        for test in suite.tests:
            faulty = ((n, case, faults) for n, case in enumerate(test.cases) if (faults := examiner.faults(case)))
            found.tests.append(
                {n: _Failure(line=c.line, original=c.original, faults=faults) for n, c, faults in faulty}
            )
            progress(len(found.tests) / len(suite.tests))
        return found


@dataclass
class _Run:
    """Some systems on one suite, while a request is planned."""

    work: Work
    suite: SuiteVersion
    evidence: Evidence
    systems: Collection[str] | None

    def __post_init__(self) -> None:
        version = self.evidence.version
        own = [each for each in self.evidence.outputs if self.systems is None or each.system.name in self.systems]
        # The translations of earlier sentences would be held to the wrong expectations.
        self.outdated = [each.system.name for each in own if each.source_hash != version.source_hash]
        self.hashes = {each.system.name: each.hash for each in own if each.system.name not in self.outdated}
        self.tests = [TestInfo(**test) for test in self.suite.tests]
        shared = {"cases": self.suite.cases_hash, "source": version.source_hash or ""}
        tasks = [
            Task(SuiteSpec(**shared, output=key), f"{version.name} on {name}") for name, key in self.hashes.items()
        ]
        self.outcomes = dict(zip(self.hashes, self.work.fetch(tasks), strict=True))
        self._texts: dict[str, list[str]] = {}

    @cached_property
    def failures(self) -> dict[str, list[dict[int, _Failure]]]:
        ready = {name: outcome for name, outcome in self.outcomes.items() if outcome.state == "ready"}
        return {name: _Failures.model_validate_json(outcome.data).tests for name, outcome in ready.items()}

    def why_not(self, system: str) -> str | None:
        if system in self.outdated:
            return f"The sentences of {self.evidence.name} have changed since {system} translated them."
        outcome = self.outcomes.get(system)
        return outcome.reason if outcome else f"{system} has no output on the suite {self.evidence.name}."

    def warnings(self) -> list[Notice]:
        found = [notice("not-checked", why) for name in (*self.outdated, *self.outcomes) if (why := self.why_not(name))]
        for name, tests in self.failures.items():
            if late := sum(TIMED_OUT in each.faults for test in tests for each in test.values()):
                message = (
                    f"Patterns took over {PATTERN_SECONDS} s, so {counted(late, 'case')} of {name} count as failed."
                )
                found.append(notice("pattern-timeout", message))
        return found + plan_checks(self.work, self.evidence, self.hashes)

    def _line(self, key: str | None, row: int) -> str:
        if key not in self._texts:
            self._texts[str(key)] = Blobs(self.work.session, self.work.project.id).lines(str(key))
        return self._texts[str(key)][row]

    def example(self, test: str, failure: _Failure, system: str, other: str | None) -> Example:
        def translated(row: int) -> Translated:
            source, output = self._line(self.evidence.version.source_hash, row), self._line(self.hashes[system], row)
            return Translated(line=row + 1, source=source, output=output)

        return Example(
            **dict(translated(failure.line)),
            test=test,
            original=None if failure.original is None else translated(failure.original),
            faults=failure.faults,
            other_output=self._line(self.hashes[other], failure.line) if other else None,
        )


def _run(work: Work, name: str, systems: Collection[str] | None = None) -> _Run:
    suite = catalogue.suite(work.session, work.project, name)
    run = _Run(work, suite, gather(work.session, work.project, [name])[0], systems)
    for why in filter(None, map(run.why_not, systems or ())):
        raise NotFound(why)
    return run


def _rate(cases: int, failures: int) -> Rate:
    return Rate(cases=cases, failures=failures, rate=failures / cases, ci=rate_interval(failures, cases))


def _cells(tests: Iterable[TestResult]) -> list[CellResult]:
    groups: dict[tuple[str, TestType], list[TestResult]] = defaultdict(list)
    for test in tests:
        groups[test.capability, test.type].append(test)
    return [
        CellResult(
            **dict(_rate(sum(t.cases for t in own), sum(t.failures for t in own))), capability=capability, type=kind
        )
        for (capability, kind), own in groups.items()
    ]


def plan_suite_results(work: Work, suite: str) -> SuiteResults:
    run = _run(work, suite)
    systems = {
        name: [
            TestResult(**dict(test) | dict(_rate(test.cases, len(failed))))
            for test, failed in zip(run.tests, failures, strict=True)
        ]
        for name, failures in run.failures.items()
    }
    cells = {name: _cells(tests) for name, tests in systems.items()}
    return SuiteResults(suite=suite, systems=systems, cells=cells, warnings=run.warnings())


def plan_failures(work: Work, suite: str, query: FailuresQuery) -> Failures | None:
    run = _run(work, suite, [query.system, *filter(None, [query.passed_by])])
    for key, wanted in (("name", query.test), ("capability", query.capability)):
        if wanted not in (None, *(known := dict.fromkeys(getattr(test, key) for test in run.tests))):
            raise InvalidInput(
                f"No test of {quoted(suite)} has the {key} {quoted(str(wanted))}. Known: {listed(known)}."
            )
    if run.failures.keys() != run.hashes.keys():
        return None
    found = [
        (test.name, failure)
        for index, test in enumerate(run.tests)
        if query.test in (None, test.name)
        and query.capability in (None, test.capability)
        and query.type in (None, test.type)
        for case, failure in run.failures[query.system][index].items()
        if not query.passed_by or case not in run.failures[query.passed_by][index]
    ]
    examples = [run.example(test, failure, query.system, query.passed_by) for test, failure in query.of(found)]
    return Failures(total=len(found), examples=examples)


def _compare(runs: Sequence[_Run], both: tuple[str, str], rules: Rules) -> list[SuiteComparison]:
    """The tests of all the suites are corrected together."""
    baseline, candidate = both
    tested = [
        (run, test, before, after)
        for run in runs
        if run.failures.keys() == set(both)
        for test, before, after in zip(run.tests, run.failures[baseline], run.failures[candidate], strict=True)
    ]
    p_values = [
        mcnemar(len(after.keys() - before.keys()), len(before.keys() - after.keys())) for _, _, before, after in tested
    ]
    adjusted = holm(p_values) if rules.correction == "holm" else p_values
    changes = defaultdict(list)
    for (run, test, before, after), p_value, p_adjusted in zip(tested, p_values, adjusted, strict=True):
        new = [failure for case, failure in after.items() if case not in before]
        regression = p_adjusted < rules.alpha and len(after) > len(before)
        change = TestChange(
            **dict(test),
            baseline_failures=len(before),
            candidate_failures=len(after),
            newly_failing=len(new),
            fixed=len(before.keys() - after.keys()),
            p_value=p_value,
            p_adjusted=p_adjusted,
            regression=regression,
            examples=[run.example(test.name, each, candidate, baseline) for each in new[:_EXAMPLES] if regression],
        )
        changes[run.evidence.name].append(change)
    return [
        SuiteComparison(
            suite=run.evidence.name,
            baseline=baseline,
            candidate=candidate,
            source_lang=run.evidence.version.source_lang,
            target_lang=run.evidence.version.target_lang,
            tests=changes[run.evidence.name],
            missing=run.why_not(candidate) or run.why_not(baseline),
            warnings=run.warnings(),
        )
        for run in runs
    ]


def plan_suite_comparison(work: Work, suite: str, query: SuiteComparisonQuery) -> SuiteComparison | None:
    both = query.baseline, query.candidate
    if query.baseline == query.candidate:
        raise InvalidInput(f"The baseline and the candidate are both {quoted(query.baseline)}.")
    (found,) = _compare([_run(work, suite, both)], both, find_policy(work.session, work.project))
    return found if found.tests else None


def compare_on_suites(
    work: Work, test_sets: Sequence[Evidence], both: tuple[str, str], rules: Rules
) -> list[SuiteComparison]:
    """On those of the test sets that are suites, and that the baseline has translated."""
    suites = catalogue.suites(work.session, work.project)
    runs = [
        _Run(work, suites[each.name], each, both)
        for each in test_sets
        if each.name in suites and both[0] in each.scored
    ]
    return _compare(runs, both, rules)
