"""A stand-in for Webots R2025a and, run as a program, for webots_ros2_driver.

It keeps the documented habits that a plugin can trip over: None for an unknown name, NaN before a
sensor's first sample, BGRA images, a target that outlives a loss of torque, and exceptions that
the driver swallows. What Webots merely warns of is an error here. It borrows gravity, contact and
pictures from the MuJoCo model, and says nothing of how Webots' own physics and renderer behave.
"""

import math
import os
import pkgutil
import re
import signal
import sys
import time
import traceback
from types import SimpleNamespace
from xml.etree import ElementTree

import mujoco
import numpy as np

from sctrnn_ros.resources import share_path
from sctrnn_ros.robot.nao.joints import JOINTS
from sctrnn_ros.sim.mujoco_body import MujocoBody
from sctrnn_ros.sim.scene import read_scene
from sctrnn_ros.sim.webots_body import WebotsBody

WORLD = share_path("resource", "webots", "bench.wbt").read_text()
CONNECTED = "Controller successfully connected to robot in Webots simulation."
MOTORS = {  # From Nao.proto: lowest and highest angle, top speed, top torque.
    "HeadYaw": (-2.08567, 2.08567, 8.26797, 4),
    "HeadPitch": (-0.671952, 0.514872, 7.19407, 5),
    "RShoulderPitch": (-2.08567, 2.08567, 8.26797, 4),
    "RShoulderRoll": (-1.32645, 0.314159, 7.19407, 5),
    "RElbowYaw": (-2.08567, 2.08567, 8.26797, 4),
    "RElbowRoll": (0, 1.54462, 7.19407, 5),
    "LShoulderPitch": (-2.08567, 2.08567, 8.26797, 4),
    "LShoulderRoll": (-0.314159, 1.32645, 7.19407, 5),
    "LElbowYaw": (-2.08567, 2.08567, 8.26797, 4),
    "LElbowRoll": (-1.54462, 0, 7.19407, 5),
    **{f"{side}WristYaw": (-1.82387, 1.82387, 24.6229, 1.5) for side in "LR"},
    **{f"{side}Phalanx{number}": (0, 1, 10, 10) for side in "LR" for number in range(1, 9)},
    **{f"{side}HipPitch": (-1.77378, 0.48398, 6.40239, 9.8) for side in "LR"},
    **{f"{side}KneePitch": (-0.0923279, 2.11255, 6.40239, 9.8) for side in "LR"},
}
DEVICES = [name.replace("Hand", "Phalanx1") for name in JOINTS]
FALLING = 3.0  # Radians a second, for a joint that gravity overpowers.


def setting(name):
    return int(re.search(rf"{name} (\d+)", WORLD)[1])


class Motor:
    def __init__(self, low, high, top_speed, top_torque):
        self.low, self.high, self.top_speed, self.top_torque = low, high, top_speed, top_torque
        self.speed, self.torque, self.gain = top_speed, top_torque, 10.0
        self.angle = self.target = 0.0

    def setPosition(self, position):
        assert self.low <= position <= self.high
        self.target = position

    def setVelocity(self, velocity):
        assert 0 <= velocity <= self.top_speed
        self.speed = velocity

    def setAvailableTorque(self, torque):
        assert 0 <= torque <= self.top_torque
        self.torque = torque

    def setControlPID(self, p, i, d):
        assert (p > 0, i, d) == (True, 0, 0)
        self.gain = p

    def getMaxVelocity(self):
        return self.top_speed

    def move(self, seconds, load):
        wanted = min(max(self.gain * (self.target - self.angle), -self.speed), self.speed)
        self.angle += seconds * (wanted if abs(load) <= self.torque else FALLING * np.sign(load))


class Sensor:
    def __init__(self, robot, read):
        self.robot, self.read = robot, read
        self.period = self.sample = None

    def enable(self, p):
        assert type(p) is int
        self.period, self.due = p, self.robot.ms + p

    def refresh(self):
        if self.period and self.robot.ms >= self.due:
            self.sample, self.due = self.read(), self.due + self.period


class PositionSensor(Sensor):
    def getValue(self):
        return math.nan if self.sample is None else self.sample


