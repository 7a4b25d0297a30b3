import re

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer

from skqspr._errors import RowError
from skqspr.descriptors import MeasuredColumns


def test_numbers_pass_through_with_their_names():
    table = pd.DataFrame({"s": ["C", "O"], "Tb": ["112", "373.2"], "n": [1, 2]})
    step = make_column_transformer(
        (MeasuredColumns(), ["n", "Tb"]), verbose_feature_names_out=False
    )
    assert step.fit_transform(table).tolist() == [[1, 112], [2, 373.2]]
    assert step.get_feature_names_out().tolist() == ["n", "Tb"]


def test_every_bad_cell_is_named():
    table = pd.DataFrame(
        {
            "Tb": [1, ">300", 3, ""],
            "d": pd.array([1, None, np.inf, 4], dtype="Float64"),
        },
        index=list("wxyz"),
    )
    fitted = MeasuredColumns().fit(table[:1])
    with pytest.raises(RowError, match=r"row 1 \(label 'x'\)") as caught:
        fitted.transform(table)
    reasons = caught.value.reasons
    assert list(reasons) == [1, 2, 3]
    assert re.match(
        r"Column 'Tb' holds '>300'.*categories. Column 'd' has no", reasons[1]
    )
    assert re.match(r"Column 'Tb' has no value.*allow_gaps=True", reasons[3])


def test_columns_must_be_those_of_fit():
    fitted = MeasuredColumns().fit(pd.DataFrame({"a": [1], "b": [2]}))
    with pytest.raises(ValueError, match="same order"):
        fitted.transform(pd.DataFrame({"b": [2], "a": [1]}))


def test_categories_are_spread_whatever_their_case_and_spaces():
    table = pd.DataFrame({"way": ["As cast", "ROLLED", None], "T": 5, "lot": [1, 2, 1]})
    step = MeasuredColumns(["way", "lot"], allow_gaps=True).fit(table)
    names = ["T", "way=", "way=ascast", "way=rolled", "lot=1", "lot=2"]
    assert step.get_feature_names_out().tolist() == names
    new = pd.DataFrame({"way": [" as  CAST", "forged"], "T": 7, "lot": ["2.0", 1.0]})
    assert step.transform(new).tolist() == [[7, 0, 1, 0, 0, 1], [7, 0, 0, 0, 1, 0]]


def test_a_declared_gap_excuses_no_text():
    with pytest.raises(RowError, match=r"1 of 2.*\n.*'hot'"):
        MeasuredColumns(allow_gaps=True).fit(pd.DataFrame({"T": [" ", "hot"]}))


@pytest.mark.parametrize("convert", [pd.to_datetime, pd.to_timedelta])
def test_dates_and_durations_are_not_numbers(convert):
    with pytest.raises(RowError, match=r"row 0 .*not a finite number"):
        MeasuredColumns().fit(pd.DataFrame({"aged": convert([1, 2], unit="D")}))
