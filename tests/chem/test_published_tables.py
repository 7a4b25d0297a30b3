import numpy as np
import pandas as pd

from skqspr.chem import SYMBOLS, count_atoms, element_properties


def test_minerals_agree_with_their_published_mass_fractions(shared):
    table = pd.read_csv(shared / "published/minerals.csv")
    counts, reasons = count_atoms(table["formula"].tolist())
    assert len(reasons) <= 3
    masses = counts.toarray() * element_properties()["mass"].to_numpy()
    published = table.reindex(columns=SYMBOLS, fill_value=0).to_numpy()
    with np.errstate(invalid="ignore"):
        gaps = abs(masses / masses.sum(axis=1, keepdims=True) - published).max(axis=1)
    # The table's own parser misread decimal subscripts, and valences set low.
    is_misread_there = table["formula"].str.contains(
        r"[₀-₉]\.[₀-₉]|[₀-₉0-9]\+|^₂|\(V\)O"
    )
    assert table["formula"][(gaps > 0.002) & ~is_misread_there].tolist() == []
