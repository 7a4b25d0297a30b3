"""The classes of compound that react with water, and so have no solubility.

The rules are model-labelled: a language model wrote them from textbook chemistry.
"""

from scipy.sparse import csr_array

from skqspr._types import Array

from ._classes import (
    ALKALI,
    EARTH,
    HALOGEN,
    HEAVY_EARTH,
    HEAVY_HALOGEN,
    METAL,
    RARE_EARTH,
    Atoms,
    Rule,
    first_match,
)

_ELECTROPOSITIVE = f"{ALKALI} {EARTH} {RARE_EARTH} Al"
# The fewest halogens on each metal atom at which the anhydrous halide hydrolyses.
_HYDROLYSING_CHLORIDE = {
    "Be": 2,
    "Al Ga Sb Bi Ti V": 3,
    "Ge": 2,
    "Zr Hf Nb Ta Mo W Re Os Sn Pb U Np": 4,
}
_HYDROLYSING_FLUORIDE = {
    "Ag": 2,
    "Co Mn Au": 3,
    "Ti V Cr Ge Sn Pb Mo W Re Ru Os Rh Ir Pt": 4,
    "Nb Ta Tc Sb Bi U Np Pu": 5,
}
_NEVER = 1e9


def _reactive_metal(a: Atoms) -> Array:
    share = a[f"{ALKALI} {HEAVY_EARTH} La Ce Eu"] / a.total.clip(1e-300)
    return a.only(METAL) & (share > 0.3)


def _hydride(a: Atoms) -> Array:
    saline = a.made_of(f"{_ELECTROPOSITIVE} Zn Ga U", "H", also="B")
    borane = a.made_of("B", "H") & (a["H"] > 1.45 * a["B"])
    return saline | borane


def _salt_like_binary(a: Atoms) -> Array:
    is_azide = a["N"] > 2 * a[METAL]
    is_cyanamide = a.made_of(EARTH, "C", "N") & a.equal(a["N"], 2 * a["C"])
    return (
        a.made_of(f"{_ELECTROPOSITIVE} Th U", "C")
        | (a.made_of(f"{_ELECTROPOSITIVE} Zn", "N") & ~is_azide)
        | (a.made_of(f"{ALKALI} {EARTH}", "N", "H") & a.at_least(2 * a["N"], a["H"]))
        | a.made_of(f"{_ELECTROPOSITIVE} Zn", "P")
        | a.made_of(f"{ALKALI} {EARTH} Al", "As")
        | a.made_of(f"{ALKALI} {EARTH}", "Si Ge Sb")
        | is_cyanamide
    )


def _chalcogenide(a: Atoms) -> Array:
    of_phosphorus = a.made_of("P", "S Se", also="Li") & (a["S Se"] > a["P"])
    return a.made_of("Be Mg Ca Al B Si", "S Se Te") | of_phosphorus


def _basic_oxide(a: Atoms) -> Array:
    is_monoxide = a.at_least(a[METAL], a["O"])
    return a.made_of(ALKALI, "O") | (a.made_of(HEAVY_EARTH, "O") & is_monoxide)


def _acid_anhydride(a: Atoms) -> Array:
    least_oxygen = {"N P": 1.5, "S Se": 3, "Cl Mn": 3}
    oxide = a.made_of(" ".join(least_oxygen), "O") & (a.n_elements == 2)
    oleum = a.made_of("S", "O", "H") & a.equal(a["O"], 3 * a["S"] + a["H"] / 2)
    return (oxide & a.at_least(a["O"], a.sum(least_oxygen))) | (
        oleum & (a["H"] < 2 * a["S"])
    )


