"""A structure as a page shows it: its identifiers, and a drawing."""

import re
from functools import lru_cache
from typing import Any, NamedTuple

from markupsafe import Markup, escape

from skqspr import chem
from skqspr._inputs import read_structures

# More atoms than this cannot be made out, and take long to lay out and to number.
_MOST_ATOMS = 200
# Each of RDKit's lines repeats a class and a style that the page's sheet can give.
_REPEATED = re.compile(
    r" class='[^']*'|fill:none;|fill-rule:evenodd;|stroke-width:[\d.]+px;|"
    r"stroke-line\w+:\w+;|(?:stroke|fill)-opacity:1;?|font-(?:style|weight):normal;"
)


class Identity(NamedTuple):
    """A structure as the model was given it, and as it was read."""

    kind: str
    text: str
    hill: str
    molar_mass: float
    smiles: str = ""
    inchi: str = ""
    inchi_key: str = ""


def _molecule(text: str) -> Any:
    from skqspr.chem._polymers import read_molecule_or_polymer

    return read_molecule_or_polymer(text, graph_only=False)[0]


def identity(kind: str, cell: Any) -> Identity:
    """Describe one readable structure."""
    column = read_structures([cell], kind)
    counts, text = next(chem.as_mappings(column.counts)), chem.as_text(cell)
    found = Identity(kind, text, chem.hill_formula(counts), chem.molar_mass(counts))
    if kind == "formula":
        return found
    from rdkit import Chem, rdBase

    mol = _molecule(text)
    with rdBase.BlockLogs():
        inchi = Chem.MolToInchi(mol) if mol.GetNumAtoms() <= _MOST_ATOMS else ""
        key = inchi and Chem.InchiToInchiKey(inchi)
    return found._replace(smiles=Chem.MolToSmiles(mol), inchi=inchi, inchi_key=key)


def subscripted(formula: str) -> Markup:
    """Lower the counts of a formula. The rest is escaped."""
    parts = re.split(r"(?<=[A-Za-z)\]])(\d+(?:\.\d+(?![\d.]*H2O))?)", formula)
    shown = [
        Markup("<sub>%s</sub>") % p if i % 2 else escape(p) for i, p in enumerate(parts)
    ]
    return Markup("").join(shown)


@lru_cache(maxsize=2048)
def drawing(kind: str, text: str, width: int, height: int) -> Markup:
    """Return a molecule as inline SVG, or a formula with its subscripts."""
    if kind == "formula":
        return Markup('<span class="formula">%s</span>') % subscripted(text)
    from rdkit import Chem
    from rdkit.Chem.Draw import rdMolDraw2D

    # Through its plain SMILES, so that no label or name of the user's is drawn.
    smiles = Chem.MolToSmiles(mol := _molecule(text))
    if mol.GetNumAtoms() > _MOST_ATOMS or not (plain := Chem.MolFromSmiles(smiles)):
        return Markup("<code>%s</code>") % smiles[:_MOST_ATOMS]
    canvas = rdMolDraw2D.MolDraw2DSVG(width, height, noFreetype=True)
    options = canvas.drawOptions()
    options.clearBackground, options.fixedBondLength = False, height / 4
    options.updateAtomPalette({9: (0, 0.5, 0.5), 16: (0.6, 0.5, 0), 17: (0, 0.5, 0)})
    rdMolDraw2D.PrepareAndDrawMolecule(canvas, plain)
    canvas.FinishDrawing()
    strokes = _REPEATED.sub("", canvas.GetDrawingText().partition("HEADER -->")[2])
    start = Markup(
        '<svg class="drawing" role="img" aria-label="{0}" viewBox="0 0 {1} {2}" '
        'style="width: {3:.1f}rem">'
    )
    return start.format(smiles, width, height, width / 15) + Markup(strokes)
