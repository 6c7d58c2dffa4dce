"""The way back to a motion's path, at no more than the teacher's speed.

An arm is off the path when an object has jumped, when a guard has held it back, and when it is to
try again. It then goes straight to the path, and the phase waits for it.
"""

import numpy as np

from sctrnn_ros.motion.motion import Motion


class Detour:
    """The offset of the commands from the path, and the pace that this leaves.

    Attributes:
        offset: Shape (L,).
        moves: Shape (L,): the coordinates that may have one. They are driven, and no switches.
    """

    def __init__(self, motion: Motion, rate: float, *, easing: float = 0.25) -> None:
        """`easing` is the seconds in which it gets up to speed."""
        self._members = np.zeros((len(motion.space.blocks), len(motion.speeds)))
        for members, block in zip(self._members, motion.space.blocks, strict=True):
            members[block] = 1
        self._speeds, self._rate = motion.speeds, rate
        self._change, self._speed = min(1, 1 / (easing * rate)), 0.0
        self.offset, self.moves = np.zeros(len(motion.speeds)), self._members.any(axis=0)

    def steps(self, way: np.ndarray) -> float:
        """Return how many steps a way of shape (L,) takes at the teacher's top speed."""
        return float(np.sqrt(self._members @ np.square(way / self._speeds)).max(initial=0))

    def add(self, way: np.ndarray) -> None:
        """Take the commands so much further from the path."""
        self.offset = self.offset + way * self.moves

    def shorten(self) -> float:
        """Take one step back to the path. Return the share of its pace that the motion may keep."""
        left = self.steps(self.offset)
        braking = np.sqrt(self._change**2 / 4 + 2 * self._change * left) - self._change / 2
        self._speed = min(1, self._speed + self._change, braking, left)
        self.offset = self.offset * (1 - self._speed / left) if left else self.offset
        return float(np.clip(1 - (left - self._speed) / (0.05 * self._rate), 0, 1 - self._speed))
