"""The learning rules' tappings, shown to be right on problems whose answers are known."""

import numpy as np
import pytest

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.tapping.presets import preset

GAMMA = 0.5
LEFT, RIGHT = 0, 1


def wander(steps=12_000):
    """Step at random between two rooms. Going right in the right room pays 1.

    A row holds the room, the reward on arriving there, and the action about to be taken.
    """
    actions = np.random.default_rng(0).integers(2, size=steps)
    states = np.append(LEFT, actions[:-1])
    rewards = np.append(0, (states & actions)[:-1])
    return np.column_stack([states, actions, rewards])


def learn(name, new_estimate):
    """Move the value at the inputs to the estimate made from the targets, row by row."""
    tapping = preset(name, {})
    values, visits = np.zeros((2, *[2] * len(tapping.inputs)))
    for inputs, targets in zip(
        *tapping.apply(wander(), ("state", "action", "reward")), strict=True
    ):
        cell = tuple(inputs)
        sample = {tap.channel: x for tap, x in zip(tapping.targets, targets, strict=True)}
        visits[cell] += 1
        values[cell] += (new_estimate(values, **sample) - values[cell]) / visits[cell] ** 0.8
    return values


def test_td0_learns_the_state_values_of_the_random_policy():
    values = learn("td0", lambda v, state, reward: reward + GAMMA * v[state])
    np.testing.assert_allclose(values, [1 / 4, 3 / 4], atol=0.03)


def test_sarsa_learns_the_action_values_of_the_random_policy():
    values = learn("sarsa", lambda q, state, action, reward: reward + GAMMA * q[state, action])
    np.testing.assert_allclose(values, [[1 / 8, 3 / 8], [1 / 8, 11 / 8]], atol=0.03)


def test_q_learning_learns_the_optimal_action_values_from_the_random_policy():
    values = learn("q-learning", lambda q, state, reward: reward + GAMMA * q[state].max())
    np.testing.assert_allclose(values, [[1 / 2, 1], [1 / 2, 2]], atol=0.03)


def test_conditioning_follows_rescorla_and_wagner_and_shows_blocking():
    tapping = preset("conditioning", {"cs": ["bell", "light"], "us": ["food"]})

    def condition(strengths, *, bell, light, trials):
        episode = np.array([[bell, light, 0], [0, 0, 1], [0, 0, 0]] * trials, dtype=float)
        for cues, (food,) in zip(*tapping.apply(episode, ("bell", "light", "food")), strict=True):
            strengths = strengths + 0.2 * (food - strengths @ cues) * cues
        return strengths

    naive = np.zeros(2)
    assert condition(naive, bell=1, light=0, trials=5) == pytest.approx([1 - 0.8**5, 0])
    assert condition(naive, bell=1, light=1, trials=50) == pytest.approx([0.5, 0.5])
    trained = condition(naive, bell=1, light=0, trials=50)
    assert condition(trained, bell=1, light=1, trials=50) == pytest.approx([1, 0], abs=1e-4)


@pytest.mark.parametrize(
    ("name", "inputs", "targets"),
    [
        ("temporal", "sensor[-1]", "sensor[0]"),
        ("intermodal", "proprio[0]", "extero[0]"),
        ("forward", "motor[-1]", "sensor[0]"),
        ("inverse", "sensor[0]", "motor[-1]"),
        ("multi-step", "state[-2] state[-1]", "state[0] state[1]"),
        ("autoencoder", "state[0]", "state[0]"),
        ("autopredictive", "state[-1]", "state[0]"),
    ],
)
def test_the_predictors_tap_what_the_paper_says(name, inputs, targets):
    tapping = preset(name, {}, steps=2)
    assert " ".join(map(str, tapping.inputs)) == inputs
    assert " ".join(map(str, tapping.targets)) == targets


def test_a_group_that_the_preset_lacks_is_answered_with_those_it_has():
    with pytest.raises(SctrnnError, match="Choose from: motor, sensor"):
        preset("forward", {"vision": ["u"]})
