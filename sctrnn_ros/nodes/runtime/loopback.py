"""Keep a simulation's traffic away from every real robot.

Loopback alone is not enough, as the robot's driver usually runs on the same computer. So a
simulation also takes a ROS domain that nothing else is using.
"""

import os
import socket
from collections.abc import Iterator
from contextlib import contextmanager

from sctrnn_ros.errors import SctrnnError

DOMAINS = range(101, 0, -1)  # Higher ones fall among Linux's ephemeral ports; 0 is the default.
WAYS_OUT = (
    "ROS_STATIC_PEERS",
    "ROS_DISCOVERY_SERVER",
    "FASTRTPS_DEFAULT_PROFILES_FILE",
    "FASTDDS_DEFAULT_PROFILES_FILE",
    "CYCLONEDDS_URI",
)


@contextmanager
def private_domain() -> Iterator[int]:
    """Confine ROS, in this process and its children, to loopback and an unused domain."""
    usual = os.environ.get("ROS_DOMAIN_ID")
    with socket.socket(type=socket.SOCK_DGRAM) as claim, _restoring_environment():
        domain = next((d for d in DOMAINS if str(d) != usual and _claim(d, claim)), None)
        if domain is None:
            raise SctrnnError("every ROS domain is in use. End some simulations and try again.")
        for name in WAYS_OUT:
            os.environ.pop(name, None)
        os.environ["ROS_DOMAIN_ID"] = str(domain)
        os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
        if os.environ.get("ROS_DISTRO") == "humble":
            os.environ["ROS_LOCALHOST_ONLY"] = "1"
        yield domain


@contextmanager
def _restoring_environment() -> Iterator[None]:
    before = os.environ.copy()
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)


def _claim(domain: int, claim: socket.socket) -> bool:
    """Bind `claim` to the last of a domain's 250 UDP ports, if DDS has none of the first."""
    first = 7400 + 250 * domain
    try:
        for port in range(first, first + 74):  # Multicast, then two for each of 32 processes.
            with socket.socket(type=socket.SOCK_DGRAM) as probe:
                probe.bind(("127.0.0.1", port))
        claim.bind(("127.0.0.1", first + 249))
    except OSError:
        return False
    return True
