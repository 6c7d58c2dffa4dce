import base64
import io
import json
import re

import numpy as np
from PIL import Image

from sctrnn_ros.cli.main import main
from sctrnn_ros.experiments.pick.demo import PickDemo


def test_four_picks_are_taught_and_the_arm_then_picks_from_other_places(tmp_path, monkeypatch):
    monkeypatch.setattr(PickDemo, "picks", 2)
    monkeypatch.setattr(PickDemo, "mishaps", ["knocked"])
    assert main(["demo", "--task", "pick", "--out", str(tmp_path), "--seed", "11"]) == 0

    assert len(list(tmp_path.glob("bags/*/metadata.yaml"))) == 4
    result = json.loads((tmp_path / "result.json").read_text())
    assert result["successes"] == result["picks"] == 2
    taught = np.array(PickDemo(tmp_path, seed=11).taught())[:, 0, :2]
    for attempt in result["attempts"]:
        assert np.linalg.norm(taught - attempt["cube"], axis=1).min() > 0.009
        assert (attempt["outcome"], attempt["tries"]) == ("succeeded", 1)
    (knocked,) = result["disturbed"]
    assert (knocked["succeeded"], knocked["tries"]) == (True, 2)
    film, _ = re.findall(r'src="[^,]*,([^"]*)"', (tmp_path / "report.html").read_text())
    assert Image.open(io.BytesIO(base64.b64decode(film))).n_frames > 50
