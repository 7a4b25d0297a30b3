"""One record for each shipped model."""

from math import inf
from typing import NamedTuple

from skqspr._checks import check_choice


class Unit(NamedTuple):
    """A unit, how it ends a column's name, and the decimals worth writing."""

    symbol: str
    suffix: str
    # A file gets two decimals more than a terminal, which is far finer than the errors.
    decimals: int


class Endpoint(NamedTuple):
    """A property that a shipped model predicts from one kind of structure.

    `condition` says when the value holds, and is empty if it always does. The loader of
    its kind gives its data under `name`, and `<kind>.npz` holds its model.
    """

    name: str
    kind: str
    unit: Unit
    bounds: tuple[float, float] = (-inf, inf)
    condition: str = ""

    @property
    def columns(self) -> dict[str, str]:
        """The names that a table gives to the value and the ends of its interval."""
        parts = {"prediction": "", "lower": "_lower", "upper": "_upper"}
        return {key: self.name + part + self.unit.suffix for key, part in parts.items()}

    @property
    def measured_columns(self) -> dict[str, str]:
        """The names for a measured value, its source, and whether it was learned."""
        return {
            "value": f"{self.name}_measured{self.unit.suffix}",
            "source": f"{self.name}_measured_source",
            "trained": f"{self.name}_trained_on",
        }


CELSIUS, NOT_BELOW_0_K = Unit("°C", "_C", 0), (-273.15, inf)
LOG_MOLAR, BELOW_100_MOLAR = Unit("log10 mol/L", "_log_mol_per_L", 2), (-inf, 2.0)

ENDPOINTS = (
    Endpoint("boiling_point", "formula", CELSIUS, NOT_BELOW_0_K, "only if it boils"),
    Endpoint("melting_point", "formula", CELSIUS, NOT_BELOW_0_K),
    Endpoint("solubility", "formula", LOG_MOLAR, BELOW_100_MOLAR),
    Endpoint(
        "pyrolysis_point", "formula", CELSIUS, NOT_BELOW_0_K, "only if it decomposes"
    ),
    Endpoint("density", "formula", Unit("g/cm³", "_g_per_cm3", 2), (0, inf)),
    Endpoint("formation_enthalpy", "formula", Unit("kJ/mol", "_kJ_per_mol", 0)),
    Endpoint("boiling_point", "smiles", CELSIUS, NOT_BELOW_0_K, "only if it boils"),
    Endpoint("melting_point", "smiles", CELSIUS, NOT_BELOW_0_K),
    Endpoint("solubility", "smiles", LOG_MOLAR, BELOW_100_MOLAR),
    Endpoint("density", "smiles", Unit("g/cm³", "_g_per_cm3", 2), (0, inf)),
    Endpoint("log_kow", "smiles", Unit("log10", "", 2)),
    Endpoint("log_koa", "smiles", Unit("log10", "", 2)),
    Endpoint("log_koc", "smiles", Unit("log10 L/kg", "", 2)),
    Endpoint("vapour_pressure", "smiles", Unit("log10 Pa at 25 °C", "_log_Pa", 2)),
    Endpoint(
        "henry_constant", "smiles", Unit("log10 Pa·m³/mol", "_log_Pa_m3_per_mol", 2)
    ),
    Endpoint("flash_point", "smiles", CELSIUS, NOT_BELOW_0_K),
    Endpoint("refractive_index", "smiles", Unit("", "", 3), (1, inf)),
    Endpoint("dielectric_constant", "smiles", Unit("", "", 1), (1, inf)),
    Endpoint("dipole_moment", "smiles", Unit("D", "_D", 2), (0, inf)),
    Endpoint("surface_tension", "smiles", Unit("mN/m", "_mN_per_m", 1), (0, inf)),
    Endpoint("viscosity", "smiles", Unit("log10 mPa·s", "_log_mPa_s", 2)),
)


def endpoints_of(kind: str) -> list[Endpoint]:
    """Return the records of one kind, in the order of a table's columns."""
    return [endpoint for endpoint in ENDPOINTS if endpoint.kind == kind]


def find_endpoint(name: str, kind: str | None = None) -> Endpoint:
    """Return a record. Without a kind, that of formulas wins where there are both."""
    check_choice(name, "endpoint", dict.fromkeys(one.name for one in ENDPOINTS))
    kinds = {one.kind: one for one in ENDPOINTS if one.name == name}
    check_choice(kind, f"For {name}, kind", [None, *kinds])
    return kinds[kind or min(kinds)]
