import csv

import numpy as np
import pytest

from sctrnn_ros.cli.main import main
from sctrnn_ros.data.reader import read_demonstrations
from sctrnn_ros.experiments.babbling.experiment import record_babbling, start_robot
from sctrnn_ros.experiments.babbling.poses import HIGH, LOW
from sctrnn_ros.tapping.delay import delay_of
from sctrnn_ros.tapping.discovery import discover


def test_after_babbling_both_models_bring_the_hand_to_points_in_the_image(tmp_path, capsys):
    command = ["tapping", "babble", "--out", str(tmp_path), "--babbles", "50"]
    command += ["--goal", "0.35,0.25", "--goal", "0.65,0.5", "--goal", "0.4,0.55"]
    assert main(command) == 0
    reaches = list(csv.DictReader((tmp_path / "reaches.csv").read_text().splitlines()))
    for method in ("best match", "inverse model"):
        misses = [
            np.hypot(*(float(row[axis]) - float(row[f"goal_{axis}"]) for axis in "uv"))
            for row in reaches
            if (row["babbles"], row["method"]) == ("50", method)
        ]
        assert np.median(misses) < 0.05

    assert main(command) == 1
    assert "would be replaced" in capsys.readouterr().err


def test_the_hand_is_in_view_at_every_corner_of_the_babbling_range(host):
    robot = start_robot(host, seed=0)
    seen = np.array([robot.move(np.where(ends, HIGH, LOW)) for ends in np.ndindex(2, 2, 2, 2)])
    assert (np.ptp(seen, axis=0) > 0.5).all()


def test_discovery_recovers_the_delay_that_was_set_in_the_simulator(host, tmp_path):
    rng = np.random.default_rng(0)
    bag = record_babbling(host, tmp_path, delay=0.06, seconds=15.0, rng=rng)
    data = read_demonstrations([bag], channels=["RElbowRoll", "RElbowRoll_command"])
    delay = delay_of(discover(data, target="RElbowRoll", max_lag=8, rng=rng), rate=data[0].rate)
    assert delay.rate == 50
    assert delay.lag - 0.5 == pytest.approx(0.06 * delay.rate, abs=1)
