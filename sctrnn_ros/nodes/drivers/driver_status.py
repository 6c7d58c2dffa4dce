"""Reading /diagnostics, which is the only place where the driver tells stiffness and heat."""

from contextlib import suppress

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus


def values_of(status: DiagnosticStatus) -> dict[str, str]:
    """Return the key-value pairs of an entry."""
    return {pair.key: pair.value for pair in status.values}


def joint_values(array: DiagnosticArray, key: str) -> dict[str, float]:
    """Return the driver's `Stiffness` or `Temperature` for each joint that the message has."""
    readings = {}
    for status in array.status:
        source, _, joint = status.name.partition(":")
        if source == "naoqi_driver_joints":
            with suppress(KeyError, ValueError):
                readings[joint] = float(values_of(status)[key])
    return readings


def node_status(array: DiagnosticArray, node: str) -> DiagnosticStatus | None:
    """Return the entry of one of this package's nodes, if the message has it."""
    return next((status for status in array.status if status.name == f"sctrnn: {node}"), None)
