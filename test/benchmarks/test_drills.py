"""The drills themselves, cut short."""

from benchmarks.drills import endurance, holds, model_files, random_faults, starts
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


def test_no_random_start_collides(tmp_path):
    assert not failures(starts.drills(tmp_path, count=100))


def test_a_hanging_arm_goes_round_a_known_bench_and_waits_where_it_is_unknown():
    assert not isinstance(starts.guards_for("sim").approach.plan(starts.HANGING), Fault)
    assert "centimetres up" in starts.guards_for("nao").approach.plan(starts.HANGING).spoken


def test_bad_models_are_refused_before_anything_moves(tmp_path):
    assert not failures(model_files.refusals(tmp_path))


def test_a_bad_link_causes_no_false_stop(tmp_path):
    assert not failures(endurance.drills(tmp_path, minutes=0.5))
