"""The /sim topics: what only a simulator can do and know. Points are in the torso frame."""

import math

import numpy as np
from geometry_msgs.msg import Point, PointStamped
from sensor_msgs.msg import JointState
from std_msgs.msg import Bool, Header

from sctrnn_ros.nodes.runtime.base import BaseNode, to_stamp
from sctrnn_ros.sim.body import Body
from sctrnn_ros.sim.motion import Motion
from sctrnn_ros.sim.scene import Scene

GRIP_PERIOD = 0.1
"""A teacher says this often where its hand will be this many seconds later."""
GRIP_LAPSE = 1.0  # Seconds of silence after which the teacher has let go.
WORLD_RADIUS = 10.0  # Points farther off, or not finite, are ignored.


def to_array(point: Point) -> np.ndarray:
    """Return a point's coordinates, shape (3,)."""
    return np.array([point.x, point.y, point.z])


def to_point(coordinates: np.ndarray) -> Point:
    """Return three coordinates as a message."""
    x, y, z = map(float, coordinates)
    return Point(x=x, y=y, z=z)


class World:
    """Takes the teacher's grip or pose and the sphere's moves; tells of hand, sphere and touch."""

    def __init__(self, node: BaseNode, body: Body, motion: Motion, scene: Scene) -> None:
        self._body, self._motion = body, motion
        place = node.parameter(
            "position",
            len(scene.positions) // 2,
            "Where the sphere is, from the robot's right. On a line, the odd places are untaught.",
            bounds=(0, len(scene.positions) - 1),
            on_change=lambda place: body.move_sphere(np.array(scene.positions[place])),
        )
        body.move_sphere(np.array(scene.positions[place]))
        self._grip: np.ndarray | None = None
        self._grip_goal = np.zeros(3)
        self._grip_age = 0.0
        self._pose_age = math.inf
        self._touching = False
        node.create_subscription(Point, "/sim/move_sphere", self._on_move, 10)
        node.create_subscription(PointStamped, "/sim/grip", self._on_grip, 10)
        node.create_subscription(JointState, "/sim/pose", self._on_pose, 10)
        self._touch = node.create_publisher(Bool, "/sim/touch", 10)
        self._points = {
            node.create_publisher(PointStamped, "/sim/hand", 10): body.hand,
            node.create_publisher(PointStamped, "/sim/sphere", 10): body.sphere,
        }

    def pull(self, point: np.ndarray) -> None:
        """Take hold of the hand, and bring it to `point` in GRIP_PERIOD."""
        if np.linalg.norm(point) < WORLD_RADIUS:
            self._grip_goal, self._grip_age = point, 0.0
            if self._grip is None:
                self._grip = self._body.hand()

    def act(self, seconds: float) -> None:
        """Prepare the body for a step of this length."""
        if self._pose_age <= GRIP_LAPSE < self._pose_age + seconds:
            self._motion.guide({}, seconds=seconds)
        self._pose_age += seconds
        if self._grip_age > GRIP_LAPSE:
            self._grip = None
        if self._grip is not None:
            share = seconds / max(GRIP_PERIOD - self._grip_age, seconds)
            self._grip = self._grip + share * (self._grip_goal - self._grip)
            self._grip_age += seconds
        self._body.guide(self._grip)

    def show(self, now: float) -> None:
        """Publish hand and sphere to whoever listens, and the start or end of a touch."""
        for publisher, locate in self._points.items():
            if publisher.get_subscription_count():
                header = Header(stamp=to_stamp(now), frame_id="torso")
                publisher.publish(PointStamped(header=header, point=to_point(locate())))
        if self._body.touching() != self._touching:
            self._touching = not self._touching
            self._touch.publish(Bool(data=self._touching))

    def _on_move(self, centre: Point) -> None:
        if np.linalg.norm(to_array(centre)) < WORLD_RADIUS:
            self._body.move_sphere(to_array(centre))

    def _on_pose(self, message: JointState) -> None:
        pose = dict(zip(message.name, message.position, strict=False))
        self._motion.guide(pose, seconds=GRIP_PERIOD)
        self._pose_age = 0.0

    def _on_grip(self, message: PointStamped) -> None:
        self.pull(to_array(message.point))
