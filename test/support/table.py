"""An ideal desk arm that picks a cube, and the model of that, trained once for each test run."""

from dataclasses import replace
from functools import cache

import numpy as np
from ideal_arm import IdealArm

import sctrnn_ros
from sctrnn_ros.network.model import Verdict
from sctrnn_ros.network.skills import Skills
from sctrnn_ros.robot.kinematics import Kinematics
from sctrnn_ros.robot.sensor import Sensor
from sctrnn_ros.sim.desk_arm import CUBE, ROBOT, URDF
from sctrnn_ros.sim.pick_teacher import HOME, Teacher, pose_for

DESK = ROBOT.model_copy(update={"sensed": {"Cube": Sensor(topic="/cube")}})
CHANNELS = ("CubeX", "CubeY", "CubeZ")
TAUGHT = np.array([[0.24, -0.14], [0.32, -0.12], [0.25, -0.05], [0.31, -0.04]])
PAD = np.array([0.24, 0.16, 0.0])
KINEMATICS = Kinematics(URDF, ROBOT.joints, ["grip"])


def hand(pose):
    return KINEMATICS.forward(pose[:5])[0][0]


def carried(cube, was_held, pose):
    """Return where the cube is now, and whether the fingers have it."""
    is_between = was_held or np.linalg.norm(hand(pose) - cube) < 0.025
    is_held = is_between and pose[5] < CUBE / 2 + 0.002
    return (hand(pose) if is_held else np.array([*cube[:2], CUBE / 2])), is_held


@cache
def pick_model(rate=10):
    rng, shown = np.random.default_rng(0), []
    for place in TAUGHT:
        teacher, rows = Teacher(HOME, rng=rng, step=1 / rate), []
        cube, is_held = np.array([*place, CUBE / 2]), False
        for point in teacher.pick_and_place(np.array([*place, 0.0]), PAD):
            pose = pose_for(np.r_[point[:4], max(point[4], CUBE / 2)])
            cube, is_held = carried(cube, is_held, pose)
            rows.append([*rng.normal(pose, 2e-5), *rng.normal(cube, 0.0005)])
        fields = {"channels": (*ROBOT.driven, *CHANNELS), "setup": {"robot": DESK.name}}
        shown.append(
            sctrnn_ros.Demonstration(source="", values=np.array(rows), rate=rate, **fields)
        )
    model = sctrnn_ros.train(shown, sensed=CHANNELS, urdf=URDF.text, hand="grip", threads=1)
    return replace(model, verdict=Verdict(True, "Made up."))


class Table(IdealArm):
    """The hand hides the cube that it carries. The next `slips` grasps close on nothing."""

    def __init__(self, place=(0.28, -0.09), *, point=HOME, model=None, options=(), **robot):
        self.cube, self.is_held = np.array([*place, CUBE / 2]), False
        self.slips, self.is_hidden, self.hands = 0, False, []
        self._rng = np.random.default_rng(0)
        skills = Skills([model or pick_model()])
        super().__init__(skills, DESK.model_copy(update=robot), pose_for(point), **dict(options))
        self.run(1)

    def step(self):
        slipping = self.loop.attempt <= self.slips
        if not slipping:
            self.cube, self.is_held = carried(self.cube, self.is_held, self.pose)
        is_between = np.linalg.norm(hand(self.pose) - self.cube) < 0.025 and not slipping
        self.floor = np.r_[np.full(5, -np.inf), CUBE / 2 if is_between else 0]
        reading = dict(zip(CHANNELS, self._rng.normal(self.cube, 0.0005), strict=True))
        self.sensed = {} if self.is_held or self.is_hidden else {"Cube": reading}
        self.hands.append(hand(self.pose))
        return super().step()

    def send(self, command):
        squeeze = np.r_[np.zeros(5), DESK.grippers[0].squeeze]
        super().send(command._replace(target=command.target + squeeze))

    def until(self, condition):
        assert any(self.step() and condition() for _ in range(900)), self.loop.fault
        return self

    def picked(self):
        """Start, and run until it has come to rest."""
        self.loop.start(self.now)
        return self.until(lambda: not self.loop.is_engaged)

    @property
    def is_on_the_pad(self):
        return np.linalg.norm(self.cube[:2] - PAD[:2]) < 0.01 and not self.is_held
