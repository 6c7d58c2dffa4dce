"""A coarse map of the places at which a model can be trusted."""

from collections import deque

import numpy as np

from sctrnn_ros.network.model import Model
from sctrnn_ros.report.hands import Hands

Cell = tuple[int, ...]


class TrustMap:
    """A grid over two sensed channels, explored outwards from the taught places.

    The channels are x and y of the first object that the hand goes to, or else the first two task
    parameters. All other channels are as in the nearest demonstration. Each cell costs a preview,
    so only the neighbours of trusted cells are tried.

    Args:
        model: The model.
        hands: Its hands.
        most: How many cells are tried at most.

    Attributes:
        channels: Two, or one, or none if the motion depends on nothing that is sensed.
        body: The name of the object that they belong to, or None.
        taught: Shape (demonstrations, channels).
        step: Shape (channels,): the size of a cell.
        points: For each trusted cell, where in space the object is or, with none, the hand turns.
    """

    def __init__(self, model: Model, hands: Hands, *, most: int = 150) -> None:
        self._model, self._hands, self._most = model, hands, most
        self.body = _first_object(model)
        self.channels = model.objects[self.body][:2] if self.body else _parameters(model)[:2]
        self._columns = model.space.columns(self.channels)
        self.taught = model.starts[:, self._columns]
        self.step = np.full(2, model.learned.size / 5) if self.body else np.ptp(self.taught, 0) / 8
        self._origin = self.taught.mean(axis=0)
        seeds = np.round((self.taught - self._origin) / self.step).astype(int).tolist()
        self._waiting = deque(map(tuple, seeds if self.channels else ()))
        self._verdicts: dict[Cell, bool] = {}
        self.points: list[np.ndarray] = []

    def explore(self, cells: int | None = None) -> "TrustMap":
        """Try so many more cells, or all that are left."""
        limit = self._most if cells is None else min(self._most, len(self._verdicts) + cells)
        while self._waiting and len(self._verdicts) < limit:
            cell = self._waiting.popleft()
            if cell in self._verdicts:
                continue
            self._verdicts[cell] = self._try(self._origin + self.step * cell)
            if self._verdicts[cell]:
                axes = np.eye(len(cell), dtype=int)
                self._waiting += map(tuple, (cell + np.vstack([axes, -axes])).tolist())
        return self

    def places(self, *, trusted: bool) -> np.ndarray:
        """Return the middles of the trusted cells or of the refused, shape (cells, channels)."""
        cells = [cell for cell, verdict in self._verdicts.items() if verdict == trusted]
        return self._origin + self.step * np.reshape(cells, (len(cells), len(self.channels)))

    def teach_next(self, *, within: float = 4.0) -> np.ndarray | None:
        """Return the trusted place that is farthest from any taught, `within` so many cells."""
        places = self.places(trusted=True)
        apart = np.linalg.norm((places[:, None] - self.taught) / self.step, axis=-1).min(axis=1)
        apart[apart > within] = 0
        return places[apart.argmax()] if apart.max(initial=0) >= 1 else None

    def _try(self, place: np.ndarray) -> bool:
        model = self._model
        nearest = np.linalg.norm((self.taught - place) / self.step, axis=1).argmin()
        row = model.starts[nearest].copy()
        row[self._columns] = place
        path = self._hands.path({name: row[model.channels.index(name)] for name in model.sensed})
        if path.refusal:
            return False
        if self.body:
            self.points.append(model.space.poses(row)[list(model.objects).index(self.body), :3])
        elif self._hands.names:
            positions = path.positions[:, 0]
            self.points.append(positions[np.linalg.norm(positions - positions[0], axis=1).argmax()])
        return True


def _first_object(model: Model) -> str | None:
    is_followed = model.learned.frames.object_weights > 0.5
    _, objects = np.nonzero(is_followed)
    return list(model.objects)[objects[0]] if len(objects) else None


def _parameters(model: Model) -> tuple[str, ...]:
    """A cue is left out, and so is what began alike in all demonstrations."""
    cues = {name for wait in model.learned.waits for name in wait.channels}
    varies = dict(zip(model.channels, np.ptp(model.starts, axis=0) > 0, strict=True))
    return tuple(name for name in model.region.channels if varies.get(name) and name not in cues)
