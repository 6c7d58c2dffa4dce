"""Whole trainings with default settings, against each task's true error."""

import numpy as np
import pytest
from motions import circle, shown

from benchmarks.tasks import pick, reach, trainings
from benchmarks.tasks.measuring import run_picks
from sctrnn_ros.data.motion import step_size
from sctrnn_ros.network.generation import sample
from sctrnn_ros.training.batches import make_batches
from sctrnn_ros.training.decimation import choose_stride
from sctrnn_ros.training.settings import Settings
from sctrnn_ros.training.task import choose_settings
from sctrnn_ros.training.trainer import train
from sctrnn_ros.training.training_set import prepare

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


@pytest.mark.parametrize(("rate", "decimated"), [(10, False), (100, True)])
def test_a_fast_recording_is_learned_coarse_to_fine(rate, decimated):
    rng, settings = np.random.default_rng(0), Settings(sensed=pick.SENSED)
    training_set = prepare([pick.demonstrate(x, rng, rate=rate) for x in pick.TABLE], settings)
    stride = choose_stride(training_set, settings, make_batches(training_set, settings, rng))
    assert (stride > 1) == decimated


def test_a_fast_recording_keeps_the_teachers_pace_and_runs_smoothly_at_its_own_rate():
    def stroke(rng):
        done = np.sin(np.linspace(0, np.pi / 2, rng.integers(450, 550))) ** 2
        return np.column_stack([done, rng.normal(1, 0.1) * np.sin(np.pi * done)])

    taught = [stroke(np.random.default_rng(seed)) for seed in range(5)]
    data, settings = [shown(rows, rate=100) for rows in taught], Settings(units=16)
    rng, training_set = np.random.default_rng(0), prepare(data, settings)
    assert choose_stride(training_set, settings, make_batches(training_set, settings, rng)) > 2
    model = train(data, settings)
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
    assert model.template.steps == pytest.approx(10, rel=0.02)


def test_setting_the_carry_leaves_the_sensed_channels_alone():
    data = [shown(np.column_stack([circle(60), np.ones(60)]), ("x", "y", "z"))]
    model = train(data, Settings(sensed=("z",), carry=0.25, **BRIEF))
    assert model.readout.carry.diagonal().tolist() == [0.25, 0.25, 1]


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
