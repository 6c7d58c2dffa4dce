"""Whole trainings with default settings, against each task's true error."""

import numpy as np
import pytest
from motions import circle, shown, stroke

from benchmarks.tasks import pick, reach, trainings
from benchmarks.tasks.measuring import run_picks
from sctrnn_ros.data.motion import step_size
from sctrnn_ros.network.generation import sample
from sctrnn_ros.training.reading import prepare
from sctrnn_ros.training.settings import Settings
from sctrnn_ros.training.task import choose_settings
from sctrnn_ros.training.trainer import train

BRIEF = {"units": 4, "epochs": 5}


@pytest.mark.parametrize("rate", [10, 100])
def test_a_pick_closes_on_the_cube_smoothly_and_then_stays_home(rate):
    rng = np.random.default_rng(0)
    cubes = pick.places(rng)
    taught = [pick.demonstrate(cube, rng, rate=rate) for cube in cubes]
    model = train(taught, Settings(sensed=pick.SENSED))
    runs = run_picks(model, cubes, count=100)
    assert (model.motion, model.verdict.passed) == ("once", True)
    assert (np.percentile(pick.misses(runs), (50, 95)) < (0.0025, 0.005)).all()
    assert np.isin(runs[..., -1], (0, 1)).all()
    assert (np.abs(np.diff(runs[..., -1])).sum(axis=1) == 2).all()
    assert np.linalg.norm(pick.hand(runs[:, 22 * rate :]) - pick.HOME, axis=-1).max() < 0.005
    theirs = step_size([each.values[:, 2:5] for each in taught], order=2)
    assert step_size(list(runs[:, : 11 * rate, 2:5]), order=2) < 1.5 * theirs

    policy = model.policy(noise=0)
    for _ in range(20 * rate):
        policy.step(dict(zip(pick.SENSED, cubes[0], strict=True)))
    assert policy.done


def test_one_reach_at_each_of_three_places_serves_all_between():
    demonstrations, settings, error = trainings.reaches(np.random.default_rng(0))
    model = train(demonstrations, Settings(**settings))
    assert (model.motion, model.verdict.passed) == ("cyclic", True)
    assert error(model) < 0.005


def test_the_network_takes_about_as_many_steps_at_any_rate():
    def steps(rate):
        taught = [pick.demonstrate(x, np.random.default_rng(0), rate=rate) for x in pick.TABLE]
        return len(prepare(taught, Settings(sensed=pick.SENSED)).trajectories[0])

    assert steps(100) == pytest.approx(steps(10), rel=0.4)


def test_a_fast_recording_keeps_the_teachers_pace_and_runs_smoothly_at_its_own_rate():
    def stroke(rng):
        done = np.sin(np.linspace(0, np.pi / 2, rng.integers(450, 550))) ** 2
        return np.column_stack([done, rng.normal(1, 0.1) * np.sin(np.pi * done)])

    taught = [stroke(np.random.default_rng(seed)) for seed in range(5)]
    data, settings = [shown(rows, rate=100) for rows in taught], Settings(units=16)
    rng, model = np.random.default_rng(0), train(data, settings)
    assert model.learned.stride > 2
    trace = sample(model, steps=1000, rng=rng)
    assert (model.rate, model.verdict.passed) == (100, True)
    assert 400 < (~trace.done).sum() < 680
    assert trace.values[-1] == pytest.approx([1, 0], abs=0.01)
    assert step_size([trace.values[~trace.done]], order=2) < 1.5 * step_size(taught, order=2)


def test_a_single_cycle_repeats_if_the_user_says_that_it_is_cyclic():
    data = [shown(circle(21, seed=n, noise=0.01)) for n in range(3)]
    assert train(data, Settings(**BRIEF)).motion == "once"
    model = train(data, Settings(motion="cyclic", units=12, epochs=1500))
    radii = np.linalg.norm(
        sample(model, steps=200, rng=np.random.default_rng(0)).values - (10, -5), axis=1
    )
    assert model.verdict.passed
    assert np.abs(radii - 1).max() < 0.1


