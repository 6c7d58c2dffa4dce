"""Both launch files with robot:=nao, beside a pretend driver. Run it with `launch_test`."""

import sys
import unittest
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import launch_testing

sys.path.append(str(Path(__file__).resolve().parents[1] / "support"))

from launch_behaviour import check_still_until_started
from launching_tests import launched

from sctrnn_ros.nodes.host import Host
from sctrnn_ros.nodes.runtime.loopback import private_domain
from sctrnn_ros.resources import share_path

WHOLE_RUN = ExitStack()
WHOLE_RUN.enter_context(private_domain())  # robot:=nao would otherwise look for a real one.
ARGUMENTS = {
    "record": {"out": WHOLE_RUN.enter_context(TemporaryDirectory())},
    "generate": {"model": share_path("models", "nao_reach.safetensors"), "allow_other_setup": True},
}


@launch_testing.parametrize("name,node", [("record", "session"), ("generate", "controller")])
def generate_test_description(name, node):
    return launched(name, robot="nao", **ARGUMENTS[name])


class TestRunning(unittest.TestCase):
    def test_nothing_moves_until_it_is_started(self, node):
        with Host(private=False) as host:
            check_still_until_started(host, node=node)
