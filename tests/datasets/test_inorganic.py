import hashlib
import threading
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GroupKFold

from skqspr import ElectronConfigTransformer
from skqspr.datasets import _common, load_inorganic

# The rows of the rebuilt tables, and the varying bits that the paper reports.
SIZES = {
    "boiling_point": (534, 97),
    "melting_point": (1491, 105),
    "solubility": (1208, 93),
    "pyrolysis_point": (632, 93),
}


@pytest.mark.parametrize("endpoint", SIZES)
def test_reproduces_the_reference_tables(endpoint, shared):
    table = load_inorganic(endpoint, data_home=shared / "sources")
    expected = pd.read_csv(shared / f"inorganic/{endpoint}.csv", keep_default_na=False)
    ours = table.frame.sort_values("formula", ignore_index=True)
    pd.testing.assert_frame_equal(
        ours, expected.drop(columns="fold"), atol=1e-9, rtol=0
    )
    bits = np.ptp(ElectronConfigTransformer().transform(table.data), axis=0) > 0
    assert (len(ours), bits.sum()) == SIZES[endpoint]


def test_offline_table_is_shuffled_by_group():
    table = load_inorganic("melting_point")
    values = dict(zip(table.data, table.target, strict=True))
    assert (len(values), values["H2O"], values["W"]) == (1491, 0, 3414)
    assert (np.diff(table.groups) >= 0).all()
    assert table.groups.max() < len(values) - 1
    assert not table.data.is_monotonic_increasing
    assert "CRC Handbook" in table.DESCR


def test_unknown_endpoint_lists_the_known():
    with pytest.raises(ValueError, match=r"'pyrolysis_point'.*; got 'mp'"):
        load_inorganic("mp")


def made_up_line(mp, approx=False, bp=None):
    entry = '{{"decomposes": true, "value": {}, "approx": {}}}'.format
    return (
        '{"name": "made up", "cas": "1-1-1*", "solubility_aq": null, '
        f'"mp": {entry(mp, str(approx).lower())}, '
        f'"bp": {entry(bp, "false") if bp else "null"}}}\n'
    )


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Serve a made-up handbook file on loopback, in place of the real one."""
    lines = [made_up_line(1, approx=True)] * 700
    lines[170], lines[677] = made_up_line(300, bp=120), made_up_line(50)
    content = "".join(lines).encode()
    (tmp_path / "book.jsonl").write_bytes(content)
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with HTTPServer(("127.0.0.1", 0), handler) as httpd:
        threading.Thread(target=httpd.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{httpd.server_port}/book.jsonl"
        source = _common.Source("book.jsonl", url, hashlib.sha256(content).hexdigest())
        monkeypatch.setitem(_common.SOURCES, "handbook", source)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("SKQSPR_DATA", str(tmp_path / "home"))
        yield httpd
        httpd.shutdown()


def test_downloads_once(server, tmp_path):
    for _ in range(2):
        X, y = load_inorganic("pyrolysis_point", return_X_y=True)
        expected = {"(NH4)3PO4(H2O)3": 120, "Ce(C2H3O2)3(H2O)1.5": 50}
        assert dict(zip(X, y, strict=True)) == expected
        (tmp_path / "book.jsonl").unlink(missing_ok=True)


def test_a_changed_download_is_not_kept(server, tmp_path):
    (tmp_path / "book.jsonl").write_text("other")
    with pytest.raises(OSError, match="checksum"):
        load_inorganic("pyrolysis_point")
    assert not list((tmp_path / "home").iterdir())


def test_failure_gives_the_url_and_the_folder(server, tmp_path):
    (tmp_path / "book.jsonl").unlink()
    with pytest.raises(OSError, match=r"http://127.*book.jsonl.*elsewhere"):
        load_inorganic("pyrolysis_point", data_home=tmp_path / "elsewhere")


def test_another_file_of_that_name_is_not_overwritten(server, tmp_path):
    (tmp_path / "book.jsonl").write_text("mine")
    with pytest.raises(OSError, match="Move it away"):
        load_inorganic("pyrolysis_point", data_home=tmp_path)
    assert (tmp_path / "book.jsonl").read_text() == "mine"


@pytest.mark.parametrize("seed", [0, 1, 42])
def test_a_seeded_split_does_not_undo_the_shuffle(seed):
    table = load_inorganic("melting_point")
    rank = table.data.rank(pct=True)
    folds = GroupKFold(5, shuffle=True, random_state=seed)
    for _, test in folds.split(table.data, groups=table.groups):
        assert rank[test].mean() == pytest.approx(0.5, abs=0.07)


@pytest.mark.parametrize(
    ("endpoint", "expected", "absent"),
    [
        ("density", {"NaCl": 2.17, "H2O": 0.997, "Os": 22.59}, ["NH3", "Cl2", "CO2"]),
        ("formation_enthalpy", {"NaCl": -411.2, "CuSO4·5H2O": -2280}, ["H2O", "CO2"]),
        ("melts", {"NaCl": 1, "KNO3": 1, "NaN3": 0}, []),
        ("boils", {"NaCl": 1, "KNO3": 0, "NaN3": 0}, ["ZnO"]),
    ],
)
def test_further_tables_hold_textbook_values(endpoint, expected, absent, shared):
    X, y = load_inorganic(endpoint, data_home=shared / "sources", return_X_y=True)
    values = dict(zip(X, y, strict=True))
    assert {name: values[name] for name in expected} == pytest.approx(expected, 1e-3)
    assert values.keys().isdisjoint(absent)
