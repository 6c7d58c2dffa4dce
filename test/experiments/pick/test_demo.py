import base64
import io
import json
import re

import numpy as np
from PIL import Image

from sctrnn_ros.cli.main import main
from sctrnn_ros.experiments.pick import demo
from sctrnn_ros.sim.pick_teacher import TAUGHT


def test_nine_picks_are_taught_and_the_arm_then_picks_from_other_places(tmp_path, monkeypatch):
    monkeypatch.setattr(demo, "PICKS", 2)
    assert main(["demo", "--task", "pick", "--out", str(tmp_path), "--seed", "11"]) == 0

    assert len(list(tmp_path.glob("bags/*/metadata.yaml"))) == 9
    result = json.loads((tmp_path / "result.json").read_text())
    assert result["successes"] == result["picks"] == 2
    for attempt in result["attempts"]:
        assert np.linalg.norm(TAUGHT - attempt["cube"], axis=1).min() > 0.009
    film, _ = re.findall(r'src="[^,]*,([^"]*)"', (tmp_path / "report.html").read_text())
    assert Image.open(io.BytesIO(base64.b64decode(film))).n_frames > 50