class Camera(Sensor):
    def getWidth(self):
        return setting("cameraWidth")

    def getHeight(self):
        return setting("cameraHeight")

    def getImage(self):
        if self.sample is None:
            raise ValueError("NULL pointer access")
        return np.dstack([self.sample[..., ::-1], np.full_like(self.sample[..., 0], 255)]).tobytes()


class Field:
    value = None

    def setSFVec3f(self, value):
        assert (type(value), len(value)) == (list, 3)
        self.value = value

    def setSFFloat(self, value):
        assert isinstance(value, float)
        self.value = value


class Node:
    def __init__(self, kind):
        name = {"Solid": "translation", "Pose": "translation", "Box": "size", "Sphere": "radius"}
        self.fields = {name.get(kind): Field()}
        self.contacts = []

    def getField(self, fieldName):
        return self.fields.get(fieldName)

    def getContactPoints(self, includeDescendants=False):
        return self.contacts


class Supervisor:
    def __init__(self):
        self.ms, self.basic_step = 0, setting("basicTimeStep")
        self.physics = MujocoBody(read_scene(), image_width=setting("cameraWidth"))
        self.nodes = {name: Node(kind) for name, kind in re.findall(r"DEF (\w+) (\w+)", WORLD)}
        self.motors = {name: Motor(*figures) for name, figures in MOTORS.items()}
        self.sensors = {
            f"{name}S": PositionSensor(self, lambda motor=motor: float(motor.angle))
            for name, motor in self.motors.items()
        }
        self.sensors["CameraTop"] = Camera(self, lambda: self.physics.image("front"))
        self.sensors["CameraBottom"] = Camera(self, lambda: self.physics.image("bottom"))

    def getBasicTimeStep(self):
        return float(self.basic_step)

    def getTime(self):
        return self.ms / 1000

    def getDevice(self, name):
        return (self.motors | self.sensors).get(name)

    def getFromDef(self, d):
        return self.nodes.get(d)

    def simulationQuit(self, status):
        print(f"Webots quits with {status}.", flush=True)

    def step(self, time_step):
        assert (type(time_step), time_step % self.basic_step) == (int, 0)
        model, data, sphere = self.physics.model, self.physics.data, self.nodes["SPHERE"]
        for _ in range(time_step // self.basic_step):
            loads = dict(zip(DEVICES, -data.qfrc_bias, strict=True))
            for name, motor in self.motors.items():
                motor.move(self.basic_step / 1000, loads.get(name, 0.0))
            data.qpos = [self.motors[name].angle for name in DEVICES]
            data.mocap_pos[0] = sphere.getField("translation").value or (1, 0, 0)
            mujoco.mj_forward(model, data)
            ball = model.geom("sphere").id
            sphere.contacts = [pair for pair in data.contact.geom.tolist() if ball in pair]
            self.ms += self.basic_step
            for sensor in self.sensors.values():
                sensor.refresh()
        return 0


class SteppedBody(WebotsBody):
    """The Webots body with the driver's loop built in, so that it can stand where MuJoCo's does."""

    def __init__(self, scene):
        self.robot = Supervisor()
        super().__init__(self.robot, scene)

    def advance(self, seconds):
        super().advance(seconds)
        self.robot.step(self.robot.basic_step)


def swallowing(call, *arguments):
    try:
        call(*arguments)
    except Exception:
        traceback.print_exc()


def drive():
    """Load the URDF's plugin and step it in real time, until SIGINT."""
    robot, interrupted = Supervisor(), []
    signal.signal(signal.SIGINT, lambda *_: interrupted.append(True))
    if lacking := os.environ.get("STAND_IN_LACKS"):
        del robot.sensors[lacking]
    if os.environ.get("STAND_IN_BREAKS"):
        robot.nodes["SPHERE"].getContactPoints = lambda: 1 / 0
    urdf = ElementTree.parse(share_path("resource", "webots", "nao.urdf"))
    plugin = pkgutil.resolve_name(urdf.find("webots/plugin").get("type"))()
    sys.argv = [""]
    swallowing(plugin.init, SimpleNamespace(robot=robot), {})
    print(CONNECTED, file=sys.stderr, flush=True)
    while not interrupted:
        next_step = time.monotonic() + robot.basic_step / 1000
        robot.step(robot.basic_step)
        swallowing(plugin.step)
        time.sleep(max(next_step - time.monotonic(), 0))
    plugin.stop()


if __name__ == "__main__":
    drive()
