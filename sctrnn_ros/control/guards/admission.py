"""What is refused before anything moves."""

from sctrnn_ros.control.source import Plan
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.robot.nao.joints import HEAD, NAMES, RIGHT_ARM, limits

MAX_RATE = 50.0
"""The rate (Hz) of NAOqi's own motion loop."""
BEYOND_LIMITS = 0.2
"""A real joint reads up to about 0.07 rad past its limit. Much more is not a NAO's angle."""


def check_joints(plan: Plan) -> None:
    """Refuse a plan that commands anything but the right arm, or is not about a NAO at all."""
    if not plan.joints:
        raise SctrnnError("the model drives no joint. Train it with fewer --sensed joints.")
    if unknown := [name for name in (*plan.joints, *plan.sensed) if name not in NAMES]:
        raise SctrnnError(
            f"a NAO has no joint {', '.join(unknown)}. Run such a model with 'sctrnn sample'."
        )
    if others := [name for name in plan.joints if name not in RIGHT_ARM]:
        raise SctrnnError(
            f"the model would command {', '.join(others)}, and only the right arm may be. Train "
            f"it with --joints {','.join(HEAD + RIGHT_ARM[:4])} --sensed {','.join(HEAD)}."
        )
    low, high = limits(plan.joints)
    if (plan.low < low - BEYOND_LIMITS).any() or (plan.high > high + BEYOND_LIMITS).any():
        raise SctrnnError(
            "the taught angles lie far outside the NAO's joint limits. Give the data in radians."
        )
    if plan.rate > MAX_RATE:
        raise SctrnnError(
            f"a NAO takes at most {MAX_RATE:g} commands a second, not {plan.rate:g}. "
            "Train with a lower --rate."
        )


def check_setup(plan: Plan, *, robot: str, camera: str) -> None:
    """Refuse another camera's head angles, and on a NAO whatever was not taught on one."""
    cure = "or insist with --allow-other-setup (allow_other_setup:=true)."
    taught_on = plan.setup.get("robot", "unknown")
    if robot == "nao" and taught_on != "nao":
        raise SctrnnError(
            f"this was not taught on a physical NAO (robot: {taught_on}). "
            f"Teach it again with 'sctrnn record --robot nao', {cure}"
        )
    taught_with = plan.setup.get("camera", camera)
    if plan.sensed and taught_with != camera:
        raise SctrnnError(
            f"the model was taught with the {taught_with} camera, not the {camera} one. "
            f"Use that camera, {cure}"
        )
