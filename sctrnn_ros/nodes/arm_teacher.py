"""The desk arm's scripted teacher: it sets the cube down, guides a pick and works the recorder."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
from geometry_msgs.msg import Point
from sensor_msgs.msg import JointState

from sctrnn_ros.nodes.host import run_node
from sctrnn_ros.nodes.simulation.script import Script, ScriptedNode
from sctrnn_ros.nodes.simulation.world import GRIP_PERIOD
from sctrnn_ros.sim.desk_arm import ROBOT
from sctrnn_ros.sim.pick_teacher import HOME, TAUGHT, pick, pose_for

SETTLING = 10  # Ticks for which the arm rests before a demonstration.


class ArmTeacherNode(ScriptedNode):
    """Records picks from each of nine places in turn, and then finishes."""

    def __init__(self, **options: Any) -> None:
        super().__init__("arm_teacher", **options)
        declare = self.parameter
        self._rounds = declare("demonstrations", 1, "How many for each place.", bounds=(1, 1000))
        seed = declare("seed", 0, "Seeds the teacher's scatter.", bounds=(0, math.inf))
        self._rng = np.random.default_rng(seed)
        self._pose = self.create_publisher(JointState, "/sim/pose", 10)
        self._mover = self.create_publisher(Point, "/sim/move_cube", 10)

    def script(self) -> Script:
        """See `ScriptedNode`."""
        yield from self.hear(JointState, ROBOT.joint_states_topic)
        for x, y in TAUGHT.tolist() * self._rounds:
            yield from self._guide([pose_for(HOME)] * SETTLING)
            self._mover.publish(Point(x=x, y=y))
            yield from self._guide([pose_for(HOME)] * SETTLING)
            yield from self.record(self._guide(pick((x, y), rng=self._rng, step=GRIP_PERIOD)))

    def _guide(self, poses: Iterable[np.ndarray]) -> Script:
        for pose in poses:
            self._pose.publish(JointState(name=ROBOT.driven, position=pose.tolist()))
            yield


def main() -> None:
    """Run the desk arm's scripted teacher."""
    run_node(ArmTeacherNode)


if __name__ == "__main__":
    main()
