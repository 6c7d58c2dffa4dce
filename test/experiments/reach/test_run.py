import numpy as np
import pytest

from sctrnn_ros.experiments.reach.run import Run
from sctrnn_ros.experiments.reach.score import Trial, score

PERIOD = 12


def run_of(depths, *, jump=None):
    """A reach for each depth, and half of another. One of 0.1 m touches; 0 is a stall."""
    wave = (1 - np.cos(2 * np.pi * np.arange(PERIOD) / PERIOD)) / 2
    extension = np.concatenate([*(depth * wave for depth in depths), 0.1 * wave[:6]])
    rows = np.ones((len(extension), 6))
    sphere = np.zeros((len(extension), 3))
    if jump:
        sphere[jump:, 1] = -0.07
    return Run(
        values=rows,
        variance=rows * (0.11 - extension[:, None]) ** 2,
        angles=rows,
        touching=extension > 0.095,
        sphere=sphere,
        miss=0.1 - extension,
        extension=extension,
        period=PERIOD,
    )


def test_a_reach_that_falls_short_counts_as_a_miss():
    reaches = run_of([0.1, 0.06, 0.1]).reaches()
    assert [reach.touched for reach in reaches] == [True, False, True]
    assert [reach.miss for reach in reaches] == pytest.approx([0, 0.04, 0])


def test_an_arm_that_stalls_misses_once_for_each_period():
    touched = [reach.touched for reach in run_of([0.1, 0, 0, 0.01, 0.1]).reaches()]
    assert (len(touched), sum(touched)) == (5, 2)


def test_a_hand_that_stays_on_the_sphere_touches_once():
    run = run_of([0.1] * 4)
    run.touching[6:] = True
    assert [reach.touched for reach in run.reaches()] == [True, False, False, False]


@pytest.mark.parametrize("jump", [8, 18])
def test_a_reach_on_its_way_out_at_a_jump_is_the_first_and_a_retreat_is_not(jump):
    (second,) = run_of([0.1, 0.1, 0.06, 0.1], jump=jump).second_reaches()
    assert 30 in second.ticks
    assert not second.touched


def test_trials_are_pooled_reach_by_reach():
    jumping = run_of([0.1] * 3, jump=5)
    trials = [Trial([run_of(depths)], [True], jumping) for depths in ([0.1] * 3, [0.06])]
    result = score(trials)
    assert (result.jumps, result.second_reach_touches) == (2, 2)
    assert (result.spread_at_touch, result.spread_at_retreat) == pytest.approx((0.01, 0.11))
    assert "| midline | yes    | 3 of 4 (75 %) | 0.0 mm      | 34.0 mm " in result.markdown()
