"""The guards for one plan on one robot, and their thresholds."""

from dataclasses import dataclass

from sctrnn_ros.control.approach import Approach
from sctrnn_ros.control.guards.following import Following
from sctrnn_ros.control.guards.limiter import Limiter
from sctrnn_ros.control.guards.limits import Limits
from sctrnn_ros.control.guards.obstacles import Obstacles
from sctrnn_ros.control.guards.sensed import Sensed
from sctrnn_ros.control.guards.watchdog import Watchdog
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
    """Everything that stands between a source's targets and the driver."""

    def __init__(
        self, plan: Plan, robot: Robot, urdf: Urdf, driver: Driver, thresholds: Thresholds
    ) -> None:
        self.limits = limits = Limits(plan, robot, urdf)
        self.limiter = Limiter(
            plan, limits, max_step=thresholds.max_step, max_speed=thresholds.max_speed
        )
        needed = [
            Sensed(name, sensor)
            for name, sensor in robot.sensed.items()
            if not {*sensor.channels(name), *sensor.gaze}.isdisjoint(plan.sensed)
        ]
        self.watchdog = Watchdog(
            plan,
            needed,
            joint_timeout=thresholds.joint_timeout,
            region_margin=thresholds.region_margin,
        )
        self.following = Following(limits, tolerance=thresholds.follow_tolerance, lag=driver.lag)
        self.clearance = Clearance(urdf, plan.joints, robot.obstacles)
        own = plan.setup.get("robot") == robot.name
        self.obstacles = Obstacles(plan, self.clearance, driver, own=own)
        self.approach = Approach(
            plan, limits, self.limiter, self.obstacles, known=not robot.physical
        )
