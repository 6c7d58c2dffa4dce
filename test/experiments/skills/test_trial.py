from dataclasses import replace

from sctrnn_ros.experiments.skills import pictures, score
from sctrnn_ros.experiments.skills.trial import run_trials
from sctrnn_ros.network.model import Model
from sctrnn_ros.resources import share_path


def test_a_robot_that_knows_only_the_reach_finishes_that_and_leaves_the_rest_alone(tmp_path):
    shipped = Model.load(share_path("models", "nao_reach.safetensors"))
    replace(shipped, skill="reach").save(tmp_path / "model")
    trials = list(run_trials(tmp_path / "model", taught=2, untaught=1, seed=0))
    assert [(each.said, each.finished) for each in trials] == [
        ("reach", True),
        (None, False),
        (None, False),
    ]
    counts = score.totals(trials)
    assert (counts["finished"], counts["mistaken"], counts["left_alone"]) == (1, 0, 1)
    assert 0 < counts["largest_jump"] < 0.01
    assert len(pictures.time_plots(pictures.examples(trials)).axes) == 3
