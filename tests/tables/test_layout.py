import re
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skqspr.tables import TableError, read_cells, read_numbers


def structures(table):
    return table.columns[table.find_structures()[0]]


@pytest.mark.parametrize(
    ("text", "skipped"),
    [
        ("\tformula\n0\tKI\n", []),
        ("Formula\n\nformula\nKI\n", [3]),
        ("Formula, mp\na,formula,b\n1,KI,2\n", [1]),
        ("Formula\nNo,formula\n1,KI\n", [1]),
        ("Salts by formula\nDate,2020\nBy,Smith\nname,formula\na,KI\n", [1, 2, 3]),
        ("Salts by formula\ncomposition\nKI\n", [1]),
        ("Sorted by,formula\nformula,mp\nKI,681\n", [1]),
        ("name,formula\nsalt,KI,,\n", []),
        ("name,formula,kind\nsalt,KI,formula\n", []),
        ("formula,mp,sigma\nUnits,K,10⁻³ S/cm\nKI,954,2\n", [2]),
        ("| formula | mp |\n|---|--:|\n|KI| 681 |\n", [2]),
        ("formula,mp\n# checked twice\nKI,681\nSource: CRC\n", [2, 4]),
        ("formula,mp\nKI,681\n\nValues at room temperature\na) by Smith\n", [4, 5]),
        ("name,formula\nsalt,KI\n\nAll were dried.\n", [4]),
        ("formula,mp\nKI,681\nMean,681\n\n* KI was dried first\n", [3, 5]),
    ],
)
def test_what_is_no_data_is_skipped_and_named(text, skipped, read):
    table = read(text)
    assert (structures(table), sorted(table.skipped)) == (["KI"], skipped)


@pytest.mark.parametrize(
    "text",
    [
        "name,formula,mp\nkaolin,,\nsalt,KI,681\n",
        "cas,formula\n1332-58-7,\n7681-11-0,KI\n",
        "No,formula\nA7,-\n8,KI\n",
        "name,formula\nsalt,KI\nTotal,\n",
        "formula,mp\nKI,681\n\n,dec.\n",
        "Molecular formula,mp,note\nCO,-205,formula\nnacl,801,NaCl\n",
        "formula,mp\n,dec.\nKI,681\n",
        "formula,note\nKI,\n\n,measured in dry air\n",
        "formula,name\n,kaolin\nKI,17-a\n",
        "formula,mp\n,>300\nKI,681\n",
        "formula,mp\nKI,681\n\nnacl,801\n",
        "formula,mp\nKI,681\n\nsodium chloride\n",
        "formula,mp\nKI,681\n\nNaCl from a jar\n",
        "formula,mp\nKI,681\n\nsome table salt, 801\n",
        "formula,mp\nKI,681\n* KBr,734\n",
        "formula,mp\nKI,681\nunknown composition,5\n",
        "formula,kind,mp\nnacl,formula,801\nKI,formula,681\n",
        "name,formula\nsalt,KI\n\nSodium lauryl ether sulfate,\n",
        "name,formula\nsalt,KI\nTotal,NaCl\n",
        "smiles\nCCO\n\n*CC(*)Br\n*CC(*\n*CCO a polymer\n",
    ],
)
def test_faulty_rows_stay_rows(text, read):
    table = read(text)
    assert (len(table), table.skipped) == (len(re.findall(".+", text)) - 1, {})


def test_joined_files_may_repeat_all_that_is_above_their_rows(read):
    file = "Salts\nformula,mp\n,K\n" + "KI,954\n" * 5
    assert read(file * 2 + "formula,mp\n,°C\n").columns[1] == ["954"] * 10 + ["°C"]


def test_a_heading_is_found_however_its_digits_are_set(read):
    table = read("Formula¹,d (g/cm³)\nKI,3.1\n")
    assert (table.find_structures(), table.find("D (g/cm3)")) == ((0, "formula"), 1)


def test_a_second_block_adds_its_rows_and_columns(read):
    table = read("formula,mp\nKI,681\n\nTable 2\nformula,mp,note\nKBr,734,new\n")
    assert table.header == ["formula", "mp", "note"]
    assert table.columns == [["KI", "KBr"], ["681", "734"], ["", "new"]]
    assert (table.places, sorted(table.skipped)) == ([2, 6], [4, 5])


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("formula,mp\nKI,681\n\nformula,bp\nKI,1323\n", (4, 1)),
        ("formula,mp\nKI,681\nmp,formula\n734,KBr\n", (3, 1)),
        ("formula,mp\nCO,-205\nCanonical_SMILES,mp\nCO,-98\n", (3, 1)),
        ("formula,mp\n" + "KI,681\n" * 200 + "SMILES,mp\nCO,-98\n", (202, 1)),
        ("*CC(*)Br,284\nsmiles,Tg\n*CC*,195\n", (1, 2)),
        ("KBr,734\nformula,mp\nKI,681\n", (1, 2)),
        ("salt,x\nKBr,1\nKCl,2\nid,formula\n1,KI\n", (3, 4)),
        ("name,formula\nkaolin,\nid,name,formula\n1,salt,KI\n", (2, 3)),
    ],
    ids=range(8),
)
def test_rival_headers_are_an_error_that_names_both_lines(text, lines, read):
    with pytest.raises(TableError, match=r"Line {} .* line {} ".format(*lines)):
        read(text)


