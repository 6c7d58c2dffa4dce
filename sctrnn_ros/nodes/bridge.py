"""The simulated bridge: a `Body` behind naoqi_driver2's topics, with the driver's bad habits.

Velocities are NaN, bad commands vanish without a word, images flow only while subscribed and are
stamped late, delivery is uneven, and the head's pads count from 0.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from naoqi_bridge_msgs.msg import HeadTouch, JointAnglesWithSpeed
from sensor_msgs.msg import Image, JointState
from std_msgs.msg import Header, String
from std_srvs.srv import Trigger

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.nodes.host import run_node
from sctrnn_ros.nodes.runtime.base import status, to_stamp
from sctrnn_ros.nodes.simulation.faults import Faults
from sctrnn_ros.nodes.simulation.simulator import EPOCH, SimulatorNode
from sctrnn_ros.nodes.simulation.stiffness import StiffnessServer
from sctrnn_ros.nodes.simulation.world import World
from sctrnn_ros.robot.nao.joints import JOINTS, NAMES
from sctrnn_ros.robot.nao.kinematics import CAMERAS
from sctrnn_ros.sim.body import Body
from sctrnn_ros.sim.link import Link
from sctrnn_ros.sim.motion import Motion
from sctrnn_ros.sim.scene import Scene, read_scene

COOL, HOT = 38.0, 75.0  # Degrees Celsius.
FRONT_PAD = 0  # The driver's number for it. HeadTouch.BUTTON_FRONT is 1.

Seating = Callable[[Scene], Body]


class BridgeNode(SimulatorNode):
    """Runs MuJoCo, or serves another simulator's `body`, which calls `step` every `step` seconds.

    `body` may also be a function that makes one for the scene.
    """

    def __init__(
        self, *, body: Body | Seating | None = None, step: float = 0.0, **options: Any
    ) -> None:
        super().__init__("bridge", step=step, **options)
        declare = self.parameter
        scene = read_scene(declare("scene", "", "A YAML file with what differs in your scene."))
        image_rate = declare("image_rate", 10.0, "Images a second.", bounds=(0.1, 200))
        seed = declare("seed", 0, "Seeds losses and delays.", bounds=(0, math.inf))
        self.body: Body = body(scene) if callable(body) else body or self._embedded_body(scene)
        self.motion = Motion(self.body)
        self.world = World(self, self.body, self.motion, scene)
        self._stiffness = StiffnessServer(self, self.motion)
        self._link = Link(np.random.default_rng(seed))
        self._faults = Faults(self, self._link, self.motion)

        self._due = {self._send_joints: EPOCH, self._send_images: EPOCH, self._send_health: EPOCH}
        self._periods = dict(zip(self._due, (self.joint_period, 1 / image_rate, 1.0), strict=True))
        self._angles = np.array([scene.posture.get(name, 0.0) for name in NAMES])
        self._moving = [NAMES.index(name) for name in JOINTS]
        self._connect()
        self._viewer = None
        if declare("viewer", False, "Open MuJoCo's window, to teach with the mouse and to watch."):
            from sctrnn_ros.nodes.simulation.viewer import NaoWindow  # It needs GL.

            parts: dict[str, Any] = {"body": self.body, "motion": self.motion, "world": self.world}
            self._viewer = NaoWindow(self, tap_head=self.tap_head, **parts)

    def step(self) -> None:
        """Obey the commands that have arrived, advance the body and publish what is due."""
        seconds = self.begin_step()
        self._link.deliver(self.time + seconds / 2)
        self.world.act(seconds)
        self.motion.step(seconds)
        self.end_step(seconds)
        for send, due in self._due.items():
            if due < self.time + seconds / 2:
                self._due[send] = max(due + self._periods[send], self.time + seconds / 2)
                send()
        self._link.deliver(self.time + seconds / 2)
        self.world.show(self.stamp())
        self._stiffness.answer()

    def tap_head(self) -> None:
        """Press and release the head's front pad."""
        for state in (HeadTouch.STATE_PRESSED, HeadTouch.STATE_RELEASED):
            self._touches.publish(HeadTouch(button=FRONT_PAD, state=state))

    def close(self) -> None:
        """Close the viewer, if there is one."""
        if self._viewer:
            self._viewer.close()

    def _embedded_body(self, scene: Scene) -> Body:
        from sctrnn_ros.sim.mujoco_body import MujocoBody  # Webots does without MuJoCo.

        width = self.parameter("image_width", 320, "In pixels: 160, 320 or 640.")
        if width not in (160, 320, 640):
            raise SctrnnError(f"parameter image_width is {width}. Give 160, 320 or 640.")
        return MujocoBody(scene, image_width=width)

    def _connect(self) -> None:
        def topic(parameter: str, default: str) -> str:
            return self.parameter(f"{parameter}_topic", default, f"The driver's {default}.")

        publish, subscribe = self.create_publisher, self.create_subscription
        self._joints = publish(JointState, topic("joint_states", "/joint_states"), 10)
        self._touches = publish(HeadTouch, topic("head_touch", "/head_touch"), 10)
        self._cameras = {
            name: publish(Image, topic(f"{name}_image", f"/camera/{name}/image_raw"), 10)
            for name in CAMERAS
        }
        subscribe(JointAnglesWithSpeed, topic("command", "/joint_angles"), self._on_command, 10)
        subscribe(String, topic("speech", "/speech"), self._on_speech, 10)
        self.create_service(Trigger, "/sim/head_tap", self._on_tap)

    def _send_joints(self) -> None:
        if self._faults.stale_joints:
            return
        self._angles[self._moving] = self.motion.readings()
        state = JointState(header=Header(stamp=to_stamp(self.stamp())), name=NAMES)
        state.position.extend(self._angles.tolist())
        state.velocity.extend([math.nan] * len(NAMES))
        state.effort.extend(state.velocity)
        self._link.send(state, self._joints.publish, due=self.time)

    def _send_images(self) -> None:
        for name, publisher in self._cameras.items():
            wanted = publisher.get_subscription_count() and not self._faults.no_images
            if wanted and (rgb := self.body.image(name)) is not None:
                due = self.time + self._faults.image_delay
                self._link.send((name, rgb), self._publish_image, due=due)

    def _publish_image(self, shot: tuple[str, np.ndarray]) -> None:
        camera, rgb = shot
        height, width, _ = rgb.shape
        header = Header(stamp=to_stamp(self.stamp()), frame_id=CAMERAS[camera].frame)
        image = Image(header=header, height=height, width=width, encoding="rgb8", step=3 * width)
        image.data.frombytes(rgb.tobytes())
        self._cameras[camera].publish(image)

    def _send_health(self) -> None:
        array = DiagnosticArray(header=Header(stamp=to_stamp(self.stamp())))
        for name, level in zip(JOINTS, self.motion.stiffness, strict=True):
            hot = name == self._faults.hot_joint
            entry = status(
                f"naoqi_driver_joints:{name}",
                DiagnosticStatus.ERROR if hot else DiagnosticStatus.OK,
                "Too hot" if hot else "OK",
                Temperature=HOT if hot else COOL,
                Stiffness=level,
            )
            entry.hardware_id = name
            array.status.append(entry)
        self._diagnostics.publish(array)

    def _on_command(self, command: JointAnglesWithSpeed) -> None:
        self._link.send(command, self._obey, due=self.time + self._faults.command_delay)

    def _obey(self, command: JointAnglesWithSpeed) -> None:
        names, angles = command.joint_names, command.joint_angles
        self.motion.command(names, angles, command.speed, relative=bool(command.relative))

    def _on_speech(self, text: String) -> None:
        self.get_logger().info(f"says: {text.data}")
        if self._viewer:
            self._viewer.caption(text.data)

    def _on_tap(self, _: Trigger.Request, reply: Trigger.Response) -> Trigger.Response:
        self.tap_head()
        reply.success = True
        return reply


def main() -> None:
    """Run the bridge."""
    run_node(BridgeNode)


if __name__ == "__main__":
    main()
