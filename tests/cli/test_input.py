import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import joblib
import pytest
from openpyxl import Workbook, load_workbook
from rdkit import Chem
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline

from skqspr import ElementCountTransformer

COMMAND = [sys.executable, "-m", "skqspr"]
COUNT = "describe -d element-count -i"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"formula\n", "no rows"),
        (b"name,mp\nNaCl,801\n", "columns are 'name', 'mp'"),
        (b"formula,SMILES\nCO,CO\n", "'formula', 'SMILES'"),
        (b'formula\tnote\nNaCl\t"\nKCl\t"\n', "ditto"),
        (b"name,formula\n1,2-diol,H2\n", "Line 2 has 3 cells"),
        (b'name,formula\n"open,H2\nb,O2\n', "Line 2 has a double quote"),
        ("formula\nCuSO4·5H2O\n".encode("cp1252"), "--encoding"),
        ("formula\nNaCl\n".encode("utf-16"), "--encoding"),
        ("formula\nNaCl\n".encode("utf-16-le"), "--encoding"),
    ],
)
def test_rejections_name_the_cause(run, content, cause):
    result = run("describe -i -", content)
    assert (result.status, result.out) == (2, "")
    assert cause in result.err


def test_encoding_column_and_kind(run):
    content = "salt\nCuSO4·5H2O\n".encode("cp1252")
    line = "describe -i - --encoding cp1252 --column SALT -d element-count"
    assert "--kind" in run(line, content).err
    assert run(f"{line} --kind formula", content).rows[0]["O"] == "9.0"


def test_sdf_keeps_broken_records(run):
    ethanol = Chem.MolToMolBlock(Chem.AddHs(Chem.MolFromSmiles("CCO")))
    five_bonds = Chem.MolToMolBlock(
        Chem.MolFromSmiles("C(C)(C)(C)(C)C", sanitize=False)
    )
    blocks = [
        "ethanol" + ethanol,
        five_bonds,
        ethanol.replace(" C ", " ? ")[:90] + "\nM  END\n",
    ]
    text = "".join(f"{b}>  <id>\n00{i}\n\n$$$$\n" for i, b in enumerate(blocks))
    Path("t.sdf").write_text(text, newline="\r\n")
    result = run("describe -i t.sdf -d mmci")
    assert [(r["name"], r["smiles"], r["id"]) for r in result.rows] == [
        ("ethanol", "CCO", "000"),
        ("", "", "001"),
        ("", "", "002"),
    ]
    assert "valence" in result.rows[1]["error"]
    assert "record 3: Cannot read this record's atoms" in result.err


@pytest.mark.parametrize("header", ["", "SMILES Name\n", "smiles\tname\n"])
def test_smi(run, header):
    Path("t.smi").write_text(f"{header}# note\nCCO\tethyl alcohol\n\nC(\t007\nO\n")
    rows = [list(row.values())[:2] for row in run("describe -i t.smi -d mmci").rows]
    assert rows == [["CCO", "ethyl alcohol"], ["C(", "007"], ["O", ""]]


def test_a_doubtful_smi_line_is_that_rows_error(run):
    Path("t.smi").write_text(
        "SMILES name mp\nCC(=O)O acetic acid 17\nCCO ethanol -114\n"
    )
    result = run("describe -i t.smi -d mmci")
    assert result.status == 1
    assert [row["mp"] for row in result.rows] == ["", "-114"]
    assert "one value for each" in result.rows[0]["error"]
    assert "line 2: 'CC(=O)O acetic acid 17'" in run("fit t.smi --target mp").err


def test_skipped_lines_are_named_once_and_are_no_failure(run):
    result = run(f"{COUNT} -", "Salts\nformula,mp\n,°C\nNaCl,801\n\n* from CRC, 2016\n")
    assert (result.status, [row["formula"] for row in result.rows]) == (0, ["NaCl"])
    assert result.err.splitlines() == [
        "Skipped line 1, a title: 'Salts'",
        "Skipped line 3, units: '°C'",
        "Skipped line 6, a note: '* from CRC, 2016'",
    ]


def test_a_file_with_no_header_needs_its_kind(run):
    assert "no header needs --kind" in run(f"{COUNT} -", "NaCl\nKBr\n").err
    rows = run(f"{COUNT} - --kind formula", "NaCl\nKBr\n").rows
    assert [row["formula"] for row in rows] == ["NaCl", "KBr"]


def test_a_model_of_formulas_does_not_read_smiles_as_such(run):
    model = make_pipeline(ElementCountTransformer(), Ridge())
    joblib.dump(model.fit(["H2", "H4"], [2, 4]), "m.joblib")
    result = run("predict -i - --model m.joblib --column SMILES", "SMILES\nCCO\n")
    assert result.status == 2
    assert "pass --kind formula" in result.err


def test_sheets(run):
    book = Workbook()
    for title, formula in ("a", "KI"), ("more", "KBr"):
        book.create_sheet(title).append(["formula"])
        book[title].append([formula])
    book.save("t.xlsx")
    assert "--sheet among 'a', 'more'" in run(f"{COUNT} t.xlsx").err
    assert run(f"{COUNT} t.xlsx --sheet More").rows[0]["formula"] == "KBr"


def test_the_decimal_option_reaches_a_workbook(run):
    text = "formula;mp\nNaCl;801\nMgO;2,852\n"
    assert run("predict -i - --decimal . -o out.xlsx", text).status == 0
    assert load_workbook("out.xlsx").active["B3"].value == 2852


def test_fit_leaves_other_text_alone(run):
    Path("t.csv").write_text("formula,mp\nNaCl,801\n")
    Path("data").write_text("formula,bp\nNaCl,1465\n")
    assert "looks like a table" in run("fit t.csv --target mp -o data").err
    assert Path("data").read_text() == "formula,bp\nNaCl,1465\n"


@pytest.mark.parametrize(
    ("error", "sentence"),
    [(MemoryError, "not enough memory"), (KeyError, "failed unexpectedly (KeyError")],
)
def test_an_unexpected_failure_is_a_sentence(run, monkeypatch, error, sentence):
    def fail(*_):
        raise error

    monkeypatch.delenv("SKQSPR_TRACEBACK")
    monkeypatch.setattr("skqspr.cli._source.read_cells", fail)
    result = run(f"{COUNT} - -o out.csv", "formula\nKI\n")
    assert (result.status, list(Path().iterdir())) == (2, [])
    assert sentence in result.err


def test_help_on_a_narrow_console():
    env = os.environ | {"PYTHONIOENCODING": "cp932"}
    done = subprocess.run([*COMMAND, "--help"], env=env, capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_a_hangup_leaves_no_file(tmp_path):
    with subprocess.Popen(
        [*COMMAND, "describe", "-i", "-", "-o", tmp_path / "out.csv"],
        stdin=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_DFL),
    ) as process:
        while process.poll() is None and not list(tmp_path.iterdir()):
            time.sleep(0.02)
        time.sleep(0.1)
        process.send_signal(signal.SIGHUP)
        assert process.wait() == 129
    assert not list(tmp_path.iterdir())
