"""The desk arm's scripted teacher: it lays the table, guides a pick and works the recorder."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from geometry_msgs.msg import Pose
from sensor_msgs.msg import JointState

from sctrnn_ros.nodes.arm_bridge import to_pose
from sctrnn_ros.nodes.host import run_node
from sctrnn_ros.nodes.simulation.script import Script, ScriptedNode
from sctrnn_ros.nodes.simulation.world import GRIP_PERIOD
from sctrnn_ros.sim.desk_arm import ROBOT
from sctrnn_ros.sim.layout import Reach
from sctrnn_ros.sim.pick_teacher import HOME, Teacher, pose_for

SETTLING = 10  # Ticks for which the arm rests before a demonstration.


class ArmTeacherNode(ScriptedNode):
    """Records a pick for each layout in turn, and then finishes.

    Attributes:
        layouts: Where it puts the cube and the pad. They may be changed until it begins.
    """

    def __init__(self, **options: Any) -> None:
        super().__init__("arm_teacher", **options)
        declare = self.parameter
        self._rounds = declare("demonstrations", 1, "How many for each place.", bounds=(1, 1000))
        seed = declare("seed", 0, "Seeds the teacher's scatter.", bounds=(0, math.inf))
        self._rng = np.random.default_rng(seed)
        self._pose = self.create_publisher(JointState, "/sim/pose", 10)
        self._cube = self.create_publisher(Pose, "/sim/place_cube", 10)
        self._pad = self.create_publisher(Pose, "/sim/place_pad", 10)
        self.layouts = Reach().taught(self._rng)

    def script(self) -> Script:
        """See `ScriptedNode`."""
        yield from self.hear(JointState, ROBOT.joint_states_topic)
        for layout in self.layouts * self._rounds:
            yield from self._guide([HOME] * SETTLING)
            for publisher, (x, y, yaw) in zip((self._cube, self._pad), layout, strict=True):
                pose = np.array([x, y, 0, 0, 0, np.sin(yaw / 2), np.cos(yaw / 2)])
                publisher.publish(to_pose(pose))
            yield from self._guide([HOME] * SETTLING)
            teacher = Teacher(HOME, rng=self._rng, step=GRIP_PERIOD)
            yield from self.record(self._guide(teacher.pick_and_place(*layout)))

    def _guide(self, points: Iterable[np.ndarray]) -> Script:
        for point in points:
            self._pose.publish(JointState(name=ROBOT.driven, position=pose_for(point).tolist()))
            yield


def main() -> None:
    """Run the desk arm's scripted teacher."""
    run_node(ArmTeacherNode)


if __name__ == "__main__":
    main()
