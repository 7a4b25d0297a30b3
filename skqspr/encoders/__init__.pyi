from ._formulas import FormulaEncoder as FormulaEncoder
from ._molecules import MoleculeEncoder as MoleculeEncoder
