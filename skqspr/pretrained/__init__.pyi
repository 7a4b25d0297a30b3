from ._model import PretrainedModel as PretrainedModel
from ._model import load_pretrained as load_pretrained
from ._recipe import make_recipe as make_recipe
from ._storage import to_arrays as to_arrays
from ._table import predict_properties as predict_properties
from ._table import value_columns as value_columns
