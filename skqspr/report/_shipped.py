"""What a QMRF says of a shipped model, where a user would have to say it of theirs."""

from skqspr.evidence._training import Training
from skqspr.pretrained._endpoints import Endpoint

_UNSTATED = "At various temperatures near that of a room, which the table has not kept."
# Each endpoint's title, and the conditions at which its values hold.
_ENDPOINTS = {
    "melting_point": ("Melting point", "Usually at 1 atm. The polymorph is not told."),
    "boiling_point": ("Boiling point", "At 1 atm."),
    "pyrolysis_point": ("Decomposition temperature", "The lowest that is reported."),
    "solubility": ("Solubility in water", f"{_UNSTATED} The pH is not controlled."),
    "density": ("Density", f"Of the solid or liquid. {_UNSTATED}"),
    "formation_enthalpy": (
        "Enthalpy of formation",
        "Of the solid as written, at 25 °C.",
    ),
    "log_kow": ("Octanol–water partition coefficient, log Kow", _UNSTATED),
    "log_koa": ("Octanol–air partition coefficient, log Koa", _UNSTATED),
    "log_koc": (
        "Soil adsorption coefficient, log Koc",
        "On the organic carbon of various soils.",
    ),
    "vapour_pressure": ("Vapour pressure", "At 25 °C; some values are extrapolated."),
    "henry_constant": ("Henry's law constant", _UNSTATED),
    "flash_point": ("Flash point", "Open and closed cups are not told apart."),
    "refractive_index": ("Refractive index", _UNSTATED),
    "dielectric_constant": ("Dielectric constant", "Of the liquid, at 0 to 50 °C."),
    "dipole_moment": ("Dipole moment", "Of the molecule."),
    "surface_tension": ("Surface tension", "Of the liquid, at 25 °C."),
    "viscosity": ("Dynamic viscosity", "Of the liquid, at 25 °C."),
}
# What the formula models learn in place of the value that they report.
LEARNED_IN = {"solubility": "log10 g/L", "formation_enthalpy": "kJ for a mole of atoms"}
_LOADERS = {"formula": "load_inorganic", "smiles": "load_organic"}
_CLEANING = {
    "formula": "Rows with the same element counts were merged, and took their median. "
    "Most formulas were derived from names or identifiers by a language model or a "
    "database, and no chemist has checked them.",
    "smiles": "Rows with the same InChIKey were merged, and took their median. "
    "Implausible values, and values far from their compound's median, were left out, "
    "as were salts, mixtures and compounds without carbon. "
    "The network also learned a few ions, which are not counted here.",
}


def title_of(endpoint: str) -> str:
    """Return the endpoint's name in words."""
    return _ENDPOINTS[endpoint][0]


def known_details(record: Endpoint, training: Training) -> dict[str, str]:
    """Return the details of a shipped model. A user's own texts replace them."""
    title, conditions = _ENDPOINTS[record.name]
    sources = training.frame["source"].str.split("; ").explode().value_counts()
    listed = ", ".join(f"{name} ({count:,} rows)" for name, count in sources.items())
    loader = f"skqspr.datasets.{_LOADERS[record.kind]}({record.name!r})"
    reads = "inorganic formulas" if record.kind == "formula" else "organic structures"
    holds = f" The value holds {record.condition}." if record.condition else ""
    return {
        "title": f"{title}, from {reads}",
        "related_models": "The other models that come with skqspr.",
        "developer": "The skqspr developers.",
        "model_date": "It came with the version of skqspr in 1.3.",
        "references": "The manual of skqspr: docs/pretrained.md and docs/data.md.",
        "availability": "It is open source, under the MIT licence, and loads with "
        f"skqspr.load_pretrained({record.name!r}, {record.kind!r}).",
        "conditions": conditions + holds,
        "protocol": "The values are compiled from the literature, and follow no one "
        "test guideline.",
        "data_quality": "The values come from secondary sources, and were not checked "
        "against the original reports.",
        "data_source": f"{listed}. {loader} returns the rows, and cites each source.",
        "preprocessing": _CLEANING[record.kind],
        "split": "It was fixed before training, as a source's own test set or by a "
        "rule that ignores the values. None of its compounds has a training value. Any "
        "ion among them is left out here.",
        "mechanism": "None was proposed beforehand: the model is statistical. Each "
        "prediction's report shows what its elements or groups contribute.",
    }
