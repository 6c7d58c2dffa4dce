"""Whole trainings with default settings, played in worlds with objects."""

from functools import cache

import numpy as np
import pytest
from motions import shown, stroke

import sctrnn_ros
from benchmarks.objects.arms import DeskArms, FreeHand
from benchmarks.objects.picking import Belt, Pick
from benchmarks.objects.timing import Following, Handover, Stirring
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.network.generation import predict, sample


@cache
def pick_model(on_joints=False):
    return Pick(DeskArms() if on_joints else FreeHand(), bystander=True).train(threads=1)


def play(index=0, **world):
    return Pick(FreeHand(), bystander=True, **world).play(pick_model(), index)


def place_of(model, **changes):
    return {name: model.start[model.channels.index(name)] for name in model.sensed} | changes


@pytest.mark.parametrize("index", range(2))
def test_an_arm_picks_a_turned_cube_far_from_where_it_was_taught(index, tmp_path):
    pick_model(on_joints=True).save(tmp_path / "model")
    model = sctrnn_ros.load(tmp_path / "model")
    episode = Pick(bystander=True).play(model, index)
    assert "closes within" in model.verdict.summary
    assert (model.verdict.passed, episode.refusal) == (True, None)
    assert (episode.outcome, episode.tries, episode.figures["succeeded"]) == ("succeeded", 1, True)
    assert episode.figures["grasp miss"] < 0.004
    assert episode.figures["grasp angle"] < np.radians(3)
    assert max(episode.surprises) < 1


def test_an_object_that_does_not_matter_has_no_effect():
    model = pick_model()
    near, far = (model.preview(place_of(model, CupX=x)).rows[:, :8] for x in (0.2, 5.0))
    assert list(model.objects) == ["Cube", "Pad", "Cup"]
    assert np.array_equal(near, far)


def test_the_network_moves_the_arm():
    model = pick_model()
    runs = sample(
        model, steps=150, rng=np.random.default_rng(0), start=np.tile(model.start, (30, 1))
    )
    spread = runs.values[..., :3].std(axis=0).sum(axis=1)
    closing = np.argmax(runs.values[0, :, 7] < 0.02)
    assert spread.max() > 0.002 > 10 * spread[closing]


def test_a_model_covers_what_the_arm_can_reach():
    model = pick_model(on_joints=True)
    assert model.covers(place_of(model, CubeX=0.2, CubeY=-0.25))
    assert "cannot reach" in model.preview(place_of(model, PadX=0.6)).refusal


def test_a_farther_target_gets_more_time_and_no_faster_steps():
    def run(x):
        policy, targets = pick_model().policy(noise=0), []
        while len(targets) < 2000 and policy.phase < 1:
            targets.append(list(policy.step(place_of(pick_model(), CubeX=x)).values())[:3])
        return len(targets), np.linalg.norm(np.diff(targets, axis=0), axis=1).max()

    (near, _), (far, fastest) = run(0.3), run(0.9)
    assert far > 1.15 * near
    assert fastest < 1.3 * pick_model().learned.speeds[0]


@pytest.mark.parametrize("seen_in_hand", [True, False])
def test_a_cube_that_is_knocked_away_surprises_and_is_fetched_again(seen_in_hand):
    episode = play(mishap="knocked", seen_in_hand=seen_in_hand)
    since = np.array(episode.times) - episode.figures["pushed at"]
    assert (episode.outcome, episode.tries, episode.figures["succeeded"]) == ("succeeded", 2, True)
    assert max(np.array(episode.surprises)[(since >= 0) & (since <= 0.5)]) > 1


class BehindTheArm(Pick):
    """Once knocked, the cube shows only when the hand has been back at its start."""

    def act(self, seconds):
        super().act(seconds)
        if self.time <= self._pushed_at:
            self.has_backed_off = False
            return
        self.has_backed_off |= np.linalg.norm(self.hands[0] - self.arm.home[0, :3]) < 0.01
        self.things["Cube"].hidden |= not self.has_backed_off


def test_the_arm_backs_off_to_look_for_a_cube_that_it_hides():
    world = BehindTheArm(FreeHand(), bystander=True, mishap="knocked")
    episode = world.play(pick_model(), 0)
    assert (episode.outcome, episode.tries, episode.figures["succeeded"]) == ("succeeded", 2, True)
    steps = np.linalg.norm(np.diff(episode.hands, axis=0), axis=-1)
    assert steps.max() < 1.5 * pick_model().learned.speeds[0]


def test_a_lost_object_is_needed_only_once_the_arm_has_looked_from_its_start():
    model = pick_model()
    policy, gripper = model.policy(), model.driven[-1]
    while policy.attempt == 1 and policy.phase < 1:
        policy.step((place_of(model) if policy.phase < 0.2 else {}) | {gripper: 0.0})
    assert (policy.attempt, policy.needs) == (2, [])
    for _ in range(400):
        targets = policy.step({})
        if policy.needs:
            break
    assert policy.needs == ["Cube"]
    assert [targets[axis] for axis in "xyz"] == pytest.approx(model.start[:3], abs=0.001)


