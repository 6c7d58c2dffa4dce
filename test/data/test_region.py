import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sctrnn_ros.data.region import Region

LINE = Region(("yaw", "pitch"), np.array([[0.0, 0.0], [1.0, 1.0]]))


def test_a_corner_of_the_box_round_the_places_is_outside():
    assert LINE.offset({"yaw": 1, "pitch": 0}) == pytest.approx({"yaw": 0.5, "pitch": -0.5})


def test_a_wide_margin_takes_up_the_offset():
    offset = LINE.offset({"yaw": 1, "pitch": 0}, margins={"yaw": 100})
    assert offset == pytest.approx({"yaw": 1, "pitch": 0}, abs=1e-3)


def test_a_channel_that_is_not_given_is_not_judged():
    assert LINE.offset({"pitch": 1.25}) == pytest.approx({"pitch": 0.25})


@settings(derandomize=True, deadline=None, max_examples=30)
@given(st.integers(0, 2**32 - 1), st.integers(1, 12))
def test_every_mixture_of_places_is_inside(seed, count):
    rng = np.random.default_rng(seed)
    places = rng.normal(size=(count, 3)) * [1, 100, 0.01]
    inside = dict(zip("xyz", rng.dirichlet(np.ones(count)) @ places, strict=True))
    offset = Region(("x", "y", "z"), places).offset(inside)
    assert list(offset.values()) == pytest.approx([0, 0, 0], abs=1e-6)
