import hashlib
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import joblib
import pytest
from openpyxl import load_workbook
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline

from skqspr import ElementCountTransformer, load_pretrained
from skqspr.datasets import load_inorganic, load_solvents
from skqspr.tables._write import inert

COMMAND = [sys.executable, "-m", "skqspr"]


def test_help_and_version(run):
    for command in "", "predict", "fit", "describe":
        assert "Examples:" in run(f"{command} --help").out
    assert run("--version").out.startswith("skqspr, version 0.")


def test_predict_shows_what_the_library_gives(run):
    salt, hydrate, alloy = run("predict CuSO4 CuSO4·5H2O Ti6Al4V").rows
    expected = load_pretrained("melting_point").assess(["CuSO4"]).iloc[0]
    assert float(salt["melting_point_C"]) == round(expected["prediction"], 2)
    assert float(salt["melting_point_upper_C"]) == round(expected["upper"], 2)
    molar = 10 ** float(hydrate["solubility_log_mol_per_L"])
    assert float(hydrate["solubility_mg_per_L"]) == pytest.approx(
        249_680 * molar, rel=1e-3
    )
    assert alloy["composition"] == "Ti6 Al4 V1"
    assert salt["boiling_point_holds"] == "only if it boils"


def test_boiling_below_melting_is_flagged(run):
    formulas = load_inorganic("melting_point").data[:300]
    rows = run(["predict", *formulas]).rows
    flagged = [
        row["boiling_point_in_domain"] == "True"
        and float(row["boiling_point_C"]) < float(row["melting_point_C"])
        for row in rows
    ]
    assert ["sublime" in row["warning"] for row in rows] == flagged


def test_bad_rows_keep_their_place(run):
    deep, huge = "(" * 100_000 + "H" + ")" * 100_000, "C" * 10_000_000
    text = f"id,formula,error\n007,nacl,a\nNA,KBr,b\n50-00-0,,c\n,{deep},d\n,{huge},e\n"
    result = run("predict -i - -o out.tsv", text)
    assert result.status == 1
    assert "4 of 5 rows" in result.err
    assert "line 2: Cannot read 'nacl'" in result.err
    header, *rows = (
        line.split("\t") for line in Path("out.tsv").read_text("utf-8").splitlines()
    )
    assert [row[:3] for row in [header, *rows]] == [
        line.split(",") for line in text.split()
    ]
    assert header[-1] == "skqspr_error"
    assert [bool(row[-1]) for row in rows] == [True, False, True, True, True]


def test_formulas_stay_text(run):
    text = "=h,formula\n=1+1,NaCl\n#N/A,=cmd|x\n"
    assert [row["'=h"] for row in run("predict -i -", text).rows] == ["'=1+1", "#N/A"]
    run("predict -i - -o out.xlsx", text)
    cells = [cell for row in load_workbook("out.xlsx").active["A1:B3"] for cell in row]
    assert [cell.value for cell in cells] == text.replace(",", "\n").split()
    assert {cell.data_type for cell in cells} == {"s"}


def test_only_active_text_is_marked():
    safe = ["-5", "-1,5", "+3e-2", "-20 °C", "-", "a=b", "(-)-menthol", 3]
    active = ["=A1", " =A1", "@x", "+A1", "-2+3", "-cmd|x", "\tx"]
    assert list(map(inert, safe + active)) == safe + [f"'{cell}" for cell in active]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("predict", "either structures or a table"),
        ("predict -i t.csv -o t.csv", "overwrite"),
        ("predict -i t.csv -o link.csv", "overwrite"),
        ("predict -i t.csv -o missing/out.csv", "missing/out.csv"),
        ("predict -i t.csv -o out.pdf", ".csv, .tsv or .xlsx"),
        ("predict CCO CO", "--kind"),
        ("predict NaCl -p colour", "'melting_point'"),
        ("predict NaCl -p density --model t.csv", "--properties"),
        ("predict NaCl --model t.csv", "Cannot open t.csv"),
        ("describe NaCl -d rdkit", "does not describe formula"),
        ("fit t.csv --target mp -o missing/m.joblib", "missing/m.joblib"),
        ("fit t.csv --target mp -o m --report m", "overwrite"),
        ("fit t.csv --target mp -o other.xlsx", "looks like a table"),
        ("fit t.csv --target mp --report other.CSV", "looks like a table"),
        ("fit t.csv --target bp -o m", "columns are 'formula', 'mp'"),
        ("fit t.csv --target mp --features MP -o m", "different columns"),
        ("fit t.csv --target mp --method equation -o m", "does not take a formula"),
        ("fit t.csv --target mp -o m", "Too few rows"),
    ],
)
def test_mistakes_leave_no_file(run, line, cause):
    Path("t.csv").write_text(text := "formula,mp,note\nNaCl,801,\x01\nKCl,770,\n")
    os.link("t.csv", "link.csv")
    result = run(line)
    assert result.status == 2
    assert cause in result.err
    assert {path.name: path.read_text() for path in Path().iterdir()} == {
        "t.csv": text,
        "link.csv": text,
    }


