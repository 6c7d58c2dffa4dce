"""Teaching and picking through the nodes, in lockstep."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from rclpy.logging import LoggingSeverity, set_logger_level
from rclpy.parameter import Parameter
from tqdm import trange

from sctrnn_ros.control.loop import State
from sctrnn_ros.experiments.pick.attempt import Attempt
from sctrnn_ros.launching.hosting import host_nodes
from sctrnn_ros.launching.plans import Generate, Launch, Record
from sctrnn_ros.nodes.host import Host
from sctrnn_ros.sim.desk_arm import CUBE, CUBE_MASS, ROBOT, DeskArm
from sctrnn_ros.sim.layout import Layout, Reach
from sctrnn_ros.sim.pick_teacher import HOME, pose_for

JOINT_RATE = 20.0  # Simulator steps a second.


@contextmanager
def open_desk(launch: Launch, *, seed: int, **changes: Any) -> Iterator["Desk"]:
    """Host a launch's nodes, with few words from them. `changes` are those of `host_nodes`."""
    simulator = launch.outline.simulator
    changes[simulator] = {"seed": seed, "joint_rate": JOINT_RATE} | changes.get(simulator, {})
    for name in launch.parameters():
        set_logger_level(name, LoggingSeverity.ERROR)
    with Host(lockstep=True) as host:
        nodes = host_nodes(host, launch, **changes)
        yield Desk(host, nodes, bridge=nodes[simulator], rng=np.random.default_rng([seed, 1]))


def teach(
    folder: Path, layouts: Sequence[Layout], *, seed: int, robot: str = ROBOT.name, **changes: Any
) -> None:
    """Record the scripted teacher's pick for each layout."""
    launch = Record(robot=robot, out=str(folder), seed=seed, demonstrations=1, headless=True)
    with open_desk(launch, seed=seed, **changes) as desk:
        teacher = desk.nodes["arm_teacher"]
        teacher.layouts = list(layouts)
        for count in trange(len(layouts), unit="bag", leave=False, disable=None):
            while len(teacher.taught) <= count:
                desk.host.spin_once()


def perform(
    model: Path,
    layouts: Sequence[Layout],
    *,
    seed: int,
    mishaps: Sequence[str] = (),
    robot: str = ROBOT.name,
    **changes: Any,
) -> Iterator[Attempt]:
    """Let the controller pick in one layout after another. The first ones have the `mishaps`."""
    launch = Generate(robot=robot, model=str(model), seed=seed, headless=True)
    changes["controller"] = {"autostart": False} | changes.get("controller", {})
    with open_desk(launch, seed=seed, **changes) as desk:
        for index in trange(len(layouts), unit="pick", leave=False, disable=None):
            yield desk.pick(layouts[index], mishap=mishaps[index] if index < len(mishaps) else "")


class Desk:
    """The simulated desk arm with its nodes, and a person who lays the table and meddles."""

    def __init__(
        self, host: Host, nodes: dict[str, Any], *, bridge: Any, rng: np.random.Generator
    ) -> None:
        self.host, self.nodes, self.bridge, self._rng = host, nodes, bridge, rng
        self.body: DeskArm = bridge.body

    def lay(self, layout: Layout) -> None:
        """Bring the arm home if a failure left it elsewhere, and put the cube and the pad down."""
        pose, home = self.body.positions(), pose_for(HOME)
        if np.linalg.norm(self.body.gripper()[0] - HOME[:3]) > 0.03 or pose[-1] < 0.8 * home[-1]:
            for between in np.linspace(pose, home, 30):
                self.bridge.guide(dict(zip(ROBOT.driven, between, strict=True)))
                self.host.run_for(0.1)
        self.body.move_cube(layout.cube)
        self.body.move_pad(layout.pad)
        self.host.run_for(0.5)

    def pick(self, layout: Layout, *, mishap: str = "", patience: float = 120.0) -> Attempt:
        """Start the controller, and watch until it ends or `patience` seconds have passed.

        Args:
            layout: Where the cube and the pad lie at first.
            mishap: "knocked" pushes the cube from the gripper within 3 s of its rising. "moved"
                pushes it within 3 s of the arm's setting off. "heavy" makes it weigh 3 kg.
            patience: Seconds of the simulation.
        """
        self.body.cube_mass = 3.0 if mishap == "heavy" else CUBE_MASS
        self.lay(layout)
        controller = self.nodes["controller"]
        controller.set_parameters([Parameter("skill", value="")])  # Or a held pick resumes.
        controller.start()
        loop, meddling = controller.loop, self._meddle(layout, mishap)
        cube: list[np.ndarray] = []
        states: list[np.ndarray] = []
        end = self.bridge.time + patience
        while self.bridge.time < end and (loop.is_engaged or not states):
            cube.append(self.body.cube())
            states.append(self.body.data.qpos.copy())
            next(meddling, None)
            self.host.spin_once()
        controller.stop("it did not end in time.")
        return Attempt(
            layout=layout,
            cube=np.array(cube),
            states=np.array(states),
            fault="" if loop.state is State.FINISHED else loop.fault.message,
            mishap=mishap,
            outcome=loop.outcome or "",
            tries=loop.attempt,
        )

    def _meddle(self, layout: Layout, mishap: str) -> Iterator[None]:
        body, start = self.body, self.body.gripper()[0]
        if mishap not in ("knocked", "moved"):
            return
        while np.linalg.norm(body.gripper()[0] - start) < 0.005:
            yield
        while mishap == "knocked" and body.cube()[2] < CUBE / 2 + 0.005:
            yield
        for _ in range(self._rng.integers(round(3 * JOINT_RATE))):
            yield
        gripper, free_line = body.gripper()
        along = free_line if np.linalg.norm(gripper - body.cube()) < 2 * CUBE else None
        body.push_cube(Reach().shove(Layout(body.cube(), layout.pad), self._rng, along=along))
