from dataclasses import replace

import numpy as np
import pytest
from motions import circle, shown

from benchmarks.tasks import pick, trainings
from sctrnn_ros.motion.alignment import align
from sctrnn_ros.motion.groups import find_split
from sctrnn_ros.training.calibration import hold_out
from sctrnn_ros.training.reading import prepare
from sctrnn_ros.training.screening import screen
from sctrnn_ros.training.settings import Settings


def screened(name, seed=0):
    demonstrations, settings, _ = trainings.TRAININGS[name](np.random.default_rng(seed))
    return screen(prepare(demonstrations, Settings(**settings)), strays=True).motions


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", ["pick", "reach, a volume", "reach, once for each place"])
def test_nothing_is_left_out_of_good_demonstrations(name, seed):
    assert screened(name, seed).notes == ()


def test_a_copy_a_forgotten_gripper_and_a_stray_are_left_out_with_notes():
    motions = screened("pick, with slips")
    assert [each.index for each in motions.trajectories] == list(range(9))
    assert len(motions.demonstrations) == 12  # So --sequence still counts as the user does.
    for note, phrase in zip(motions.notes, ("a copy of", "gripper", "strays"), strict=True):
        assert phrase in note


def test_a_fall_is_cut_from_every_recording():
    motions = screened("reach, arm let go")
    assert len(motions.notes) == 3
    assert max(each.values[:, 2].max() for each in motions.trajectories) < 0.8


def test_the_only_demonstration_at_an_outer_place_is_no_stray():
    """The regression on the others misses it by the arm's curvature alone."""
    sizes = (0.0, 1.0, 1.0, 2.0)
    data = [circle(100, seed=n) + np.array([0, 1.1 * size**2]) for n, size in enumerate(sizes)]
    pairs = zip(data, sizes, strict=True)
    data = [
        shown(np.column_stack([rows, [size] * 100]), ("x", "y", "size")) for rows, size in pairs
    ]
    assert screen(prepare(data, Settings(sensed=("size",))), strays=True).motions.notes == ()


@pytest.mark.parametrize("rounds", [2, 3, 10])
def test_places_on_a_curve_are_no_two_routes_however_often_they_are_taught(rounds):
    rng = np.random.default_rng(rounds)
    places = np.tile([-1.0, 0, 1], rounds) + rng.normal(0, 0.005, 3 * rounds)
    motions = rng.normal(0.45 * places[:, None, None] ** 2, 0.03, (3 * rounds, 20, 2))
    assert find_split(motions, places[:, None]) is None


def test_a_second_motion_is_not_dropped_in_silence():
    assert screened("pick, two routes").notes == ()


@pytest.mark.parametrize("seed", range(4))
def test_what_is_held_out_never_takes_a_whole_place_away(seed):
    rng = np.random.default_rng(seed)
    cubes = np.tile(pick.places(rng)[:3], (3, 1))  # A, B, C, A, B, C, A, B, C
    data = [replace(pick.demonstrate(x, rng), source=str(n)) for n, x in enumerate(cubes)]
    kept = hold_out(align(prepare(data, Settings(sensed=pick.SENSED))), rng)
    assert {index % 3 for index in kept} == {0, 1, 2}
    assert len(kept) < len(data)