def test_fit_formulas_then_predict(run):
    table = load_inorganic("melting_point").frame[:45]
    text = table[["formula", "value"]].to_csv(index=False) + "KI,>300\nki,5\nKF,\n"
    line = "fit - --target Value -o m.joblib --folds 2 --unit °C"
    stopped = run(line, text)
    assert stopped.status == 2
    assert "line 47: '>300'" in stopped.err
    assert "line 48: Cannot read 'ki'" in stopped.err

    done = run(f"{line} --skip-bad", text)
    assert done.status == 0
    assert "1 of 48 rows have an empty target" in done.err
    assert "45 rows" in done.out
    assert "predicting the mean" in done.out
    (row,) = run("predict KI --model m.joblib").rows
    exact = joblib.load("m.joblib").predict(["KI"])[0]
    assert float(row["prediction"]) == float(f"{exact:.4g}")
    assert (row["endpoint"], row["unit"], row["level"]) == ("value", "°C", "0.9")
    checksum = hashlib.sha256(Path("m.joblib").read_bytes()).hexdigest()
    assert row["model"] == f"m.joblib (SHA-256 {checksum[:12]})"


def test_fit_an_equation_with_measured_columns(run):
    table = load_solvents("FP").frame[["smiles", "Tb", "FP"]]
    table.to_csv("t.csv", sep=";", decimal=",", index=False)
    options = "--features tb --method equation --terms 2 --report r.html"
    done = run(f"fit t.csv --target FP -o m.joblib {options}")
    assert "Tb" in done.out
    assert "choice repeated in each fold" in done.out
    assert "Williams" in Path("r.html").read_text("utf-8")

    result = run("predict -i - --model m.joblib", "TB,SMILES\n351,CCO\nhot,CCO\n,CCO\n")
    assert float(result.rows[0]["prediction"]) == pytest.approx(281, abs=15)
    assert [row["error"] for row in result.rows] == [
        "",
        "'hot' in column 'TB' is not a plain number.",
        "Column 'Tb' is empty.",
    ]
    assert "no column 'Tb'" in run("predict CCO --model m.joblib").err


def test_a_plain_pipeline_predicts_too(run):
    model = make_pipeline(ElementCountTransformer(), Ridge(1e-9))
    joblib.dump(model.fit(["H2", "H4"], [2, 4]), "m.joblib")
    good, bad = run("predict H3 h3 --model m.joblib").rows
    assert float(good["prediction"]) == pytest.approx(3)
    assert "Cannot read" in bad["error"]


@pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal")
def test_a_terminal_gets_a_table():
    reader, writer = os.openpty()
    subprocess.run(
        [*COMMAND, "predict", "NaCl", "H\x1b[2J"], stdout=writer, check=False
    )
    shown = os.read(reader, 10_000).decode()
    assert "read as ClNa" in shown
    assert "mg/L" in shown
    assert "\x1b[2J" not in shown


@pytest.mark.skipif(os.name != "posix", reason="needs signals")
def test_a_closed_pipe_and_ctrl_c_are_quiet(tmp_path):
    (tmp_path / "t.csv").write_text("formula\n" + "NaCl\n" * 300_000)
    line = [*COMMAND, "predict", "-i", "t.csv"]
    pipes = {"cwd": tmp_path, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(line, **pipes) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""

    # A test run in the background ignores the signal, and children would too.
    listen = lambda: signal.signal(signal.SIGINT, signal.default_int_handler)  # noqa: E731
    with subprocess.Popen(
        [*line, "-o", "o.csv"], preexec_fn=listen, **pipes
    ) as process:
        while process.poll() is None and len(list(tmp_path.iterdir())) < 2:
            time.sleep(0.02)
        time.sleep(0.1)
        process.send_signal(signal.SIGINT)
        assert b"Traceback" not in process.stderr.read()
    assert process.returncode == 130
    assert [path.name for path in tmp_path.iterdir()] == ["t.csv"]
