"""The matrix product that does nearly all of training's arithmetic.

BLAS spends longer getting ready than multiplying at these sizes. Here a tile of the result, up to
six rows by one vector, stays in registers while the sum runs: twelve of AVX2's sixteen.
"""

from functools import reduce
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from sctrnn_ros.network.compiler import inlined
from sctrnn_ros.network.simd import FUSE, LANES, address, as_vector, splat

TILE_ROWS = 6


@inlined
def multiply(out: Any, a: Any, b: Any, add: bool) -> None:
    """Set `out` to `a[:, :len(b)] @ b`, or add that to it.

    `b` is a whole number of vectors wide, and `out` at least as wide. Only `a` may be strided.
    """
    for column in range(0, b.shape[1], LANES):
        for row in range(0, len(a), TILE_ROWS):
            _tile(out, a, b, row, column, min(TILE_ROWS, len(a) - row), add)


@intrinsic
def _tile(_: Any, out: Any, a: Any, b: Any, row: Any, column: Any, height: Any, add: Any) -> Any:
    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: list) -> None:
        for rows in range(1, TILE_ROWS + 1):
            with builder.if_then(builder.icmp_signed("==", args[5], args[5].type(rows))):
                _emit_tile(context, builder, signature.args, args, rows)

    return types.void(out, a, b, types.intp, types.intp, types.intp, types.boolean), emit


def _emit_tile(context: Any, builder: ir.IRBuilder, kinds: Any, args: list, rows: int) -> None:
    """Emit out[row + r, column : column + LANES] (+)= sum over k of a[row + r, k] * b[k, ...]."""
    out, a, b = range(3)
    row, column, _, add = args[3:]
    number = row.type
    element = context.get_value_type(kinds[out].dtype)
    zero = ir.VectorType(element, LANES)(None)
    depth = builder.extract_value(context.make_array(kinds[b])(context, builder, args[b]).shape, 0)
    tile_rows = [builder.add(row, number(r)) for r in range(rows)]

    def at(matrix: int, i: ir.Value, j: ir.Value) -> ir.Value:
        pointer = address(context, builder, kinds[matrix], args[matrix], [i, j])
        return pointer if matrix == a else as_vector(builder, pointer, element)

    def add_term(k: ir.Value, sums: list[ir.Value]) -> None:
        right = builder.load(at(b, k, column), align=4)
        for i, total in zip(tile_rows, sums, strict=True):
            term = builder.fmul(splat(builder, builder.load(at(a, i, k))), right, flags=FUSE)
            builder.store(builder.fadd(builder.load(total), term, flags=FUSE), total)

    # A short tile splits each sum into strands, so that no addition waits for the one before.
    strands = [
        [cgutils.alloca_once_value(builder, zero) for _ in tile_rows]
        for _ in range(min(4, TILE_ROWS // rows))
    ]
    stride = number(len(strands))
    whole = builder.sub(depth, builder.urem(depth, stride))
    with cgutils.for_range_slice(builder, number(0), whole, stride) as (k, _):
        for offset, sums in enumerate(strands):
            add_term(builder.add(k, number(offset)), sums)
    with cgutils.for_range_slice(builder, whole, depth, number(1)) as (k, _):
        add_term(k, strands[0])

    for i, *parts in zip(tile_rows, *strands, strict=True):
        total = reduce(builder.fadd, map(builder.load, parts))
        before = builder.load(at(out, i, column), align=4)
        builder.store(
            builder.select(add, builder.fadd(before, total), total), at(out, i, column), 4
        )
