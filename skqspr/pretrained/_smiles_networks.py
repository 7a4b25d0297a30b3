"""How the shipped graph networks are trained. No test row takes part.

Five teachers each leave out a fifth of the compounds. Two students learn from them:

- The predictor learns the measured values, and the teachers' mean where there is none.
  It also learns the few measured ions, of which the teachers know nothing.
- The encoder learns, for each compound, only what the teacher that never saw it says.

Even so, the encoder hears of a compound through what is said of its relatives, and its
errors on training compounds are up to a quarter too small. So it describes only other
compounds. The teachers describe those of training, and calibrate the intervals.
"""

import hashlib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.linalg import block_diag
from sklearn.decomposition import PCA
from sklearn.linear_model import Ridge

from skqspr import chem
from skqspr._types import Array, Floats
from skqspr.chem._identity import flat_smiles
from skqspr.datasets._organic import is_learnable
from skqspr.datasets._organic_sources import inchi_key
from skqspr.encoders._molecules import N_AXES, N_COUNTS, count_fragments, run_member
from skqspr.neural_network import GraphNetworkRegressor
from skqspr.neural_network._graph._forward import run_network
from skqspr.neural_network._graph._nodes import to_nodes

Tables = Mapping[str, pd.DataFrame]

# This is learned as its log10, since its errors grow with it.
LOGARITHMIC = "dielectric_constant"
N_TEACHERS = 5
_TEACHER: dict[str, Any] = {"max_epochs": 30, "batch_size": 128, "weight_decay": 0.35}
_STUDENT: dict[str, Any] = {"max_epochs": 12, "batch_size": 192, "weight_decay": 0.05}
_MOST_UNMEASURED_ATOMS = 45
# Beside a measurement: a Henry constant that is vapour pressure over solubility, and a
# teacher's answer for the commonest endpoint.
_DERIVED_WEIGHT, _TAUGHT_WEIGHT = 0.3, 0.5


class Lesson(NamedTuple):
    """Structures, with a column of values and of weights for each endpoint."""

    smiles: Array
    hashes: Array
    values: Floats
    weights: Floats


def training_rows(table: pd.DataFrame) -> pd.DataFrame:
    """Return the rows of a `load_organic` frame that set its domain and intervals."""
    return table[~table["test"] & is_learnable(table["smiles"])]


def _flat(smiles: str) -> str:
    return flat_smiles(chem.read_molecule(smiles))


def measured_lesson(tables: Tables, form: str = "") -> Lesson:
    """Gather the training rows of all tables. Each tautomer that they draw is a row."""
    training = {name: table[~table["test"]] for name, table in tables.items()}
    rows = pd.concat(table[["smiles", "key"]] for table in training.values())
    rows = rows.drop_duplicates("smiles")
    rows = rows[is_learnable(rows["smiles"], [form])]
    rows = rows.assign(smiles=rows["smiles"].map(_flat)).drop_duplicates("smiles")
    values = pd.DataFrame(
        {name: table.groupby("key")[name].median() for name, table in training.items()}
    ).loc[rows["key"]]
    values[LOGARITHMIC] = np.log10(values[LOGARITHMIC])
    weights = values.notna().astype(float)

    # The ratio holds below 1 mol/L. For a test compound it would give the answer away.
    derived = (values["vapour_pressure"] - values["solubility"] - 3).where(
        (values["solubility"] < 0) & ~values.index.isin(tables["henry_constant"]["key"])
    )
    values["henry_constant"] = values["henry_constant"].mask(derived.notna(), derived)
    weights["henry_constant"] += _DERIVED_WEIGHT * derived.notna()
    hashes = [int(hashlib.sha256(k.encode()).hexdigest()[:8], 16) for k in rows["key"]]
    return Lesson(*map(np.array, (rows["smiles"], hashes, values, weights)))


def unmeasured_structures(tables: Tables) -> list[str]:
    """Return structures from `chemicals` and RDKit that are in none of the tables."""
    from chemicals.identifiers import ChemicalMetadataDB
    from rdkit import RDConfig

    (register := ChemicalMetadataDB()).autoload_main_db()
    folder = Path(RDConfig.RDDataDir)
    drug_like = pd.read_csv(folder / "Pains/test_data/wehi_mols.csv", header=None)[0]
    screened = pd.read_table(folder / "NCI/first_5K.smi", header=None)[0]
    listed = [entry.smiles for entry in register.CAS_index.values()]
    offered = pd.Series([*listed, *drug_like, *screened])
    offered = offered[is_learnable(offered, most_atoms=_MOST_UNMEASURED_ATOMS)]
    found = {key[:14]: smiles for smiles in offered if (key := inchi_key(smiles))}
    known = {key for table in tables.values() for key in table["key"]}
    return [smiles for key, smiles in sorted(found.items()) if key not in known]


