"""SD files and .smi files as tables with a column of SMILES."""

import re
from collections import Counter

from rdkit import Chem, rdBase

from skqspr import chem
from skqspr._errors import quote
from skqspr._headings import fold, holds_names

from ._delimited import read_delimited
from ._header import Wanted, as_header, is_structure
from ._layout import arrange
from ._numbers import is_number
from ._table import Line, Table, TableError, check_shape

_LINE_BREAK = re.compile("\r\n?|\n")
_END_OF_ATOMS = re.compile(r"(?m)^M  END.*$")
# Blank lines before the three that stand above the counts of atoms and bonds.
_EXTRA_BLANK_LINES = re.compile(r"\A\n+(?=(?:.*\n){3}.*V[23]000)")
# A field's header has a <name>, or else follows a blank line: ">300" is a value.
_FIELD = re.compile(r"(?m)^>[^<\n]*<(.*)>.*$|(?:(?<=\A\n)|(?<=\n\n))>(?: (.*))?$")
_UNNAMED = "unnamed field"
# A SMILES string, with the block of extensions that may follow it.
_SMILES = re.compile(r" *(\S*(?: \|[^|]*\|)?)\s*(.*)")
_SMILES_HEADING = Wanted(["smiles"])


def _structure(atoms: str, rest: str) -> tuple[str, str]:
    """Return a record's SMILES, or else why there is none."""
    if _END_OF_ATOMS.search(rest):
        return "", "This record holds several molecules; a line of $$$$ is missing."
    mol = Chem.MolFromMolBlock(f"{atoms}M  END\n", sanitize=False)
    if mol is None:
        return "", "Cannot read this record's atoms and bonds."
    try:
        return Chem.MolToSmiles(Chem.RemoveHs(chem.read_molecule(mol))), ""
    except chem.MoleculeError as error:
        return "", str(error)


def _fields(text: str) -> dict[str, str]:
    """Return all the text after the atoms, by field. RDKit stops at an odd field."""
    stray, *parts = _FIELD.split(text)
    if stray.strip():
        parts = [None, None, stray, *parts]
    fields, seen = {}, Counter[str]()
    for name, label, value in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        name = name or (label or "").strip() or _UNNAMED
        seen[name] += 1
        fields[f"{name} ({seen[name]})" if seen[name] > 1 else name] = value.strip("\n")
    return fields


def read_sdf(text: str) -> Table:
    """Give each record a row, broken ones too: its title, SMILES and data fields."""
    blocks = re.split(r"(?m)^\$\$\$\$.*\n?", _LINE_BREAK.sub("\n", text))
    blocks = [_EXTRA_BLANK_LINES.sub("", block) for block in blocks if block.strip()]
    if not blocks:
        raise TableError("The input is empty.")
    titles, structures, records = [], [], []
    with rdBase.BlockLogs():
        for block in blocks:
            atoms, *rest = _END_OF_ATOMS.split(block, 1)
            titles.append(block.partition("\n")[0])
            structures.append(_structure(atoms, "".join(rest)))
            after = rest[0] if rest else "".join(block.partition("\n>")[1:])
            records.append(_fields(after))
    fields = list(dict.fromkeys(name for record in records for name in record))
    check_shape(len(records), len(fields) + 2)
    taken = set(map(fold, fields))
    own = [f"record_{n}" if n in taken else n for n in ("name", "smiles")]
    columns = [[record.get(name, "") for record in records] for name in fields]
    return Table(
        [*own, *fields],
        [titles, [smiles for smiles, _ in structures], *columns],
        range(1, len(blocks) + 1),
        "record",
        structure=1,
        unreadable={row: why for row, (_, why) in enumerate(structures) if why},
    )


def _split(line: str, header: list[str]) -> list[str] | None:
    """Return a line's cells, or None if spaces leave in doubt which is which."""
    smiles, rest = _SMILES.findall(line.rstrip())[0]
    if len(header) <= 2:
        return [smiles, rest]
    values = rest.split("\t" if "\t" in rest else None)
    if len(values) >= len(header) and holds_names(header[-1]):
        values = rest.split(None, len(header) - 2)
    is_short = len(values) < len(header) - 1 and "\t" not in rest
    if len(values) >= len(header) or (is_short and any(map(is_number, values))):
        return None
    return [smiles, *values]


def read_smi(text: str, wanted: Wanted) -> Table:
    """Read lines of a SMILES string and a name, or of the columns of a header.

    `SmilesMolSupplier` would lose the text of a bad line and cut names at a space,
    so lines are split here, and RDKit reads the SMILES later.
    """
    every = dict(enumerate(_LINE_BREAK.split(text), 1))
    comments = {n: line for n, line in every.items() if line.startswith("#")}
    texts = {n: line for n, line in every.items() if line.strip() and n not in comments}
    if not texts:
        raise TableError("The input is empty.")
    number, first = next(iter(texts.items()))
    cells = re.split("[\t,;]", first.replace('"', ""))
    is_headed = as_header(cells, _SMILES_HEADING) and not is_structure(
        cells[0], "smiles"
    )
    if is_headed and len(cells) > 1:
        table = read_delimited("\n".join(texts.get(n, "") for n in every), wanted)
    else:
        header = Line(0, ["smiles", "name"])
        if as_header(first.split()[:1], _SMILES_HEADING):
            header = Line(number, texts.pop(number).split())
        split = {n: _split(line, header.cells) for n, line in texts.items()}
        lines = [Line(n, cells or [texts[n]]) for n, cells in split.items()]
        table = arrange([header, *lines], _SMILES_HEADING, "line")
        table.structure = 0
        table.unreadable = {
            row: f"{quote(texts[n])} does not have one value for each of the "
            f"{len(header.cells)} headings. Separate the columns with tabs."
            for row, n in enumerate(table.places)
            if split.get(n, []) is None
        }
    table.skipped |= {n: f"a comment: {quote(line)}" for n, line in comments.items()}
    return table
