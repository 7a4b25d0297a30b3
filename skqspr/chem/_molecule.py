"""The one reader of SMILES, InChI and RDKit molecules."""

import re

from rdkit import Chem, rdBase

from skqspr._errors import quote

from ._molecule_text import MoleculeError, check_size, clean_text, syntax_problem

# Without these, a partial sanitization gives the atoms, hydrogens and bonds of the
# full one, and the same refusals, in half the time.
_NEEDS_FULL_PARSE = re.compile(r"[*~$<>]|\[(?!\d*(?:Cl|Br|[BCNOFPSIcnos])[^a-z])")
_VALENCES_ONLY = (
    Chem.SANITIZE_CLEANUP | Chem.SANITIZE_PROPERTIES | Chem.SANITIZE_KEKULIZE
)
_WILDCARD = Chem.MolFromSmarts("[#0]")
# Rare tautomers, each from the atom that holds the hydrogen to the one that should.
_RARE_TAUTOMERS = [
    Chem.MolFromSmarts(smarts)
    for smarts in (
        "[O,S;X2H1]-[#6]=,:[#7X2+0]",
        "[nH+0]:c=[NX2+0]",
        "[nH+0]:a:a:c=[NX2+0]",
    )
]
_MAIN_LAYERS = re.compile(r"/[^/]*(?:/c[^/]*)?(?:/h[^/]*)?")


def read_molecule(item: object, *, graph_only: bool = False) -> Chem.Mol:
    """Read a SMILES string, an InChI or an RDKit molecule, or say why not.

    Parameters
    ----------
    item : str or rdkit.Chem.Mol
        The molecule. A `Mol` is copied, never changed.
    graph_only : bool, default=False
        If true, aromaticity and stereochemistry may be left unperceived.

    Returns
    -------
    rdkit.Chem.Mol
        A valid molecule of 1 to 5,000 heavy atoms.

    Raises
    ------
    MoleculeError
        With the text and the reason. RDKit itself prints nothing.

    Examples
    --------
    >>> read_molecule("InChI=1S/C2H6O/c1-2-3/h3H,2H2,1H3").GetNumAtoms()
    3
    >>> read_molecule("C1CCCC")
    Traceback (most recent call last):
    skqspr...MoleculeError: Cannot read 'C1CCCC' as a molecule: ring 1 is never ...
    """
    try:
        with rdBase.BlockLogs():
            return _read(item, graph_only)
    except Chem.KekulizeException:
        reason = (
            "its aromatic ring cannot be given double bonds; a nitrogen like that of "
            "pyrrole is written [nH]"
        )
    except (MoleculeError, Chem.MolSanitizeException) as error:
        reason = str(error)[0].lower() + " ".join(str(error).split())[1:]
    except RuntimeError:
        reason = "RDKit cannot handle its valences or charges"
    shown = "this Mol" if isinstance(item, Chem.Mol) else quote(item)
    raise MoleculeError(f"Cannot read {shown} as a molecule: {reason}.")


def _read(item: object, graph_only: bool) -> Chem.Mol:
    if isinstance(item, str):
        text = clean_text(item)
        if text.startswith("InChI="):
            mol = _from_inchi(text)
        elif graph_only and not _NEEDS_FULL_PARSE.search(text):
            mol = _parse(text)
            Chem.SanitizeMol(mol, _VALENCES_ONLY)
            return mol
        else:
            mol = _from_smiles(text)
    elif isinstance(item, Chem.Mol):
        check_size(item.GetNumHeavyAtoms())
        mol = Chem.Mol(item)
        Chem.SanitizeMol(mol)
    else:
        raise MoleculeError("it is missing, or is not a SMILES, an InChI or a Mol")
    if mol.HasQuery() or mol.HasSubstructMatch(_WILDCARD):
        raise MoleculeError("it has a wildcard atom or bond, so it is not one molecule")
    if not mol.GetNumHeavyAtoms():
        raise MoleculeError("it has no atom other than hydrogen")
    return mol


def _parse(text: str) -> Chem.Mol:
    mol = Chem.MolFromSmiles(text, sanitize=False)
    if mol is None:
        raise MoleculeError(syntax_problem(text))
    return mol


def _from_smiles(text: str) -> Chem.Mol:
    mol = Chem.MolFromSmiles(text)
    if mol is None:
        Chem.SanitizeMol(_parse(text))  # Raises the reason that was only logged.
        raise MoleculeError("its valences are not possible")
    if "~" in text:
        raise MoleculeError("it has a bond of unknown order, written '~'")
    return mol


def _from_inchi(text: str) -> Chem.Mol:
    mol = Chem.MolFromInchi(text)
    if mol is None:
        raise MoleculeError("it is not an InChI from which RDKit can build a structure")
    # A truncated or mistyped InChI often gives some other molecule, with no error.
    rebuilt = Chem.MolToInchi(mol, options="-LargeMolecules")
    if _MAIN_LAYERS.findall(rebuilt)[:1] != _MAIN_LAYERS.findall(text)[:1]:
        raise MoleculeError("the layers of this InChI are incomplete or do not agree")
    return _usual_tautomer(mol) if "(H" in text and "/f" not in text else mol


def _usual_tautomer(mol: Chem.Mol) -> Chem.Mol:
    """Place mobile hydrogens as chemists do: the InChI library draws N=C-OH amides."""
    for pattern in _RARE_TAUTOMERS:
        while path := mol.GetSubstructMatch(pattern):
            moved = Chem.RWMol(mol)
            for end, inner, change, order in (
                (path[0], path[1], -1, Chem.BondType.DOUBLE),
                (path[-1], path[-2], 1, Chem.BondType.SINGLE),
            ):
                atom = moved.GetAtomWithIdx(end)
                atom.SetNumExplicitHs(atom.GetTotalNumHs() + change)
                atom.SetNoImplicit(True)
                bond = moved.GetBondBetweenAtoms(end, inner)
                if not bond.GetIsAromatic():
                    bond.SetBondType(order)
                    bond.SetStereo(Chem.BondStereo.STEREONONE)
            if Chem.SanitizeMol(moved, catchErrors=True):
                break
            mol = moved.GetMol()
    return mol
