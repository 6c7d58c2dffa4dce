from sctrnn_ros.experiments.reach import trial
from sctrnn_ros.experiments.reach.experiment import perform
from sctrnn_ros.experiments.reach.score import score
from sctrnn_ros.network.model import Model
from sctrnn_ros.resources import share_path

SHIPPED = share_path("models", "nao_reach.safetensors")


def test_the_shipped_model_is_the_papers_protocol_in_simulation():
    model = Model.load(SHIPPED)
    assert (len(model.starts), model.rate, model.setup["robot"]) == (30, 2.0, "sim")


def test_the_shipped_model_touches_everywhere_and_follows_a_jump(monkeypatch):
    monkeypatch.setattr(trial, "JUMPS", (4, 0))
    result = score([perform(SHIPPED, reaches=3, seed=11)])
    for position in result.positions:
        assert position.touches == position.reaches >= 2
        assert position.median_miss_mm < (8 if position.taught else 15)
    assert result.second_reach_touches == result.jumps == 1
    assert result.spread_at_touch < result.spread_at_retreat / 2
