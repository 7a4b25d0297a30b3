from ._analogues import analogues as analogues
from ._explain import explain as explain
from ._names import plain_name as plain_name
