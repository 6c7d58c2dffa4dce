from functools import partial

import numpy as np
import pytest

from benchmarks.objects.arms import DeskArms, FreeHand
from benchmarks.objects.picking import Belt, Pick
from benchmarks.objects.timing import Following, Handover, Stirring

WORLDS = {
    "pick": Pick,
    "two arms": partial(Pick, DeskArms(2)),
    "no urdf": partial(Pick, FreeHand()),
    "belt": Belt,
    "handover": Handover,
    "following": Following,
    "stirring": Stirring,
}


@pytest.mark.parametrize("name", WORLDS)
def test_the_teacher_succeeds_and_an_arm_that_stays_at_home_does_not(name):
    world = WORLDS[name]()
    assert world.rehearse(0).figures["succeeded"]
    world.script = lambda teacher: teacher.rest(9)
    assert not world.rehearse(0).figures["succeeded"]


def test_a_heavy_cube_is_gripped_but_never_lifted():
    figures = Pick(mishap="heavy").rehearse(0).figures
    assert np.isfinite(figures["grasp miss"])
    assert not figures["succeeded"]


def test_the_fingers_stop_at_the_cube_which_is_hidden_at_the_grasp_and_then_rides_along():
    taught = Pick().demonstrate(0)
    finger, height = (taught.channels.index(name) for name in ("finger", "CubeZ"))
    assert taught.values[:, finger].min() == pytest.approx(0.015)
    assert taught.unseen[taught.values[:, finger].argmin(), height]
    assert taught.values[:, height].max() > 0.06


def test_a_teacher_whose_cube_slips_closes_the_fingers_twice():
    world = Pick(slips=(0,))
    taught = world.demonstrate(0)
    is_shut = taught.values[:, taught.channels.index("finger")] < 0.02
    assert np.count_nonzero(np.diff(is_shut)) == 4
    assert np.linalg.norm(world.things["Cube"].position - world.things["Pad"].position) < 0.02
