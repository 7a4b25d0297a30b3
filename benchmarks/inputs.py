"""Seeded inputs of any size."""

import numpy as np

METALS = (
    "Li Na K Rb Cs Mg Ca Sr Ba Al Ga In Sn Pb Bi Sc Ti V Cr Mn Fe Co Ni Cu Zn Y Zr Nb "
    "Mo Ag Cd La Ce Nd Gd Hf Ta W Pt Au"
)
ANIONS = "O S Se Te N F Cl Br I (OH) (SO4) (NO3) (PO4) (CO3) (SiO4) (ClO4)"


def formulas(n):
    """Distinct salts, hydrates and solid solutions that pymatgen can read too."""
    rng = np.random.default_rng(n)
    metals, anions, found = METALS.split(), ANIONS.split(), {}
    while len(found) < n:
        for a, b, anion, i, j, k, x in (rng.random((n, 7)) * 1e6).astype(int).tolist():
            a, b = metals[a % len(metals)], metals[b % len(metals)]
            anion = f"{anions[anion % len(anions)]}{j % 7 + 2}"
            if k % 3 == 0:
                share = (x % 999 + 1) / 1000
                text = f"{a}{share:g}{b}{1 - share:g}{anion}"
            else:
                water = f"(H2O){x % 9 + 1}" if k % 5 == 0 else ""
                text = f"{a}{i % 6 + 1}{b}{x % 5 + 1}{anion}{water}"
            found[text] = None
    return list(found)[:n]


def table(n, width=118):
    """Numbers and a noisy, curved target, in the types that plain skorch needs."""
    rng = np.random.default_rng(n)
    X = rng.normal(size=(n, width)).astype(np.float32)
    y = np.sin(X[:, 0]) + X[:, 1] * X[:, 2] + X[:, 3:9].sum(axis=1) + rng.normal(size=n)
    return X, y.astype(np.float32)


def labelled_formulas(n):
    """Formulas with a made-up property, for timing alone."""
    from skqspr import ElementCountTransformer

    texts, rng = formulas(n), np.random.default_rng(n)
    shares = ElementCountTransformer(normalize=True).transform(texts)
    return texts, np.exp(shares @ rng.normal(size=118)) + rng.normal(0, 0.05, n)
