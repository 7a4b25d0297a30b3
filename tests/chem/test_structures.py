import pickle
from unittest.mock import Mock

import pytest

from skqspr import MMCITransformer, chem
from skqspr.chem import _molecules, _polymers

FORMS = {
    "C[N+](=O)[O-]": "",
    "[NH3+]CC(=O)[O-]": "",
    "CC(=O)[O-]": "an ion",
    "CC(=O)[O-].[Na+]": "a salt",
    "CCN(CC)CC.Cl": "a salt",
    "CCO.O": "a mixture",
    "*CC*": "a polymer",
    "CCCCCC.CCCCCC": "a mixture",
}


def test_forms():
    assert chem.Molecules(FORMS).forms.tolist() == list(FORMS.values())


def test_atoms_and_reasons_keep_their_rows():
    column = chem.Molecules(["C(", "[2H]OC", None, "[Na+].[Cl-]"])
    assert list(column.reasons) == [0, 2]
    counts = list(chem.as_mappings(column.counts))
    assert counts == [{}, {"C": 1, "H": 4, "O": 1}, {}, {"Na": 1, "Cl": 1}]
    assert pickle.loads(pickle.dumps(column)).reasons == column.reasons


@pytest.mark.parametrize(("limit", "readings"), [(100, 3), (0, 5)])
def test_a_short_column_is_read_once(monkeypatch, limit, readings):
    monkeypatch.setattr(_molecules, "_MOST_CHARACTERS_KEPT", limit)
    monkeypatch.setattr(_polymers, "read_molecule", Mock(wraps=chem.read_molecule))
    column = chem.Molecules(["CCO", "C(", "CC"])
    assert list(column.reasons) == [1]
    values = MMCITransformer().transform(column.part([0, 2]))
    assert _polymers.read_molecule.call_count == readings
    assert (values == MMCITransformer().transform(["CCO", "CC"])).all()
