import runpy

import numpy as np
import pytest

from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.tapping.discovery import discover
from sctrnn_ros.tapping.tapping import Tap


@pytest.fixture(scope="module")
def plant(pytestconfig):
    return runpy.run_path(pytestconfig.rootpath / "benchmarks" / "tapping_discovery.py")["plant"]


def scan(*tables, channels=("x", "y"), **options):
    data = [Demonstration(source="", channels=channels, values=values) for values in tables]
    return discover(data, **{"target": "y", "max_lag": 4, **options}, rng=np.random.default_rng(0))


def noise(rows, columns=2):
    return np.random.default_rng(1).normal(size=(rows, columns))


@pytest.mark.parametrize(
    "problem",
    [
        "noise",
        "noise among smooth",
        "square",
        "exclusive or",
        "spread",
        "smooth linear",
        "smooth product",
        "own memory",
        "random walks",
    ],
)
def test_exactly_the_planted_taps_are_found(plant, problem):
    rng = np.random.default_rng(0)
    data, planted = plant(problem, steps=800, rng=rng)
    assert set(discover([data], target="y", max_lag=10, rng=rng).taps) == planted


def test_scores_are_the_conditional_mutual_information_in_nats_best_first():
    values = noise(3000)
    values[:, 1] += 2 * np.roll(values[:, 0], 3) + np.roll(values[:, 0], 1)
    taps = scan(values).taps
    assert list(taps) == [Tap("x", -3), Tap("x", -1)]
    assert list(taps.values()) == pytest.approx(np.log([1 + 4, 1 + 1]) / 2, abs=0.04)


def test_the_present_is_scanned_only_when_asked():
    values = noise(300)
    values[:, 1] += values[:, 0]
    assert not scan(values).taps
    assert list(scan(values, min_lag=0).taps) == [Tap("x", 0)]


def test_short_demonstrations_are_pooled_and_no_lag_reaches_between_them():
    values = noise(1000)
    values[:, 1] = np.roll(values[:, 0], 2)
    pieces = np.split(values, 200)
    assert scan(*pieces[::-1]).taps[Tap("x", -2)] > 3


def test_a_still_channel_a_copy_and_a_glitch_do_not_mislead():
    x, y = noise(600).T
    y = 0.5 * y + np.roll(x, 2)
    y[100] = 1e6
    found = scan(np.column_stack([x, x, 0 * x, y]), channels=("x", "copy", "still", "y"))
    assert list(found.taps) in ([Tap("x", -2)], [Tap("copy", -2)])


@pytest.mark.parametrize(
    ("values", "options", "complaint"),
    [
        (noise(300), {"target": "Y"}, "Did you mean 'y'"),
        (noise(300), {"min_lag": 5}, "no lags from 5 to 4"),
        (noise(300), {"max_lag": 10**9}, "over 1000 candidates"),
        (noise(50), {}, "only 46 windows"),
        (np.ones((300, 2)), {}, "y never changes"),
    ],
)
def test_a_scan_that_cannot_work_is_refused(values, options, complaint):
    with pytest.raises(SctrnnError, match=complaint):
        scan(values, **options)
