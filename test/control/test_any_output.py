"""Whatever a network puts out, and wherever the arm is, no command is out of bounds."""

import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from ideal_arm import IdealArm

from sctrnn_ros.control.loop import State
from sctrnn_ros.control.source import Plan, Proposal
from sctrnn_ros.robot.description import read_robot
from sctrnn_ros.robot.faults import Cause
from sctrnn_ros.robot.nao.joints import RIGHT_ARM, limits, top_speeds

SIM = read_robot("sim")
LOW, HIGH = limits(RIGHT_ARM)
MAX_STEP, MAX_SPEED = 0.6, 0.2
# Real joints read a little past their limits, so poses and taught ranges may too.
poses = arrays(float, 5, elements=st.floats(-0.02, 1.02)).map(lambda x: LOW + x * (HIGH - LOW))
finite = st.floats(-3, 3) | st.floats(allow_nan=False, allow_infinity=False)
outputs = st.lists(arrays(float, 5, elements=finite), max_size=12)
endings = arrays(float, 5, elements=st.sampled_from([0.0, np.nan, np.inf, -np.inf]))


class Script:
    def __init__(self, plan, rows):
        self.plan, self.rows = plan, iter(rows)

    def restart(self):
        pass

    def propose(self, sent, measured):
        row = next(self.rows, None)
        return None if row is None else Proposal(angles=row)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(poses, poses, poses, st.sampled_from([1.0, 2.0, 10.0]), outputs, endings)
@example(HIGH, HIGH, LOW, 1.0, [], np.zeros(5))
def test_no_command_is_out_of_bounds(pose, corner, opposite, rate, rows, ending):
    low, high = np.minimum(corner, opposite), np.maximum(corner, opposite)
    plan = Plan(joints=RIGHT_ARM, rate=rate, start=corner, low=low, high=high, poses=corner[None])
    arm = IdealArm(Script(plan, [*rows, ending]), SIM, pose, autostart=True)
    before, count = pose.clip(LOW, HIGH), 0
    while arm.step().loop.state not in (State.HOLDING, State.FINISHED):
        for _, command in arm.sent[count:]:
            target = command.target.astype(np.float32).astype(float)
            assert ((target >= LOW) & (target <= HIGH)).all()
            longest = np.minimum(MAX_STEP, MAX_SPEED * top_speeds(RIGHT_ARM) / rate)
            assert (np.abs(target - before) <= longest).all()
            if arm.loop.state is State.RUNNING:
                assert (target >= low.clip(LOW, HIGH) - 2e-6).all()
                assert (target <= high.clip(LOW, HIGH) + 2e-6).all()
            before, count = target, count + 1

    if not arm.holds_for(Cause.COLLISION):
        assert arm.loop.ticks == len(rows) + np.isfinite(ending).all()
        assert arm.holds_for(Cause.NOT_FINITE) != np.isfinite(ending).all()
