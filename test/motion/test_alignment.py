import numpy as np
import pytest

from benchmarks.tasks import pick, reach, trainings
from sctrnn_ros import Demonstration
from sctrnn_ros.motion.alignment import align
from sctrnn_ros.motion.cycles import guess_phases
from sctrnn_ros.motion.regression import regress
from sctrnn_ros.training.reading import prepare
from sctrnn_ros.training.settings import Settings


def rows_at(phases, size):
    angle = 2 * np.pi * phases
    return np.column_stack(
        [np.full_like(angle, size), size * np.sin(angle), size**2 * np.cos(angle)]
    )


@pytest.mark.parametrize("cyclic", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_phases_are_recovered_at_any_pace_and_the_motion_between_the_places(seed, cyclic):
    rng, sizes = np.random.default_rng(seed), np.linspace(1, 1.5, 5)
    true = []
    for _ in sizes:
        even = np.linspace(0, 1, round((200 if cyclic else 50) * rng.uniform(0.7, 1.3)))
        uneven = even + rng.uniform(-0.04, 0.04) * np.sin(2 * np.pi * even)
        true.append(5 * uneven + rng.random() if cyclic else 0.8 * uneven)
    shown = [
        Demonstration(source="", channels=("size", "a", "b"), values=x)
        for x in map(rows_at, true, sizes)
    ]
    given = Settings(sensed=("size",), motion="cyclic" if cyclic else "once", tau=2)
    found = align(prepare(shown, given), use_frames=False)
    assert found.template.spread.max() < 0.04
    (between,) = found.template.at(np.array([[1.2]]))
    assert np.hypot(between[:, 1] / 1.2, between[:, 2] / 1.44) == pytest.approx(1, abs=0.01)
    if cyclic:
        assert list(map(np.ptp, found.phases)) == pytest.approx([5] * 5, abs=0.05)


def test_retreats_that_alternate_by_chance_do_not_double_the_cycle():
    demonstrations, settings, _ = trainings.let_go(np.random.default_rng(12))
    phases = align(prepare(demonstrations, Settings(**settings))).phases
    assert list(map(np.ptp, phases)) == pytest.approx([8] * 3, abs=0.3)


@pytest.mark.parametrize("seed", [6, 7])
def test_few_cycles_with_loose_ends_are_counted_with_the_help_of_the_other_demonstrations(seed):
    rng, rate = np.random.default_rng(seed), (2, 10)[seed % 2]
    taught = [reach.demonstrate(x, rng, reaches=5, rate=rate) for x in reach.places(15, rng)]
    phases = guess_phases([each.values[:, 3:] for each in taught])
    assert list(map(np.ptp, phases)) == pytest.approx([5] * 15, abs=0.5)


def test_a_gripper_keeps_between_its_levels_at_every_place():
    demonstrations, settings, _ = trainings.picks(np.random.default_rng(0))
    template = align(prepare(demonstrations, Settings(**settings))).template
    places = np.random.default_rng(0).uniform(*pick.TABLE, (100, 2))
    assert np.abs(template.at(places)[..., -1] - 0.5).max() < 0.51


def test_the_regression_follows_a_curve_and_averages_what_is_only_scatter():
    rng = np.random.default_rng(0)
    places = np.linspace(0, 1, 30)[:, None]
    values = np.stack([np.sin(2 * places).repeat(40, axis=1), rng.normal(size=(30, 40))], axis=-1)
    fitted = regress(places, values, varied=np.array([True])).regression(np.array([[0.51]]))[0]
    assert fitted[:, 0] == pytest.approx(np.sin(1.02), abs=2e-3)
    assert fitted[:, 1].std() < 0.4
