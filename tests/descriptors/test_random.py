import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from rdkit import Chem
from scipy.stats import kstest
from sklearn.exceptions import NotFittedError

from skqspr.descriptors import RandomVariables

TABLE = pd.DataFrame({"smiles": ["CCO", "CCN", "CCO"], "Tb": [351, 290, 351]})


def noise(X, seed=0):
    return RandomVariables(random_state=seed).fit_transform(X)


def test_values_are_uniform_and_unrelated():
    values = noise(np.arange(2000.0)[:, None])
    assert 0 < values.min() < values.max() < 1
    assert kstest(values.ravel(), "uniform").pvalue > 0.01
    correlations = np.corrcoef(np.c_[values, np.arange(2000)].T) - np.eye(51)
    assert np.abs(correlations).max() < 0.1


def test_values_depend_on_the_cells_and_the_seed_alone():
    values = noise(TABLE)
    assert_array_equal(values[0], values[2])
    assert_array_equal(noise(TABLE[1:].astype({"Tb": float})), values[1:])
    assert_array_equal(noise([Chem.MolFromSmiles("OCC")]), noise(TABLE[["smiles"]][:1]))
    assert (values[0] != values[1]).all()
    assert (noise(TABLE, seed=1) != values).all()


def test_the_seed_is_fixed_by_fit():
    with pytest.raises(NotFittedError):
        RandomVariables().transform(TABLE)
    fitted = RandomVariables(2).set_output(transform="pandas").fit(TABLE)
    assert fitted.transform(TABLE).equals(fitted.transform(TABLE))
    assert list(fitted.transform(TABLE)) == ["rn1", "rn2"]


def test_another_process_gets_the_same_values():
    code = (
        "from skqspr.descriptors import RandomVariables as R;"
        "print(R(random_state=0).fit_transform([['CCO', 351]])[0, -1])"
    )
    assert float(
        subprocess.check_output([sys.executable, "-c", code])
    ) == pytest.approx(noise(TABLE)[0, -1], abs=0)
