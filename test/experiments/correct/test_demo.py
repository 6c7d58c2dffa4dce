import json

import sctrnn_ros
from sctrnn_ros.cli.main import main
from sctrnn_ros.experiments.correct.demo import CorrectDemo


def test_a_pick_that_hits_the_wall_clears_it_after_one_correction(tmp_path, monkeypatch):
    monkeypatch.setattr(CorrectDemo, "picks", 1)
    assert main(["demo", "--task", "correct", "--out", str(tmp_path)]) == 0

    result = json.loads((tmp_path / "result.json").read_text())
    assert (result["picks"], result["successes_before"], result["successes"]) == (1, 0, 1)
    assert result["attempts_before"][0]["fault"] == "it hit the wall."
    assert result["moved_elsewhere_mm"] < 2
    assert "correction" in sctrnn_ros.read(tmp_path / "bags")[-1].setup
    assert "demo_005 corrects" in sctrnn_ros.load(tmp_path / "model.safetensors").notes[-1]
