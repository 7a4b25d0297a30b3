from ._model import PretrainedModel as PretrainedModel
from ._model import load_pretrained as load_pretrained
