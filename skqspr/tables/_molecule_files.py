"""SD files and .smi files as tables with a column of SMILES."""

import re
from collections import Counter

from rdkit import Chem, rdBase

from skqspr import chem

from ._table import Table, TableError, assemble, fold

_NO_ATOMS = "\n\n\n  0  0  0  0  0  0  0  0  0  0999 V2000\nM  END"
# A SMILES string, with the block of extensions that may follow it.
_SMILES = re.compile(r" *(\S*(?: \|[^|]*\|)?)\s*(.*)")


def _read_record(text: str) -> Chem.Mol | None:
    seen: Counter[str] = Counter()

    def number_repeats(field: re.Match[str]) -> str:  # RDKit would keep only the last.
        seen[field[1]] += 1
        return field[0] + (f" ({seen[field[1]]})" if seen[field[1]] > 1 else "")

    text = re.sub(r"(?m)^>[^<\n]*<([^>\n]*)", number_repeats, text)
    supplier = Chem.SDMolSupplier()
    supplier.SetData(f"{text}\n\n$$$$\n", sanitize=False)
    return next(supplier, None)


def _structure(mol: Chem.Mol | None) -> tuple[str, str]:
    """Return the SMILES, or else why there is none."""
    if mol is None:
        return "", "Cannot read this record's atoms and bonds."
    try:
        return Chem.MolToSmiles(Chem.RemoveHs(chem.read_molecule(mol))), ""
    except chem.MoleculeError as error:
        return "", str(error)


def read_sdf(text: str) -> Table:
    """Give each record a row, broken ones too: its title, SMILES and data fields."""
    blocks = re.split(r"(?m)^\$\$\$\$.*\n?", text.replace("\r\n", "\n"))
    blocks = [block.rstrip("\n") for block in blocks if block.strip()]
    if not blocks:
        raise TableError("The input is empty.")
    titles, structures, records = [], [], []
    with rdBase.BlockLogs():
        for block in blocks:
            mol = _read_record(block)
            titles.append(block.partition("\n")[0])
            structures.append(_structure(mol))
            if mol is None:  # Its fields can still be read, under an empty molecule.
                mol = _read_record(_NO_ATOMS + block.partition("M  END")[2])
            records.append(
                {n: mol.GetProp(n) for n in mol.GetPropNames()}
                if mol is not None
                else {}
            )
    fields = list(dict.fromkeys(name for record in records for name in record))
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


def read_smi(text: str) -> Table:
    """Read lines of a SMILES string and a name, or of the columns of a header.

    `SmilesMolSupplier` would lose the text of a bad line and cut names at a space,
    so lines are split here, and RDKit reads the SMILES later.
    """
    lines = [
        (number, line)
        for number, line in enumerate(re.split("\r\n?|\n", text), 1)
        if line.strip() and not line.startswith("#")
    ]
    if not lines:
        raise TableError("The input is empty.")
    header, has_tabs = ["smiles", "name"], False
    if fold(lines[0][1].split()[0]) == "smiles":
        first = lines.pop(0)[1]
        has_tabs = "\t" in first
        header = first.split("\t" if has_tabs else None)

    def cells(line: str) -> list[str]:
        if has_tabs:
            return line.split("\t")
        smiles, rest = _SMILES.findall(line.rstrip())[0]
        return [smiles, *rest.split(None, len(header) - 2)]

    return assemble([(0, header), *((n, cells(line)) for n, line in lines)], "line")