def _is_held_out(lesson: Lesson, teacher: int) -> Array:
    return lesson.hashes % N_TEACHERS == teacher


def train_teacher(lesson: Lesson, number: int) -> GraphNetworkRegressor:
    """Train on four fifths of the compounds."""
    rows = ~_is_held_out(lesson, number)
    network = GraphNetworkRegressor(number, **_TEACHER)
    return network.fit(lesson.smiles[rows], lesson.values[rows], lesson.weights[rows])


def teach(
    lesson: Lesson, unmeasured: list[str], teachers: Iterable[Any]
) -> dict[str, Lesson]:
    """Return what the predictor and the encoder are each to learn."""
    smiles, known = np.array([*lesson.smiles, *unmeasured]), len(lesson.smiles)
    nodes = to_nodes(chem.Molecules(smiles.tolist()).molecules())
    answers = np.array(
        [run_network(t.weights_, nodes)[0] * t.scale_ + t.mean_ for t in teachers]
    )
    counts = lesson.weights.sum(axis=0)
    weights = np.tile(_TAUGHT_WEIGHT * np.sqrt(counts / counts.max()), (len(smiles), 1))

    held_out, informed = answers.mean(axis=0), answers.mean(axis=0)
    unseen = [_is_held_out(lesson, number)[:, None] for number in range(len(answers))]
    held_out[:known] = answers[:, :known].mean(axis=0, where=np.array(unseen))
    encoder = Lesson(smiles, lesson.hashes, held_out, weights.copy())
    # Half way to the teachers' mean, a misprinted value does less harm.
    is_measured = lesson.weights == 1
    informed[:known] += np.where(is_measured, lesson.values - informed[:known], 0) / 2
    weights[:known][is_measured] = 1
    predictor = Lesson(smiles, lesson.hashes, informed, weights)
    return {"predictor": predictor, "encoder": encoder}


def held_out_answers(encoder_lesson: Lesson, smiles: pd.Series) -> Floats:
    """Return what the teachers said of training rows that they had not seen."""
    answers = pd.DataFrame(encoder_lesson.values, encoder_lesson.smiles)
    return answers[~answers.index.duplicated()].loc[smiles.map(_flat)].to_numpy()


def train_student(*lessons: Lesson) -> GraphNetworkRegressor:
    """Train on one of the lessons that `teach` returns, and on any further one."""
    smiles, _, values, weights = map(np.concatenate, zip(*lessons, strict=True))
    return GraphNetworkRegressor(0, **_STUDENT).fit(smiles, values, weights)


def join_encoder(
    lesson: Lesson, unmeasured: list[str], teachers: list[Any], student: Any
) -> dict[str, Any]:
    """Return the members of `MoleculeEncoder`, and which describes each compound.

    Each has a matrix that takes its outputs to the student's scale, and its hidden
    layer to the axes that the teachers' layers share on unmeasured structures.
    """
    networks, n_outputs = [*teachers, student], len(student.mean_)
    halves = [
        {k: w.astype(np.float16) for k, w in n.weights_.items()} for n in networks
    ]
    nodes = to_nodes(chem.Molecules(unmeasured[::4]).molecules())
    layers = [run_member(weights, nodes)[:, n_outputs:] for weights in halves]
    axes = PCA(N_AXES, whiten=True, random_state=0).fit_transform(
        np.hstack(layers[:-1])
    )
    members = []
    for network, weights, layer in zip(networks, halves, layers, strict=True):
        ridge = Ridge(fit_intercept=False).fit(layer, axes)
        matrix = block_diag(np.diag(network.scale_ / student.scale_), ridge.coef_.T)
        matrix[-1, :n_outputs] = (network.mean_ - student.mean_) / student.scale_
        members.append((weights, matrix))

    # Whole numbers of this size add up exactly, on any processor.
    factors = np.random.default_rng(0).integers(2**36, size=N_COUNTS).astype(float)
    sums = [
        count_fragments(chem.Molecules(part.tolist()).molecules()) @ factors
        for part in np.array_split(lesson.smiles, 16)
    ]
    keys, first = np.unique(np.concatenate(sums), return_index=True)
    chosen = (lesson.hashes[first] % N_TEACHERS).astype(np.int8)
    return {
        "members": members,
        "factors": factors,
        "keys": keys,
        "member_of_key": chosen,
    }
