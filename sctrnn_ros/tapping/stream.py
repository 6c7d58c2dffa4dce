"""A tapping on live data: rows arrive one at a time and a ring buffer keeps the last window."""

from collections.abc import Sequence

import numpy as np

from sctrnn_ros.tapping.tapping import Tapping


class Stream:
    """Gives a running model the inputs from which it predicts the next row.

    "Next" is the tapping's earliest target. Steps before the first row count as copies of it.
    A push costs the same for any length of window.
    """

    def __init__(self, tapping: Tapping, channels: Sequence[str]) -> None:
        tapping.check_channels(channels)
        tapping.check_causal()
        newest = tapping.targets[0].offset - 1
        column = {channel: index for index, channel in enumerate(channels)}
        self._ages = np.array([newest - tap.offset for tap in tapping.inputs])
        self._columns = np.array([column[tap.channel] for tap in tapping.inputs])
        self._length = newest - tapping.window.start + 1
        self._pushed = 0

    def push(self, row: np.ndarray) -> np.ndarray:
        """Take the newest row, shape (..., C), and return the inputs, shape (..., inputs)."""
        if not self._pushed:
            first = np.asarray(row, dtype=float)[..., np.newaxis, :]
            self._ring = np.repeat(first, self._length, axis=-2)
        self._ring[..., self._pushed % self._length, :] = row
        inputs = self._ring[..., (self._pushed - self._ages) % self._length, self._columns]
        self._pushed += 1
        return inputs
