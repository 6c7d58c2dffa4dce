"""The simulated desk arm with a webcam, whose images come late and say nothing of its lens."""

import math
from collections import deque
from collections.abc import Iterator
from typing import Any

import numpy as np
from sensor_msgs.msg import Image

from sctrnn_ros.nodes.arm_bridge import ArmBridgeNode
from sctrnn_ros.nodes.host import run_node
from sctrnn_ros.nodes.imaging import encode
from sctrnn_ros.sim.desk_arm import ROBOT
from sctrnn_ros.sim.desk_camera import TOPIC, DeskCamera


class CameraBridgeNode(ArmBridgeNode):
    """Adds the images to what the desk arm's bridge publishes.

    Attributes:
        camera: The simulated camera.
    """

    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        declare = self.parameter
        seed = self.get_parameter("seed").value
        number = declare("camera_seed", 0, "Seeds the lens and the mount.", bounds=(0, math.inf))
        on_wrist = declare("on_wrist", False, "Have the hand carry the camera.")
        self._image_period = 1 / declare("image_rate", 10.0, "Images a second.", bounds=(1, 50))
        self._delay = declare("image_delay", 0.1, "How late an image comes (s).", bounds=(0, 5))
        self.camera = DeskCamera(self.body, number=number, seed=seed, on_wrist=on_wrist)
        self._images = self.create_publisher(Image, TOPIC, 1)
        self._on_the_way: deque[tuple[float, Image]] = deque()
        self._next_image = self.time
        self._guidance: Iterator[None] = iter(())
        if declare("calibrate", False, "Have a scripted teacher show the calibration board."):
            self.camera.shows_board = True
            self._guidance = self._show_board(np.random.default_rng(seed))

    def step(self) -> None:
        """Advance the arm, take an image if one is due, and publish those that are old enough."""
        next(self._guidance, None)
        super().step()
        if self.time >= self._next_image - 1e-6 and self._images.get_subscription_count():
            self._next_image = max(self._next_image + self._image_period, self.time)
            image = encode(self.camera.shoot(), self.stamp(), "webcam")
            self._on_the_way.append((self.time + self._delay, image))
        while self._on_the_way and self._on_the_way[0][0] <= self.time + 1e-6:
            self._images.publish(self._on_the_way.popleft()[1])

    def _show_board(self, rng: np.random.Generator) -> Iterator[None]:
        """Take a second to bring the arm to each pose, and rest there for a little longer."""
        start = self.body.positions()
        for goal in self.camera.calibration_poses(rng):
            began = self.time
            while (elapsed := self.time - began) < 2.2:
                share = (1 - np.cos(np.pi * min(elapsed, 1.0))) / 2
                pose = start + share * (goal - start)
                self.guide(dict(zip(ROBOT.driven, pose, strict=True)))
                yield
            start = goal


def main() -> None:
    """Run the desk arm's bridge with its camera."""
    run_node(CameraBridgeNode)


if __name__ == "__main__":
    main()
