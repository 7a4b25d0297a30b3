"""A molecule as a saturated carbon skeleton and its functional groups."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cache

from rdkit import Chem, rdBase

from skqspr.chem._graph import perceive_aromaticity

# A group takes the atoms other than carbon that it matches, unless an earlier one has.
_GROUPS = {
    "nitrate ester": "O[N+](=O)[O-]",
    "nitro group": "[N+](=O)[O-]",
    "sulfate": "OS(=O)(=O)O",
    "sulfonic acid or sulfonate": "S(=O)(=O)O",
    "sulfonamide": "S(=O)(=O)N",
    "sulfonyl halide": "S(=O)(=O)[F,Cl,Br]",
    "sulfone": "S(=O)=O",
    "sulfoxide": "[$(S=O),$([S+][O-])]~[OD1]",
    "phosphate or thiophosphate": "P(=[O,S])([O,S])([O,S])[O,S]",
    "phosphonate": "P(=[O,S])([O,S])[O,S]",
    "isocyanate or isothiocyanate": "N=C=[O,S]",
    "carbamate": "NC(=[O,S])[O,S]",
    "urea or thiourea": "[#7][#6](=[O,S])[#7]",
    "carbonate": "OC(=O)O",
    "acid anhydride": "O=COC=O",
    "carboxylic acid": "C(=O)[OH]",
    "carboxylate": "C(=O)[O-]",
    "peroxide": "OO",
    "ester": "[#6](=O)[#8]",
    "imide": "O=[#6][#7][#6]=O",
    "amide": "[#6](=O)[#7]",
    "acyl halide": "C(=O)[F,Cl,Br,I]",
    "aldehyde": "[C;!H0]=O",
    "ketone": "[$([#6]([#6])[#6])]=O",
    "other carbonyl": "[#6]=O",
    "nitrile": "C#[NX1]",
    "azo group": "[NX2]=[NX2]",
    "nitroso group": "N=O",
    "oxime": "C=NO",
    "imine": "C=N",
    "phenol": "c[OH]",
    "alcohol": "C[OH]",
    "ether": "[OD2]([#6])[#6]",
    "aromatic nitrogen": "n",
    "aromatic oxygen": "o",
    "aromatic sulfur": "s",
    "ammonium": "[NX4+]",
    "aromatic amine": "c[NX3]",
    "amine": "C[NX3]",
    "thiol": "[#6][SH]",
    "sulfide": "[SX2D2]",
    "water": "[OH2]",
}
_BONDS = {
    Chem.BondType.AROMATIC: "aromatic rings",
    Chem.BondType.DOUBLE: "C=C bonds",
    Chem.BondType.TRIPLE: "C≡C bonds",
}
_CARBON = 6


@cache
def _patterns() -> dict[str, Chem.Mol]:
    return {name: Chem.MolFromSmarts(smarts) for name, smarts in _GROUPS.items()}


class Groups:
    """The kinds of group in a molecule, and the molecule without some of them.

    A group at the end of a chain gives way to hydrogen, and one within it to carbon.
    """

    def __init__(self, mol: Chem.Mol) -> None:
        self.mol = Chem.RemoveAllHs(perceive_aromaticity(Chem.Mol(mol)))
        self.atoms: dict[str, list[int]] = defaultdict(list)
        self.bonds: dict[str, list[int]] = defaultdict(list)
        others = {
            atom.GetIdx(): atom.GetAtomicNum()
            for atom in self.mol.GetAtoms()
            if atom.GetAtomicNum() != _CARBON
        }
        for bond in self.mol.GetBonds():
            ends = bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()
            is_plain = bond.GetIsAromatic() or others.keys().isdisjoint(ends)
            if is_plain and bond.GetBondType() in _BONDS:
                self.bonds[_BONDS[bond.GetBondType()]].append(bond.GetIdx())
        free = set(others)
        for name, pattern in _patterns().items():
            for match in self.mol.GetSubstructMatches(pattern, maxMatches=10_000):
                if (taken := others.keys() & match) <= free:
                    self.atoms[name] += taken
                    free -= taken
        for atom in sorted(free):
            name = Chem.GetPeriodicTable().GetElementName(others[atom]).lower()
            self.atoms[name].append(atom)
        self.names = sorted([*self.atoms, *self.bonds])
        with suppress(Chem.KekulizeException):
            Chem.Kekulize(self.mol, clearAromaticFlags=True)

    def having(self, kept: Sequence[bool]) -> str | None:
        """Return the SMILES with only some of `names`, or None if there is none."""
        gone = [name for name, keep in zip(self.names, kept, strict=True) if not keep]
        atoms = {atom for name in gone for atom in self.atoms.get(name, ())}
        bonds = {bond for name in gone for bond in self.bonds.get(name, ())}
        own = {bond for some in self.bonds.values() for bond in some}
        mol = Chem.RWMol(self.mol)
        for atom in map(mol.GetAtomWithIdx, atoms):
            atom.SetAtomicNum(_CARBON)
            atom.SetFormalCharge(0)
            atom.SetNumRadicalElectrons(0)
            bonds |= {bond.GetIdx() for bond in atom.GetBonds()} - own
        for bond in map(mol.GetBondWithIdx, bonds):
            bond.SetBondType(Chem.BondType.SINGLE)
            for atom in bond.GetBeginAtom(), bond.GetEndAtom():
                atom.SetNoImplicit(False)
                atom.SetNumExplicitHs(0)
        return _pruned(mol, atoms)


def _pruned(mol: Chem.RWMol, atoms: set[int]) -> str | None:
    """Take off those of `atoms` that join nothing. Of water, methane is left."""
    near = {
        i: {a.GetIdx() for a in mol.GetAtomWithIdx(i).GetNeighbors()} for i in atoms
    }
    ends: set[int] = set()
    while new := {i for i in atoms - ends if len(near[i] - ends) < 2}:
        ends |= new
    if len(ends) == mol.GetNumAtoms():
        return "C"
    for atom in sorted(ends, reverse=True):
        mol.RemoveAtom(atom)
    with rdBase.BlockLogs():
        is_impossible = Chem.SanitizeMol(mol, catchErrors=True)
    return None if is_impossible else Chem.MolToSmiles(mol, isomericSmiles=False)
