"""A model in closed loop, stepped by the names of its channels."""

from __future__ import annotations

import json
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from sctrnn_ros.data.channels import project
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.motion.motion import USUAL_RATE
from sctrnn_ros.motion.tracking import WINDOW
from sctrnn_ros.motion.waits import SETTLING
from sctrnn_ros.network.closed_loop import ClosedLoop
from sctrnn_ros.network.detour import Detour
from sctrnn_ros.network.joining import lead_up, nearest_phase
from sctrnn_ros.network.monitor import Monitor, Surprise
from sctrnn_ros.network.rollout import Rollout, first_values
from sctrnn_ros.network.senses import Senses
from sctrnn_ros.network.stepper import Prediction

if TYPE_CHECKING:
    from sctrnn_ros.network.model import Model


class Entry(NamedTuple):
    """A phase at which the motion can be joined, and the pose that the arm should then have."""

    phase: float
    pose: dict[str, float]


class Policy:
    """Gives the next targets from what is sensed now. Call `step` at the model's rate.

    It follows the objects, waits where the teacher waited, and tries again if an outcome does not
    come. It has none of the controller's guards.

    Attributes:
        outcome: None while it goes on. Then "succeeded", "failed", or "unchecked" if nothing shows
            which.
        failure: What last failed, in words.
        attempt: Counts from 1.
    """

    def __init__(
        self,
        model: Model,
        *,
        noise: float = 1.0,
        seed: int | np.random.Generator | None = None,
        start: Mapping[str, float] | None = None,
        sequence: int | None = None,
        tries: int = 3,
    ) -> None:
        """See `Model.policy`."""
        if tries < 1:
            raise SctrnnError(f"tries is {tries}. Give 1 or more.")
        self._model, self._motion, self._space = model, model.learned, model.space
        self._rate, self._tries = model.rate or USUAL_RATE, tries
        self._sequence = model.default_sequence if sequence is None else sequence
        self._rng, self._noise = np.random.default_rng(seed), noise
        self._first_row = model.row(start or {}, like=model.taught_start(self._sequence))
        self._row = self._first_row
        self._start = self._command = self._space.encode(self._row)
        self._senses = Senses(self._motion, self._row, self._rate)
        self._monitor = Monitor(model, self._senses, self._rate)
        self._detour = Detour(self._motion, self._rate)
        self._scene, self._parameters = self._senses.scene(), self._start
        first = first_values(self._motion, model.network, self._start, self._scene)
        self._rollout = Rollout(self._motion, model.network, self._new_loop(), first)
        self._shift = self._command - first
        self._waits, self._ended_at = list(self._motion.waits), np.inf
        self._courses: dict[int, Callable[[float], np.ndarray]] = {}
        self._has_set_off, self._backs_off, self._rewinds = False, False, 0
        self.outcome: str | None = None
        self.failure: str | None = None
        self.attempt = 1

    @property
    def done(self) -> bool:
        """Whether nothing more will be tried. The targets then stay as they are."""
        return self.outcome is not None

    @property
    def phase(self) -> float:
        """How far the motion has come: from 0 to 1, or by 1 with each cycle."""
        if self._model.network.knows_phase:
            return float(self._rollout.now.phase)
        from sctrnn_ros.motion.warping import follow

        return float(
            follow(self._motion.template, np.array(self._rollout.history), self._mean())[-1]
        )

    @property
    def surprise(self) -> Surprise | None:
        """What was least as predicted in the last readings, if anything was sensed."""
        return self._monitor.surprise

    @property
    def prediction(self) -> Prediction:
        """The mean and the variance that the last targets were drawn from."""
        now = self._rollout.now
        row = np.where(
            np.isin(self._space.channels, self._space.sensed), self._senses.row, self._row
        )
        return Prediction(*self._space.to_channels(row, now.mean - now.values, now.variance))

    @property
    def context(self) -> np.ndarray:
        """The activations of the network's context units."""
        return self._rollout.context

    @property
    def needs(self) -> list[str]:
        """The objects that must be in view now.

        They are followed, and either not seen yet or too far from any hand for it to hide them.
        After a first contact, one that rests is remembered: the arm itself may be in front of it.
        One that was lost in a failure is needed only once the arm has backed off to look for it.
        """
        space, senses, frames = self._space, self._senses, self._motion.frames
        is_needed = (self._at <= frames.contacts).all() | (
            senses.given_at < senses.moved_at + WINDOW
        )
        for hand in space.hands if space.objects else ():
            is_needed &= (
                space.distances(self._command[hand.position], self._scene) > self._motion.size / 2
            )
        has_looked = self.attempt == 1 or (self._backs_off and not self._detour.offset.any())
        is_needed[np.isinf(senses.given_at)] = has_looked
        is_needed &= self._is_followed()
        return [body.name for body, needed in zip(space.objects, is_needed, strict=True) if needed]

    def step(
        self, sensed: Mapping[str, float] | None = None, *, sent: Mapping[str, float] | None = None
    ) -> dict[str, float]:
        """Take what is sensed now, and return a target for each driven channel.

        Args:
            sensed: Each task parameter, and each object that is seen. It may also hold measured
                values of driven channels, such as the gripper's width.
            sent: The last targets as they were sent, if a guard changed them.
        """
        self._senses.read(sensed)
        if not self.done:
            if sent:
                self._note_sent(sent)
            is_waiting = self._is_waiting()
            self._monitor.watch(self._command, self._at, self._scene, is_waiting=is_waiting)
            self._take_stock()
        if not self.done:
            self._advance(pace=0 if is_waiting or self._is_blind() else 1)
        return self._targets(self._row)

    def entry(
        self, readings: Mapping[str, float], *, near: float, within: float = 4.0
    ) -> Entry | None:
        """Return where the arm is on the motion, `near` a phase, or None if it is off the motion.

        `readings` are as for `step`, with the arm's pose. It is on the motion `within` so many
        standard deviations.
        """
        self._look(readings, near)
        values, grid = self._encode(readings), self._motion.template.grid
        placed = self._mean() + self._motion.shift(grid, self._start, self._scene)
        if (phase := nearest_phase(self._motion, placed, values, near=near, within=within)) is None:
            return None
        shift = self._motion.shift(phase, self._start, self._scene)
        end = lead_up(self._motion, self._mean(), phase, values - shift)[-1] + shift
        return Entry(phase, self._targets(self._decode(end, self._model.row(readings), phase)))

    def join(
        self, phase: float, readings: Mapping[str, float], *, keep_offset: bool = False
    ) -> None:
        """Carry on from a phase, as if a teacher had guided the arm to the pose in `readings`.

        The arm goes straight back to the path or, with `keep_offset`, only as a correction would.
        """
        self._look(readings, phase)
        self._row = self._model.row(readings, like=self._row)
        self._command = self._encode(readings)
        if keep_offset and self._model.network.reads_phase:
            from sctrnn_ros.motion.correction import bent

            points = np.array([round(phase * (len(self._motion.posture) - 1))])
            self._motion = bent(
                self._motion,
                points,
                self._command[None],
                mean=self._mean(),
                start=self._start,
                scene=self._scene,
            )
        self._go_to(phase, self._command - self._motion.shift(phase, self._start, self._scene))

    def situation(self) -> str:
        """Return the phase, the start and the scene as JSON, for a correction's bag to keep."""
        space = self._space
        values = np.where(space.is_sensed, self._parameters, self._start)
        row = space.decode(values, like=self._first_row, posture=self._first_row)
        for body, pose in zip(space.objects, self._scene, strict=True):
            row[space.columns(body.position)] = pose[: len(body.position)]
            if form := body.form(space.channels, space.kinds):
                row[form.columns] = form.write(body.rotation_at(pose[3:]), like=row)
        return json.dumps(
            {"phase": self._at, "values": dict(zip(space.channels, row, strict=True))}
        )

    @property
    def _at(self) -> float:
        return float(self._rollout.now.phase)

    def _advance(self, pace: float) -> None:
        """A farther target gets more time, and a jump of one is made up for before going on."""
        motion, phase = self._motion, self._at
        self._update_scene()
        phases = np.array([phase, phase + 1 / motion.steps])
        shifts = motion.shift(phases, self._start, self._scene)
        is_back = self.attempt > 1 and (self._backs_off or not self._detour.offset.any())
        self._backs_off = is_back and self._is_blind()
        if self._backs_off:  # From the start, the arm was not in the camera's way.
            shifts[:] = (self._start - self._rollout.now.values) * self._detour.moves
        if self._detour.steps(shifts[0] - self._shift) > self._has_set_off:
            self._detour.add(self._shift - shifts[0])
        if (retry := self._slipped_away(phase)) is not None:
            self._go_to(retry)
            return
        onward = np.diff(motion.at(motion.frames.path, phases) + shifts, axis=0)[0]
        pace = min(pace, self._detour.shorten(), 1 / max(1, self._detour.steps(onward)))

        now = self._rollout.advance(self._parameters, pace)
        if self._model.network.reads_phase:
            self._shift = shifts[0] + (self._at - phase) * motion.steps * (shifts[1] - shifts[0])
        else:
            self._shift = motion.shift(self._at, self._start, self._scene)
        self._command = now.values + self._shift + self._detour.offset
        self._row = self._decode(self._command, self._row, self._at)
        self._has_set_off |= pace > 0
        if now.done:
            self._ended_at = min(self._ended_at, self._senses.now)
            self._take_stock()

    def _slipped_away(self, phase: float) -> float | None:
        """Return the phase to go back to if an object moves off as the hand comes down on it.

        From so near, a hand that went sideways after it would knock it over.
        """
        for each in self._motion.displacements:
            if each.is_grasped and each.retry < phase <= each.first:
                course = self._courses.setdefault(each.object, self._senses.course(each.object))
                apart = self._scene[each.object, :3] - course(self._senses.now)
                if np.linalg.norm(apart) > self._motion.size / 12 and self._rewinds < self._tries:
                    self._rewinds += 1
                    return each.retry
        return None

    def _take_stock(self) -> None:
        """Try again or give up after a failure. At the end, keep following what still moves."""
        is_moving = self._is_followed() & (self._senses.now - self._senses.moved_at < WINDOW)
        if self._rollout.now.done and not (is_moving.any() or self._detour.offset.any()):
            self.outcome = self._monitor.conclude(self._senses.now - self._ended_at)
        if failure := self._monitor.failure:
            self.failure = failure.reason
            if self.attempt == self._tries:
                self.outcome = "failed"
            else:
                self.attempt += 1
                contacts = self._motion.frames.contacts
                self._senses.forget((failure.retry < contacts) & (contacts < self._at))
                self._go_to(failure.retry)

    def _go_to(self, phase: float, end: np.ndarray | None = None) -> None:
        """Show a new closed loop the motion up to a phase. The arm goes there from where it is."""
        loop, mean = self._new_loop(), self._mean()
        *before, last = lead_up(self._motion, mean, phase, end)
        for values in before:
            loop.step(values, guided=True)
        if not self._model.network.reads_phase:
            loop.phase = np.array(phase)
        self._rollout = Rollout(self._motion, self._model.network, loop, last)
        self._monitor = Monitor(self._model, self._senses, self._rate)
        self._waits = [each for each in self._motion.waits if each.phase >= phase]
        self._courses.clear()
        self._ended_at, self.outcome = np.inf, None
        self._has_set_off = self._backs_off = False
        self._update_scene()
        self._shift = self._motion.shift(self._at, self._start, self._scene)
        self._detour.add(self._command - (last + self._shift) - self._detour.offset)

    def _update_scene(self) -> None:
        """An object's frame stays where it was at the contact, and a held parameter as it was."""
        motion, space = self._motion, self._space
        is_free = self._at <= motion.frames.contacts
        self._scene = np.where(is_free[:, None], self._senses.scene(), self._scene)
        if space.is_sensed.any():
            read = space.encode(self._model.row({}, like=self._senses.row), near=self._parameters)
            is_held = motion.held & bool(
                self._waits
                or self._at
                > max((each.phase for each in motion.waits), default=0)
                + len(motion.waits) / motion.template.steps
            )
            self._parameters = np.where(is_held, self._parameters, read)

    def _look(self, readings: Mapping[str, float], phase: float) -> None:
        """Where an object lay that a teacher has since picked up, only their hand still shows."""
        self._senses.read(readings)
        self._update_scene()
        motion = self._motion
        for each in motion.displacements:
            if self._at <= each.first < phase:
                path = motion.at(self._mean(), phase) + motion.shift(
                    phase, self._start, self._scene
                )
                off = (self._encode(readings) - path)[self._space.hands[each.hand].position]
                weight = motion.at(motion.frames.object_weights, phase)[each.object]
                self._scene[each.object, : len(off)] += off * weight / max(weight, 0.5) ** 2

    def _is_waiting(self) -> bool:
        while self._waits and self._at + 1 / self._motion.steps >= self._waits[0].phase:
            columns, before = (
                self._space.columns(self._waits[0].channels),
                self._senses.ago(SETTLING),
            )
            if before is None or not self._waits[0].is_over(
                self._senses.row[columns], before[columns]
            ):
                return True
            self._waits.pop(0)
        return False

    def _is_followed(self) -> np.ndarray:
        """Tell for each object whether it is free, and the hand is on its way to it or with it."""
        frames, motion = self._motion.frames, self._motion
        now, onward = motion.at(
            frames.object_weights, self._at + np.array([0, 2 / motion.template.steps])
        )
        return (onward > 0.01) & (onward >= np.minimum(now, 0.99)) & (self._at <= frames.contacts)

    def _is_blind(self) -> bool:
        """The motion waits for an object that it has not seen yet. One at rest is remembered."""
        return bool((self._is_followed() & np.isinf(self._senses.given_at)).any())

    def _note_sent(self, sent: Mapping[str, float]) -> None:
        """A network that keeps its own time reads what was sent (equation 32). Others wait."""
        self._row = self._model.row(sent, like=self._row)
        change = (
            (self._encode(sent) - self._command) * ~self._space.is_switch * ~self._space.is_sensed
        )
        if self._model.network.reads_phase or self._motion.stride > 1 or self._space.objects:
            self._detour.add(change)
        else:
            self._rollout.feed_back(change)
        self._command = self._command + change

    def _new_loop(self) -> ClosedLoop:
        network = self._model.network
        return ClosedLoop(network, rng=self._rng, noise=self._noise, sequence=self._sequence)

    def _mean(self) -> np.ndarray:
        template = self._motion.template
        return template.at(self._parameters[None, template.sensed])[0]

    def _encode(self, values: Mapping[str, float]) -> np.ndarray:
        return self._space.encode(self._model.row(values, like=self._row), near=self._command)

    def _decode(self, values: np.ndarray, like: np.ndarray, phase: float) -> np.ndarray:
        space, model = self._space, self._model
        row = space.decode(values, like=like, posture=self._motion.at(self._motion.posture, phase))
        return project(row, space.channels, space.kinds, levels=(model.low, model.high))

    def _targets(self, row: np.ndarray) -> dict[str, float]:
        return {name: float(row[self._space.channels.index(name)]) for name in self._model.driven}
