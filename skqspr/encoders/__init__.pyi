from ._formulas import FormulaEncoder as FormulaEncoder
