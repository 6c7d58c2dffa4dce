"""Each demonstration's own noise-free run, where error regression starts and finds its names."""

import numpy as np

from sctrnn_ros.analysis.dynamics import Dynamics
from sctrnn_ros.network.network import Network


def observed_channels(network: Network) -> int:
    """Return how many of a row's channels can be observed. A phase that is predicted cannot."""
    return len(network.channels) if network.reads_phase else network.coordinates


class TaughtRuns:
    """The closed loop from each of S demonstrations' initial state, start and place."""

    def __init__(self, network: Network, *, steps: int, window: int) -> None:
        """Keep the first `steps` states of each run, and the `window` rows that follow each."""
        states, rows = [], []
        for sequence in range(len(network.starts)):
            loop = Dynamics(network, sequence)
            read, after = loop.run(steps + window)
            states.append([network.initial_state(sequence), *after[: steps - 1, : loop.units]])
            rows.append(network.scaling.scale(read[: steps + window]))
        self._window, self._states = window, np.array(states)
        by_channel = np.array(rows, np.float32).transpose(2, 0, 1)
        self._rows = by_channel[: observed_channels(network)].copy()  # (C, S, steps + window)
        self._contexts = np.tanh(np.concatenate(self._states), dtype=np.float32)
        self._squares = np.sum(self._contexts**2, axis=1)

    def states_before(self, scaled: np.ndarray) -> np.ndarray:
        """Return each run's state, (S, M), after which its rows are most like these, (T, C)."""
        runs, steps, _ = self._states.shape
        misfit = np.zeros((runs, steps))
        for age, row in enumerate(scaled[: self._window, : len(self._rows)].astype(np.float32)):
            offsets = self._rows[..., age : age + steps] - row[:, None, None]
            misfit += np.sum(offsets**2, axis=0)
        return self._states[range(runs), misfit.argmin(axis=1)]

    def nearest(self, context: np.ndarray) -> int:
        """Return the run with the least sum of squared distances from `context`'s rows, (T, M)."""
        context = context[:: max(1, len(context) // self._window)].astype(np.float32)
        squares = self._squares - 2 * context @ self._contexts.T  # Less |context|^2, common to all.
        nearest = squares.reshape(len(context), len(self._states), -1).min(axis=2)
        return int(nearest.sum(axis=0).argmin())