@pytest.mark.parametrize(
    "text",
    [
        "name,mp\nbenzene,5\n\nname,mp,note\ntoluene,-95,new\n",
        "name,mp\nbenzene,5\nname,bp\ntoluene,111\n",
        "71-43-2,5\nCAS,mp\n108-88-3,-95\n",
    ],
)
def test_an_inventory_of_identifiers_loses_no_block(text, read):
    with pytest.raises(TableError, match="one header, above all its rows"):
        read(text, identifiers=True)


@pytest.mark.parametrize(
    "text",
    [
        "formula,mp,,bp,\n,exp,calc,exp,calc\nKI,1,2,3,4\n",
        ",mp,,bp,\nformula,exp,calc,exp,calc\nKI,1,2,3,4\n",
    ],
)
def test_a_header_of_two_lines(text, read):
    assert read(text).header == ["formula", "mp exp", "mp calc", "bp exp", "bp calc"]


@pytest.mark.parametrize(
    ("header", "found"),
    [
        ("name,Molecular Formula", (1, "formula")),
        ("MolecularFormula,Formula weight", (0, "formula")),
        ("formula_id,pretty_formula", (1, "formula")),
        ("x,composition", (1, "formula")),
        ("Composition (at%),x", (0, "formula")),
        ("InChI,Canonical_SMILES", (1, "smiles")),
        ("InChIKey,Standard InChI", (1, "smiles")),
        ("Chemical formula,SMILES", (1, "smiles")),
        ("solvent_smiles,smiles", (1, "smiles")),
    ],
)
def test_longer_headings(header, found, read):
    table = read(f"A title\n{header}\nCO,CO\n")
    assert table.find_structures() == found
    assert table.find_structures(table.header[found[0]]) == found


def test_a_heading_in_weight_percent_is_not_read_as_atoms(read):
    name = "Composition (wt%)"
    with pytest.raises(TableError, match="by weight"):
        read(f"{name}\nFe80Ni20\n").find_structures(name, "formula")
    assert read(f"{name}\nFe80Ni20 wt%\n").find_structures(name, "formula")[0] == 0


@pytest.mark.parametrize(
    ("text", "kind", "header"),
    [
        ("NaCl\n(Mg,Fe)O\nKBr\n", "formula", ["formula"]),
        ("a;NaCl;801,5\nb;KBr;734\nc;KI;681\n", "formula", ["column 1", "formula"]),
        ("CCO\t1\nCO\t2\nC\t3\n", "smiles", ["smiles", "column 2"]),
    ],
)
def test_no_header(text, kind, header, read):
    table = read(text, kind=kind)
    assert (table.header[:2], table.places) == (header, [1, 2, 3])


def test_a_heading_that_spells_an_element_is_a_heading(read):
    assert read("name,Tc\nMgB2,39\nNb,9\n", kind="formula").header == ["name", "Tc"]


CELLS = st.sampled_from(
    [
        *("", "", " ", "-", "°C", "801", "2.852", "nacl", "a few plain words", "Total"),
        *("* see", "formula", "Formula", "SMILES", "Chemical formula", "mp", "name"),
        *("NaCl", "KBr", "CO", "NaCl"),
    ]
)
FILES = st.lists(st.lists(CELLS, max_size=4), max_size=8)


@settings(max_examples=300)
@given(FILES, st.sampled_from(",;\t"), st.sampled_from([None, "formula"]))
def test_every_line_is_the_header_a_row_or_named(read, rows, separator, kind):
    try:
        table = read("\n".join(map(separator.join, rows)), kind=kind)
    except TableError:
        return
    marks = f"[ {table.separator}]"
    typed = {n: re.sub(marks, "", separator.join(r)) for n, r in enumerate(rows, 1)}
    filled = {n: text for n, text in typed.items() if text.strip()}
    places = [*table.places, *table.skipped]
    assert len(set(places)) == len(places)
    assert len(filled.keys() - places) <= 1
    for number, *cells in zip(table.places, *table.columns, strict=True):
        assert re.sub(marks, "", "".join(cells)) == filled[number]
    for number in table.skipped:
        assert re.search(rf"\b{number}\b", table.list_skipped())


@settings(max_examples=200)
@given(
    st.lists(st.sampled_from([*',;\t|"\n\r \x1fa1.*', "formula", "KI"])).map("".join)
)
def test_any_text_gives_a_table_or_our_error(read, text):
    with suppress(TableError):
        table = read(text)
        assert len(read_numbers(table, table.find_structures()[0])[0]) == len(table)
        assert all(len(cells) == len(table) for cells in table.columns)


@pytest.mark.parametrize(
    ("name", "rows", "skipped"),
    [
        ("cases/files/two_blocks.csv", 80, [63]),
        ("cases/files/two_blocks.xlsx", 5, [6]),
        ("cases/files/sidenote.xlsx", 4, []),
        ("cases/files/footnote.csv", 2, [5]),
        ("cases/files/units.csv", 2, [2]),
        ("cases/files/inventory.csv", 41, []),
        ("cases/files/far_formatting.xlsx", 2000, []),
        ("published/lithium_conductors.csv", 820, []),
        ("published/minerals.csv", 3711, []),
        ("published/mpea.csv", 1545, []),
        ("published/thermoelectrics.xlsx", 5205, []),
    ],
)
def test_real_files(shared, name, rows, skipped):
    table = read_cells(shared / name)
    assert (len(table), list(table.skipped)) == (rows, skipped)
