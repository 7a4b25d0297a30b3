from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from rdkit import Chem, RDConfig
from rdkit.Chem import Descriptors

from skqspr.chem import RDKIT_NAMES
from skqspr.descriptors import RDKitTransformer

FRAGMENTS = [name for name in RDKIT_NAMES if name.startswith("fr_")]
NCI = Path(RDConfig.RDDataDir, "NCI", "first_5K.smi").read_text().split()[::2]
NCI = [mol for mol in map(Chem.MolFromSmiles, NCI[::4]) if mol]


def describe(rows, **params):
    return RDKitTransformer(**params).set_output(transform="pandas").transform(rows)


def test_values_are_rdkits_own_and_gaps_are_zero_or_nan():
    smiles = [Chem.MolToSmiles(mol, isomericSmiles=False) for mol in NCI[::8]]
    smiles += ["C", "[Na+].[Cl-]", "CC[Se]C", "[H+].[F-]", "C[Hg]Cl", "[He]", "[Og]"]
    expected = pd.DataFrame(
        Descriptors.CalcMolDescriptors(Chem.MolFromSmiles(one)) for one in smiles
    )
    found = describe(smiles, spectral=True)
    assert found.shape[1] == 214
    assert expected[list(found)].isna().any(axis=None)
    expected = expected[list(found)].astype(float).replace([np.inf, -np.inf], np.nan)
    pd.testing.assert_frame_equal(found, expected.fillna(0), rtol=1e-7)
    with_gaps = describe(smiles, spectral=True, allow_gaps=True)
    pd.testing.assert_frame_equal(with_gaps, expected, rtol=1e-7)
    assert describe(smiles[:3]).equals(found.iloc[:3, :205])


def test_screening_hides_no_functional_group():
    expected = [[getattr(Descriptors, name)(mol) for name in FRAGMENTS] for mol in NCI]
    assert describe(NCI)[FRAGMENTS].to_numpy().tolist() == expected


def test_stereoisomers_get_the_same_row():
    rows = describe([r"C/C=C\[C@H](N)O", "C/C=C/[C@@H](N)O", "CC=CC(N)O"])
    assert len(rows.drop_duplicates()) == 1


def test_a_large_molecule_skips_only_the_costly_descriptors():
    row = describe(["OCC" * 400], spectral=True).iloc[0]
    assert (row.BalabanJ, row.MaxEStateIndex, row.BCUT2D_MWHI) == (0, 0, 0)
    assert (row.HeavyAtomCount, row.fr_ether) == (1200, 399)
    assert pytest.approx(399 * 9.23 + 20.23) == row.TPSA
    row = describe(["OCC" * 400], allow_gaps=True).iloc[0]
    assert row[["BalabanJ", "EState_VSA7", "NumSpiroAtoms"]].isna().all()
    assert row[["fr_nitro", "Chi2v", "Phi"]].notna().all()
