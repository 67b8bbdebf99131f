"""`Lanes`: 32 float32 values that a kernel treats as one, held in vector registers.

Numba's own vectoriser keeps running sums in memory. Declaring the vector to LLVM keeps them in
registers, on whichever vector instructions the host has.
"""

from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic, models, register_model

WIDTH = 32
_VECTOR = ir.VectorType(ir.FloatType(), WIDTH)
_INDICES = ir.VectorType(ir.IntType(32), WIDTH)


class LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__(name="Lanes")


@register_model(LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


_LANES = LanesType()


def _operation(result: Any, emit: Callable[..., Any], *operands: Any) -> Any:
    """The signature and code generator of `emit(builder, *operands)`."""
    return result(*operands), lambda _context, builder, _types, values: emit(builder, *values)


def _address(context: Any, builder: Any, array_type: Any, array: Any, offset: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    return builder.bitcast(builder.gep(data, [offset]), _VECTOR.as_pointer())


@intrinsic
def load(_typing: Any, array: Any, offset: Any) -> Any:
    """The lanes that start at this flat offset of a contiguous float32 array."""

    def emit(context: Any, builder: Any, _types: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, array, *values), align=4)

    return _LANES(array, types.intp), emit


@intrinsic
def store(_typing: Any, array: Any, offset: Any, lanes: Any) -> Any:
    """Write lanes at this flat offset of a contiguous float32 array."""

    def emit(context: Any, builder: Any, _types: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, array, *values[:2]), align=4)

    return types.void(array, types.intp, _LANES), emit


@intrinsic
def repeat(_typing: Any, value: Any) -> Any:
    """One value in every lane."""

    def emit(builder: Any, scalar: Any) -> Any:
        first = builder.insert_element(_VECTOR(None), scalar, ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, _INDICES(None))

    return _operation(_LANES, emit, types.float32)


@intrinsic
def minus(_typing: Any, a: Any, b: Any) -> Any:
    """a - b."""
    return _operation(_LANES, lambda builder, x, y: builder.fsub(x, y), _LANES, _LANES)


@intrinsic
def add_square(_typing: Any, total: Any, a: Any) -> Any:
    """total + a * a, fused where the host can."""

    def emit(builder: Any, running: Any, x: Any) -> Any:
        return builder.fadd(running, builder.fmul(x, x, flags=["contract"]), flags=["contract"])

    return _operation(_LANES, emit, _LANES, _LANES)


def _choose(comparison: str) -> Callable[..., Any]:
    return lambda builder, x, y: builder.select(builder.fcmp_ordered(comparison, x, y), x, y)


@intrinsic
def larger(_typing: Any, a: Any, b: Any) -> Any:
    """The larger of the two, or b where either is NaN."""
    return _operation(_LANES, _choose(">"), _LANES, _LANES)


@intrinsic
def smaller(_typing: Any, a: Any, b: Any) -> Any:
    """The smaller of the two, or b where either is NaN."""
    return _operation(_LANES, _choose("<"), _LANES, _LANES)


@intrinsic
def fill_gaps(_typing: Any, a: Any, b: Any) -> Any:
    """a, or b where a is NaN."""

    def emit(builder: Any, x: Any, y: Any) -> Any:
        return builder.select(builder.fcmp_ordered("==", x, x), x, y)

    return _operation(_LANES, emit, _LANES, _LANES)


@intrinsic
def at_most(_typing: Any, a: Any, b: Any) -> Any:
    """A mask with bit i set where a[i] <= b[i]."""

    def emit(builder: Any, x: Any, y: Any) -> Any:
        bits = builder.bitcast(builder.fcmp_ordered("<=", x, y), ir.IntType(WIDTH))
        return builder.zext(bits, ir.IntType(64))

    return _operation(types.int64, emit, _LANES, _LANES)


@intrinsic
def lowest_bit(_typing: Any, mask: Any) -> Any:
    """The position of a mask's lowest set bit."""
    defined_at_zero = ir.IntType(1)(0)
    return _operation(types.int64, lambda builder, x: builder.cttz(x, defined_at_zero), types.int64)
