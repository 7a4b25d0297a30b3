"""Eight floats at a time, for numba kernels.

Loops over a few dozen columns or rows are too short for the compiler's own vectorizer
to pay off. LLVM maps these operations to whatever vectors the processor has. numba does
not see that a cached kernel depends on this file: clear `__pycache__` after a change.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from ._jit import kernel
from ._types import Floats

LANES = 8
_VECTOR = ir.VectorType(ir.DoubleType(), LANES)
_INT32 = ir.IntType(32)


class Lanes(types.Type):
    """The numba type of eight floats. `+ - * /` mix it with plain floats."""


lanes = Lanes("Lanes")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Lanes) -> None:
        super().__init__(manager, numba_type, _VECTOR)


def _shuffle(builder: Any, vector: Any, order: list[int]) -> Any:
    return builder.shuffle_vector(vector, vector, ir.VectorType(_INT32, LANES)(order))


def _on_vectors(build: Callable[..., Any]) -> Callable[..., Any]:
    """Make a code generator that first spreads plain floats over all the lanes."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        def spread(value: Any) -> Any:
            first = builder.insert_element(_VECTOR(None), value, _INT32(0))
            return _shuffle(builder, first, [0] * LANES)

        return build(builder, *(x if x.type == _VECTOR else spread(x) for x in args))

    return generate


def _address(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    array_type, index_type = signature.args[:2]
    array = context.make_array(array_type)(context, builder, args[0])
    index = cgutils.unpack_tuple(builder, args[1], len(index_type))
    first = cgutils.get_item_pointer(context, builder, array_type, array, index)
    return builder.bitcast(first, _VECTOR.as_pointer())


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """Read `array[index]` and the seven floats after it, with no bounds check."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        return builder.load(_address(context, builder, signature, args), align=8)

    return lanes(array, index), generate


@intrinsic
def store(_: Any, array: Any, index: Any, value: Any) -> Any:
    """Write `array[index]` and the seven floats after it, with no bounds check."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> None:
        builder.store(args[2], _address(context, builder, signature, args), align=8)

    return types.void(array, index, value), generate


@intrinsic
def zeros(_: Any) -> Any:
    """Return eight zeros."""
    return lanes(), _on_vectors(lambda builder: _VECTOR(None))


@intrinsic
def total(_: Any, a: Any) -> Any:
    """Sum the lanes."""

    def build(builder: Any, a: Any) -> Any:
        for step in 4, 2, 1:
            a = builder.fadd(a, _shuffle(builder, a, [i ^ step for i in range(LANES)]))
        return builder.extract_element(a, _INT32(0))

    return types.float64(a), _on_vectors(build)


@intrinsic
def where_above(_: Any, a: Any, b: Any, yes: Any, no: Any) -> Any:
    """Take `yes` in the lanes where `a > b`, and `no` in the others."""

    def build(builder: Any, a: Any, b: Any, yes: Any, no: Any) -> Any:
        return builder.select(builder.fcmp_ordered(">", a, b), yes, no)

    return lanes(a, b, yes, no), _on_vectors(build)


@intrinsic
def bits_at_least(_: Any, a: Any, b: Any) -> Any:
    """Return an integer whose bit i is set if `a >= b` in lane i. NaN sets none."""

    def build(builder: Any, a: Any, b: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered(">=", a, b), ir.IntType(LANES))
        return builder.zext(bits, ir.IntType(64))

    return types.int64(a, b), _on_vectors(build)


def _define(operation: Callable[..., Any], instruction: str) -> None:
    def build(builder: Any, a: Any, b: Any) -> Any:
        return getattr(builder, instruction)(a, b, flags=["contract"])

    @intrinsic
    def apply(_: Any, a: Any, b: Any) -> Any:
        return lanes(a, b), _on_vectors(build)

    @overload(operation)
    def choose(a, b):  # type: ignore[no-untyped-def]  # numba compares annotations.
        if lanes in (a, b) and {a, b} <= {lanes, types.float64}:
            return lambda a, b: apply(a, b)
        return None


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
_define(operator.truediv, "fdiv")


@kernel
def dot(a: Floats, i: int, j: int) -> float:
    """Multiply two rows of a padded matrix."""
    products = zeros()
    for at in range(0, a.shape[1], LANES):
        products = products + load(a, (i, at)) * load(a, (j, at))
    return total(products)


@kernel
def add_row(a: Floats, into: int, i: int, factor: float, j: int) -> None:
    """Set row `into` of a padded matrix to row i plus `factor` times row j."""
    for at in range(0, a.shape[1], LANES):
        store(a, (into, at), load(a, (i, at)) + load(a, (j, at)) * factor)


def padded(array: Floats) -> Floats:
    """Copy a matrix, with zeros that fill each row to whole blocks of lanes."""
    result = np.zeros((len(array), -(-array.shape[1] // LANES) * LANES))
    result[:, : array.shape[1]] = array
    return result
