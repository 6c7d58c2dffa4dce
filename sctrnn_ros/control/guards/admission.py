"""What is refused before anything moves."""

from sctrnn_ros.control.guards.limits import Limits
from sctrnn_ros.control.source import Plan
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.robot.clearance import Clearance
from sctrnn_ros.robot.description import Robot
from sctrnn_ros.robot.driver import Driver
from sctrnn_ros.robot.urdf import Urdf

BEYOND_LIMITS = 0.2
"""A real joint reads up to about 0.07 rad past its limit. Much more is not this robot's."""


def check_channels(plan: Plan, robot: Robot, urdf: Urdf) -> None:
    """Refuse a plan that commands what may not be, or is not about this robot at all."""
    if not plan.joints:
        raise SctrnnError("the model drives no joint. Train it with fewer --sensed joints.")
    sensed = [each for name, sensor in robot.sensed.items() for each in sensor.channels(name)]
    known = {*urdf.movable, *sensed}
    if unknown := [name for name in (*plan.joints, *plan.sensed) if name not in known]:
        raise SctrnnError(
            f"the robot {robot.name} has no joint or sensed channel {', '.join(unknown)}. "
            "Give the --robot that it was taught on, or run the model with 'sctrnn sample'."
        )
    if others := [name for name in plan.joints if name not in robot.driven]:
        raise SctrnnError(
            f"the model would command {', '.join(others)}, which the robot file does not drive. "
            f"Train it with --sensed {','.join((*others, *plan.sensed))}, or with fewer --joints."
        )
    limits = Limits(plan, robot, urdf)
    beyond = BEYOND_LIMITS * limits.radian
    outside = (plan.low < limits.low - beyond) | (plan.high > limits.high + beyond)
    if outside.any() or "degrees" in map(plan.kinds.get, plan.joints):
        raise SctrnnError(
            f"what was taught of {plan.joints[outside.argmax()]} lies far outside the joint's "
            "limits. Give the data in radians and metres."
        )


def check_rate(plan: Plan, driver: Driver) -> None:
    """Refuse more commands a second than the driver takes."""
    if plan.rate > driver.max_rate:
        raise SctrnnError(
            f"this robot takes at most {driver.max_rate:g} commands a second, not {plan.rate:g}. "
            "Train with a lower --rate."
        )


def check_shapes(clearance: Clearance, robot: Robot) -> None:
    """Refuse obstacles or a workspace that the arm's shapes cannot be checked against."""
    if not (robot.obstacles or robot.workspace):
        return
    key = "obstacles" if robot.obstacles else "workspace"
    if unread := [link for link in clearance.shapeless if link in clearance.links]:
        raise SctrnnError(
            f"the meshes of {', '.join(unread)} cannot be read, so the robot file's {key} would "
            "not be heeded. Source the package that has them, as STL or OBJ."
        )
    if not clearance.has_shapes:
        raise SctrnnError(
            f"the URDF gives the arm no <collision> shapes, so the robot file's {key} would not "
            "be heeded. Add them."
        )


def check_verdict(plan: Plan, robot: Robot) -> None:
    """Refuse to let a model that failed its verdict move a physical robot."""
    if plan.failed_verdict and robot.physical:
        raise SctrnnError(
            "the model failed its verdict, so it may run only in a simulator or with --dry-run. "
            + plan.failed_verdict
        )


def check_setup(plan: Plan, robot: Robot, *, camera: str) -> None:
    """Refuse another camera's head angles, and on a physical robot what was not taught on it."""
    cure = "or insist with --allow-other-setup (allow_other_setup:=true)."
    taught_on = plan.setup.get("robot", "unknown")
    if robot.physical and taught_on != robot.name:
        raise SctrnnError(
            f"this was not taught on the physical robot {robot.name} (robot: {taught_on}). "
            f"Teach it again there with 'sctrnn record', {cure}"
        )
    taught_with = plan.setup.get("camera", camera)
    if plan.sensed and taught_with != camera:
        raise SctrnnError(
            f"the model was taught with the {taught_with} camera, not the {camera} one. "
            f"Use that camera, {cure}"
        )
