"""A program that was written against a release keeps working."""

from pathlib import Path

import pytest

from compatibility.surface import REQUIRED, surface

RELEASES = sorted(Path(__file__).with_name("releases").glob("*.txt"))


@pytest.fixture(scope="module")
def today():
    return set(surface())


def broken_promises(released, today):
    """Facts that have gone, and new demands on callers of what was released."""
    gone = {fact for fact in released - today if not fact.endswith(REQUIRED)}
    demanded = {fact for fact in today - released if fact.endswith(REQUIRED) and was_released(fact, released)}
    return sorted(gone | demanded)


def was_released(demand, released):
    """Whether the route, command or object that makes the demand is in the release."""
    subject, _, detail = demand.removesuffix(REQUIRED).partition(" | ")
    holder, dot, _ = detail.rpartition(".")
    return f"{subject} | {holder}: object" in released if dot else subject in released


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.stem)
def test_no_route_parameter_field_or_flag_of_a_release_goes_away(release, today):
    assert broken_promises(set(release.read_text().splitlines()), today) == []


@pytest.mark.parametrize(
    "fact",
    [
        "GET /projects/{project}/verdict",
        "GET /projects/{project}/verdict | query test_sets: array",
        "GET /projects/{project}/verdict | 200 answer.language_pairs[].signals[].p_adjusted: number",
        "PUT /projects/{project}/policy | application/json body.signals[].min_effect: number",
        "page GET /projects/{project}/outliers",
        "toship verdict | --json",
        "toship.compare | lang",
    ],
)
def test_the_loss_of_each_kind_of_fact_is_noticed(fact, today):
    assert broken_promises(set(RELEASES[0].read_text().splitlines()), today - {fact}) == [fact]


def test_a_new_demand_is_a_break_only_where_it_meets_released_callers(today):
    old_route = f"GET /projects/{{project}}/verdict | query reason{REQUIRED}"
    old_body = f"PUT /projects/{{project}}/policy | application/json body.alpha{REQUIRED}"
    new_route = f"GET /projects/{{project}}/novelty | query reason{REQUIRED}"
    assert broken_promises(today, today | {old_route, old_body, new_route}) == [old_route, old_body]
