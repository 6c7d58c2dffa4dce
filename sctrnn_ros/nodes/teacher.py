"""The scripted teacher's node: it places the sphere, guides the limp arm and works the recorder."""

import math
from typing import Any

import numpy as np
from geometry_msgs.msg import Point, PointStamped
from rclpy.client import Client
from std_srvs.srv import SetBool, Trigger

from sctrnn_ros.nodes.host import run_node
from sctrnn_ros.nodes.simulation.script import Script, ScriptedNode
from sctrnn_ros.nodes.simulation.world import GRIP_PERIOD, to_array, to_point
from sctrnn_ros.sim.scene import read_scene
from sctrnn_ros.sim.teacher import Move, lift, path, reaching

SETTLING = 2.0  # Seconds for the head to come to rest on a sphere that it has found.


class TeacherNode(ScriptedNode):
    """Records demonstrations at each taught position in turn, and then finishes."""

    def __init__(self, **options: Any) -> None:
        super().__init__("teacher", **options)
        declare, many = self.parameter, (1, 1000)
        self._rounds = declare("demonstrations", 2, "How many for each position.", bounds=many)
        self._reaches = declare("reaches", 15, "Reaches in each demonstration.", bounds=many)
        seed = declare("seed", 0, "Seeds the teacher's scatter.", bounds=(0, math.inf))
        self._rng = np.random.default_rng(seed)
        self._scene = read_scene(declare("scene", "", "A YAML file with the places to teach."))
        self._sphere_topic = declare("sphere_topic", "/tracker/sphere", "The tracker's sightings.")
        self._grip = self.create_publisher(PointStamped, "/sim/grip", 10)
        self._mover = self.create_publisher(Point, "/sim/move_sphere", 10)
        self._stiffness: Client = self.create_client(SetBool, "/stiffness/arm")
        self._hand, self._holding = np.zeros(3), False

    def tick(self) -> None:
        """Take the script's next step, and say where the teacher's hand is going."""
        super().tick()
        if self._holding:
            self._grip.publish(PointStamped(point=to_point(self._hand)))

    def script(self) -> Script:
        """See `ScriptedNode`."""
        yield from self.call(self.create_client(Trigger, "/tracker/start"), Trigger.Request())
        yield from self.call(self._stiffness, SetBool.Request(data=False))
        self._hand = to_array((yield from self.hear(PointStamped, "/sim/hand")).point)
        self._holding = True
        for sphere in self._scene.taught * self._rounds:
            yield from self._guide(lift(self._rng))
            self._mover.publish(to_point(np.array(sphere)))
            yield from self._guide([Move(self._hand, SETTLING)])
            yield from self.hear(PointStamped, self._sphere_topic)
            yield from self._guide([Move(self._hand, SETTLING)])
            reaches = reaching(sphere, reaches=self._reaches, rng=self._rng)
            yield from self.record(self._guide(reaches))
        self._holding = False

    def _guide(self, moves: list[Move]) -> Script:
        for point in path(self._hand, moves, step=GRIP_PERIOD):
            self._hand = point
            yield


def main() -> None:
    """Run the scripted teacher."""
    run_node(TeacherNode)


if __name__ == "__main__":
    main()
