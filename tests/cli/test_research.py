from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest

from skqspr.validation import system_groups

FIT = "fit t.csv --folds 2 -o m.joblib"


@pytest.fixture
def alloys(run):
    rng = np.random.default_rng(0)
    metals = "Ti V Cr Mn Co Ni Cu Zr Nb Mo Hf Ta".split()  # noqa: SIM905
    table = pd.DataFrame({"metal": np.repeat(metals, 5), "n": rng.integers(10, 90, 60)})
    table["formula"] = [f"{m}{n}Fe{100 - n}" for m, n in table.to_numpy()]
    table["way"] = rng.choice(["As cast", "as  cast", "rolled"], 60)
    table["T"] = np.where(rng.random(60) < 0.2, np.nan, 25)
    table["paper"], table["w"] = np.arange(60) // 3, 1
    table["y"] = 100 * (table["way"] == "rolled") + table["n"] / 10
    table["phase"] = np.where(table["n"] > 50, rng.choice(["bcc", "BCC "], 60), "fcc")
    table.to_csv("t.csv", index=False)
    return table


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--target y --features way", "--categories"),
        ("--target y --features T", "--allow-gaps"),
        ("--target phase", "--classify"),
        ("--target y --groups scaffold", "for formula, system"),
        ("--target y --weights T", "'T' is empty"),
        ("--target y --max 50", "outside bounds"),
        ("--target y --column formula --column way", "Cannot read"),
    ],
)
def test_nothing_is_guessed(run, alloys, options, cause):
    result = run(f"{FIT} {options}")
    assert (result.status, cause in result.err) == (2, True)


def test_conditions_papers_and_a_test_set(run, alloys):
    alloys[::6].to_csv("test.csv", index=False)
    options = "--features T --categories way --allow-gaps --groups paper --weights w"
    done = run(f"{FIT} --target y {options} --test test.csv")
    assert done.status == 0
    header, errors = done.out.splitlines()[1:3]
    assert header.strip().split("  ") == [
        "new compounds",
        "new paper",
        "test set",
        "predicting the mean",
    ]
    assert float(errors.split()[-3]) < 0.2 * float(errors.split()[-1])
    model = joblib.load("m.joblib")
    for together in "paper", "formula":
        assert (pd.Series(model.folds_).groupby(alloys[together]).nunique() == 1).all()
    Path("new.csv").write_text("formula,T,way\nTiFe,,ROLLED\nTiFe,25,forged\n")
    known, unseen = run("predict -i new.csv --model m.joblib").rows
    assert float(known["prediction"]) == pytest.approx(105, abs=15)
    assert "'forged' in column 'way' is unseen" in unseen["reason"]


def test_unfamiliar_families_are_scored_too(run, alloys):
    alloys.assign(y=np.random.default_rng(0).normal(size=12).repeat(5)).to_csv("t.csv")
    header, errors = run(f"{FIT} --target y").out.splitlines()[1:3]
    assert "new compounds  new system" in header
    compounds, systems, _ = map(float, errors.split()[-3:])
    assert systems > 1.5 * compounds
    run(f"{FIT} --target y --groups system")
    assert (joblib.load("m.joblib").groups_ == system_groups(alloys["formula"])).all()


def test_two_columns_of_structures(run):
    solutes = ["C" * n + "O" for n in range(1, 16)]
    table = pd.DataFrame({"smiles": solutes * 2, "solvent": ["O"] * 15 + ["CC#N"] * 15})
    table.assign(y=range(30)).to_csv("t.csv", index=False)
    assert run(f"{FIT} --target y --column smiles --column solvent").status == 0
    (row,) = run("predict -i - --model m.joblib", "Solvent,SMILES\nClCCl,CCO\n").rows
    assert "in column 'solvent', Cl is unseen" in row["reason"]


def test_classes(run, alloys):
    done = run(f"{FIT} --target phase --classify --report r.html")
    assert "Brier score" in done.out
    assert len(joblib.load("m.joblib").classes_) == 2
    rich, bad = run("predict Ti85Fe15 ti --model m.joblib").rows
    assert rich["prediction"].lower() == rich["candidates"].lower()[:3] == "bcc"
    assert (bad["prediction"], bad["candidates"]) == ("", "")


def test_a_spreadsheets_word_for_a_gap_is_no_class_category_or_group(run, alloys):
    alloys = alloys.astype(object)
    alloys.loc[:2, "phase"], alloys.loc[5, ["way", "paper"]] = "N/A", "NA"
    alloys.to_csv("t.csv", index=False)
    fit = f"{FIT} --target phase --classify"
    assert "3 of 60 rows have an empty target" in run(fit).err
    assert len(joblib.load("m.joblib").classes_) == 2
    assert "line 7: Column 'way' is empty" in run(f"{fit} --categories way").err
    assert "line 7: Column 'paper' is empty" in run(f"{fit} --groups paper").err


def test_numbers_are_not_taken_for_classes(run, alloys):
    result = run(f"{FIT} --target y --classify")
    assert (result.status, "leave out --classify" in result.err) == (2, True)


def test_the_test_set_is_checked(run, alloys):
    new = pd.DataFrame(
        {"formula": [f"Ti{n}Fe200" for n in range(201, 211)], "y": range(10)}
    )
    new.loc[2, "y"], new.loc[3, "formula"] = 1e9, alloys["formula"][0]
    new.to_csv("new.csv", index=False)
    done = run(f"{FIT} --target y --test new.csv")
    assert "line 4: The target 1e+09 is far" in done.err
    assert "Test set of 9 rows" in done.out
    assert "1 of its rows repeat compounds" in done.out
    Path("new.csv").write_text("SMILES,y\nCO,1\nCN,2\n")
    assert "No column is headed formula" in run(f"{FIT} --target y --test new.csv").err


def test_rows_of_no_weight_are_not_scored(run, alloys):
    alloys["w"] = (alloys.index % 4 > 0) * 1
    alloys.assign(y=alloys["n"].where(alloys["w"] > 0, 400)).to_csv("t.csv")
    errors = run(f"{FIT} --target y --weights w").out.splitlines()[2]
    assert max(map(float, errors.split()[-3:])) < 30


def test_a_condition_may_be_headed_like_the_structures(run, alloys):
    alloys.rename(columns={"formula": "alloy", "way": "formula"}).to_csv("t.csv")
    options = "--column alloy --kind formula --categories formula"
    assert run(f"{FIT} --target y {options}").status == 0
    (row,) = run("predict -i - --model m.joblib", "formula,alloy\nrolled,TiFe\n").rows
    assert float(row["prediction"]) == pytest.approx(105, abs=15)
