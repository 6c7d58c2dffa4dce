"""Sixteen-lane vectors for Numba.

LLVM maps a vector onto the registers that the CPU has: one with AVX-512, two with AVX2, four with
SSE or NEON. Arithmetic works between vectors, and between a vector and a number. Nothing here
checks bounds.
"""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

LANES = 16
FUSE = ("contract",)
"""The one fast-math licence given: a multiplication and an addition may be fused."""

INLINE = {"strict": False, "jit_options": {"forceinline": True, "no_cpython_wrapper": True}}
"""The options of an overload that must cost no call."""


class Vector(types.Type):
    """The Numba type of LANES floats."""

    def __init__(self, dtype: types.Float) -> None:
        self.dtype = dtype
        super().__init__(name=f"Vector({dtype})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, LANES))


def padded(count: int) -> int:
    """Round up to whole vectors."""
    return -(-count // LANES) * LANES


def splat(builder: ir.IRBuilder, number: ir.Value) -> ir.Value:
    """Emit a vector with `number` in every lane."""
    vector = ir.VectorType(number.type, LANES)(ir.Undefined)
    first = builder.insert_element(vector, number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, vector, ir.VectorType(ir.IntType(32), LANES)(None))


def address(context: Any, builder: ir.IRBuilder, kind: Any, array: Any, index: list) -> ir.Value:
    """Emit the address of `array[index]`."""
    view = context.make_array(kind)(context, builder, array)
    return cgutils.get_item_pointer(context, builder, kind, view, index)


def as_vector(builder: ir.IRBuilder, pointer: ir.Value, element: ir.Type) -> ir.Value:
    """Emit `pointer` as the address of a vector."""
    return builder.bitcast(pointer, ir.VectorType(element, LANES).as_pointer())


def _lanes_at(context: Any, builder: ir.IRBuilder, signature: Any, args: list) -> ir.Value:
    array = signature.args[0]
    indices = cgutils.unpack_tuple(builder, args[1]) if array.ndim > 1 else [args[1]]
    pointer = address(context, builder, array, args[0], indices)
    return as_vector(builder, pointer, context.get_value_type(array.dtype))


def _index_type(array: types.Array) -> types.Type:
    return types.UniTuple(types.intp, array.ndim) if array.ndim > 1 else types.intp


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """Return `array[index]` and the 15 numbers after it in memory."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: list) -> ir.Value:
        return builder.load(_lanes_at(context, builder, signature, args), align=4)

    return Vector(array.dtype)(array, _index_type(array)), emit


@intrinsic
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    """Write a vector over `array[index]` and the 15 numbers after it in memory."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: list) -> None:
        builder.store(args[2], _lanes_at(context, builder, signature, args), align=4)

    return types.void(array, _index_type(array), Vector(array.dtype)), emit


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start bringing `array[index]` into the cache. An index out of bounds does no harm."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: list) -> None:
        pointer = builder.bitcast(_lanes_at(context, builder, signature, args), cgutils.voidptr_t)
        number = ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [pointer.type, number, number, number])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [pointer, number(0), number(3), number(1)])  # Read, keep, data.

    return types.void(array, _index_type(array)), emit


@intrinsic
def total(_: Any, vector: Any) -> Any:
    """Return the sum of the lanes, by adding halves."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: list) -> ir.Value:
        sums = args[0]
        while sums.type.count > 1:
            half = sums.type.count // 2
            picks = ir.VectorType(ir.IntType(32), half)
            low = builder.shuffle_vector(sums, sums, picks(list(range(half))))
            high = builder.shuffle_vector(sums, sums, picks(list(range(half, 2 * half))))
            sums = builder.fadd(low, high)
        return builder.extract_element(sums, ir.IntType(32)(0))

    return vector.dtype(vector), emit


def lanewise(operation: Callable[..., ir.Value]) -> Any:
    """Make an intrinsic of `operation(builder, a, b)`, where one of a and b may be a number."""

    @intrinsic
    def apply(_: Any, a: Any, b: Any) -> Any:
        vector = a if isinstance(a, Vector) else b

        def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: list) -> ir.Value:
            operands = (
                x
                if kind == vector
                else splat(builder, context.cast(builder, x, kind, vector.dtype))
                for x, kind in zip(args, signature.args, strict=True)
            )
            return operation(builder, *operands)

        return vector(a, b), emit

    return apply


minimum = lanewise(lambda emit, a, b: emit.select(emit.fcmp_ordered(">", a, b), b, a))
maximum = lanewise(lambda emit, a, b: emit.select(emit.fcmp_ordered("<", a, b), b, a))


def _define_operator(symbol: Callable, instruction: str) -> None:
    apply = lanewise(lambda builder, a, b: getattr(builder, instruction)(a, b, flags=FUSE))

    @overload(symbol, **INLINE)
    def _(a: Any, b: Any) -> Any:
        if isinstance(a, Vector) or isinstance(b, Vector):
            return lambda a, b: apply(a, b)
        return None


_define_operator(operator.add, "fadd")
_define_operator(operator.sub, "fsub")
_define_operator(operator.mul, "fmul")
_define_operator(operator.truediv, "fdiv")
