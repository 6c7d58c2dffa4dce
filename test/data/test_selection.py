"""Demonstrations in memory are chosen from and resampled as files are."""

from dataclasses import replace

import numpy as np
import pytest

from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.data.reader import read_demonstrations
from sctrnn_ros.data.selection import select
from sctrnn_ros.errors import SctrnnError

TIMES = np.arange(31) / 30
TAKE = Demonstration(
    source="take", channels=("a", "b"), values=np.column_stack([TIMES, TIMES**2]), rate=30
)


@pytest.mark.parametrize("rate", [None, 30, 29.97, 1 / 3])
def test_with_nothing_asked_for_nothing_changes(rate):
    (found,) = select(replace(TAKE, rate=rate))
    assert found.rate == pytest.approx(rate, rel=1e-3)
    assert np.array_equal(found.values, TAKE.values)


def test_channels_go_by_name_and_the_slowest_rate_is_shared():
    other = Demonstration(
        source="other", channels=("b", "a"), values=TAKE.values[::3, ::-1], rate=10
    )
    for found in select([TAKE, other]):
        assert (found.channels, found.rate) == (("a", "b"), 10)
        np.testing.assert_allclose(found.values, TAKE.values[::3])


def test_a_bag_gives_the_same_whether_it_is_resampled_as_it_is_read_or_later(bags):
    bag = bags.write(bags.motion())
    (at_once,) = read_demonstrations(bag, channels=["b"], rate=2)
    (later,) = select(read_demonstrations(bag), channels=["b"], rate=2)
    np.testing.assert_allclose(later.values, at_once.values)


def test_only_a_rate_that_nobody_chose_is_capped(bags):
    bag = bags.write(bags.motion())
    assert select(read_demonstrations(bag), max_rate=10)[0].rate == 10
    assert select(read_demonstrations(bag, rate=25), max_rate=10)[0].rate == 25
    assert select(TAKE, max_rate=10)[0].rate == 30


@pytest.mark.parametrize("given", ["bags", [], None, TAKE.values, [TAKE.values]])
def test_what_is_no_demonstration_is_refused_in_one_line(given):
    with pytest.raises(SctrnnError, match=r"^expected demonstrations.*sctrnn_ros.read"):
        select(given)


def test_a_missing_channel_is_named():
    with pytest.raises(SctrnnError, match="take: unknown channel 'c'"):
        select(TAKE, channels=["c"])
    with pytest.raises(SctrnnError, match="take lacks c"):
        select([TAKE, replace(TAKE, source="other", channels=("a", "c"))])
