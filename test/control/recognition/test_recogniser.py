from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from gestures import HOME, JOINTS, lift, shake, shown, skills, stir
from motions import circle, circle_model

import sctrnn_ros
from sctrnn_ros.control.recognition.recogniser import Recogniser
from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.network.skills import Skills


def last(demonstration, model=None):
    return sctrnn_ros.recognise(model or skills(), demonstration)[-1]


@pytest.mark.parametrize("seed", range(10, 16))
def test_a_beginning_is_named_at_any_pace_and_rate_and_a_cycle_from_any_phase(seed):
    rng = np.random.default_rng(seed)
    manner = {"pace": rng.uniform(0.7, 1.4), "rate": rng.choice([2, 10, 50]), "seed": seed}
    joined = rng.random()
    for gesture, first in ((lift, 0.0), (stir, joined)):
        found = last(shown(gesture, first, first + 0.6, **manner))
        assert (found.skill, found.is_sure) == (gesture.__name__, True)
        assert (found.phase - first) % 1 == pytest.approx(0.55, abs=0.1)


@pytest.mark.parametrize("gesture", [lift, stir, shake])
def test_a_motion_that_is_backwards_or_untaught_is_never_sure_and_ends_unknown(gesture):
    motion = shown(gesture, seed=20)
    steps = sctrnn_ros.recognise(skills(), replace(motion, values=motion.values[::-1]))
    assert not any(each.is_sure for each in steps)
    assert steps[-1].skill is None
    assert sum(steps[-1].probabilities.values()) < 0.05


def test_a_motion_that_shares_only_its_first_stroke_with_a_skill_is_never_sure():
    begun = shown(lift, last=0.3).values
    away = begun[-1] + np.linspace(0, 1, 30)[:, None] * [0.2, 0.8, -0.8, 0.3]
    steps = sctrnn_ros.recognise(skills(), replace(shown(lift), values=np.vstack([begun, away])))
    assert steps[len(begun) - 1].skill == "lift"
    assert not any(each.is_sure for each in steps)


def test_an_arm_at_rest_is_no_evidence_however_long_it_trembles():
    values = np.random.default_rng(0).normal(HOME, 0.002, (600, 4))
    steps = sctrnn_ros.recognise(skills(), replace(shown(lift), values=values))
    assert steps[-1] == steps[0]
    assert not steps[0].is_sure


def test_other_movement_before_a_skill_and_a_pause_within_it_do_not_matter():
    begun = shown(lift, last=0.7).values
    values = np.vstack([shown(shake).values, begun[:12], [begun[12]] * 40, begun[12:]])
    assert last(replace(shown(lift), values=values)).is_sure


def test_of_two_skills_that_are_alike_neither_is_sure():
    twins = Skills([skills()["lift"], replace(skills()["lift"], skill="twin")])
    assert last(shown(lift), twins).probabilities == pytest.approx(
        {"lift": 0.5, "twin": 0.5}, abs=0.01
    )


def test_what_is_sensed_says_which_motion_to_expect():
    def circled(size):
        values = np.column_stack([circle(30, radius=2.0), [size] * 30])
        return Demonstration(source="", channels=("x", "y", "size"), values=values)

    assert last(circled(2.0), circle_model()).is_sure
    assert last(circled(1.0), circle_model()).skill is None


@pytest.mark.parametrize("share", [0.3, 0.5, 0.7])
def test_a_beginning_that_is_backwards_is_never_named(share):
    begun = shown(lift, last=share, seed=20)
    steps = sctrnn_ros.recognise(skills()["lift"], replace(begun, values=begun.values[::-1]))
    assert {each.skill for each in steps} == {None}


def test_a_stroke_beside_a_skill_and_one_that_only_passes_its_start_are_unknown():
    begun = shown(lift, last=0.4, seed=20)
    assert last(begun).skill == "lift"
    assert last(replace(begun, values=begun.values + np.array([0, 0, 0.2, 0]))).skill is None
    moving = begun.values[5:]
    run_up = moving[0] + np.arange(-12, 0)[:, None] * (moving[2] - moving[1])
    assert last(replace(begun, values=np.vstack([run_up, moving]))).skill is None


def test_the_skills_of_a_released_model_file_are_recognised_too():
    released = Skills.load(Path(__file__).parents[2] / "formats" / "model_2.safetensors")
    for name, model in released.items():
        own = Demonstration(source=name, channels=model.channels, values=model.preview({}).rows)
        assert last(own, model).skill == name


def test_a_missing_channel_is_named():
    with pytest.raises(SctrnnError, match="RElbowRoll is None"):
        Recogniser(skills()).step(dict.fromkeys(JOINTS[:3], 0.0))


def test_a_start_that_is_off_the_mean_is_charged_once_and_not_all_along_the_path():
    rng = np.random.default_rng(0)

    def lifted(offset):
        motion = shown(lift, seed=int(rng.integers(1000)))
        left = 1 - (lift(np.linspace(0, 1, len(motion.values))) - HOME)[:, :1] / -0.8
        return replace(motion, values=motion.values + left * offset)

    model = sctrnn_ros.train([lifted(rng.normal(0, 0.06, 4)) for _ in range(8)], epochs=1)
    steps = sctrnn_ros.recognise(model, lifted(np.array([0, 0.12, -0.12, 0.12])))
    assert next(each.phase for each in steps if each.is_sure) < 0.6
    assert not any(x.is_sure for x in sctrnn_ros.recognise(model, lifted(np.full(4, 0.6))))