def test_a_joint_that_rests_elsewhere_in_each_demonstration_stays_where_it_starts():
    rows = [np.column_stack([circle(60, seed=n), np.full(60, n / 10)]) for n in range(4)]
    model = train([shown(each, ("x", "y", "idle")) for each in rows], Settings(**BRIEF))
    runs = sample(model, steps=50, rng=np.random.default_rng(0), start=model.starts).values
    assert (runs[..., 2] == model.starts[:, 2:]).all()


def test_joints_and_rate_are_applied_to_demonstrations_in_memory():
    data = [shown(np.column_stack([circle(), np.arange(400)]), ("x", "y", "z"), rate=20)]
    model = train(data, Settings(joints=("y", "x"), rate=10, **BRIEF))
    assert (model.channels, model.rate) == (("y", "x"), 10)
    assert model.learned.steps == pytest.approx(10, rel=0.02)


def test_setting_the_carry_leaves_the_sensed_channels_alone():
    data = [shown(np.column_stack([circle(60), np.ones(60)]), ("x", "y", "z"))]
    model = train(data, Settings(sensed=("z",), carry=0.25, **BRIEF))
    assert model.network.readout.carry.diagonal().tolist() == [0.25, 0.25, 1]


@pytest.mark.parametrize(("volume", "sensed"), [(False, reach.SENSED[:2]), (True, reach.SENSED)])
def test_the_distance_is_sensed_only_if_the_places_differ_in_depth(volume, sensed):
    rng = np.random.default_rng(0)
    setup = {"robot": "sim", "joints": ",".join(trainings.ARM), "sensed": ",".join(reach.SENSED)}
    places = reach.places(8, rng) if volume else reach.LINE
    data = [
        shown(reach.demonstrate(x, rng).values, reach.CHANNELS, setup=setup, rate=2) for x in places
    ]
    model = train(data, choose_settings(data, BRIEF))
    assert model.sensed == sensed
    farther = dict(zip(reach.SENSED, reach.sensed(places[1]) + np.array([0, 0, 0.08]), strict=True))
    assert model.region.offset(farther)["SphereDistance"] > 0.01


def test_the_same_swing_from_many_poses_is_learned_from_its_start():
    rng, swing = np.random.default_rng(0), stroke(30, seed=0)
    data = [
        shown(rng.normal(swing + rng.normal(0, 0.5, 2), 0.002), ("shoulder", "elbow"))
        for _ in range(5)
    ]
    model = train(data, Settings(units=16))
    policy = model.policy(noise=0, start={"shoulder": 2.0, "elbow": -3.0})
    targets = np.array([list(policy.step().values()) for _ in range(40)])
    assert (model.verdict.passed, model.starts_anywhere, policy.outcome) == (
        True,
        True,
        "unchecked",
    )
    assert targets[-1] == pytest.approx([3, -3], abs=0.02)
    assert targets[:, 1].max() == pytest.approx(swing[:, 1].max() - 3, abs=0.02)


def test_a_loop_that_is_entered_from_different_sides_is_one_cyclic_motion():
    data = []
    for number, first in enumerate((0.1, 2.2, 0.3, 1.8, 0.2, 2.0)):
        steps = np.arange(100 + number)
        angle, radius = number + 2 * np.pi * steps / 25, 1 + (first - 1) * np.exp(-steps / 6)
        rows = radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])
        data.append(shown(np.random.default_rng(number).normal(rows, 0.003), ("a", "b")))
    model = train(data, Settings())
    assert (model.motion, model.verdict.passed) == ("cyclic", True)


def test_an_object_in_other_axes_than_the_hand_is_a_task_parameter():
    rng, data = np.random.default_rng(0), []
    for goal in rng.uniform(0.5, 1.5, (8, 2)):
        seen = np.tile([-goal[1], goal[0]], (30, 1))
        rows = np.hstack([stroke(30, seed=0)[:, :1] * goal, seen])
        data.append(shown(rng.normal(rows, 0.001), ("x", "y", "cube_x", "cube_y")))
    model = train(data, Settings(sensed=("cube_x", "cube_y"), units=16, epochs=1200))
    policy = model.policy(noise=0)
    targets = [policy.step({"cube_x": -0.9, "cube_y": 1.1}) for _ in range(40)]
    assert (model.objects, model.verdict.passed) == ({}, True)
    assert list(targets[-1].values()) == pytest.approx([1.1, 0.9], abs=0.02)
