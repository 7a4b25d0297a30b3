"""Descriptors of molecules."""

from itertools import islice

from benchmarks.job import Job


def aqsoldb(n):
    """Return AqSolDB, then its molecules again with ever longer alcohols added."""
    from skqspr.datasets import load_organic

    smiles = load_organic("solubility").data.str.strip().tolist()
    solvates = ["", *(f".{'C' * size}O" for size in range(n // len(smiles)))]
    return list(islice((one + extra for extra in solvates for one in smiles), n))


def indices(smiles):
    from skqspr.descriptors import MMCITransformer

    return MMCITransformer(mci=True, log_products=True).transform(smiles)


def rdkit_descriptors(smiles):
    from skqspr.descriptors import RDKitTransformer

    return RDKitTransformer().transform(smiles)


def random_variables(smiles):
    from skqspr.descriptors import RandomVariables

    return RandomVariables(random_state=0).fit_transform(smiles)


def parse(smiles):
    from rdkit import Chem, rdBase

    with rdBase.BlockLogs():
        for one in smiles:
            Chem.MolFromSmiles(one)


def mordred_chi(smiles):
    from mordred import Calculator, Chi
    from rdkit import Chem, rdBase

    # Its indices over atoms and bonds alone, as ours are: 8 columns to our 67.
    calculator = Calculator(
        Chi.Chi("path", order, vertex, averaged)
        for order in (0, 1)
        for vertex in ("d", "dv")
        for averaged in (False, True)
    )
    with rdBase.BlockLogs():
        return [calculator(Chem.MolFromSmiles(one)) for one in smiles]


def rdkit_loop(smiles):
    from rdkit import Chem, rdBase
    from rdkit.Chem.Descriptors import CalcMolDescriptors

    with rdBase.BlockLogs():
        return [CalcMolDescriptors(Chem.MolFromSmiles(one)) for one in smiles]


JOBS = [
    Job(
        "MMCITransformer, against parsing alone",
        aqsoldb,
        indices,
        usual=9980,
        peer=parse,
        peer_name="MolFromSmiles",
        target=1 / 1.5,
        sizes=(9980, 99_800),
    ),
    Job(
        "MMCITransformer",
        aqsoldb,
        indices,
        usual=9980,
        peer=mordred_chi,
        peer_name="mordred, 8 chi indices",
        sizes=(1, 100, 9980),
        peer_rows=2000,
    ),
    Job(
        "RDKitTransformer",
        aqsoldb,
        rdkit_descriptors,
        usual=1000,
        peer=rdkit_loop,
        peer_name="CalcMolDescriptors",
        peer_rows=1000,
    ),
    Job("RandomVariables", aqsoldb, random_variables, usual=9980),
]
