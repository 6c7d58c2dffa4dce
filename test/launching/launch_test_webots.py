"""Teach, train and reach in Webots, without a window. Run it with `make test-webots`."""

import subprocess
import sys
import unittest
from pathlib import Path
from tempfile import TemporaryDirectory

import launch_testing

sys.path.append(str(Path(__file__).resolve().parents[1] / "support"))

from launch_behaviour import check_bags, check_reaching
from launching_tests import launched

from sctrnn_ros.nodes.host import Host
from sctrnn_ros.sim.scene import read_scene

PATIENCE = 1800.0  # Seconds. The first run downloads the NAO, and software rendering is slow.
OUT = TemporaryDirectory()
BAGS, MODEL = Path(OUT.name, "bags"), Path(OUT.name, "reach.safetensors")
SCENE = read_scene()
TAUGHT = [SCENE.positions.index(centre) for centre in SCENE.taught]


@launch_testing.parametrize("position", [None, *TAUGHT])
def generate_test_description(position):
    if position is None:
        return launched("record", robot="webots", out=BAGS, demonstrations=100)
    return launched("generate", robot="webots", model=MODEL, position=position)


class TestRunning(unittest.TestCase):
    def test_it_is_taught_and_then_touches_the_sphere_at_each_position(self, position, proc_output):
        if position is None:
            proc_output.assertWaitFor(f"taught {BAGS}/demo_003", timeout=PATIENCE)
        else:
            with Host(private=False) as host:
                check_reaching(host, reaches=8, patience=PATIENCE)


@launch_testing.post_shutdown_test()
class TestEnded(unittest.TestCase):
    def test_the_teaching_gives_bags_that_train(self, position):
        if position is not None:
            self.skipTest("this launch taught nothing")
        check_bags(BAGS, robot="webots")
        bags = sorted(BAGS.glob("demo_*"))[:3]
        subprocess.check_call([sys.executable, "-m", "sctrnn_ros", "train", *bags, "-o", MODEL])
