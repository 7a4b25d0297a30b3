"""The descriptors and models on offer. The first of a kind is its default."""

from typing import Any, NamedTuple


class Descriptor(NamedTuple):
    kind: str
    transformer: str
    settings: dict[str, Any]


DESCRIPTORS = {
    "composition": Descriptor("formula", "CompositionTransformer", {}),
    "electron-config": Descriptor("formula", "ElectronConfigTransformer", {}),
    "element-count": Descriptor("formula", "ElementCountTransformer", {}),
    "rdkit": Descriptor(
        "smiles", "RDKitTransformer", {"allow_gaps": True, "polymers": True}
    ),
    "mmci": Descriptor("smiles", "MMCITransformer", {}),
    "connectivity": Descriptor(
        "smiles", "MMCITransformer", {"mci": True, "log_products": True}
    ),
}
# Each method, and the kinds of structure that it takes.
METHODS = {
    "consensus": ("formula", "smiles"),
    "electron-config": ("formula",),
    "equation": ("smiles",),
    "subset-network": ("smiles",),
}
ENDPOINTS = "melting_point", "boiling_point", "solubility", "pyrolysis_point"
