"""The names of the connectivity indices, in the order in which they are computed."""

VERTICES = ("delta", "deltav", "I", "E")
MEANS = (
    "arithmetic",
    "geometric",
    "harmonic",
    "root_square",
    "symmetric",
    "unsymmetric",
    "holder",
    "lehmer",
    "stolarsky",
)
MCI = ("sum", "chi0", "chi1", "chi_total", "dual0", "dual1", "soft_dual")
HETEROATOM_INDICES = ("Delta", "Sigma", "TSM")
INDEX_NAMES = (
    *(f"{index}_{vertex}" for index in MEANS + MCI for vertex in VERTICES),
    *HETEROATOM_INDICES,
)
