"""The scripted teacher's node: it places the sphere, guides the limp arm and works the recorder."""

import math
from collections.abc import Callable, Generator, Iterator
from typing import Any

import numpy as np
from geometry_msgs.msg import Point, PointStamped
from rclpy.client import Client
from std_srvs.srv import SetBool, Trigger

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.nodes.host import run_node
from sctrnn_ros.nodes.runtime.base import BaseNode
from sctrnn_ros.nodes.simulation.world import GRIP_PERIOD, to_array, to_point
from sctrnn_ros.sim.scene import read_scene
from sctrnn_ros.sim.teacher import Move, lift, path, reaching

PATIENCE = 60.0  # Seconds that the teacher waits for another node.
SETTLING = 2.0  # Seconds for the head to come to rest on a sphere that it has found.

Script = Iterator[None]
"""A generator that does one tick's work and yields."""


class TeacherNode(BaseNode):
    """Records demonstrations at each taught position in turn, and then finishes.

    Attributes:
        taught: The path of each bag so far.
    """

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
        self._start: Client = self.create_client(Trigger, "/recorder/start")
        self._stop: Client = self.create_client(Trigger, "/recorder/stop")
        self._hand, self._holding = np.zeros(3), False
        self.taught: list[str] = []
        self._script = self._teach()
        self.every(GRIP_PERIOD, self._tick)

    def _tick(self) -> None:
        next(self._script, None)
        if self._holding:
            self._grip.publish(PointStamped(point=to_point(self._hand)))

    def _teach(self) -> Script:
        yield from self._call(self.create_client(Trigger, "/tracker/start"), Trigger.Request())
        yield from self._call(self._stiffness, SetBool.Request(data=False))
        self._hand = to_array((yield from self._hear("/sim/hand")).point)
        self._holding = True
        for sphere in self._scene.taught * self._rounds:
            yield from self._guide(lift(self._rng))
            self._mover.publish(to_point(np.array(sphere)))
            yield from self._guide([Move(self._hand, SETTLING)])
            yield from self._hear(self._sphere_topic)
            yield from self._guide([Move(self._hand, SETTLING)])
            yield from self._call(self._start, Trigger.Request())
            yield from self._guide(reaching(sphere, reaches=self._reaches, rng=self._rng))
            self.taught.append((yield from self._call(self._stop, Trigger.Request())))
            self.get_logger().info(f"taught {self.taught[-1]}")
        self._holding, self.finished = False, True

    def _guide(self, moves: list[Move]) -> Script:
        for point in path(self._hand, moves, step=GRIP_PERIOD):
            self._hand = point
            yield

    def _call(self, client: Client, request: Any) -> Generator[None, None, str]:
        yield from self._wait(client.service_is_ready, client.srv_name)
        call = client.call_async(request)
        yield from self._wait(call.done, client.srv_name)
        reply: Any = call.result()
        if not reply.success:
            raise SctrnnError(f"{client.srv_name} refused: {reply.message}")
        return reply.message

    def _hear(self, topic: str) -> Generator[None, None, PointStamped]:
        heard: list[PointStamped] = []
        subscription = self.create_subscription(PointStamped, topic, heard.append, 1)
        yield from self._wait(lambda: heard, topic)
        self.destroy_subscription(subscription)
        return heard[-1]

    def _wait(self, condition: Callable[[], object], name: str) -> Script:
        for _ in range(round(PATIENCE / GRIP_PERIOD)):
            if condition():
                return
            yield
        raise SctrnnError(
            f"nothing came from {name} in {PATIENCE:g} s. "
            "The teacher needs the bridge, the tracker and the recorder; start them too."
        )


def main() -> None:
    """Run the scripted teacher."""
    run_node(TeacherNode)


if __name__ == "__main__":
    main()
