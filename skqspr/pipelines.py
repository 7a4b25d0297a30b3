"""Ready-made models, from strings to predictions."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.impute import SimpleImputer
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.utils import get_tags

from skqspr import descriptors, encoders, ensemble, linear_model, neural_network
from skqspr._checks import check_choice
from skqspr._walk import anatomy

_PAPER_NAMES = "hidden_layer_sizes activation optimizer alpha dropout max_epochs"
# Shin (2020): the chosen rows of Table 1, and the epochs of Table 3.
_PAPER_SETTINGS = {
    "boiling_point": ((97, 24), "relu", "rmsprop", 0.001, 0.03, 500),
    "melting_point": ((105,), "tanh", "rmsprop", 0.1, 0.01, 500),
    "solubility": ((46,), "tanh", "rmsprop", 0.003, 0.3, 200),
    "pyrolysis_point": ((23,), "sigmoid", "adam", 0.1, 0.01, 500),
}


def make_electron_config_model(endpoint: str, random_state: Any = None) -> Pipeline:
    """Return the model of Shin (2020) for an endpoint, unfitted.

    The layers, activation, optimizer, λ, dropout and epochs are the paper's. Where
    it is silent we take vectors per atom, the absolute error, batches of up to 128
    rows, a cosine schedule from 0.01 and the mean of four networks. For melting
    points the inputs are whitened too.

    Parameters
    ----------
    endpoint : {"boiling_point", "melting_point", "solubility", "pyrolysis_point"}
    random_state : int, RandomState or None, default=None

    Examples
    --------
    >>> make_electron_config_model("boiling_point")["regressor"].hidden_layer_sizes
    (97, 24)
    """
    check_choice(endpoint, "endpoint", _PAPER_SETTINGS)
    network = neural_network.FCBNRegressor(
        loss="absolute_error",
        learning_rate=0.01,
        batch_size=128,
        n_nets=4,
        whiten=endpoint == "melting_point",
        random_state=random_state,
    ).set_params(
        **dict(zip(_PAPER_NAMES.split(), _PAPER_SETTINGS[endpoint], strict=True))
    )
    vectors = descriptors.ElectronConfigTransformer(normalize=True)
    return Pipeline([("descriptors", vectors), ("regressor", network)])


def make_formula_model(random_state: Any = None) -> Pipeline:
    """Return our most accurate model of any property from formulas, unfitted.

    Examples
    --------
    >>> make_formula_model().steps
    [('descriptors', FormulaEncoder(...)), ('regressor', ConsensusRegressor(...))]
    """
    encoder = encoders.FormulaEncoder(second_opinion=True)
    learner = ensemble.ConsensusRegressor(random_state, blocks=encoder.blocks)
    return Pipeline([("descriptors", encoder), ("regressor", learner)])


def make_smiles_model(random_state: Any = None) -> Pipeline:
    """Return our most accurate model of any property from SMILES, unfitted.

    It describes molecules by `MoleculeEncoder`. RDKit's descriptors, among its columns,
    span many orders of magnitude, so all pass through `arcsinh`.

    Examples
    --------
    >>> list(make_smiles_model().named_steps)
    ['descriptors', 'arcsinh', 'regressor']
    """
    describe = encoders.MoleculeEncoder()
    learner = ensemble.ConsensusRegressor(random_state, blocks=describe.blocks)
    return Pipeline(
        [
            ("descriptors", describe),
            (
                "arcsinh",
                FunctionTransformer(np.arcsinh, feature_names_out="one-to-one"),
            ),
            ("regressor", learner),
        ]
    )


def make_formula_classifier(random_state: Any = None) -> Pipeline:
    """Return `make_formula_model` for classes, with `predict_proba`, unfitted.

    Examples
    --------
    >>> list(make_formula_classifier().named_steps)
    ['descriptors', 'classifier']
    """
    return _for_classes(make_formula_model(random_state))


def make_smiles_classifier(random_state: Any = None) -> Pipeline:
    """Return `make_smiles_model` for classes, with `predict_proba`, unfitted."""
    return _for_classes(make_smiles_model(random_state))


def _for_classes(model: Pipeline) -> Pipeline:
    classifier = ensemble.ConsensusClassifier(**model[-1].get_params())
    return Pipeline([*model.steps[:-1], ("classifier", classifier)])


def make_equation_model(
    n_terms: int | str = "auto", smiles: str = "smiles", columns: Sequence[str] = ()
) -> Pipeline:
    """Return the linear model of Pogliani and de Julián-Ortiz (2014), unfitted.

    It searches the 67 connectivity indices and the measured columns for the best
    equation. The four product indices enter as logarithms, to stay finite.

    Parameters
    ----------
    n_terms : int or "auto", default="auto"
        The number of terms; "auto" chooses it by nested cross-validation.
    smiles : str, default="smiles"
        The DataFrame's column of structures.
    columns : sequence of str, default=()
        Its measured columns. A missing value in them is an error.

    Examples
    --------
    >>> from skqspr.datasets import load_solvents
    >>> table = load_solvents("FP").frame
    >>> model = make_equation_model(2, columns=["Tb"]).fit(table, table["FP"])
    >>> "Tb" in model["regressor"].equation()
    True
    """
    model = Pipeline(
        [
            ("descriptors", descriptors.MMCITransformer(mci=True, log_products=True)),
            ("regressor", linear_model.BestSubsetRegressor(n_terms)),
        ]
    )
    return with_measured_columns(model, smiles, columns)


def make_subset_network_model(
    n_terms: int = 5,
    smiles: str = "smiles",
    columns: Sequence[str] = (),
    random_state: Any = None,
) -> Pipeline:
    """Return the same paper's small networks on the three best subsets, unfitted.

    It reads what `make_equation_model` reads.

    Examples
    --------
    >>> make_subset_network_model(3)["regressor"]
    SubsetMLPRegressor(n_terms=3)
    """
    search = ensemble.SubsetMLPRegressor(n_terms, random_state=random_state)
    return make_equation_model(n_terms, smiles, columns).set_params(regressor=search)


def with_measured_columns(
    model: Pipeline,
    structures: str | Sequence[str],
    columns: Sequence[str],
    categories: Sequence[str] = (),
    allow_gaps: bool = False,
) -> Pipeline:
    """Return a pipeline that reads a DataFrame: structures, and their conditions too.

    Parameters
    ----------
    model : Pipeline
        Its first step describes the structures.
    structures : str or list of str
        The column of structures, or several, such as a solute and its solvent.
    columns : list of str
        The columns of numbers, such as a temperature.
    categories : list of str, default=()
        The columns of categories, such as a processing route.
    allow_gaps : bool, default=False
        Whether a cell of those may be empty. For a learner that takes no gaps, a step
        is added that fills in the median and marks the place.

    Examples
    --------
    >>> model = with_measured_columns(make_formula_model(), "formula", ["density"])
    >>> [name for name, *_ in model["descriptors"].transformers]
    ['structures', 'measured']
    """
    if not isinstance(model, Pipeline) or len(model) < 2:
        raise TypeError(
            "with_measured_columns takes a Pipeline of a descriptor and a learner. "
            "Wrap its result in AssessedRegressor or a search, not the other way round."
        )
    (name, describe), *rest = clone(model).steps
    structures, columns, categories = (
        [names] if isinstance(names, str) else list(names)
        for names in (structures, columns, categories)
    )
    measured = list(dict.fromkeys(columns + categories))
    # A measured column may be named like a descriptor, as MolWt often is.
    try:
        clashes = not set(describe.get_feature_names_out()).isdisjoint(measured)
    except NotFittedError:
        clashes = True
    if len(structures) == 1:
        parts = [("structures", describe, structures[0])]
    else:
        parts = [(f"structures_{i}", describe, s) for i, s in enumerate(structures, 1)]
    inputs = ColumnTransformer(
        [
            *parts,
            ("measured", descriptors.MeasuredColumns(categories, allow_gaps), measured),
        ],
        verbose_feature_names_out=clashes or len(parts) > 1,
    )
    if allow_gaps and not get_tags(model[-1]).input_tags.allow_nan:
        imputer = SimpleImputer(strategy="median", add_indicator=True)
        rest.insert(0, ("gaps", imputer.set_output(transform="pandas")))
    whole = Pipeline([(name, inputs.set_output(transform="pandas")), *rest])
    learner = anatomy(whole, fitted=False).learner
    if len(parts) > 1 and getattr(learner, "blocks", None):
        learner.set_params(blocks=list(learner.blocks) * len(parts))
    return whole
