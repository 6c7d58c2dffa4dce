import base64
import io
import json
import re

import numpy as np
from PIL import Image

from sctrnn_ros.cli.main import main
from sctrnn_ros.experiments.camera.demo import CameraDemo
from sctrnn_ros.robot.frames import to_matrix
from sctrnn_ros.vision.calibration import read_calibration
from sctrnn_ros.vision.lens import angle_between


def test_the_arm_is_calibrated_and_taught_and_then_picks_from_pixels(tmp_path, monkeypatch):
    monkeypatch.setattr(CameraDemo, "picks", 1)
    assert main(["demo", "--task", "camera", "--out", str(tmp_path), "--seed", "11"]) == 0

    found = to_matrix(read_calibration(tmp_path / "robot.camera.yaml")[0].pose)
    true = CameraDemo(tmp_path, seed=11).camera.pose()
    assert np.linalg.norm(found[:3, 3] - true[:3, 3]) < 0.003
    assert angle_between(found, true) < np.radians(1)
    assert len(list(tmp_path.glob("bags/*/metadata.yaml"))) == 4
    result = json.loads((tmp_path / "result.json").read_text())
    assert result["successes"] == result["picks"] == 1
    film, _ = re.findall(r'src="[^,]*,([^"]*)"', (tmp_path / "report.html").read_text())
    assert Image.open(io.BytesIO(base64.b64decode(film))).size == (640, 480)
