from ._fcbn import FCBNRegressor as FCBNRegressor
from ._fcbn_cv import FCBNRegressorCV as FCBNRegressorCV
from ._graph._regressor import GraphNetworkRegressor as GraphNetworkRegressor
from ._mlp_search import MLPSearchRegressor as MLPSearchRegressor
