from ._endpoints import ENDPOINTS as ENDPOINTS
from ._model import PretrainedModel as PretrainedModel
from ._model import load_pretrained as load_pretrained
from ._table import predict_properties as predict_properties
