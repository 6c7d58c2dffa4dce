import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.tasks import pick, reach
from sctrnn_ros.data.falls import before_fall
from sctrnn_ros.motion.rhythm import is_counted, is_cyclic, lead_in

seeded = settings(max_examples=10, deadline=None, derandomize=True)


def minimum_jerk(steps):
    s = np.linspace(0, 1, steps)[:, None]
    return s**3 * (10 - 15 * s + 6 * s**2)


@seeded
@given(st.integers(0, 2**32), st.integers(4, 8))
def test_repeated_reaches_are_cyclic(seed, count):
    rng = np.random.default_rng(seed)
    assert is_cyclic([reach.demonstrate(x, rng, reaches=count).values[:, 3:] for x in reach.LINE])


@seeded
@given(st.integers(0, 2**32), st.sampled_from([5, 10, 20]))
def test_a_motion_that_pauses_and_returns_home_is_one_shot(seed, rate):
    rng = np.random.default_rng(seed)
    assert not is_cyclic(
        [pick.demonstrate(x, rng, rate=rate).values[:, 2:] for x in pick.places(rng)]
    )
    assert not is_cyclic(
        [reach.demonstrate(x, rng, reaches=1, rate=rate).values[:, 3:] for x in reach.LINE]
    )


@pytest.mark.parametrize(("onward", "cyclic"), [(0.1, True), (-0.1, True), (2, False), (-4, False)])
def test_a_zigzag_across_a_table_is_one_shot_and_a_wave_that_sags_is_not(onward, cyclic):
    s = np.linspace(0, 1, 400)
    assert is_cyclic([np.column_stack([np.sin(9 * np.pi * s), onward * s])]) == cyclic


@pytest.mark.parametrize("rate", [2, 10, 100])
@pytest.mark.parametrize("shape", [lambda s: s**2, lambda s: 1 - np.exp(-5 * s)])
def test_a_fall_is_found_and_a_strike_is_not(rate, shape):
    slow = np.vstack([minimum_jerk(5 * rate) * (0.6, 0.3), np.tile((0.6, 0.3), (rate, 1))])

    def ending(course):
        return np.vstack([slow, slow[-1] + np.pad(course, ((0, 3), (0, 0)), "edge") * (1.2, -0.4)])

    fall = ending(shape(np.linspace(0, 1, rate + 1)[1:, None]))
    assert before_fall(fall, rate) == pytest.approx(len(slow), abs=1 + rate / 10)
    strike = ending(minimum_jerk(max(5, rate)))
    assert before_fall(strike, rate) == len(strike)


def stirred(turns):
    """A hand comes from far away, goes round, and goes back."""
    angle = np.linspace(0, 2 * np.pi * turns, 20 * turns)
    loop, home = np.column_stack([np.cos(angle), np.sin(angle)]), np.array([9.0, 5.0])
    way = home + minimum_jerk(20) * (loop[0] - home)
    return np.vstack([way, loop, way[::-1]])


def test_a_rhythm_between_an_approach_and_a_retreat_is_counted_if_its_count_is_the_same():
    assert is_counted([stirred(12), stirred(12)], at_an_object=False)
    assert not is_counted([stirred(9), stirred(13)], at_an_object=False)
    assert not is_counted([stirred(12)[:-20], stirred(12)[:-20]], at_an_object=True)


def test_the_lead_in_ends_where_the_cycle_is_reached():
    assert 16 <= lead_in(stirred(12)[:-20]) <= 20
    assert lead_in(stirred(12)[20:-20]) == 0
