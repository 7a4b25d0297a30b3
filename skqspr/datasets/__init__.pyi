from ._inorganic import INORGANIC_ENDPOINTS as INORGANIC_ENDPOINTS
from ._inorganic import load_inorganic as load_inorganic
from ._organic import ORGANIC_ENDPOINTS as ORGANIC_ENDPOINTS
from ._organic import load_organic as load_organic
from ._solvents import SOLVENT_PROPERTIES as SOLVENT_PROPERTIES
from ._solvents import load_solvent_equations as load_solvent_equations
from ._solvents import load_solvents as load_solvents
