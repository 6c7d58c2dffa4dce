"""Each cause is found in the data, so a brief training is enough to have it named."""

import re

import numpy as np
import pytest
from motions import circle, circle_model, shown, stroke

from benchmarks.tasks import reach, trainings
from sctrnn_ros.evaluation.evaluation import evaluate
from sctrnn_ros.training.settings import Settings
from sctrnn_ros.training.trainer import train


def summary(name, *, epochs=30, seed=0):
    demonstrations, settings, _ = trainings.TRAININGS[name](np.random.default_rng(seed))
    model = train(demonstrations, Settings(**settings | {"epochs": epochs, "units": 8}), threads=1)
    assert not model.verdict.passed
    return model.verdict.summary


@pytest.mark.parametrize(
    ("name", "phrases"),
    [
        ("reaches and waves", ["two motions or routes", "one in reach at", "another in wave at"]),
        ("pick, two routes", ["two motions or routes", "pick 0, pick 2, pick 4"]),
        ("reach, sphere not sensed", ["have different goals", "but nothing is sensed"]),
        ("reach, one aims wrongly", ["have different goals", "but the same sensed values"]),
        ("reach, two places", ["Too few places", "HeadYaw -0.3"]),
        ("pick, gripper often forgotten", ["gripper never closes or opens in pick at"]),
    ],
)
def test_the_cause_is_named(name, phrases):
    said = summary(name)
    assert [phrase for phrase in phrases if phrase not in said] == []


@pytest.mark.parametrize("seed", [3, 5])
def test_two_goals_are_named_even_if_a_curve_through_the_places_fits_them(seed):
    assert "but no sensed value" in summary("pick, two goals", seed=seed)


@pytest.mark.parametrize("name", ["reach, three places", "reach, a volume", "pick"])
def test_good_data_is_not_blamed_for_too_brief_a_training(name):
    said = summary(name, epochs=3)
    assert "Its rollouts" in said
    assert not any(phrase in said for phrase in ("two motions", "different goals", "Too few"))


def test_a_channel_that_should_have_been_sensed_is_suggested():
    data = [
        shown(np.column_stack([circle(100, seed=n, radius=r), [r] * 100]), ("x", "y", "size"))
        for n, r in enumerate((1, 1.5, 2))
    ]
    assert "--sensed size" in train(data, Settings(units=4, epochs=10)).verdict.summary


def test_a_passing_verdict_says_where_to_teach_next():
    passed, said = circle_model().verdict
    assert passed
    assert 1.05 < float(said.rpartition("teach next near size ")[2].rstrip(".")) < 1.95


def judged(model, *sequences):
    data = [shown(rows, model.channels) for rows in sequences]
    return evaluate(model, data, rng=np.random.default_rng(0)).judgement


def sized(rows, size):
    return np.column_stack([rows, np.full(len(rows), size)])


def test_each_demonstration_is_held_against_its_own_sensed_values():
    right, wrong = sized(circle(100, radius=2), 2), sized(circle(100, radius=2), 1)
    assert judged(circle_model(), right).verdict.passed
    verdict, (first, second), *_ = judged(circle_model(), right, wrong)
    assert (verdict.passed, first.fault, bool(second.fault)) == (False, None, True)
    assert second.error == pytest.approx(1, abs=0.25)


def test_the_same_path_in_the_other_direction_fails():
    assert not judged(circle_model(), sized(circle(100)[::-1], 1)).verdict.passed


def test_wild_data_cannot_widen_the_limits():
    wild = [sized(circle(100, seed=n, radius=r), 1) for n, r in enumerate((0.3, 1.6, 2.5, 4))]
    limits = [match.limit for match in judged(circle_model(), *wild).matches]
    assert max(limits) < 0.4


def test_limits_are_strict_where_the_teacher_was_exact_and_loose_elsewhere():
    model = train(
        [shown(stroke(40 + 2 * n, seed=n)) for n in range(8)], Settings(units=16, epochs=2000)
    )
    rows = stroke(45, seed=99)
    middle, end = np.sin(np.pi * rows[:, :1]) * (0, 0.1), rows[:, :1] ** 8 * (0, 0.1)
    usual = rows * (1, 0.5 / rows[:, 1].max())
    assert judged(model, usual + middle).verdict.passed
    assert not judged(model, usual + end).verdict.passed


def swings(**channels):
    """Four swings of a shoulder, with other channels that go to some values, or rest at them."""
    data = []
    for number in range(4):
        rise = stroke(40, seed=0)[:, 0]
        others = [
            x[number] * (1 if name.startswith("parked") else rise) + 0 * rise
            for name, x in channels.items()
        ]
        rows = np.random.default_rng(number).normal(np.column_stack([rise, *others]), 1e-3)
        data.append(shown(rows, ("shoulder", *channels)))
    return data


def test_a_loose_joint_is_named_and_the_advice_works():
    data = swings(wrist=(0.4, 1.1, 0.7, 0.9))
    assert "add --loose wrist" in train(data, Settings(units=16)).verdict.summary
    assert train(data, Settings(units=16, loose=("wrist",))).verdict.passed


def test_a_parked_joint_is_neither_blamed_nor_sensed():
    data = swings(elbow=(0.4, 1.1, 0.7, 0.9), parked=(0.1, 0.1, 0.6, 0.1))
    said = train(data, Settings(units=4, epochs=10)).verdict.summary
    assert "different goals for elbow" in said
    assert "parked" not in said


def test_teaching_where_the_verdict_says_makes_it_pass():
    demonstrations, settings, error = trainings.TRAININGS["reach, two places"](
        np.random.default_rng(0)
    )
    said = train(demonstrations, Settings(**settings, epochs=5)).verdict.summary
    yaw = float(re.search(r"near HeadYaw (\S+),", said)[1])
    spheres = np.linspace(reach.LINE[0], reach.LINE[-1], 50)
    sphere = min(spheres, key=lambda each: abs(reach.sensed(each)[0] - yaw))
    more = [*demonstrations, reach.demonstrate(sphere, np.random.default_rng(1))]
    model = train(more, Settings(**settings))
    assert model.verdict.passed
    assert error(model) < 0.006


@pytest.mark.parametrize(
    ("name", "phrase"),
    [
        ("objects, pad not sensed", "where hand opens"),
        ("objects, cube's turn not sensed", "Sense the object's orientation"),
    ],
    ids=["pad", "turn"],
)
def test_a_goal_that_no_object_explains_is_named(name, phrase):
    assert phrase in summary(name)
