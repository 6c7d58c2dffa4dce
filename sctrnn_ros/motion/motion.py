"""All that a model knows of the teacher's motion, besides its network."""

from dataclasses import dataclass

import numpy as np

from sctrnn_ros.motion.frames import Frames
from sctrnn_ros.motion.outcomes import Change, Displacement
from sctrnn_ros.motion.task_space import TaskSpace
from sctrnn_ros.motion.template import Template
from sctrnn_ros.motion.waits import Wait

USUAL_RATE = 10.0
"""The steps a second that data with no clock is taken to have."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Motion:
    """A motion at N phases, with C channels and L coordinates.

    Attributes:
        stride: How many of the robot's steps one of the template and the network lasts.
        posture: Shape (N, C): the teacher's mean row, which decides where a hand leaves a choice.
        speeds: Shape (L,): the teacher's longest step on each block of coordinates, at the robot's
            rate. A farther target gets more time, and no faster steps.
        held: Shape (L,): the task parameters that count with their value as the motion sets off.
        waits: In the order of their phases.
        displacements: The objects that the motion moves.
        changes: The task parameters that it changes.
    """

    space: TaskSpace
    template: Template
    frames: Frames
    stride: int = 1
    posture: np.ndarray
    speeds: np.ndarray
    held: np.ndarray
    waits: tuple[Wait, ...] = ()
    displacements: tuple[Displacement, ...] = ()
    changes: tuple[Change, ...] = ()

    @property
    def steps(self) -> float:
        """The usual duration of the motion, or of one cycle, in the robot's steps."""
        return self.template.steps * self.stride

    @property
    def size(self) -> float:
        """How large the hands' motion is, in the unit of their positions. With no hand it is 1."""
        hands = self.space.hands
        return float(self.template.sizes[hands[0].position].max()) if hands else 1.0

    def shift(self, phases: np.ndarray | float, start: np.ndarray, scene: np.ndarray) -> np.ndarray:
        """Return what a scene adds to the motion, for a run that began at the values `start`."""
        offset = start - self.frames.path[0]
        return self.frames.shift(self.space, self.template.phase, phases, offset, scene)

    def at(self, table: np.ndarray, phases: np.ndarray | float) -> np.ndarray:
        """Read a table over the phase."""
        return self.template.phase.lookup(table, phases)
