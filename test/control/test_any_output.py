"""Whatever a network puts out, and wherever the arm is, no command is out of bounds."""

import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from sctrnn_ros.control.guards.following import Following
from sctrnn_ros.control.guards.limiter import Limiter
from sctrnn_ros.control.guards.watchdog import Watchdog
from sctrnn_ros.control.loop import Loop, State
from sctrnn_ros.control.source import Plan, Proposal
from sctrnn_ros.robot.faults import Cause
from sctrnn_ros.robot.nao.joints import RIGHT_ARM, limits, top_speeds

LOW, HIGH = limits(RIGHT_ARM)
MAX_STEP, MAX_SPEED = 0.6, 0.2
# Real joints read a little past their limits, so poses and taught ranges may too.
poses = arrays(float, 5, elements=st.floats(-0.02, 1.02)).map(lambda x: LOW + x * (HIGH - LOW))
finite = st.floats(-3, 3) | st.floats(allow_nan=False, allow_infinity=False)
outputs = st.lists(arrays(float, 5, elements=finite), max_size=12)
endings = arrays(float, 5, elements=st.sampled_from([0.0, np.nan, np.inf, -np.inf]))


class Script:
    def __init__(self, plan, rows):
        self.plan, self.rows, self.fed_back = plan, iter(rows), []

    def restart(self):
        pass

    def propose(self, sent, measured):
        self.fed_back.append(sent)
        row = next(self.rows, None)
        return None if row is None else Proposal(angles=row)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(poses, poses, poses, st.sampled_from([1.0, 2.0, 10.0]), outputs, endings)
@example(HIGH, HIGH, LOW, 1.0, [], np.zeros(5))
def test_no_command_is_out_of_bounds(arm, corner, opposite, rate, rows, ending):
    low, high = np.minimum(corner, opposite), np.maximum(corner, opposite)
    plan = Plan(joints=RIGHT_ARM, rate=rate, start=corner, low=low, high=high)
    source, commands = Script(plan, [*rows, ending]), []
    watchdog = Watchdog(
        plan, joint_timeout=1, sphere_timeout=3, region_margin=1, max_temperature=68
    )
    loop = Loop(
        source,
        limiter=Limiter(plan, max_step=MAX_STEP, max_speed=MAX_SPEED),
        watchdog=watchdog,
        following=Following(plan, tolerance=0.2),
        send=commands.append,
        autostart=True,
    )
    now, path = 1.0, [arm.clip(LOW, HIGH)]
    while loop.state not in (State.HOLDING, State.FINISHED):
        now += loop.check_period
        watchdog.read_joints(now, dict(zip(RIGHT_ARM, arm, strict=True)), stamp=now)
        loop.update(now)
        loop.stiffened()
        if commands:
            angles, speed = commands.pop()
            arm = angles.astype(np.float32).astype(float)
            assert not commands
            assert ((arm >= LOW) & (arm <= HIGH)).all()
            assert 0 < speed <= MAX_SPEED
            step = np.abs(arm - path[-1])
            assert (step <= np.minimum(MAX_STEP, MAX_SPEED * top_speeds(RIGHT_ARM) / rate)).all()
            if loop.state is State.RUNNING:
                assert (arm >= low.clip(LOW, HIGH) - 2e-6).all()
                assert (arm <= high.clip(LOW, HIGH) + 2e-6).all()
                assert np.allclose(source.fed_back[-1], path[-1], rtol=0, atol=2e-6)
            path.append(arm)

    assert loop.ticks == len(rows) + np.isfinite(ending).all()
    if not np.isfinite(ending).all():
        assert loop.fault.cause is Cause.NOT_FINITE
