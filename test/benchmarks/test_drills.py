"""The drills themselves, cut short: real node processes, in lockstep."""

from benchmarks.drills import endurance, holds, model_files


def failures(outcomes):
    outcomes = list(outcomes)
    assert outcomes
    return [outcome for outcome in outcomes if not outcome.passed]


def test_every_fault_ends_in_a_hold(tmp_path):
    assert not failures(holds.drills(tmp_path, joint_rate=10.0))


def test_bad_models_are_refused_before_anything_moves(tmp_path):
    assert not failures(model_files.refusals(tmp_path))


def test_a_bad_link_causes_no_false_stop(tmp_path):
    assert not failures(endurance.drills(tmp_path, minutes=0.5))
