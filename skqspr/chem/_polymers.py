"""A polymer's repeat unit as one short chain, the same however the unit was cut."""

from collections import Counter
from itertools import pairwise

from rdkit import Chem, rdBase

from skqspr._errors import quote

from ._molecule import read_molecule
from ._molecule_text import MoleculeError, clean_text

# A chain has about this many heavy atoms, and at least two units to show their joint.
_CHAIN_ATOMS, _FEWEST_UNITS = 40, 2
_MOST_UNIT_ATOMS = 1000
_ENTRY, _EXIT = "[*:1]", "[*:2]"


def read_molecule_or_polymer(
    item: object, graph_only: bool = True
) -> tuple[Chem.Mol, bool]:
    """Return a molecule or a polymer's chain, and whether it is the latter."""
    try:
        return read_molecule(item, graph_only=graph_only), False
    except MoleculeError:
        if (chain := read_polymer(item)) is None:
            raise
        return chain, True


def read_polymer(item: object) -> Chem.Mol | None:
    """Return a chain of the repeat unit between two `*`, with a carbon at each end.

    Returns None for anything else than a valid structure with two wildcard atoms.

    >>> cuts = "*CC(*)Cl", "*C(Cl)CC(Cl)C*"
    >>> len({Chem.MolToSmiles(read_polymer(unit)) for unit in cuts})
    1
    """
    with rdBase.BlockLogs():
        if isinstance(item, str) and item.count("*") == 2 and "~" not in item:
            mol = Chem.MolFromSmiles(clean_text(item))
        elif isinstance(item, Chem.Mol):
            return read_polymer(Chem.MolToSmiles(item))
        else:
            return None
        try:
            return mol and _chain(*_smallest_unit(mol))
        except (MoleculeError, Chem.MolSanitizeException) as error:
            reason = f"Cannot read {quote(item)} as a repeat unit: {error}."
            raise MoleculeError(reason) from None


def _links(mol: Chem.Mol) -> tuple[list[Chem.Mol], list[Chem.Mol]]:
    """Cut the backbone outside its rings. Return its links and the counter-ions."""
    stars = [atom for atom in mol.GetAtoms() if not atom.GetAtomicNum()]
    ends = {tuple(bond.GetBondType() for bond in star.GetBonds()) for star in stars}
    path = Chem.GetShortestPath(mol, *(star.GetIdx() for star in stars))
    if len(path) < 3 or len(ends) > 1 or len(ends.pop()) > 1:
        raise MoleculeError("its two * must end one chain, with one like bond each")
    if any(star.GetFormalCharge() or star.GetNumExplicitHs() for star in stars):
        raise MoleculeError("a * can have neither a charge nor hydrogen")
    if mol.GetNumAtoms() > _MOST_UNIT_ATOMS:
        raise MoleculeError(f"it has more than {_MOST_UNIT_ATOMS:,} heavy atoms")
    for atom in mol.GetAtoms():
        atom.SetAtomMapNum(0)
    cut = Chem.RWMol(mol)
    cut.GetAtomWithIdx(path[0]).SetAtomMapNum(1)
    cut.GetAtomWithIdx(path[-1]).SetAtomMapNum(2)
    firsts = [path[1]]
    for before, after in pairwise(path[1:-1]):
        if not (bond := mol.GetBondBetweenAtoms(before, after)).IsInRing():
            cut.RemoveBond(before, after)
            for atom, label in (before, 2), (after, 1):
                (star := Chem.Atom(0)).SetAtomMapNum(label)
                cut.AddBond(atom, cut.AddAtom(star), bond.GetBondType())
            firsts.append(after)
    owners: list[int] = []
    pieces = Chem.GetMolFrags(cut, asMols=True, frags=owners)
    places = [owners[atom] for atom in firsts]
    others = [piece for i, piece in enumerate(pieces) if i not in places]
    return [pieces[place] for place in places], others


def _text(piece: Chem.Mol, is_reversed: bool = False) -> str:
    piece = Chem.Mol(piece)
    for atom in piece.GetAtoms():
        atom.SetIsotope(0)
        if is_reversed and atom.GetAtomMapNum():
            atom.SetAtomMapNum(3 - atom.GetAtomMapNum())
    Chem.RemoveStereochemistry(piece)
    return Chem.MolToSmiles(Chem.RemoveHs(piece))


def _smallest_unit(mol: Chem.Mol) -> tuple[list[str], list[str], float]:
    """Return the links and counter-ions of the shortest period, and its heavy atoms."""
    links, others = _links(mol)
    onward = [_text(link) for link in links]
    backward = [_text(link, True) for link in links[::-1]]
    ions, n = Counter(map(_text, others)), len(links)
    copies = next(
        k
        for k in range(n, 0, -1)
        if onward == onward[: n // k] * k and not any(m % k for m in ions.values())
    )
    period = n // copies
    unit = min(
        (2 * way)[i : i + period] for way in (onward, backward) for i in range(period)
    )
    each = sorted(ion for ion, m in ions.items() for _ in range(m // copies))
    return unit, each, mol.GetNumHeavyAtoms() / copies


def _chain(unit: list[str], ions: list[str], n_atoms: float) -> Chem.Mol:
    n_units = max(round(_CHAIN_ATOMS / max(n_atoms, 1)), _FEWEST_UNITS)
    links = unit * n_units
    numbered = [
        link.replace(_EXIT, "<>")
        .replace(_ENTRY, f"[*:{i}]" if i else "C")
        .replace("<>", f"[*:{i + 1}]" if i + 1 < len(links) else "C")
        for i, link in enumerate(links)
    ]
    chain = Chem.molzip(Chem.MolFromSmiles(".".join(numbered + ions * n_units)))
    Chem.SanitizeMol(chain)
    return chain
