"""What a model intends, as marks in the robot's root frame, for any viewer to draw."""

from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from sctrnn_ros.network.model import Model
from sctrnn_ros.report.hands import HandPath, Hands
from sctrnn_ros.report.trust import TrustMap

Colour = tuple[float, float, float, float]

WHITE, BLUE, RED = (1.0, 1.0, 1.0, 1.0), (0.1, 0.5, 1.0, 1.0), (1.0, 0.15, 0.1, 1.0)
YELLOW, GREEN = (1.0, 0.8, 0.1, 1.0), (0.3, 1.0, 0.4, 1.0)


class Mark(NamedTuple):
    """Something to draw.

    Attributes:
        layer: What it tells of. RViz can hide each layer.
        kind: A ball or a box at each point, a line through them, or an ellipsoid or a text at one.
        points: Shape (points, 3), in metres.
        size: Each shape's extent along x, y and z, or one for all: a line's width, a text's height.
        colour: Red, green, blue and opacity.
    """

    layer: str
    kind: Literal["balls", "boxes", "line", "ellipsoid", "text"]
    points: np.ndarray
    size: ArrayLike
    colour: Colour
    text: str = ""


class Overlay:
    """Draws one model. Its map grows by `cells` with each picture, so the first comes soon."""

    def __init__(self, model: Model, hands: Hands, *, cells: int = 8) -> None:
        self._model, self._hands, self._cells = model, hands, cells
        self._map = TrustMap(model, hands)
        self._taught = hands.taught()

    def marks(self, values: Mapping[str, float], state: str) -> list[Mark]:
        """Return the picture.

        Args:
            values: What is sensed, and the pose that the motion starts from. A channel that is
                left out is as at the taught start.
            state: What the controller is doing, in words.
        """
        model = self._model
        place = {name: values[name] for name in model.sensed if name in values}
        start = {name: values[name] for name in model.driven if name in values}
        path = self._hands.path(place, start)
        if unseen := [name for name, own in model.objects.items() if own[0] not in place]:
            state += f"\nNot seen, and drawn as taught: {', '.join(unseen)}."
        if path.refusal and path.refusal not in state:
            state += f"\nNot to be trusted here: {path.refusal}"
        above = self._taught.max(axis=0, initial=0) * (0.5, 0, 1) + (0, 0, 0.2)
        marks = [
            Mark("demonstrations", "balls", self._taught, 0.004, YELLOW),
            self._trusted(),
            *_path(path),
            *self._frames(model.row(place)),
            Mark("state", "text", above[None], 0.025, RED if path.refusal else WHITE, state),
        ]
        return [mark for mark in marks if len(mark.points)]

    def _trusted(self) -> Mark:
        points = np.reshape(self._map.explore(self._cells).points, (-1, 3))
        if self._map.body:
            return Mark("trusted", "boxes", points, [*0.92 * self._map.step, 0.001], _faint(GREEN))
        return Mark("trusted", "balls", points, 0.012, _faint(GREEN))

    def _frames(self, row: np.ndarray, *, length: float = 0.05) -> Iterator[Mark]:
        space = self._model.space
        for body, pose in zip(space.objects, space.poses(row), strict=True):
            axes = body.rotation_at(pose[3:]).apply(length * np.eye(3))
            for axis, colour in zip(axes, (RED, GREEN, BLUE), strict=True):
                yield Mark("frames", "line", np.array([pose[:3], pose[:3] + axis]), 0.003, colour)
            yield Mark("frames", "text", pose[None, :3] + (0, 0, length), 0.02, WHITE, body.name)


def _path(path: HandPath, *, count: int = 40) -> Iterator[Mark]:
    """The spread is an ellipsoid of two standard deviations, at even times along the path."""
    colour = RED if path.refusal else BLUE
    every = len(path.positions) // count + 1
    for positions, spread in zip(
        path.positions.swapaxes(0, 1), path.spread.swapaxes(0, 1), strict=True
    ):
        yield Mark("path", "line", positions, 0.004, colour)
        for point, deviation in zip(positions[::every], spread[::every], strict=True):
            yield Mark("spread", "ellipsoid", point[None], 4 * deviation + 1e-3, _faint(colour))


def _faint(colour: Colour) -> Colour:
    return (*colour[:3], 0.2)
