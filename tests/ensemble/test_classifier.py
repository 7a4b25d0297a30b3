import numpy as np
import pandas as pd
import pytest
from scipy.special import softmax
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.utils.estimator_checks import parametrize_with_checks

import skqspr
from skqspr import ConsensusClassifier
from skqspr.pipelines import with_measured_columns


@parametrize_with_checks([ConsensusClassifier(effort=0.1)])
def test_sklearn_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("n_classes", [2, 4])
def test_probabilities_are_near_the_true_ones(n_classes):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(1200, 8))
    truth = softmax(2 * X[:, :n_classes] + np.arange(n_classes) / 2, axis=1)
    y = np.array(list("abcd"))[rng.multinomial(1, truth).argmax(axis=1)]
    ours, trees = (
        model.fit(X[:600], y[:600]).predict_proba(X[600:])
        for model in (ConsensusClassifier(0), ExtraTreesClassifier(random_state=0))
    )
    assert np.mean((ours - truth[600:]) ** 2) < np.mean((trees - truth[600:]) ** 2)
    for rows in np.array_split(np.argsort(ours[:, -1]), 4):
        assert abs(np.mean(ours[rows, -1] - truth[600:][rows, -1])) < 0.06


def test_noise_gets_the_share_of_each_class_though_rows_have_near_copies():
    rng = np.random.default_rng(0)
    groups = np.repeat(np.arange(150), 3)
    X = rng.normal(size=(150, 5))[groups] + rng.normal(0, 0.01, (450, 5))
    y = (rng.random(150) < 0.3)[groups]
    model = ConsensusClassifier(0).fit(X, y, groups)
    chances = model.predict_proba(rng.normal(size=(200, 5)))[:, 1]
    assert np.abs(chances - y.mean()).mean() < 0.05


def test_one_class_is_refused():
    with pytest.raises(ValueError, match="only one class: 'a'"):
        ConsensusClassifier().fit([[1], [2]], ["a", "a"])


def test_default_classifiers_read_structures_and_conditions():
    metals = ["Li", "Na", "K", "Rb", "Mg", "Ca", "Sr", "Ba", "Fe", "Co", "Ni", "Zn"]
    formulas = [f"{metal}{anion}" for metal in metals for anion in ("Cl2", "O", "S")]
    table = pd.DataFrame({"formula": formulas * 2, "T": np.repeat([300, 900], 36)})
    y = table["formula"].str.contains("Cl") & (table["T"] > 500)
    model = with_measured_columns(skqspr.make_formula_classifier(0), "formula", ["T"])
    asked = pd.DataFrame({"formula": ["MnCl2", "MnCl2", "MnO"], "T": [900, 300, 900]})
    assert model.fit(table, y).predict(asked).tolist() == [True, False, False]

    smiles = ["C" * n + end for n in range(1, 9) for end in ("O", "Cl")]
    model = skqspr.make_smiles_classifier(0).fit(smiles, ["alcohol", "halide"] * 8)
    assert model.predict(["CC(C)O", "CC(C)Cl"]).tolist() == ["alcohol", "halide"]
