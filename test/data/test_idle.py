import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.data.idle import trim_idle


def minimum_jerk(steps):
    phase = np.linspace(0, 1, steps)
    return 10 * phase**3 - 15 * phase**4 + 6 * phase**5


def kept(signal):
    """Return the first and last step that survive, read from a counter that is not watched."""
    values = np.column_stack([signal, np.arange(len(signal))])
    trimmed = trim_idle(
        Demonstration(source="x", channels=("x", "step"), values=values), channels=["x"]
    )
    assert bool(trimmed.notes) == (len(trimmed.values) < len(signal))
    return trimmed.values[0, 1], trimmed.values[-1, 1]


def test_idle_ends_are_cut_but_for_a_few_steps_and_a_pause_stays():
    there = minimum_jerk(20)
    assert kept(np.concatenate([np.zeros(50), there, np.ones(40), 1 + there, np.full(70, 2)])) == (
        49,
        133,
    )


def test_the_note_gives_seconds():
    signal = np.concatenate([np.zeros(51), minimum_jerk(20)])
    idle = Demonstration(source="x", channels=("x",), values=signal[:, None], rate=10)
    assert trim_idle(idle).notes == ("Trimmed the idle 5 s at the start.",)


@pytest.mark.parametrize(
    "signal",
    [
        minimum_jerk(1000),
        minimum_jerk(12),
        np.cos(np.arange(400) / 50),
        np.cos(np.arange(25)),
        0.8 * np.cos(np.arange(1000) / 30) + np.random.default_rng(0).normal(0, 0.07, 1000),
        np.random.default_rng(1).normal(size=100),
        np.zeros(50),
        np.arange(2.0),
    ],
)
def test_data_with_no_idle_end_is_untouched(signal):
    assert kept(signal) == (0, len(signal) - 1)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(
    steps=st.integers(10, 400),
    size=st.sampled_from([0.3, 1.5, 400]),
    noise=st.sampled_from([0, 0.0003, 0.001]),
    quantised=st.booleans(),
)
def test_a_slow_start_is_never_eaten_and_most_of_the_wait_is(steps, size, noise, quantised):
    truth = size * np.pad(minimum_jerk(steps), 500, mode="edge")
    signal = truth + np.random.default_rng(steps).normal(0, noise, len(truth))
    first, last = kept(np.round(signal / 0.00153) * 0.00153 if quantised else signal)
    assert min(first, len(truth) - last) > 400
    assert truth[int(first)] < 0.001
    assert size - truth[int(last)] < 0.001
