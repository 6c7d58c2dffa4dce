"""Whether the world goes as it did in the demonstrations: surprise, failure and success."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sctrnn_ros.data.channels import nearest
from sctrnn_ros.motion.outcomes import offset_from, place_in
from sctrnn_ros.network.senses import Senses

if TYPE_CHECKING:
    from sctrnn_ros.network.model import Model

LAG = 0.3
"""The seconds by which an arm, a gripper or a camera may be behind the commands."""


class Surprise(NamedTuple):
    """How far a channel or an object is from its prediction. The threshold is 1."""

    value: float
    channel: str


class Failure(NamedTuple):
    """An outcome that did not come, in words, and the phase from which to try again."""

    reason: str
    retry: float


class Monitor:
    """Watches one attempt at a motion.

    Attributes:
        surprise: The greatest of the last step, if anything was sensed.
        failure: The outcome that has failed, if one has.
    """

    def __init__(self, model: Model, senses: Senses, rate: float) -> None:
        self._model, self._motion, self._space = model, model.learned, model.space
        self._senses, self._rate = senses, rate
        self._commands: deque[np.ndarray] = deque(maxlen=2 + round(LAG * rate))
        self._misses: dict[int, float] = {}
        self._since: dict[str, float] = {}
        self._firsts = senses.row
        self.surprise: Surprise | None = None
        self.failure: Failure | None = None

    def watch(
        self, command: np.ndarray, phase: float, scene: np.ndarray, *, is_waiting: bool
    ) -> None:
        """Hold the newest readings against the last command, which had this phase and scene."""
        self._commands.append(command)
        if is_waiting or len(self._commands) == 1:
            self._firsts = self._senses.row
        found = [*self._arm(), *self._grippers(phase), *self._displaced(phase, scene)]
        found += [] if is_waiting else [*self._parameters(), *self._free_objects(phase)]
        self.surprise = max(found, default=None)

    def conclude(self, seconds: float) -> str | None:
        """Return the outcome, so many seconds after the motion's end, or None if not yet."""
        misses = []
        for each in self._motion.displacements:
            name = self._space.objects[each.object].name
            failure = Failure(f"{name} did not end where it did in the demonstrations", each.retry)
            misses.append((self._misses.get(each.object), failure))
        for change in self._motion.changes:
            column = self._space.channels.index(change.channel)
            value = self._senses.row[column] - self._firsts[column] * change.is_relative
            failure = Failure(f"{change.channel} did not change as it did in the demonstrations", 0)
            misses.append((abs(value - change.value) / change.tolerance, failure))
        if failed := [failure for miss, failure in misses if miss is not None and miss > 1]:
            if seconds > 2 * LAG:
                self.failure = min(failed, key=lambda failure: failure.retry)
            return None
        if any(miss is None for miss, _ in misses):
            return "unchecked" if seconds > 2 else None
        return "succeeded" if misses else "unchecked"

    def _arm(self) -> Iterator[Surprise]:
        """A measured pose should lie among the last commands."""
        space, senses = self._space, self._senses
        if any(space.coordinate_kinds.get(name) != "switch" for name in senses.measured):
            commands, model = np.array(self._commands), self._model
            row = nearest(senses.row, model.start, space.channels, space.kinds)
            measured = space.encode(row, near=commands[-1])
            off = np.abs(measured - measured.clip(commands.min(axis=0), commands.max(axis=0)))
            is_given = [
                name in senses.measured or name not in space.channels for name in space.names
            ]
            ratios = off / (0.15 * self._motion.template.sizes)
            ratios *= is_given & ~space.is_sensed & ~space.is_switch
            yield Surprise(float(ratios.max()), space.names[ratios.argmax()])

    def _grippers(self, phase: float) -> Iterator[Surprise]:
        """A gripper that closes further than it was taught to has nothing in it."""
        space, path = self._space, self._motion.frames.path
        for column in np.flatnonzero(space.is_switch & (np.ptp(path, axis=0) > 0)):
            if (name := space.names[column]) not in self._senses.measured:
                continue
            opened = path[0, column]
            closed = path[np.abs(path[:, column] - opened).argmax(), column]
            scatter = self._motion.at(self._motion.template.spread[:, column], phase)
            value = self._senses.row[space.channels.index(name)]
            closure = (np.array([value, *(x[column] for x in self._commands)]) - opened) / (
                closed - opened
            )
            allowed = 0.12 + 2 * min(0.1, scatter / abs(closed - opened))
            ratio = float(max(0, closure[0] - 1) / allowed * (closure[1:] > 0.5).all())
            grasps = [x.retry for x in self._motion.displacements if x.retry < phase]
            self._confirm(name, ratio, Failure(f"{name} closed on nothing", max(grasps, default=0)))
            yield Surprise(ratio, name)

    def _displaced(self, phase: float, scene: np.ndarray) -> Iterator[Surprise]:
        """On the way an object should be where one of the last commands would have it."""
        for each in self._motion.displacements:
            if phase <= each.first or not self._senses.is_new[each.object]:
                continue
            name, at = self._space.objects[each.object].name, self._motion.at
            position = self._senses.poses[each.object, :3]
            if phase >= each.last:
                apart = np.linalg.norm(place_in(each.frame, scene, position) - each.end)
                ratio = self._misses[each.object] = float(apart / each.end_tolerance)
            else:
                offsets = offset_from(
                    self._space.hands[each.hand], np.array(self._commands), position
                )
                apart = np.linalg.norm(offsets - at(each.offsets, phase), axis=-1).min()
                ratio = float(apart / at(each.tolerance, phase))
                failure = Failure(f"{name} did not go with the hand", each.retry)
                self._confirm(name, ratio * each.is_grasped, failure)
            yield Surprise(ratio, name)

    def _parameters(self) -> Iterator[Surprise]:
        space, rows = self._space, self._senses.rows
        for number, column in enumerate(space.plain if len(rows) > 1 else ()):
            if space.is_sensed[number]:
                step = abs(rows[-1][column] - rows[-2][column])
                yield Surprise(float(step / self._motion.speeds[number]), space.channels[column])

    def _free_objects(self, phase: float) -> Iterator[Surprise]:
        """None should jump, and one that is to be moved should not slide either."""
        frames, senses = self._motion.frames, self._senses
        to_be_moved = [each.object for each in self._motion.displacements]
        for index, body in enumerate(self._space.objects):
            if phase <= frames.contacts[index] and frames.object_weights[:, index].any():
                apart = senses.slid(index, LAG) if index in to_be_moved else senses.jumps[index]
                allowed = 0.04 * self._motion.size + 4 * np.linalg.norm(frames.noise[index, :3])
                yield Surprise(float(apart / allowed), body.name)

    def _confirm(self, name: str, ratio: float, failure: Failure) -> None:
        """One odd reading is no failure."""
        if ratio <= 1:
            self._since.pop(name, None)
        elif self._senses.now - self._since.setdefault(name, self._senses.now) >= LAG / 2:
            self.failure = failure
