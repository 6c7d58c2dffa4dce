"""`sctrnn_ros.read`, `train` and `load`, as a user's program calls them."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import sctrnn_ros
from sctrnn_ros import Demonstration, SctrnnError
from sctrnn_ros.cli.main import main

BAG = Path(__file__).parent / "formats" / "bag_0.1.0"
WAVE = Demonstration(
    source="wave", channels=("a", "b"), values=np.sin(np.arange(100)[:, None] / [9, 18]), rate=50
)


def test_python_learns_what_the_command_line_does(tmp_path):
    ours, theirs = tmp_path / "python", tmp_path / "command"
    demonstrations = sctrnn_ros.read(str(BAG))
    sctrnn_ros.train(demonstrations, sensed=["HeadYaw", "HeadPitch"], units=8, epochs=5).save(ours)
    assert main(["train", str(BAG), "-o", str(theirs), "--units=8", "--epochs=5"]) == 0
    seen = {"HeadYaw": -0.3, "HeadPitch": -0.1}
    targets = [sctrnn_ros.load(path).policy(noise=0).step(seen) for path in (ours, theirs)]
    assert list(targets[0]) == ["RShoulderPitch", "RShoulderRoll", "RElbowYaw", "RElbowRoll"]
    assert targets[0] == pytest.approx(targets[1], abs=1e-4)


@pytest.mark.parametrize(
    ("raw", "settings", "channels", "rate"),
    [
        (False, {}, ("a", "b"), 50),
        (True, {}, ("a", "b"), 10),
        (True, {"joints": ["b"], "rate": 25}, ("b",), 25),
    ],
)
def test_joints_and_rate_are_applied(raw, settings, channels, rate):
    model = sctrnn_ros.train(replace(WAVE, raw_rate=raw), units=2, epochs=1, **settings)
    assert (model.channels, model.rate) == (channels, rate)


@pytest.mark.parametrize(
    ("given", "settings", "complaint"),
    [
        ("bags", {}, "sctrnn_ros.read"),
        (WAVE, {"unit": 3}, "Did you mean 'units'.*Choose from: joints"),
        (WAVE, {"units": 0}, "units is 0"),
        (WAVE, {"joints": ["c"]}, "unknown channel 'c'"),
    ],
)
def test_a_mistake_is_named(given, settings, complaint):
    with pytest.raises(SctrnnError, match=complaint):
        sctrnn_ros.train(given, **settings)


def test_importing_the_package_imports_nothing_heavy():
    code = "import sys, sctrnn_ros; sys.exit('numpy' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
