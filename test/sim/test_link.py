import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sctrnn_ros.sim.link import Link


@settings(max_examples=20, derandomize=True, deadline=None)
@given(loss=st.floats(0, 1), jitter=st.floats(0, 5))
def test_messages_are_lost_and_late_but_never_early_or_out_of_order(loss, jitter):
    link, received = Link(np.random.default_rng(0)), []
    link.loss, link.jitter = loss, jitter
    for now in range(1000):
        link.send(now, received.append, due=now + 2)
        link.deliver(now)
        assert not received or received[-1] <= now - 2
    link.deliver(1001 + jitter)
    assert received == sorted(received)
    assert len(received) == pytest.approx(1000 * (1 - loss), abs=50)
