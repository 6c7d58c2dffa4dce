import numpy as np
import pytest

from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.evaluation.effective_tapping import effective_tapping
from sctrnn_ros.report.influence import draw_influence
from sctrnn_ros.tapping.tapping import Tap, Tapping
from sctrnn_ros.training.settings import Settings
from sctrnn_ros.training.trainer import train


def echo(steps):
    """y repeats x three steps later."""
    x = np.random.default_rng(0).uniform(-1, 1, steps)
    return Demonstration(source="", channels=("x", "y"), values=np.column_stack([x, np.roll(x, 3)]))


def test_a_one_step_network_is_seen_to_remember_the_delay_that_it_learned():
    data = [echo(400)]
    model = train(data, Settings(epochs=400, units=10, tau=1.0), threads=1)
    effective = effective_tapping(model, data)
    on_y = effective.influence[:, effective.tapping.targets.index(Tap("y", 0))]
    assert effective.tapping.inputs[on_y.argmax()] == Tap("x", -3)
    assert np.sort(on_y)[-2] < 0.3 * on_y.max()
    assert len(draw_influence(effective).axes) == 2


def test_influence_is_what_changing_the_data_does_even_if_a_sample_is_tapped_twice():
    tapping = Tapping.from_dict(
        {"inputs": {"x": [-3, -1], "y": [-1]}, "targets": {"x": [0], "y": [0]}}
    )
    model = train([echo(50)], Settings(epochs=20, units=5), tapping=tapping, threads=1)
    data = echo(10)
    effective = effective_tapping(model, [data], memory=6)  # Leaves only the last prediction.

    def last_prediction(scaled):
        state = model.weights.initial_mean
        inputs, _ = tapping.apply(scaled, data.channels)
        return model.network.read_out(model.weights.unroll(state, inputs)[-1], inputs[-1])[0]

    scaled = model.network.scaling.scale(data.values)
    for (channel, offset), influence in zip(
        effective.tapping.inputs, effective.influence, strict=True
    ):
        nudged = scaled.copy()
        nudged[offset - 1, data.channels.index(channel)] += 1e-6
        slopes = (last_prediction(nudged) - last_prediction(scaled)) / 1e-6
        assert influence == pytest.approx(np.abs(slopes), abs=1e-5)
