"""A tapping on live data: rows arrive one at a time and a ring buffer keeps the last window."""

from collections.abc import Sequence

import numpy as np

from sctrnn_ros.tapping.tapping import Tap, Tapping


class Stream:
    """Gives a running model the inputs from which it predicts the next row.

    "Next" is the tapping's earliest target. Steps before the first row count as copies of it.
    """

    def __init__(self, tapping: Tapping, channels: Sequence[str]) -> None:
        tapping.check_channels(channels)
        tapping.check_causal()
        newest = tapping.targets[0].offset - 1
        self._ring = _Ring(length=newest - tapping.window.start + 1)
        self._inputs = _locate(tapping.inputs, channels, newest=newest)

    def push(self, row: np.ndarray) -> np.ndarray:
        """Take the newest row, shape (..., C), and return the inputs, shape (..., inputs)."""
        self._ring.push(row)
        return self._ring.read(*self._inputs)


class PairStream:
    """Gives a learner the rows of `Tapping.apply`, each as soon as its newest tap has arrived.

    It waits for the whole window, so it serves every tapping. Use a new one for each episode.
    """

    def __init__(self, tapping: Tapping, channels: Sequence[str]) -> None:
        tapping.check_channels(channels)
        self._ring = _Ring(length=len(tapping.window))
        self._inputs = _locate(tapping.inputs, channels, newest=tapping.window[-1])
        self._targets = _locate(tapping.targets, channels, newest=tapping.window[-1])

    def push(self, row: np.ndarray) -> tuple[np.ndarray, np.ndarray] | None:
        """Take the newest row and return (inputs, targets), or None until the window is full."""
        self._ring.push(row)
        if self._ring.pushed < self._ring.length:
            return None
        return self._ring.read(*self._inputs), self._ring.read(*self._targets)


class _Ring:
    """The last `length` rows, shape (..., length, C). A push costs the same for any length."""

    def __init__(self, *, length: int) -> None:
        self.length = length
        self.pushed = 0

    def push(self, row: np.ndarray) -> None:
        if self.pushed == 0:
            first = np.asarray(row, dtype=float)[..., np.newaxis, :]
            self._rows = np.repeat(first, self.length, axis=-2)
        self._rows[..., self.pushed % self.length, :] = row
        self.pushed += 1

    def read(self, ages: np.ndarray, columns: np.ndarray) -> np.ndarray:
        return self._rows[..., (self.pushed - 1 - ages) % self.length, columns]


def _locate(
    taps: Sequence[Tap], channels: Sequence[str], *, newest: int
) -> tuple[np.ndarray, np.ndarray]:
    """Return each tap's age in steps and its column, if the newest row is at offset `newest`."""
    column = {channel: index for index, channel in enumerate(channels)}
    ages = np.array([newest - tap.offset for tap in taps])
    return ages, np.array([column[tap.channel] for tap in taps])