def test_a_cube_that_cannot_be_lifted_fails_after_three_tries():
    episode = play(mishap="heavy")
    assert (episode.outcome, episode.tries) == ("failed", 3)
    assert episode.failure


def test_a_pick_is_joined_where_the_arm_is_although_the_cube_is_already_lifted():
    model, begun = pick_model(), Pick(FreeHand(), bystander=True, seed=5).demonstrate(0)
    height = begun.values[:, begun.channels.index("CubeZ")]
    step = np.argmax(height > height[0] + 0.03)
    readings = dict(zip(begun.channels, begun.values[step].tolist(), strict=True))
    entry = model.policy().entry(readings, near=step / len(height))
    assert np.linalg.norm([entry.pose[axis] - readings[axis] for axis in "xyz"]) < 0.005


def test_a_cube_must_end_within_half_its_width_of_where_it_was_taught_to():
    (cube,) = pick_model().learned.displacements
    assert 0.005 < cube.end_tolerance < 0.015


def test_readings_that_never_change_show_nothing():
    policy = pick_model().policy()
    for _ in range(400):
        policy.step(place_of(pick_model()))
    assert (policy.outcome, policy.attempt) == ("unchecked", 1)


def test_it_waits_for_an_object_that_it_has_not_seen():
    policy = pick_model().policy()
    targets = [policy.step({}) for _ in range(50)]
    assert policy.needs == ["Cube"]
    assert targets[-1]["x"] == pytest.approx(targets[0]["x"], abs=0.002)
    with pytest.raises(SctrnnError, match="tries is 0"):
        pick_model().policy(tries=0)


def test_predictions_of_joints_cover_a_demonstration_that_was_not_taught():
    model, unseen = pick_model(on_joints=True), Pick(bystander=True, seed=5).demonstrate(0)
    trace, driven = predict(model, unseen.values), len(model.driven) - 1
    inside = np.abs(trace.values - trace.mean) < 1.96 * np.sqrt(trace.variance)
    assert inside[:, :driven].mean() > 0.85


def test_one_demonstration_is_enough_where_contact_shows_the_frame():
    world = Pick(FreeHand())
    world.count = 1
    assert world.play(world.train(threads=1), 0).figures["succeeded"]


def test_a_gripper_that_bounces_for_one_step_is_no_failed_attempt():
    world = Pick(FreeHand())
    taught = world.demonstrations()
    gripper = taught[1].values[:, 7]
    gripper[np.argmax(gripper < 1.1 * gripper.min()) + 12] = gripper.max()
    world.demonstrations = lambda: taught
    model = world.train(threads=1)
    assert (model.notes, model.verdict.passed) == ((), True)


def test_two_detours_among_six_picks_are_left_out():
    world = Pick(FreeHand())
    world.count = 6
    taught = world.demonstrations()
    for each in taught[:2]:
        closed = np.flatnonzero(each.values[:, 7] < 0.02)
        each.values[closed, 0] += 0.25 * np.sin(np.linspace(0, np.pi, len(closed))) ** 4
    world.demonstrations = lambda: taught
    model = world.train(threads=1)
    assert [note[:27] for note in model.notes] == [f"demonstration {n} is left out" for n in "12"]
    assert model.verdict.passed


def test_a_demonstration_in_which_the_teacher_tried_again_is_good_data():
    world = Pick(FreeHand(), slips=(1,))
    model = world.train(threads=1)
    assert model.notes == ("demonstration 2 shows a failed attempt, which is left out.",)
    assert model.verdict.passed
    assert world.play(model, 0).figures["succeeded"]


@pytest.mark.parametrize(
    "make",
    [Belt, Handover, Following, lambda arm: Stirring(arm, turns=12)],
    ids=["belt", "handover", "following", "stirring"],
)
def test_it_follows_waits_and_counts(make):
    world = make(FreeHand())
    model = world.train(threads=1)
    assert model.verdict.passed
    assert world.play(model, 0).figures["succeeded"]


def test_a_drawer_that_does_not_open_is_a_failure():
    data = []
    for number in range(3):
        pull = stroke(30 + number, seed=0)[:, 0]
        rows = np.random.default_rng(number).normal(np.column_stack([pull, pull / 2]), 1e-3)
        data.append(shown(rows, ("elbow", "drawer"), rate=10))
    model = sctrnn_ros.train(data, sensed=["drawer"], units=8, epochs=400)

    def outcome(share):
        policy, targets = model.policy(), {"elbow": 0}
        for _ in range(300):
            targets = policy.step({"drawer": share * targets["elbow"]})
        return policy.outcome, policy.attempt

    assert [outcome(0.5), outcome(0)] == [("succeeded", 1), ("failed", 3)]
