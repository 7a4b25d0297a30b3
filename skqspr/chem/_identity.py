"""What a molecule is, however it was written."""

import re
from collections import Counter

from rdkit import Chem, rdBase
from rdkit.Chem import rdMolHash
from rdkit.Chem.Descriptors import MolWt

from ._molecule import read_molecule
from ._polymers import read_molecule_or_polymer

# The InChI library takes minutes to number a large symmetric polymer.
_MOST_ATOMS_FOR_INCHI = 256
_CHIRAL_LAYERS = re.compile("/[tms][^/]*")


def flat_smiles(mol: Chem.Mol) -> str:
    """Return the canonical SMILES, less stereo, isotopes, maps and hydrogen atoms."""
    text = Chem.MolToSmiles(mol, isomericSmiles=False)
    if ":" in text or mol.GetNumAtoms() > mol.GetNumHeavyAtoms():
        mol = Chem.Mol(mol)
        for atom in mol.GetAtoms():
            atom.SetAtomMapNum(0)
            atom.SetIsotope(0)
        Chem.RemoveStereochemistry(mol)
        text = Chem.MolToSmiles(Chem.RemoveHs(mol), isomericSmiles=False)
    return text


def largest_fragment(mol: Chem.Mol) -> Chem.Mol:
    """Return the part with the most heavy atoms; the heavier wins a tie."""
    if len(Chem.GetMolFrags(mol)) == 1:
        return mol
    parts = Chem.GetMolFrags(mol, asMols=True, sanitizeFrags=False)
    most = max(part.GetNumHeavyAtoms() for part in parts)
    tied = [read_molecule(part) for part in parts if part.GetNumHeavyAtoms() == most]
    if len(tied) == 1:
        return tied[0]
    return max(tied, key=lambda part: (round(MolWt(part), 6), flat_smiles(part)))


def molecule_key(item: object) -> str:
    """Return a string that is equal for one compound however it is written.

    Stereoisomers, isotopic variants and hydrates share a key, as do the tautomers
    that share an InChI. Keys are for comparing, not for storing.

    Examples
    --------
    >>> molecule_key("C[C@H](N)C(=O)O") == molecule_key("OC(=O)C(N)C.O")
    True
    >>> molecule_key("CCO") == molecule_key("COC")
    False
    """
    mol, _ = read_molecule_or_polymer(item, graph_only=False)
    with rdBase.BlockLogs():
        parts = [part for part in flat_smiles(mol).split(".") if part != "O"]
        text = ".".join(parts) or "O"
        if mol.GetNumHeavyAtoms() > _MOST_ATOMS_FOR_INCHI:
            return text
        dry = Chem.MolFromSmiles(text)
        return (dry and Chem.MolToInchi(dry, options="-SNon")) or text


def scaffold_key(item: object) -> str:
    """Return the SMILES of a molecule's rings and the chains between them, or "".

    Examples
    --------
    >>> scaffold_key("CC(=O)Oc1ccccc1C(=O)[O-].[Na+]")
    'c1ccccc1'
    """
    mol, _ = read_molecule_or_polymer(item, graph_only=False)
    with rdBase.BlockLogs():
        return flat_smiles(Chem.MurckoDecompose(mol))


def molecule_counts(item: object) -> dict[str, float]:
    """Count the atoms of each element in a molecule, hydrogen included.

    Examples
    --------
    >>> molecule_counts("CCO")
    {'C': 2.0, 'O': 1.0, 'H': 6.0}
    """
    mol = Chem.AddHs(read_molecule(item, graph_only=True))
    atoms = map(mol.GetAtomWithIdx, range(mol.GetNumAtoms()))
    counts = Counter(map(Chem.Atom.GetSymbol, atoms))
    return {symbol: float(count) for symbol, count in counts.items()}


def inchi_keys(item: object) -> tuple[str, str]:
    """Return a molecule's InChIKey, and that without chiral centres; "" if too large.

    >>> inchi_keys("C[C@H](N)C(=O)O")
    ('QNAYBMKLOCPYGJ-REOHCLBHSA-N', 'QNAYBMKLOCPYGJ-UHFFFAOYSA-N')
    """
    mol = read_molecule(item)
    if mol.GetNumHeavyAtoms() > _MOST_ATOMS_FOR_INCHI:
        return "", ""
    with rdBase.BlockLogs():
        inchi = Chem.MolToInchi(mol)
        layers = inchi, _CHIRAL_LAYERS.sub("", inchi)
        exact, achiral = (inchi and Chem.InchiToInchiKey(text) for text in layers)
    return exact or "", achiral or ""


def same_molecule(one: object, other: object) -> bool:
    """Whether two structures differ at most as stereoisomers, tautomers or hydrates.

    >>> same_molecule("CC(=O)CC(C)=O", "CC(O)=CC(C)=O"), same_molecule("CCO", "COC")
    (True, False)
    """
    if molecule_key(one) == molecule_key(other):
        return True
    pair = [read_molecule(flat_smiles(read_molecule(item))) for item in (one, other)]
    if max(mol.GetNumHeavyAtoms() for mol in pair) > _MOST_ATOMS_FOR_INCHI:
        return False
    hashed = rdMolHash.HashFunction.HetAtomTautomerv2
    return len({rdMolHash.MolHash(mol, hashed) for mol in pair}) == 1
