import numpy as np
import pandas as pd
import pytest
from scipy.stats import spearmanr

from skqspr import validation

TRAIN = [1, 2, 4, 7, 11, 5]
TRUE = [2.5, 4, 6, 6, 9.5, 12]
PREDICTED = [3, 3.5, 7.5, 5, 9, 10]


def test_regression_scores():
    assert validation.regression_scores(TRUE, PREDICTED) == pytest.approx(
        {
            "r2": 1 - 8 / (61 + 5 / 6),
            "mae": 1,
            "spearman": spearmanr(TRUE, PREDICTED).statistic,
            "mae_over_range": 1 / 9.5,
            "within_10_percent": 0.5,
        }
    )


def test_external_q2():
    # The errors' squares sum to 8; the training rows have mean 5 and variance 11.
    assert validation.q2_f1(TRUE, PREDICTED, TRAIN) == pytest.approx(1 - 8 / 78.5)
    assert validation.q2_f2(TRUE, PREDICTED) == pytest.approx(1 - 8 / (61 + 5 / 6))
    assert validation.q2_f3(TRUE, PREDICTED, TRAIN) == pytest.approx(1 - 8 / 6 / 11)


def test_concordance_is_the_error_against_that_of_unrelated_pairs():
    unrelated = np.mean(np.subtract.outer(TRUE, PREDICTED) ** 2)
    found = validation.concordance_correlation(TRUE, PREDICTED)
    assert found == pytest.approx(1 - 8 / 6 / unrelated)


def test_golbraikh_tropsha_lines_agree_with_least_squares():
    found = validation.golbraikh_tropsha(TRUE, PREDICTED, q2=0.8)
    for x, y, k, r2_0 in [
        (PREDICTED, TRUE, found.k, found.r2_0),
        (TRUE, PREDICTED, found.k_prime, found.r2_0_prime),
    ]:
        (slope,), (rss,), *_ = np.linalg.lstsq(np.c_[x], y)
        assert (k, r2_0) == pytest.approx((slope, 1 - rss / (6 * np.var(y))))
    assert found.r2 == pytest.approx(np.corrcoef(TRUE, PREDICTED)[0, 1] ** 2)
    assert found.passed


@pytest.mark.parametrize(
    ("predicted", "q2", "holds"),
    [
        (PREDICTED, 0.4, [False, True, True, True]),
        (np.multiply(TRUE, 1.3), 0.9, [True, True, False, True]),
        (np.add(TRUE, 20), None, [True, False, False]),
        ([0.1] * 6, None, [False, False, False]),
    ],
)
def test_each_golbraikh_tropsha_condition_can_fail(predicted, q2, holds):
    found = validation.golbraikh_tropsha(TRUE, predicted, q2)
    assert list(found.conditions.values()) == holds
    assert not found.passed


def test_rows_pair_by_position_whatever_the_container():
    true, predicted = pd.Series(TRUE, index=range(6, 0, -1)), pd.DataFrame(PREDICTED)
    assert validation.mae_over_range(true, predicted) == pytest.approx(1 / 9.5)


def test_undefined_scores_are_nan():
    flat, other = [0.1] * 3, [1, 2, 3]
    for score in "spearman_correlation", "mae_over_range", "q2_f2":
        assert np.isnan(getattr(validation, score)(flat, other))


@pytest.mark.parametrize("predicted", [[1], [1, np.nan], [[1, 2], [3, 4]], []])
def test_bad_predictions_are_refused(predicted):
    with pytest.raises(ValueError):
        validation.concordance_correlation([1, 2], predicted)
