"""The guards for one plan on one robot, and their thresholds."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np

from sctrnn_ros.control.approach import Approach
from sctrnn_ros.control.guards.admission import check_shapes
from sctrnn_ros.control.guards.limiter import Limiter
from sctrnn_ros.control.guards.limits import Limits
from sctrnn_ros.control.guards.obstacles import Obstacles
from sctrnn_ros.control.guards.watchdog import Needs
from sctrnn_ros.control.source import Plan
from sctrnn_ros.robot.clearance import Clearance
from sctrnn_ros.robot.description import Robot
from sctrnn_ros.robot.driver import Driver
from sctrnn_ros.robot.urdf import Urdf


@dataclass(frozen=True, kw_only=True)
class Thresholds:
    """The controller's parameters of the same names: see docs/reference/interfaces.md."""

    max_step: float = 0.6
    max_speed: float
    joint_timeout: float = 0.75
    region_margin: float = 0.07
    follow_tolerance: float = 0.2


class Guards:
    """Everything that stands between a source's targets and the driver.

    Args:
        plan: What the source means to do.
        robot: Its description.
        urdf: Its joints and shapes.
        driver: Says which way the arm really takes.
        thresholds: How much is allowed.
        other_skills: Yields the poses of each other skill, which may show a way to this one.
    """

    def __init__(
        self,
        plan: Plan,
        robot: Robot,
        urdf: Urdf,
        driver: Driver,
        thresholds: Thresholds,
        other_skills: Callable[[], Iterable[np.ndarray]] = tuple,
    ) -> None:
        self.limits = limits = Limits(plan, robot, urdf)
        self.limiter = Limiter(
            plan, limits, max_step=thresholds.max_step, max_speed=thresholds.max_speed
        )
        self.needs = Needs(plan, robot.sensed, region_margin=thresholds.region_margin)
        self.follow_tolerance = thresholds.follow_tolerance
        self.clearance = Clearance(urdf, plan.joints, robot.obstacles)
        check_shapes(self.clearance, robot)
        own = plan.setup.get("robot") == robot.name
        self.obstacles = Obstacles(plan, self.clearance, driver, own=own)
        self.approach = Approach(plan, limits, self.limiter, self.obstacles, other_skills, robot)
