"""What a user would run without skqspr."""

import warnings
from functools import cache

import numpy as np


def compositions(formulas):
    from pymatgen.core import Composition

    with warnings.catch_warnings(action="ignore"):
        return [Composition(formula) for formula in formulas]


def featurize(featurizer, formulas):
    with warnings.catch_warnings(action="ignore"):
        return np.array([featurizer.featurize(c) for c in compositions(formulas)])


def element_fractions(formulas):
    from matminer.featurizers.composition import ElementFraction

    return featurize(ElementFraction(), formulas)


@cache
def magpie_featurizer():
    from matminer.featurizers.composition import ElementProperty

    return ElementProperty.from_preset("magpie")


def magpie(formulas):
    return featurize(magpie_featurizer(), formulas)


def matminer_features(formulas):
    """Magpie, stoichiometry and valence orbitals."""
    from matminer.featurizers.composition import Stoichiometry, ValenceOrbital

    more = [featurize(kind(), formulas) for kind in (Stoichiometry, ValenceOrbital)]
    return np.nan_to_num(np.hstack([magpie(formulas), *more]))


def parse(smiles):
    from rdkit import Chem, rdBase

    with rdBase.BlockLogs():
        for one in smiles:
            Chem.MolFromSmiles(one)


def _each_molecule(describe, smiles):
    from rdkit import Chem, rdBase

    with rdBase.BlockLogs():
        return [describe(Chem.MolFromSmiles(one)) for one in smiles]


def mordred_chi(smiles):
    from mordred import Calculator, Chi

    # Its indices over atoms and bonds alone, as ours are: 8 columns to our 67.
    calculator = Calculator(
        Chi.Chi("path", order, vertex, averaged)
        for order in (0, 1)
        for vertex in ("d", "dv")
        for averaged in (False, True)
    )
    return _each_molecule(calculator, smiles)


def rdkit_descriptors(smiles):
    from rdkit.Chem.Descriptors import CalcMolDescriptors

    return _each_molecule(CalcMolDescriptors, smiles)


def _morgan_counter():
    from rdkit.Chem.rdFingerprintGenerator import GetMorganGenerator

    return GetMorganGenerator(2, fpSize=2048).GetCountFingerprintAsNumPy


def morgan(smiles):
    return np.array(_each_molecule(_morgan_counter(), smiles), dtype=float)


def rdkit_and_morgan(smiles):
    from rdkit.Chem.Descriptors import CalcMolDescriptors

    def describe(mol):
        return np.append(list(CalcMolDescriptors(mol).values()), count(mol))

    count = _morgan_counter()
    return np.clip(_each_molecule(describe, smiles), -1e30, 1e30)


def extra_trees():
    from sklearn.ensemble import ExtraTreesRegressor

    return ExtraTreesRegressor(300, max_features=0.3, random_state=0)


def extra_trees_classifier():
    from sklearn.ensemble import ExtraTreesClassifier

    return ExtraTreesClassifier(**extra_trees().get_params() | {"criterion": "gini"})


def lightgbm():
    from lightgbm import LGBMRegressor

    return LGBMRegressor(
        n_estimators=600,
        learning_rate=0.03,
        min_child_samples=5,
        colsample_bytree=0.3,
        subsample=0.8,
        subsample_freq=1,
        n_jobs=1,
        verbose=-1,
        random_state=0,
    )


def plain_skorch(n_features, hidden=(97, 24), epochs=50):
    """The same layers and batches as ours, written as skorch's manual would."""
    import torch
    from skorch import NeuralNetRegressor

    return NeuralNetRegressor(
        _plain_module,
        module__sizes=(n_features, *hidden),
        module__dropout=0.03,
        optimizer=torch.optim.Adam,
        optimizer__weight_decay=1e-4,
        lr=0.003,
        max_epochs=epochs,
        batch_size=32,
        iterator_train__shuffle=True,
        train_split=None,
        verbose=0,
    )


def _plain_module(sizes, dropout):
    from itertools import pairwise

    from torch import nn

    layers = []
    for inputs, outputs in pairwise(sizes):
        layers += [nn.Linear(inputs, outputs), nn.ReLU(), nn.BatchNorm1d(outputs)]
        layers.append(nn.Dropout(dropout))
    return nn.Sequential(*layers, nn.Linear(sizes[-1], 1))