def _non_metal_halide(a: Atoms) -> Array:
    halogens, centres = a[HALOGEN], a["B Si P As S Se Te Kr Xe"]
    # Hydrogen may sit on the centre, or make an acid such as HSO3Cl.
    is_salt_or_acid = a.has("H") & (a.has("N") | (halogens > 3 * centres))
    is_hydrate = (a["H"] > 1.5 * centres) & a.has("O")
    is_shielded = a.made_of("S Se", "F") & a.at_least(halogens, 5 * centres)
    is_sulfuryl = a.made_of("S", "O", "F") & a.equal(a["O"], 2 * a["S"])
    inert = is_salt_or_acid | is_hydrate | is_shielded | is_sulfuryl
    simple = (centres > 0) & ~a.has(f"{METAL} C") & ~inert
    nitrosyl = a.made_of("N", "O", HALOGEN)
    carbonyl = a.made_of("C", "O", HALOGEN) & a.equal(a["O"], a["C"])
    silane = a.made_of("Si B", "C", "H", HEAVY_HALOGEN)
    return (halogens > 0) & (simple | nitrosyl | carbonyl | silane)


def _fluorine_or_interhalogen(a: Atoms) -> Array:
    return a.only(HALOGEN) & (a.has("F") | (a.n_elements > 1))


def _metal_halide(a: Atoms) -> Array:
    halogens, oxygen = a[HALOGEN], a["O"]
    chloride = a.at_least(
        a[HEAVY_HALOGEN], a.sum({METAL: _NEVER} | _HYDROLYSING_CHLORIDE)
    )
    fluoride = a.at_least(a["F"], a.sum({METAL: _NEVER} | _HYDROLYSING_FLUORIDE))
    oxohalide = a.made_of("V Nb Ta Cr Mo W Re Os", "O", HALOGEN) & (
        a.at_least(halogens, oxygen) & a.at_least(halogens + 2 * oxygen, 5 * a[METAL])
    )
    return (a.made_of(METAL, HALOGEN) & (chloride | fluoride)) | oxohalide


def _complex_halide(a: Atoms) -> Array:
    return a.made_of(ALKALI, "Al", HEAVY_HALOGEN) | a.made_of("Li", "P", "F")


def _metal_alkyl(a: Atoms) -> Array:
    metals = f"{_ELECTROPOSITIVE} Zn Cd Ga In"
    is_amide = a.has("N") & a.at_least(a["H"], 2 * (a["C"] + a["N"]))
    return (
        a.made_of(metals, "C", "H", also=f"{HEAVY_HALOGEN} Si")
        | (a.made_of(f"{ALKALI} {EARTH} Al Ti Zr", "C", "H", "N", also="Si") & is_amide)
        | (a.made_of(ALKALI, "B", "C", "H") & (a["H"] > 2 * a["C"]))
    )


def _alkoxide(a: Atoms) -> Array:
    charges = {ALKALI: 1, EARTH: 2, f"{RARE_EARTH} Al": 3, "Ti Zr Hf": 4, "Nb Ta": 5}
    return (
        a.made_of(" ".join(charges), "C", "H", "O")
        & a.equal(a["O"], a.sum(charges))
        & a.equal(a["H"], 2 * a["C"] + a["O"])
    )


_REACTIVE: dict[str, Rule] = {
    "reactive metals": _reactive_metal,
    "saline hydrides and boranes": _hydride,
    "salt-like carbides, nitrides, amides, phosphides and silicides": _salt_like_binary,
    "sulfides, selenides and tellurides of light elements": _chalcogenide,
    "oxides of the alkali and alkaline earth metals": _basic_oxide,
    "acid anhydrides": _acid_anhydride,
    "halides of non-metals": _non_metal_halide,
    "fluorine and the interhalogens": _fluorine_or_interhalogen,
    "covalent metal halides": _metal_halide,
    "moisture-sensitive complex halides": _complex_halide,
    "metal alkyls and alkylamides": _metal_alkyl,
    "metal alkoxides": _alkoxide,
}
_RULES: dict[str, Rule] = {
    "it is water": lambda a: a.made_of("H", "O") & a.equal(a["H"], 2 * a["O"]),
    **{f"reacts with water, as {name} do": rule for name, rule in _REACTIVE.items()},
}


def water_reactions(counts: csr_array) -> Array:
    """Say why each formula has no solubility in water, or give "" if it may have one.

    >>> from skqspr.chem import count_atoms
    >>> water_reactions(count_atoms(["TiCl4", "NaCl"])[0]).tolist()
    ['reacts with water, as covalent metal halides do', '']
    """
    return first_match(_RULES, counts)
