"""Descriptors of molecules."""

from benchmarks import inputs, peers
from benchmarks.job import Job


def indices(smiles):
    from skqspr.descriptors import MMCITransformer

    return MMCITransformer(mci=True, log_products=True).transform(smiles)


def rdkit_descriptors(smiles):
    from skqspr.descriptors import RDKitTransformer

    return RDKitTransformer().transform(smiles)


def random_variables(smiles):
    from skqspr.descriptors import RandomVariables

    return RandomVariables(random_state=0).fit_transform(smiles)


def morgan(smiles):
    from skqspr.descriptors import MorganTransformer

    return MorganTransformer().transform(smiles)


JOBS = [
    Job(
        "MMCITransformer, against parsing alone",
        inputs.molecules,
        indices,
        usual=9980,
        peer=peers.parse,
        peer_name="MolFromSmiles",
        target=1 / 1.5,
        sizes=(9980, 99_800),
    ),
    Job(
        "MMCITransformer",
        inputs.molecules,
        indices,
        usual=9980,
        peer=peers.mordred_chi,
        peer_name="mordred, 8 chi indices",
        sizes=(1, 9980),
        peer_rows=2000,
    ),
    Job(
        "RDKitTransformer",
        inputs.molecules,
        rdkit_descriptors,
        usual=1000,
        peer=peers.rdkit_descriptors,
        peer_name="CalcMolDescriptors",
        peer_rows=1000,
    ),
    Job(
        "MorganTransformer",
        inputs.molecules,
        morgan,
        usual=2000,
        peer=peers.morgan,
        peer_name="RDKit's generator",
    ),
    Job("RandomVariables", inputs.molecules, random_variables, usual=9980),
]
