"""The RDKit descriptors that we compute: a fixed list, so that stored models keep."""

MASSES = ("MolWt", "HeavyAtomMolWt", "ExactMolWt")
ESTATE = ("MaxAbsEStateIndex", "MaxEStateIndex", "MinAbsEStateIndex", "MinEStateIndex")
# Each family of surface areas, and its number of bins.
SURFACES = {
    "PEOE_VSA": 14,
    "SMR_VSA": 10,
    "SlogP_VSA": 12,
    "EState_VSA": 11,
    "VSA_EState": 10,
}
SINGLES = """
    SPS NumValenceElectrons NumRadicalElectrons
    MaxPartialCharge MinPartialCharge MaxAbsPartialCharge MinAbsPartialCharge
    FpDensityMorgan1 FpDensityMorgan2 FpDensityMorgan3 BalabanJ BertzCT Chi0
    Chi0n Chi0v Chi1 Chi1n Chi1v Chi2n Chi2v Chi3n Chi3v Chi4n Chi4v HallKierAlpha
    Kappa1 Kappa2 Kappa3 LabuteASA TPSA FractionCSP3 HeavyAtomCount NHOHCount
    NOCount NumAliphaticCarbocycles NumAliphaticHeterocycles NumAliphaticRings
    NumAmideBonds NumAromaticCarbocycles NumAromaticHeterocycles NumAromaticRings
    NumAtomStereoCenters NumBridgeheadAtoms NumHAcceptors NumHDonors NumHeteroatoms
    NumHeterocycles NumRotatableBonds NumSaturatedCarbocycles
    NumSaturatedHeterocycles NumSaturatedRings NumSpiroAtoms RingCount MolLogP
    MolMR
""".split()  # noqa: SIM905
FRAGMENTS = """
    fr_Al_COO fr_Al_OH fr_Al_OH_noTert fr_ArN fr_Ar_COO fr_Ar_N fr_Ar_NH fr_Ar_OH
    fr_COO fr_COO2 fr_C_O fr_C_O_noCOO fr_C_S fr_HOCCN fr_Imine fr_NH0 fr_NH1 fr_NH2
    fr_N_O fr_Ndealkylation1 fr_Ndealkylation2 fr_Nhpyrrole fr_SH fr_aldehyde
    fr_alkyl_carbamate fr_alkyl_halide fr_allylic_oxid fr_amide fr_amidine
    fr_aniline fr_aryl_methyl fr_azide fr_azo fr_barbitur fr_benzene
    fr_benzodiazepine fr_bicyclic fr_diazo fr_dihydropyridine fr_epoxide fr_ester
    fr_ether fr_furan fr_guanido fr_halogen fr_hdrzine fr_hdrzone fr_imidazole
    fr_imide fr_isocyan fr_isothiocyan fr_ketone fr_ketone_Topliss fr_lactam
    fr_lactone fr_methoxy fr_morpholine fr_nitrile fr_nitro fr_nitro_arom
    fr_nitro_arom_nonortho fr_nitroso fr_oxazole fr_oxime fr_para_hydroxylation
    fr_phenol fr_phenol_noOrthoHbond fr_phos_acid fr_phos_ester fr_piperdine
    fr_piperzine fr_priamide fr_prisulfonamd fr_pyridine fr_quatN fr_sulfide
    fr_sulfonamd fr_sulfone fr_term_acetylene fr_tetrazole fr_thiazole fr_thiocyan
    fr_thiophene fr_unbrch_alkane fr_urea
""".split()  # noqa: SIM905
RDKIT_NAMES = (
    *MASSES,
    *ESTATE,
    *(f"{family}{i + 1}" for family, bins in SURFACES.items() for i in range(bins)),
    *SINGLES,
    "Phi",
    *FRAGMENTS,
)
# From the eigenvalues of atom-by-atom matrices; these follow the others on request.
SPECTRAL_NAMES = (
    *("BCUT2D_MWHI", "BCUT2D_MWLOW", "BCUT2D_CHGHI", "BCUT2D_CHGLO"),
    *("BCUT2D_LOGPHI", "BCUT2D_LOGPLOW", "BCUT2D_MRHI", "BCUT2D_MRLOW"),
    "AvgIpc",
)
