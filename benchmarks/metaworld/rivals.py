"""Two plain learners to compare with. Each gives a player for an episode's start and places."""

import warnings
from collections import deque
from collections.abc import Mapping, Sequence

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPRegressor

from benchmarks.metaworld.world import DRIVEN, MEASURED
from sctrnn_ros.data.demonstration import Demonstration

Values = Mapping[str, float]


def positions(channels: Sequence[str]) -> list[str]:
    """Return the channels of the objects' and the goal's positions, three for each."""
    return [name for name in channels if name[-1] in "XYZ"]


class Regression:
    """At each phase of the aligned demonstrations, a ridge from the first places to the targets."""

    def __init__(self, demonstrations: Sequence[Demonstration], *, ridge: float = 1e-5) -> None:
        self._names = positions(demonstrations[0].channels)
        columns = [demonstrations[0].channels.index(name) for name in self._names]
        longest = max((each.values for each in demonstrations), key=len)
        aligned = np.array([_align(each.values, longest, columns[:3]) for each in demonstrations])
        places = np.array([each.values[0, columns] for each in demonstrations])
        self._centre, self._mean = places.mean(axis=0), aligned.mean(axis=0)
        offsets = places - self._centre
        inverse = np.linalg.solve(offsets.T @ offsets + ridge * np.eye(len(columns)), offsets.T)
        self._slopes = np.tensordot(inverse, aligned - self._mean, 1)
        self._slopes[..., 3] = 0

    def player(self, start: Values, place: Values, seed: int) -> "Replay":
        """Return a player of the path that is predicted for these places."""
        offset = np.array([place[name] for name in self._names]) - self._centre
        return Replay(self._mean + np.tensordot(offset, self._slopes, 1))


class Replay:
    """Plays a path, more slowly where a step is longer than the hand's target can move."""

    def __init__(self, path: np.ndarray, *, stride: float = 0.02) -> None:
        ticks = np.abs(np.diff(path[:, :3], axis=0)).max(axis=1) / stride
        times = np.concatenate([[0], np.cumsum(np.maximum(ticks, 1))])
        even = np.arange(1, times[-1] + 1)
        self._rows = deque(np.column_stack([np.interp(even, times, x) for x in path.T]).tolist())

    @property
    def done(self) -> bool:
        """Whether the last row has been reached."""
        return len(self._rows) == 1

    def step(self, readings: Values) -> Values:
        """Return the next row."""
        return dict(zip(DRIVEN, self._rows[0] if self.done else self._rows.popleft(), strict=True))


class Cloning:
    """Two layers of 128 units, from the present state to the next move and the gripper's command.

    The state is the hand's height, the gripper's opening, and the difference between each two of
    the measured hand, the objects and the goal. Training adds `noise` metres to each position, and
    teaches a move that takes back half of the hand's error.
    """

    def __init__(
        self,
        demonstrations: Sequence[Demonstration],
        *,
        noise: float = 0.008,
        samples: int = 30000,
        epochs: int = 10,
    ) -> None:
        rng = np.random.default_rng(0)
        self.names = positions(demonstrations[0].channels)
        columns = [demonstrations[0].channels.index(name) for name in (*MEASURED, *self.names)]
        now = np.concatenate([each.values[:-1, columns] for each in demonstrations])
        moves = np.concatenate([np.diff(each.values[:, :3], axis=0) for each in demonstrations])
        grips = np.concatenate([each.values[1:, 3] for each in demonstrations])
        drawn = rng.integers(len(now), size=samples)
        errors = rng.normal(0, noise, (samples, len(columns)))
        errors[:, 3] = rng.normal(0, 0.1, samples)
        states, moves = now[drawn] + errors, moves[drawn] - errors[:, :3] / 2
        inputs = _features(states)
        self._mean, self._scale = inputs.mean(axis=0), np.maximum(inputs.std(axis=0), 0.1)
        network = MLPRegressor(
            hidden_layer_sizes=(128, 128),
            batch_size=128,
            learning_rate_init=2e-3,
            max_iter=epochs,
            tol=0,
            random_state=0,
        )
        outputs = np.column_stack([moves / 0.02, grips[drawn]]).astype(np.float32)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            network.fit(((inputs - self._mean) / self._scale).astype(np.float32), outputs)
        self._layers = list(zip(network.coefs_, network.intercepts_, strict=True))

    def act(self, state: np.ndarray) -> np.ndarray:
        """Return the move and the gripper's command, from what is measured and the positions."""
        units = ((_features(state[None])[0] - self._mean) / self._scale).astype(np.float32)
        for weights, bias in self._layers[:-1]:
            units = np.maximum(units @ weights + bias, 0)
        output = units @ self._layers[-1][0] + self._layers[-1][1]
        return np.append(0.02 * np.clip(output[:3], -1, 1), output[3] > 0.5)

    def player(self, start: Values, place: Values, seed: int) -> "Clone":
        """Return a player that begins at `start`."""
        return Clone(self, np.array([start[name] for name in "xyz"]))


class Clone:
    """Runs a cloned policy. It has no end, so it is done once nothing has moved for a second."""

    def __init__(self, cloning: Cloning, start: np.ndarray) -> None:
        self._cloning, self._hand = cloning, start
        self._history: deque[np.ndarray] = deque(maxlen=40)

    @property
    def done(self) -> bool:
        """Whether the hand and the objects have stalled."""
        history = self._history
        return len(history) == history.maxlen and np.abs(history[0] - history[-1]).max() < 5e-4

    def step(self, readings: Values) -> Values:
        """Return the next targets."""
        places = [readings[name] for name in self._cloning.names]
        self._history.append(np.array([*(readings[name] for name in DRIVEN), *places]))
        action = self._cloning.act(self._history[-1])
        hand = self._history[-1][:3]
        self._hand = np.clip(self._hand + action[:3], hand - 0.15, hand + 0.15)  # No winding up.
        return dict(zip(DRIVEN, [*self._hand, action[3]], strict=True))


def _features(states: np.ndarray) -> np.ndarray:
    points = np.delete(states, 3, axis=1).reshape(len(states), -1, 3)
    features = [states[:, 2:4]]
    for index in range(1, points.shape[1]):
        features.append((points[:, :index] - points[:, index, None]).reshape(len(states), -1))
    return np.hstack(features)


def _align(rows: np.ndarray, reference: np.ndarray, first_object: list[int]) -> np.ndarray:
    """Return the driven channels at each step of the reference, by dynamic time warping."""

    def features(values: np.ndarray) -> np.ndarray:
        hand, thing = values[:, :3], values[:, first_object]
        velocities = np.gradient(np.hstack([hand, thing]), axis=0) / 0.01
        return np.hstack([velocities, (hand - thing) / 0.05, 2 * values[:, 3:4]])

    total = np.pad(cdist(features(reference), features(rows)), (1, 0), constant_values=np.inf)
    total[0, 0] = 0
    for i, j in np.ndindex(len(reference), len(rows)):
        total[i + 1, j + 1] += min(total[i, j], total[i, j + 1], total[i + 1, j])
    aligned = np.empty((len(reference), 4))
    at = (len(reference), len(rows))
    while at != (0, 0):
        i, j = at
        aligned[i - 1] = rows[j - 1, :4]
        at = min([(i - 1, j - 1), (i - 1, j), (i, j - 1)], key=total.__getitem__)
    return aligned
