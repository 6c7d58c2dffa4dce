"""Threads that share out a batch's groups within one training step.

A step lasts about a millisecond, too short to wake a sleeping thread for. So helpers poll between
steps, giving way to any other runnable thread, and go to sleep when steps stop coming. Groups are
claimed, never assigned: a helper that has lost its core holds nobody up by being late.
"""

from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from sctrnn_ros.network.fused.compiler import inlined, kernel
from sctrnn_ros.network.fused.kernel import Group, Net, Scratch, differentiate
from sctrnn_ros.network.fused.simd import address

CLAIMED, FINISHED = 0, 1
IDLE_POLLS = 20_000
"""How often a helper finds nothing to do before it stops: about ten milliseconds."""


class Work(NamedTuple):
    """Every group's arrays, end to end. See `Group` for each one's meaning."""

    counters: np.ndarray  # [CLAIMED, FINISHED]
    steps: np.ndarray  # (G,)
    first_sequence: np.ndarray  # (G + 1,)
    first_input: np.ndarray  # (G,)
    first_target: np.ndarray  # (G,)
    first_noise: np.ndarray  # (G,)
    initial: np.ndarray
    inputs: np.ndarray
    noise: np.ndarray
    targets: np.ndarray
    counted: np.ndarray
    losses: np.ndarray  # (G, LANES)
    gradients: np.ndarray  # (G, ...)
    initial_gradient: np.ndarray
    tau_gradients: np.ndarray  # (G, M')


@kernel
def take_part(net: Net, work: Work, scratch: Scratch, leading: bool) -> None:
    """Differentiate unclaimed groups.

    The leader opens a step, and returns when every group is finished. A helper returns when it has
    been idle for IDLE_POLLS.
    """
    counters, groups = work.counters, len(work.steps)
    if leading:
        _swap(counters, FINISHED, 0)
        _swap(counters, CLAIMED, 0)
    idle = 0
    while (_add(counters, FINISHED, 0) < groups) if leading else (idle < IDLE_POLLS):
        index = _add(counters, CLAIMED, 1)
        if index < groups:
            differentiate(net, _group(work, index), scratch)
            _add(counters, FINISHED, 1)
            idle = 0
        else:
            _give_way()
            idle += 1


@inlined
def _group(work: Work, index: int) -> Group:
    first, last = work.first_sequence[index], work.first_sequence[index + 1]
    return Group(
        work.steps[index],
        work.initial[first:last],
        work.inputs[work.first_input[index] :],
        work.noise[work.first_noise[index] :],
        work.targets[work.first_target[index] :],
        work.counted[work.first_target[index] :],
        work.losses[index],
        work.gradients[index],
        work.initial_gradient[first:last],
        work.tau_gradients[index],
    )


def _atomic(operation: str) -> Any:
    """Make an intrinsic that updates `array[index]` atomically and returns its old value."""

    @intrinsic
    def update(_: Any, array: Any, index: Any, value: Any) -> Any:
        def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: list) -> ir.Value:
            pointer = address(context, builder, array, args[0], [args[1]])
            return builder.atomic_rmw(operation, pointer, args[2], "seq_cst")

        return array.dtype(array, types.intp, array.dtype), emit

    return update


_add = _atomic("add")
_swap = _atomic("xchg")


@intrinsic
def _give_way(_: Any) -> Any:
    def emit(context: Any, builder: ir.IRBuilder, signature: Any, args: list) -> None:
        kind = ir.FunctionType(ir.IntType(32), [])
        builder.call(cgutils.get_or_insert_function(builder.module, kind, "sched_yield"), [])

    return types.void(), emit
