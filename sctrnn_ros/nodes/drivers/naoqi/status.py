"""Reading /diagnostics, which is the only place where the driver tells stiffness and heat."""

import math
from contextlib import suppress

from diagnostic_msgs.msg import DiagnosticArray


def joint_values(array: DiagnosticArray, key: str) -> dict[str, float]:
    """Return the driver's finite `Stiffness` or `Temperature` for each joint in the message."""
    readings = {}
    for status in array.status:
        source, _, joint = status.name.partition(":")
        if source == "naoqi_driver_joints":
            with suppress(KeyError, ValueError):
                readings[joint] = float({pair.key: pair.value for pair in status.values}[key])
    return {joint: value for joint, value in readings.items() if math.isfinite(value)}
