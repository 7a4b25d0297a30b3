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
    assert caught.value.reasons == {
        1: "Column 'Tb' holds '>300', which is not a finite number. "
        "Column 'd' has no value (NaN).",
        2: "Column 'd' holds inf, which is not a finite number.",
        3: "Column 'Tb' has no value (NaN).",
    }


def test_columns_must_be_those_of_fit():
    fitted = MeasuredColumns().fit(pd.DataFrame({"a": [1], "b": [2]}))
    with pytest.raises(ValueError, match="same order"):
        fitted.transform(pd.DataFrame({"b": [2], "a": [1]}))
