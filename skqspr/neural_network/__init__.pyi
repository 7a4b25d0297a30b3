from ._fcbn import FCBNRegressor as FCBNRegressor
from ._fcbn_cv import FCBNRegressorCV as FCBNRegressorCV
from ._mlp_search import MLPSearchRegressor as MLPSearchRegressor
from ._scaling import mean_and_scale as mean_and_scale
from ._scaling import standardize as standardize
