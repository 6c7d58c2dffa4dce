import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sctrnn_ros.robot.smoothing import DELAY, LAG, WINDOW, SmoothPath

STEP = 0.01
commands = st.tuples(st.floats(-1, 1), st.integers(3, 100), st.integers(-2, 60))


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.lists(commands, min_size=1, max_size=8))
def test_the_path_keeps_to_the_commands_range_and_speed_however_late_they_come(stream):
    path, now, trace, targets, speeds = SmoothPath(0.0, np.zeros(1)), 0, [], [0.0], [0.0]
    for speed, steps, late in stream:
        speeds.append(abs(speed))
        targets.append(targets[-1] + speed * steps * STEP)
        path.extend(now * STEP, np.array(targets[-1:]), steps * STEP)
        trace.extend(path.at(STEP * np.arange(now, now + steps + late))[:, 0])
        now += steps + late
    assert min(targets) - 1e-9 <= min(trace) <= max(trace) <= max(targets) + 1e-9
    assert np.abs(np.diff([0, *trace])).max() <= max(speeds) * STEP + 1e-9
    assert path.at(path.end + 100) == pytest.approx(targets[-1])


def test_a_ramp_is_followed_with_a_fixed_lag_although_commands_come_unevenly():
    path, rng = SmoothPath(0.0, np.zeros(1)), np.random.default_rng(0)
    for tick in range(30):
        now = 0.1 * tick + (tick > 0) * rng.uniform(0, 0.09)
        path.extend(now, np.array([0.05 * (tick + 1)]), 0.1)
        if now > DELAY + WINDOW:
            assert path.at(now) == pytest.approx(0.5 * (now - LAG))


def test_the_slack_that_a_stall_used_up_is_won_back():
    path = SmoothPath(0.0, np.zeros(1))
    for tick in range(30):
        now = 0.1 * tick + (tick > 3) * 0.19
        path.extend(now, np.array([0.05 * (tick + 1)]), 0.1)
    assert path.brakes_at - (now + 0.1) == pytest.approx(DELAY / 2)
