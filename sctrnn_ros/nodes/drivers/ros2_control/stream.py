"""What is sent to a trajectory controller, so that the arm never jumps and never loses its grip.

The controller begins every trajectory at the measured pose. That bounds what a stale command can
do, but it also takes the squeeze off a gripper that is one of its joints until the first point is
due. So while such a gripper presses, the first point is due as soon as the arm's speed allows, and
that needs the arm's pose.
"""

import math

import numpy as np

from sctrnn_ros.nodes.drivers.ros2_control.controller import STIRRED, Controller
from sctrnn_ros.nodes.drivers.ros2_control.readings import FRESH, SLACK, Readings, Sighting
from sctrnn_ros.nodes.drivers.ros2_control.trajectories import NEVER, within_speed
from sctrnn_ros.robot.smoothing import SmoothPath

PERIOD, TICK = 0.19, 0.05
"""The usual time (s) between trajectories, and between two calls of `Stream.watch`."""
FIRST_POINT, SPACING = 0.12, 0.04
"""Seconds to the first point, over which uneven delivery is made up for, and between the others."""
SOONEST, LATEST = 0.02, 0.07
"""Seconds to the first point while a gripper presses: at rest, and in motion."""
CATCHING_UP = 0.7
"""The share of its speed limit at which a late arm is hurried. The rest is for a late reading."""
SETTLING = 0.5
"""Seconds after a stop in which the arm is watched for going on, or for sagging. For so long
after this process has stood still, it also waits to hear where the arm is."""


