import io

import numpy as np
import pytest
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from numpy.testing import assert_allclose

from skqspr import RowError, report


@pytest.fixture
def ax():
    return Figure().subplots()


def points(ax, series=0):
    return np.asarray(ax.collections[series].get_offsets())


def test_parity_keeps_both_series_in_a_square_view(ax):
    report.plot_parity([1, 2], [1.5, 2], label="training", ax=ax)
    assert report.plot_parity([9], [-4], label="test", ax=ax) is ax
    assert points(ax, 1).tolist() == [[9, -4]]
    assert [t.get_text() for t in ax.get_legend().get_texts()] == ["training", "test"]
    assert ax.get_xlim() == ax.get_ylim()
    assert ax.get_xlim()[0] < -4 < 9 < ax.get_xlim()[1]


def test_residuals(ax):
    report.plot_residuals([1, 2], [1.5, 1], ax=ax)
    assert points(ax).tolist() == [[1.5, -0.5], [1, 1]]


def test_error_by_range(ax):
    report.plot_error_by_range([-0.05, 0.3, 0.35], [0.95, 2.3, -3.65], 0.1, ax=ax)
    assert_allclose(points(ax), [[-0.05, 1], [0.35, 3]])
    report.plot_error_by_range([5, 5], [4, 8], ax=ax)
    assert_allclose(points(ax, 2), [[5.05, 2]])
    ax.clear()
    report.plot_error_by_range([5, 5], [4, 8], ax=ax)
    assert_allclose(points(ax), [[5, 2]])


def test_williams_keeps_the_training_limit_and_every_row(ax):
    report.plot_williams([0.1, 0.3], [2, -2], ax=ax)
    report.plot_williams([0.9, np.inf], [4, 8], scale=2, ax=ax)
    assert points(ax).tolist() == [[0.1, 1], [0.3, -1]]
    assert points(ax, 1).tolist() == [[0.9, 2]]
    (limit,) = (line for line in ax.lines if line.get_gid() == "h*")
    assert limit.get_xdata()[0] == pytest.approx(0.6)
    (arrows,) = (line for line in ax.lines if line.get_marker() == ">")
    assert list(arrows.get_ydata()) == [4]


def test_mass(ax):
    report.plot_mass(["H2O", {"Na": 1, "Cl": 1}], [0, 801], ax=ax)
    assert_allclose(points(ax), [[18.015, 0], [58.44, 801]], atol=0.01)
    with pytest.raises(RowError, match="row 1"):
        report.plot_mass(["H2O", "water"], [0, 0], ax=ax)


def test_periodic_table(ax):
    report.plot_periodic_table(["NaCl"], ["KCl"], ax=ax)
    cells = {t.get_text(): p for t, p in zip(ax.texts, ax.patches, strict=True)}
    assert len({cell.get_xy() for cell in cells.values()}) == 118
    for group in ["H", "Fr"], ["He", "Og"], ["Ti", "Hf", "Rf"], ["B", "Al", "Tl"]:
        assert len({cells[symbol].get_x() for symbol in group}) == 1
    legend = ax.get_legend()
    keys = {
        to_hex(key.get_facecolor()): key.get_label() for key in legend.legend_handles
    }
    found = [keys.get(to_hex(cells[s].get_facecolor())) for s in ["Cl", "Na", "K", "U"]]
    assert found == ["training and test", "training only", "test only", None]


@pytest.mark.parametrize(
    ("values", "first", "label"),
    [([[0], [3], [3]], [2, 1, 1], "PC1, 100%"), (np.ones((3, 4)), [0] * 3, "PC1, 0%")],
)
def test_pca_of_a_narrow_or_dead_layer(ax, values, first, label):
    report.plot_layer_pca(values, [1, 2, 3], ax=ax)
    assert_allclose(np.abs(points(ax)[:, 0]), first)
    assert ax.get_xlabel() == label


def test_dollar_signs_are_text(ax):
    report.plot_mass(["Au"], [1], label=r"$\bad$", target="$_", unit="_$", ax=ax)
    ax.figure.savefig(image := io.BytesIO())
    assert image.getvalue().startswith(b"\x89PNG")
