"""Skills with objects are recognised wherever those are, and from wherever the arm sets off."""

from dataclasses import replace

import numpy as np
import pytest

import sctrnn_ros
from benchmarks.objects.timing import Stirring
from benchmarks.skills.objects import WORLDS, learn, shown_anywhere
from benchmarks.tasks import reach
from sctrnn_ros.control.recognition.recogniser import Recogniser
from sctrnn_ros.resources import share_path


@pytest.fixture(scope="module")
def skills():
    return learn(seed=0)


def sure_of(skills, motion):
    return {each.skill for each in Recogniser(skills).follow(motion) if each.is_sure}


@pytest.mark.parametrize("name", list(WORLDS))
def test_a_skill_is_sure_anywhere_but_not_if_its_objects_are_elsewhere(skills, name):
    motion = shown_anywhere(WORLDS[name], np.random.default_rng(1))
    assert sure_of(skills, motion) == {name}
    aside = 0.25 * np.char.endswith(motion.channels, "Y")
    assert not sure_of(skills[name], replace(motion, values=motion.values + aside))


def test_a_skill_may_set_off_from_wherever_the_arm_has_been_brought(skills):
    motion = shown_anywhere(Stirring, np.random.default_rng(2))
    begun = motion.values[: len(motion.values) * 2 // 3]
    brought = np.tile(begun[0], (50, 1))
    brought[:30, 0] += np.linspace(1.2, 0, 30)
    assert sure_of(skills, replace(motion, values=np.vstack([brought, begun]), unseen=None)) == {
        "stir"
    }


def test_a_hidden_object_is_where_it_was_last_seen(skills):
    motion = shown_anywhere(Stirring, np.random.default_rng(3))
    recogniser = Recogniser(skills)
    for step, row in enumerate(motion.values[: len(motion.values) * 2 // 3].tolist()):
        pairs = zip(motion.channels, row, strict=True)
        last = recogniser.step({name: x for name, x in pairs if step < 3 or "Pot" not in name})
    assert (last.skill, last.is_sure) == ("stir", True)


def test_an_arm_of_four_joints_is_recognised_though_its_hand_turns_with_the_place():
    rng = np.random.default_rng(0)

    def reaches(sphere):
        shown = reach.demonstrate(np.array(sphere), rng, reaches=5, rate=5)
        values = np.hstack([np.tile(sphere, (len(shown.values), 1)), shown.values[:, 3:]])
        channels = ("SphereX", "SphereY", "SphereZ", *shown.channels[3:])
        return replace(shown, channels=channels, values=values)

    taught = [reaches(x) for x in ([0.2, -0.14, 0.05], [0.17, -0.05, 0.09], [0.2, 0, 0.03])]
    arm = {"urdf": share_path("resource", "nao.urdf"), "hand": ("right_hand",)}
    model = sctrnn_ros.train(taught, sensed=taught[0].channels[:3], epochs=1, **arm)
    steps = Recogniser(model).follow(reaches([0.19, -0.13, 0.04]))
    assert np.mean([each.skill == model.skill for each in steps]) > 0.9
