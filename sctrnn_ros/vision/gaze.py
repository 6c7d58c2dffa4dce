"""Keeping the head on the sphere, with images that are few and late by an unknown time.

An image gives the sphere's direction relative to wherever the head was when it was taken. That was
one of the poses of the last `max_delay` seconds, so the right head angles lie in an interval:

    min(recent head) + turn <= target <= max(recent head) + turn

The target moves only as far as that interval demands. So it cannot overshoot at any frame rate,
and it is exact once the head is still.
"""

import math
from collections import deque
from collections.abc import Sequence
from enum import Enum
from statistics import median

import numpy as np

from sctrnn_ros.robot.nao.joints import clip_head
from sctrnn_ros.robot.nao.kinematics import (
    CAMERAS,
    camera_pose,
    focal_length,
    hand_position,
    look_at,
)
from sctrnn_ros.vision.parallax import Parallax
from sctrnn_ros.vision.sighting import Sighting
from sctrnn_ros.vision.sphere import Circle

WHOLE_RIM = 0.7
"""A patch with this much rim is a sphere, wherever it is."""
HALF_RIM = 0.4
"""A patch with this much rim ends a search if the hand could hide the rest."""
PART_RIM = 0.25
"""A patch with this much rim is the sphere if it is where the sphere was."""
HAND_IN_THE_WAY = 0.5
"""The hand, or a teacher's around it, may hide the sphere within this angle (rad) of it."""
PATIENCE, PATIENCE_WITH_HAND = 0.6, 4.0
"""Seconds without the sphere before looking elsewhere."""
DEAD_BAND = 0.002
"""A smaller error (rad) is pixel noise."""
STILL = 0.01
"""A head that has kept within this angle (rad) was there when the image was taken."""
MEMORY = 3.0
"""Seconds of head poses that are kept."""
DWELL = 1.4
"""Seconds for each line of sight: the turn, and time for an image at 3 a second."""
SEARCH = [(yaw, dip) for dip in (0.55, 0.0, 1.0) for yaw in (-0.3, -0.9, 0.3, 0.9)]
"""Lines of sight (rad) whose views overlap, starting at the bench in front of the right arm."""

Angles = Sequence[float] | None


class Sight(Enum):
    """What the last image showed."""

    TRACKING = "tracking"
    COVERED = "covered"
    SEARCHING = "searching"


