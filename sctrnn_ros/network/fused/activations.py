"""tanh, exp and log on vectors.

In float32 they are short formulas, good to a few parts in ten million. In float64, which serves to
check the kernel, they call the C library.
"""

import math
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, overload

from sctrnn_ros.network.fused.simd import INLINE, LANES, maximum, minimum, splat

_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_BITS = ir.VectorType(ir.IntType(32), LANES)
_MANTISSA_BITS = 23
_LN2 = math.log(2)


def tanh(x: Any) -> Any:
    """Return the hyperbolic tangent. For compiled code only."""


def exp(x: Any) -> Any:
    """Return e^x, for |x| < 80. For compiled code only."""


def log(x: Any) -> Any:
    """Return the natural logarithm, for a normal x > 0. For compiled code only."""


@overload(tanh, **INLINE)
def _tanh(x: Any) -> Any:
    def rational(x: Any) -> Any:
        # A minimax fit on [-7.5, 7.5]. It stops short of 1, so a saturated unit still passes
        # some gradient, which would otherwise decay into slow denormal numbers.
        x = minimum(maximum(x, -7.5), 7.5)
        s = x * x
        s2 = s * s
        above = (1 + 0.127539625 * s) + s2 * (
            2.73921193e-3 + 7.49229726e-6 * s - 6.75886719e-9 * s2
        )
        below = (1 + 0.460872043 * s) + s2 * (2.30312958e-2 + 2.02303476e-4 * s)
        return x * above / below

    return rational if x.dtype == types.float32 else lambda x: 1 - 2 / (exp(2 * x) + 1)


@overload(exp, **INLINE)
def _exp(x: Any) -> Any:
    def series(x: Any) -> Any:
        shifter = 1.5 * 2**_MANTISSA_BITS  # Adding it rounds away the fraction.
        n = (x * (1 / _LN2) + shifter) - shifter
        r = x - n * _LN2
        tail = 1 / 6 + r * (1 / 24 + r * (1 / 120 + r * (1 / 720)))
        return (1 + r * (1 + r * (0.5 + r * tail))) * _power_of_two(n)

    return series if x.dtype == types.float32 else lambda x: _library_exp(x)


@overload(log, **INLINE)
def _log(x: Any) -> Any:
    def series(x: Any) -> Any:
        n = _exponent(x * 2**0.5)
        m = x * _power_of_two(0 - n)
        z = (m - 1) / (m + 1)
        s = z * z
        return n * _LN2 + z * (2 + s * (2 / 3 + s * (2 / 5 + s * (2 / 7))))

    return series if x.dtype == types.float32 else lambda x: _library_log(x)


def _integers(builder: ir.IRBuilder, number: int) -> ir.Value:
    return splat(builder, ir.IntType(32)(number))


@intrinsic
def _power_of_two(_: Any, n: Any) -> Any:
    """Return 2^n, for whole n."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: list) -> ir.Value:
        biased = builder.add(builder.fptosi(args[0], _BITS), _integers(builder, 127))
        return builder.bitcast(builder.shl(biased, _integers(builder, _MANTISSA_BITS)), _FLOATS)

    return n(n), emit


@intrinsic
def _exponent(_: Any, x: Any) -> Any:
    """Return floor(log2(x))."""

    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: list) -> ir.Value:
        biased = builder.lshr(builder.bitcast(args[0], _BITS), _integers(builder, _MANTISSA_BITS))
        return builder.sitofp(builder.sub(biased, _integers(builder, 127)), _FLOATS)

    return x(x), emit


def _from_library(name: str) -> Any:
    @intrinsic
    def call(_: Any, x: Any) -> Any:
        def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: list) -> ir.Value:
            kind = ir.FunctionType(args[0].type, [args[0].type])
            symbol = f"llvm.{name}.v{LANES}f64"
            return builder.call(cgutils.get_or_insert_function(builder.module, kind, symbol), args)

        return x(x), emit

    return call


_library_exp = _from_library("exp")
_library_log = _from_library("log")
