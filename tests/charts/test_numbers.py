import pytest

from toship.charts import numbers
from toship.charts.accuracy import close_pairs
from toship.results.pools import JudgedPair


@pytest.mark.parametrize(
    ("value", "want"), [(0.012345, "+0.0123"), (-9.996, "−10.0"), (1234.5, "+1,230"), (0, "0"), (None, "–")]
)
def test_three_significant_digits(value, want):
    assert numbers.signed(value) == want


def test_scores_get_one_decimal_unless_that_would_hide_them():
    assert [numbers.decimals(column) for column in ([55.1, 3], [0.58, 0.6], [-0.07, None])] == [1, 3, 4]
    assert (numbers.signed(-0.01, 1), numbers.signed(0.01, 1)) == ("0.0", "0.0")


def test_a_p_value_is_never_rounded_across_alpha():
    assert [numbers.p_value(p) for p in (0.04999, 0.05, 0.0009)] == ["< 0.05", "0.0500", "< 0.001"]


def test_the_scatter_never_leaves_out_a_disagreement():
    def pair(human, metric):
        return JudgedPair(
            test_set="t",
            direction="into-english",
            first="a",
            second="b",
            human=human,
            p_value=None,
            metrics={"m": metric},
        )

    near, wrong, far = [pair(1, 1)] * 20, pair(-9, 9), pair(50, 50)
    assert close_pairs([*near, wrong, far], "m") == [*near, wrong]