class Gaze:
    """Turns circles in images into head targets. Times are seconds on the caller's clock.

    Attributes:
        distance: The sphere's, in metres: the median of the last few images that showed all of it.
    """

    def __init__(
        self, *, camera: str, field_of_view: float, diameter: float, max_delay: float
    ) -> None:
        self.camera, self.field_of_view = camera, field_of_view
        self.diameter, self.max_delay = diameter, max_delay
        self.sight = Sight.SEARCHING
        self.target = np.zeros(2)
        self.distance = math.nan
        self._distances: deque[float] = deque(maxlen=5)
        self._parallax = Parallax()
        self._poses: deque[tuple[float, Sequence[float]]] = deque()
        self._right: Angles = None
        self._left: Angles = None
        self._has_double = self._centred = False
        self._missing_since: float | None = None
        self._searching_since: float | None = None

    def feel(
        self, now: float, head: Sequence[float], right: Angles = None, left: Angles = None
    ) -> None:
        """Note the measured (yaw, pitch), and each arm's first four angles if they are known."""
        if self._poses and now < self._poses[-1][0]:
            self._poses.clear()
            self._missing_since = self._searching_since = None
        self._poses.append((now, head))
        while self._poses[0][0] < now - MEMORY:
            self._poses.popleft()
        self._right, self._left = right, left

    def restart_search(self) -> None:
        """Have a search begin at the bench. A head that may not move has not looked anywhere."""
        self._searching_since = None

    def see(
        self, now: float, circles: Sequence[Circle], *, stamp: float, size: tuple[int, int]
    ) -> Sighting | None:
        """Update `target` from an image of (width, height), and return the sphere if it shows."""
        since = min(stamp, now, self._poses[-1][0]) - self.max_delay
        poses = np.array([head for time, head in self._poses if time >= since])
        located = (self._locate(circle, poses, size) for circle in circles)
        sightings = [each for each in located if not self._parallax.has_rejected(now, each)]
        sighting = self._choose(now, sightings)
        if not sighting and self.sight is not Sight.SEARCHING and self._is_patient(now):
            self.sight = Sight.COVERED
        elif sighting := sighting or self._search(now, sightings, poses):
            self._follow(sighting)
        return sighting

    def _follow(self, sighting: Sighting) -> None:
        """A partly covered sphere moves the head less, unless no better view has centred it."""
        if self.sight is Sight.SEARCHING or not sighting.is_at(self.target, self.distance):
            self._distances.clear()
            self._centred = False
        if sighting.circle.rim >= WHOLE_RIM or not self._distances:
            self._distances.append(sighting.distance)
        self.sight, self.distance = Sight.TRACKING, median(self._distances)
        self._missing_since = self._searching_since = None
        trust = 0.0 if self._centred else sighting.doubt
        low, high = sighting.low + trust, sighting.high - trust
        self._centred |= sighting.circle.rim >= WHOLE_RIM and bool(np.max(high - low) < 2 * STILL)
        self._aim(np.clip(self.target, low, high))

    def _locate(self, circle: Circle, poses: np.ndarray, size: tuple[int, int]) -> Sighting:
        width, height = size
        ray = (circle.x - width / 2, circle.y - height / 2, focal_length(width, self.field_of_view))
        point = np.multiply(ray, self.diameter / 2 / circle.radius)
        position, axes = camera_pose(poses[-1], self.camera)
        turn = look_at(position + axes @ point, self.camera) - poses[-1]
        doubt = max(0.0, 0.9 - circle.rim) * circle.radius / ray[2]
        low = poses.min(axis=0) + turn - doubt - DEAD_BAND
        high = poses.max(axis=0) + turn + doubt + DEAD_BAND
        return Sighting(
            circle=circle,
            point=point,
            eye=position,
            ray=axes @ point,
            low=low,
            high=high,
            doubt=doubt,
        )

    def _choose(self, now: float, sightings: list[Sighting]) -> Sighting | None:
        """Prefer the sphere that is being watched to any other, however round.

        One that turns up elsewhere is taken at once if it alone has a likely size, unless two such
        have been seen together.
        """
        whole = [each for each in sightings if each.circle.rim >= WHOLE_RIM]
        likely = [each for each in whole if each.misfit <= 1]
        if self.sight is not Sight.SEARCHING:
            likely += [x for x in whole if x.misfit > 1 and x.is_as_far_as(self.distance)]
            same = [
                each
                for each in sightings
                if each.circle.rim >= PART_RIM and each.is_at(self.target, self.distance)
            ]
            if nearest := min(same, key=lambda each: each.turn_from(self.target), default=None):
                self._has_double |= any(each is not nearest for each in likely)
                return nearest
            if self._has_double and self._is_patient(now):
                return None
        elif self._parallax.target is not None:
            return None
        elif not likely:  # An arm that was stopped in front of the sphere will not move aside.
            likely = [each for each in sightings if each.misfit <= 1 and self._is_behind_hand(each)]
        return likely[0] if len(likely) == 1 else None

    def _is_behind_hand(self, sighting: Sighting) -> bool:
        return sighting.circle.rim >= HALF_RIM and self._hand_in_the_way(sighting.head)

    def _is_patient(self, now: float) -> bool:
        if self._missing_since is None:
            self._missing_since = now
        patience = PATIENCE_WITH_HAND if self._hand_in_the_way(self.target) else PATIENCE
        return now - self._missing_since < patience

    def _hand_in_the_way(self, head: np.ndarray) -> bool:
        hands = [] if self._right is None else [hand_position(self._right)]
        if self._left is not None:  # The left arm is the right one's mirror image.
            hands.append(hand_position(np.multiply(self._left, (1, -1, -1, -1))) * (1, -1, 1))
        position, axes = camera_pose(head, self.camera)
        seen = (axes.T @ (hand - position) for hand in hands)
        return any(math.atan2(math.hypot(x, y), ahead) < HAND_IN_THE_WAY for x, y, ahead in seen)

    def _search(self, now: float, sightings: list[Sighting], poses: np.ndarray) -> Sighting | None:
        """Examine whatever round things are in view, and otherwise look around."""
        self.sight, self._has_double = Sight.SEARCHING, False
        whole = [each for each in sightings if each.circle.rim >= WHOLE_RIM]
        still = bool(np.ptp(poses, axis=0).max() < STILL)
        if passed := self._parallax.examine(now, whole, head=poses[-1], still=still):
            return min(passed, key=lambda each: each.misfit)
        if self._parallax.target is not None:
            self._aim(self._parallax.target)
            return None
        if self._searching_since is None:
            self._searching_since = now
        yaw, dip = SEARCH[int((now - self._searching_since) / DWELL) % len(SEARCH)]
        self._aim((yaw, dip - CAMERAS[self.camera].tilt))
        return None

    def _aim(self, head: Sequence[float] | np.ndarray) -> None:
        self.target = np.array(clip_head(*head))
