from ._assessed import AssessedRegressor as AssessedRegressor
from ._groups import compound_groups as compound_groups
