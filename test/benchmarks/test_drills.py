"""The drills themselves, cut short."""

import pytest

from benchmarks.drills import (
    combinations,
    endurance,
    holds,
    model_files,
    motion,
    random_faults,
    starts,
)
from sctrnn_ros.control.guards.grips import Grips
from sctrnn_ros.nodes.drivers.naoqi.motors import Motors
from sctrnn_ros.robot.faults import Fault


def failures(outcomes):
    outcomes = list(outcomes)
    assert outcomes
    return [outcome for outcome in outcomes if not outcome.passed]


def test_every_fault_ends_in_a_hold(tmp_path):
    assert not failures(holds.drills(tmp_path, joint_rate=10.0))


def test_random_faults_cause_no_bad_command_no_collision_and_no_motion_after_a_stop(tmp_path):
    assert not failures(random_faults.drills(tmp_path, count=12))


def test_the_random_faults_would_expose_a_hold_that_believes_the_readings(tmp_path, monkeypatch):
    def stop(motors, measured):
        motors.move(measured, 0.2 + 0 * measured, measured=measured)
        return measured

    false_readings = {k: v for k, v in random_faults.FAULTS.items() if "joint states are" in k}
    monkeypatch.setattr(Motors, "stop", stop)
    monkeypatch.setattr(random_faults, "FAULTS", false_readings)
    assert any(
        "moved=0.0" not in x.observed for x in failures(random_faults.drills(tmp_path, count=3))[1:]
    )


@pytest.mark.parametrize("fault", motion.DRILLS)
def test_each_drill_with_an_object_passes_on_the_hardest_arm(fault):
    drill, kinds = motion.DRILLS[fault]
    outcome = motion.perform(fault, drill, ["joint" if "joint" in kinds else kinds[0]])
    assert outcome.passed, outcome.observed


@pytest.mark.parametrize(("kind", "count"), [("naoqi", 30), ("joint", 12)])
def test_random_faults_drop_nothing_and_keep_the_speed_limit(kind, count):
    assert not failures(combinations.combinations(kind, count=count, seed=0))


def test_the_drills_would_expose_a_start_that_opens_the_gripper(monkeypatch):
    monkeypatch.setattr(Grips, "probe", lambda *_: None)
    drill, _ = motion.DRILLS["Ctrl-C and a new start with an object"]
    assert "1 drops" in motion.perform("", drill, ["naoqi"]).observed


def test_no_random_start_collides(tmp_path):
    assert not failures(starts.drills(tmp_path, count=100))


def test_a_hanging_arm_goes_round_a_known_bench_and_waits_where_it_is_unknown():
    assert not isinstance(starts.guards_for("sim").approach.plan(starts.HANGING), Fault)
    assert "centimetres up" in starts.guards_for("nao").approach.plan(starts.HANGING).spoken


def test_bad_models_are_refused_before_anything_moves(tmp_path):
    assert not failures(model_files.refusals(tmp_path, processes=1))


def test_a_bad_link_causes_no_false_stop(tmp_path):
    assert not failures(endurance.drills(tmp_path, minutes=0.5))
