import subprocess
import sys

from sctrnn_ros.nodes.host import Host
from sctrnn_ros.nodes.runtime.base import BaseNode

STUCK = """
import ctypes
from sctrnn_ros.nodes import host
from sctrnn_ros.nodes.runtime import leaving
from sctrnn_ros.nodes.runtime.base import BaseNode

class Stuck(BaseNode):
    def __init__(self, **options):
        super().__init__("stuck", **options)
        self.finished = True

    def close(self):
        print("closed")

    def destroy_node(self):
        while True:
            ctypes.PyDLL(None).sleep(60)  # In C, and holding the interpreter's lock.

leaving.PATIENCE = 1
host.run_node(Stuck)
"""


def test_every_node_finishes_its_work_once_before_any_leaves_the_network():
    events = []

    class Noting(BaseNode):
        def close(self):
            events.append(f"close {self.get_name()}")

        def destroy_node(self):
            events.append(f"destroy {self.get_name()}")
            super().destroy_node()

    with Host() as host:
        for name in "ab":
            host.add(lambda name=name, **options: Noting(name, **options))
    assert events == ["close b", "close a", "destroy b", "destroy a"]


def test_an_executable_that_is_stuck_as_it_leaves_the_network_still_ends_with_success(domain):
    run = subprocess.run([sys.executable, "-c", STUCK], capture_output=True, text=True, timeout=240)
    assert (run.returncode, run.stdout) == (0, "closed\n")
