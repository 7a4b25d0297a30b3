"""The models of molecules: the shipped ones, and the default for a user's table."""

from functools import cache

import pandas as pd

import skqspr
from benchmarks import inputs, peers
from benchmarks.job import Job


@cache
def pretrained():
    return skqspr.load_pretrained("solubility", "smiles")


def assess_all(smiles):
    skqspr.pretrained.predict_properties(pd.DataFrame({"smiles": smiles}))


def fit_and_predict(data):
    skqspr.make_smiles_model(0).fit(*data).predict(data[0])


def by_hand(data):
    model = peers.lightgbm().fit(peers.rdkit_and_morgan(data[0]), data[1])
    model.predict(peers.rdkit_and_morgan(data[0]))


parsing = {"peer": peers.parse, "peer_name": "MolFromSmiles", "peer_rows": 9980}
JOBS = [
    Job(
        "pretrained assess, one endpoint of molecules",
        inputs.molecules,
        lambda smiles: pretrained().assess(smiles),
        usual=5000,
        target=1 / 7,
        **parsing,
    ),
    Job(
        "predict_properties, fifteen endpoints of molecules",
        inputs.molecules,
        assess_all,
        usual=5000,
        target=1 / 14,
        **parsing,
    ),
    Job(
        "make_smiles_model",
        inputs.solubilities,
        fit_and_predict,
        usual=2000,
        sizes=(200, 2000, 9980),
        peer=by_hand,
        peer_name="CalcMolDescriptors, Morgan, LightGBM",
        peer_rows=2000,
    ),
]
