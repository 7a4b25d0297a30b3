from ._classifier import ConsensusClassifier as ConsensusClassifier
from ._consensus import ConsensusRegressor as ConsensusRegressor
from ._subset_mlp import SubsetMLPRegressor as SubsetMLPRegressor
