"""Which steps are kept from training, to judge it by."""

from collections.abc import Sequence

import numpy as np

from sctrnn_ros.data.motion import TAIL


def choose_held_out(lengths: Sequence[int], *, cyclic: bool) -> list[np.ndarray]:
    """Return a mask over each sequence's steps.

    A cyclic motion gives up the end of each demonstration. The end of a one-shot motion is unlike
    the rest, so every third demonstration is held out whole or, if there are fewer than three,
    every fifth step.
    """
    if cyclic:
        return [np.arange(steps) >= round(steps * (1 - TAIL)) for steps in lengths]
    if len(lengths) >= 3:
        return [np.full(steps, index % 3 == 1) for index, steps in enumerate(lengths)]
    return [np.arange(steps) % 5 == 3 for steps in lengths]
