"""Each cause is found in the data, so a brief training is enough to have it named."""

from dataclasses import replace

import numpy as np
import pytest
from motions import circle, circle_model, shown, stroke

from benchmarks.tasks import trainings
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
        ("reach, sphere not sensed", ["different goals, but nothing is sensed"]),
        ("reach, one aims wrongly", ["different goals, but the same sensed values"]),
        ("reach, two places", ["Too few places", "HeadYaw -0.3"]),
        ("pick, gripper often forgotten", ["gripper never closes or opens in pick at"]),
    ],
)
def test_the_cause_is_named(name, phrases):
    said = summary(name)
    assert [phrase for phrase in phrases if phrase not in said] == []


@pytest.mark.parametrize("seed", [3, 5])
def test_two_goals_are_named_even_if_a_curve_through_the_places_fits_them(seed):
    assert "different goals, but no sensed value" in summary("pick, two goals", seed=seed)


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


def test_a_model_with_no_template_is_judged_by_that_of_the_data():
    old = replace(circle_model(), template=None)
    assert judged(old, sized(circle(200), 1)).verdict.passed
    assert not judged(old, sized(circle(200, radius=2), 1)).verdict.passed