class Stream:
    """Sends a smooth path in pieces, or stops the arm. Arrays are by the controller's joints.

    Args:
        controller: Where the trajectories go.
        readings: The arm's.
        limits: Each joint's least and greatest position.
        grippers: True for each joint that is a gripper.

    Attributes:
        path: What is being followed, on a clock that runs at the controller's pace.
        set_point: Where the last trajectory has the joints now. It is NaN until one was sent.
        max_speed: Each joint's, in units a second.
        is_stuck: Whether it has stopped by itself, as the readings ceased to follow while gripping.
    """

    def __init__(
        self,
        controller: Controller,
        readings: Readings,
        *,
        limits: tuple[np.ndarray, np.ndarray],
        grippers: np.ndarray,
    ) -> None:
        self.controller, self._readings = controller, readings
        self._limits, self._grippers = limits, grippers
        self.max_speed = np.full(len(grippers), np.inf)
        self.time, self.pace, self._now = 0.0, 1.0, math.nan
        self._woke_at, self.is_stuck = -math.inf, False
        self.forget()

    def forget(self) -> None:
        """Leave the arm to someone else."""
        self.path: SmoothPath | None = None
        self.set_point = self._resting = np.full(len(self._grippers), np.nan)
        self._course = np.zeros(1), self.set_point[None]  # The last trajectory's times and poses.
        self._unsent = self._owes_stop = self._may_overrun = False
        self._send_by = self._sent_at = self._settles_at = -math.inf
        self._mark = self.set_point, -math.inf  # Where and when a paused arm last moved.
        self._sent_pace = self._first = 0.0  # The last trajectory's, and its first point's time.
        self._slack_since = -math.inf  # When the squeeze was last taken off.
        self._is_reckoned = False  # Whether the commands alone say that the arm is at `set_point`.
        self._haste = 0.0  # The share of its speed limit at which the arm moves.

    def advance(self, now: float, pace: float) -> None:
        """Let time pass as it does for a controller that a pendant slows to `pace` from now on."""
        if now > self._now:
            self.time += self.pace * min(now - self._now, 1.0)
        if abs(now - self._now) > FRESH:
            self._woke_at = now
        if self.path and self.pace:
            times, poses = self._course
            positions = [np.interp(self.time, times, joint) for joint in poses.T]
            self.set_point = self._resting = np.array(positions)
            self._is_reckoned = True
            if self.time > self.path.end + 1.0:
                self.path = None
        if self.controller.rival_at > self._sent_at and not self.path:
            self.forget()
        if pace and not self.pace:
            self._unsent, self._send_by = True, -math.inf
            self._readings.watch_from(now, self.set_point)
        self._now, self.pace = now, pace
        if pace < self._sent_pace / 2 and self._presses(self._seen().pose):
            self._hurry_grip()

    def extend(self, origin: np.ndarray, target: np.ndarray, duration: float) -> None:
        """Add a command to the path. `origin` counts only if it is the first since a stop."""
        if self.path is None:
            self.path, self._send_by = SmoothPath(self.time, origin), -math.inf
            self.set_point = self._with_grips(origin)
            self._course = np.array([self.time]), self.set_point[None]
            self._owes_stop = self._may_overrun = False
            self._readings.watch_from(self._now, self.set_point)
        self.path.extend(self.time, target, duration)
        self._unsent = True

    def send(self, *, stamped: bool) -> None:
        """Send what is left of the path, if it has changed and the last piece is running out."""
        path = self.path
        if not (path and self.pace and self._unsent and self.time >= self._send_by):
            return
        if self._is_blind(seen := self._seen()):
            return
        self._unsent, self._send_by = False, min(self.time + PERIOD, path.brakes_at - 2 * TICK)
        believed = self._believed(seen) if self._presses(seen.pose) else None
        first = FIRST_POINT if believed is None else self._soonest()
        seconds = np.arange(first, max(path.end - self.time, first) + SPACING, SPACING)
        poses = path.at(self.time + seconds)
        begins = self._with_grips(seen.pose) if believed is None else believed
        begins = self._readings.nearest(begins, poses[0])
        speeds = np.tile(self.max_speed, (len(seconds), 1))
        own_speed = np.abs(poses[0] - path.at(self.time)) / first
        speeds[0] = np.clip(own_speed, CATCHING_UP * self.max_speed, self.max_speed)
        seconds = within_speed(begins, seconds, poses, speeds)
        if believed is not None and seconds[0] > first + 1e-3:  # The grip cannot wait for the arm.
            on_the_way = begins + (poses[0] - begins) * first / seconds[0]
            seconds, poses = np.r_[first, seconds], np.vstack([on_the_way, poses])
        self._replace(seconds, poses, stamped=stamped)

    def stop(self) -> None:
        """Stop the arm where it is, and leave each gripper at its set point."""
        if not self.is_stuck:
            self._keep_here()
        self.path, self._may_overrun = None, True

    def take_back(self, *, undone: np.ndarray) -> None:
        """Renew the grips of an arm that was guided, as a controller that is activated drops them.

        `undone` is true for each gripper that the hand has opened or closed.
        """
        self._is_reckoned = self._may_overrun = False
        kept = self._grippers & ~undone
        self.set_point = np.where(kept, self.set_point, self._seen().pose)
        self._readings.watch_from(self._now, self.set_point)
        self._keep_here(at_rest=self._seen().is_certain)

    def watch(self) -> None:
        """Repeat a stop that was lost, and keep a paused controller's set point on the arm.

        Also stop while that is still safe both for a blocked arm and for one with frozen readings.
        """
        if self.path and self._doubt() > LATEST and self._presses(self._seen().pose):
            self.stop()
            self.is_stuck, self._may_overrun = True, False
        settling = self._now - self._sent_at < SETTLING
        watching = not self.pace or self._owes_stop or (self._may_overrun and settling)
        if not watching or np.isnan(self.set_point).any():
            return
        pose = self._believed(self._seen()) if self._owes_stop else self._seen().pose
        if pose is None:
            return
        gap = self._readings.apart(self._with_grips(pose), self.set_point)
        if self._owes_stop or (self.pace and gap > SLACK):
            self._keep_here()
            self._may_overrun = False  # Only once more: each stop lets a sagging arm sink further.
        elif not self.pace:
            self._follow_hand(self._with_grips(pose), gap)

    def _hurry_grip(self) -> None:
        """A first point that was due soon is now due late, or never. So send a new one."""
        if self.path and self.pace:
            self._unsent, self._send_by = True, -math.inf
            self.send(stamped=False)
        else:
            self._keep_here()

    def _follow_hand(self, pose: np.ndarray, gap: float) -> None:
        """Follow in coarse steps while the arm moves, and exactly once it rests.

        What it then moves by itself is sag. To follow that too would let it sink without end.
        """
        if not self._readings.apart(pose, self._mark[0]) < STIRRED / 3:
            self._mark = pose, self._now
        is_at_rest = self._now - self._mark[1] >= 2 * TICK
        if gap > SLACK:
            self._settles_at = -math.inf
            self._keep_here()
        elif self._now < self._settles_at:
            self._resting = pose
        elif is_at_rest and self._readings.apart(pose, self._resting) > STIRRED:
            self._settles_at = self._now + SETTLING
            self._keep_here()

    def _keep_here(self, *, at_rest: bool = False) -> None:
        """Send one point. It is due soon only if it has to be, and if the arm's pose is known."""
        seen = self._seen()
        presses = self._presses(seen.pose)
        if presses and self._is_blind(seen):
            self._owes_stop = True
            return
        pose = self._believed(seen) if presses or (seen.is_certain and not self.pace) else None
        self._owes_stop, self._is_reckoned = presses and pose is None, pose is not None
        self.set_point = self._resting = self._with_grips(seen.pose if pose is None else pose)
        if pose is None:
            self._replace([NEVER], np.nan_to_num(self.set_point).clip(*self._limits)[None])
        else:
            self._replace([0.0 if at_rest else self._soonest()], self.set_point[None])
            self._readings.watch_from(self._readings.changed_at, self.set_point)

    def _replace(
        self, seconds: np.ndarray | list[float], poses: np.ndarray, *, stamped: bool = False
    ) -> None:
        """Send a trajectory, and note that this takes the squeeze off for a moment."""
        if not self._is_slack():
            self._slack_since = self._now
        self._sent_at, self._sent_pace, self._first = self._now, self.pace, seconds[0]
        begins = self._readings.nearest(self.set_point, poses[0])
        self._course = self.time + np.r_[0.0, seconds], np.vstack([begins, poses])
        self.controller.send(seconds, poses, stamp=self._now * stamped)

    def _is_slack(self) -> bool:
        """Return whether under half of the squeeze may be back. A new pace is heard of late."""
        return bool(self._first) and self.pace * (self._now - self._sent_at) < self._first / 2

    def _is_blind(self, seen: Sighting) -> bool:
        """Return whether this process has just stood still, and has only old news of the arm."""
        return 0 <= self._now - self._woke_at < SETTLING and not abs(seen.age) <= TICK

    def _doubt(self) -> float:
        """Return the seconds that the arm would need back to its readings, if they are frozen."""
        seconds = float((self._readings.unseen / self.max_speed)[~self._grippers].max(initial=0))
        return 0.0 if not seconds or self.controller.state(max_age=FRESH) else seconds

    def _seen(self) -> Sighting:
        """Return the newest reading, moved on by what a moving arm has done since."""
        seen = self._readings.latest(self._now, self.controller)
        if self.path and 0 < seen.age < FRESH and self._now - self._readings.changed_at < FRESH:
            before, after = self.path.at([self.time - self.pace * seen.age, self.time])
            return seen._replace(pose=seen.pose + (after - before) * ~self._grippers)
        return seen

    def _believed(self, seen: Sighting) -> np.ndarray | None:
        seen = seen._replace(pose=self._with_grips(seen.pose))
        reckoned = np.where(self._is_reckoned, self.set_point, np.nan)
        reach = 2 * LATEST * self.max_speed  # Half of the squeeze is back in half of the time.
        pose = self._readings.believed(self._now, seen, reckoned, paused=not self.pace, reach=reach)
        return pose if pose is not None and np.isfinite(pose).all() else None

    def _with_grips(self, pose: np.ndarray) -> np.ndarray:
        return np.where(self._grippers & ~np.isnan(self.set_point), self.set_point, pose)

    def _presses(self, pose: np.ndarray) -> bool:
        low, high = self._limits
        return bool((np.abs(self._with_grips(pose) - pose) > 0.002 * (high - low)).any())

    def _soonest(self) -> float:
        """Return when a first point may be due: the faster the arm, the more a delay would jolt.

        A trajectory that replaces another before the squeeze is back gets what time is left.
        """
        if self.path:
            before, after = self.path.at([self.time, self.time + TICK])
            self._haste = (np.abs(after - before) / TICK / self.max_speed)[~self._grippers].max()
        elif not self._may_overrun:
            self._haste = 0.0
        seconds = float(np.interp(self._haste, (0, 0.25), (SOONEST, LATEST)))
        if self._is_slack():
            seconds = min(seconds, self._slack_since + LATEST - self._now)
        return self.pace * max(seconds, SOONEST, self._doubt())
