"""The matrix product that does nearly all of training's arithmetic.

BLAS spends longer getting ready than multiplying at these sizes. Here a tile of the result stays in
registers while the sum runs. It is up to six rows by one vector, which is twelve of AVX2's sixteen
registers, or by four vectors, which is 24 of AVX-512's 32.
"""

from functools import reduce
from itertools import product
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.registry import cpu_target
from numba.extending import intrinsic

from sctrnn_ros.network.fused.compiler import inlined
from sctrnn_ros.network.fused.simd import FUSE, LANES, address, as_vector, splat

TILE_ROWS = 6
TILE_VECTORS = 4 if "+avx512f" in cpu_target.target_context.codegen().magic_tuple()[2] else 1


@inlined
def multiply(out: Any, a: Any, b: Any, add: bool) -> None:
    """Set `out` to `a[:, :len(b)] @ b`, or add that to it.

    `b` is a whole number of vectors wide, and `out` at least as wide. Only `a` may be strided.
    """
    column, left = 0, b.shape[1] // LANES
    while left:
        width = min(left, TILE_VECTORS)
        if left == width + 1 > 2:  # A tile of one vector would wait for its loads.
            width -= 1
        for row in range(0, len(a), TILE_ROWS):
            _tile(out, a, b, (row, column), (min(TILE_ROWS, len(a) - row), width), add)
        column, left = column + width * LANES, left - width


@intrinsic
def _tile(_: Any, out: Any, a: Any, b: Any, corner: Any, size: Any, add: Any) -> Any:
    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: list) -> None:
        height, width = cgutils.unpack_tuple(builder, args[4])
        number, done = height.type, builder.append_basic_block()
        cases = builder.switch(builder.add(builder.mul(width, number(TILE_ROWS)), height), done)
        for rows, vectors in product(range(1, TILE_ROWS + 1), range(1, TILE_VECTORS + 1)):
            builder.position_at_end(builder.append_basic_block())
            cases.add_case(number(vectors * TILE_ROWS + rows), builder.block)
            _emit_tile(context, builder, signature.args, args, rows, vectors)
            builder.branch(done)
        builder.position_at_end(done)

    pair = types.UniTuple(types.intp, 2)
    return types.void(out, a, b, pair, pair, types.boolean), emit


def _emit_tile(
    context: Any, builder: ir.IRBuilder, kinds: Any, args: list, rows: int, vectors: int
) -> None:
    """Emit out[i, j] (+)= sum over k of a[i, k] * b[k, j], for a tile of i and j."""
    out, a, b = range(3)
    (row, column), add = cgutils.unpack_tuple(builder, args[3]), args[5]
    number = row.type
    element = context.get_value_type(kinds[out].dtype)
    zero = ir.VectorType(element, LANES)(None)
    depth = builder.extract_value(context.make_array(kinds[b])(context, builder, args[b]).shape, 0)
    tile_rows = [builder.add(row, number(r)) for r in range(rows)]
    tile_columns = [builder.add(column, number(v * LANES)) for v in range(vectors)]

    def at(matrix: int, i: ir.Value, j: ir.Value) -> ir.Value:
        pointer = address(context, builder, kinds[matrix], args[matrix], [i, j])
        return pointer if matrix == a else as_vector(builder, pointer, element)

    def add_term(k: ir.Value, sums: list[ir.Value]) -> None:
        rights = [builder.load(at(b, k, j), align=4) for j in tile_columns]
        lefts = [splat(builder, builder.load(at(a, i, k))) for i in tile_rows]
        for (left, right), total in zip(product(lefts, rights), sums, strict=True):
            term = builder.fmul(left, right, flags=FUSE)
            builder.store(builder.fadd(builder.load(total), term, flags=FUSE), total)

    # A small tile splits each sum into strands, so that no addition waits for the one before.
    strands = [
        [cgutils.alloca_once_value(builder, zero) for _ in range(rows * vectors)]
        for _ in range(min(4, max(1, TILE_ROWS // (rows * vectors))))
    ]
    stride = number(len(strands))
    whole = builder.sub(depth, builder.urem(depth, stride))
    with cgutils.for_range_slice(builder, number(0), whole, stride) as (k, _):
        for offset, sums in enumerate(strands):
            add_term(builder.add(k, number(offset)), sums)
    if len(strands) > 1:
        with cgutils.for_range_slice(builder, whole, depth, number(1)) as (k, _):
            add_term(k, strands[0])

    for (i, j), *parts in zip(product(tile_rows, tile_columns), *strands, strict=True):
        total = reduce(builder.fadd, map(builder.load, parts))
        before = builder.load(at(out, i, j), align=4)
        builder.store(builder.select(add, builder.fadd(before, total), total), at(out, i, j), 4)
