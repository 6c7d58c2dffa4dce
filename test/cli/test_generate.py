import os
import pty
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from functools import partial

import pytest
from naoqi_bridge_msgs.msg import JointAnglesWithSpeed
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState

from sctrnn_ros.cli.main import main
from sctrnn_ros.network.model import Model
from sctrnn_ros.network.policy import Policy
from sctrnn_ros.nodes import host
from sctrnn_ros.nodes.controller import ControllerNode
from sctrnn_ros.nodes.runtime.base import to_seconds, to_stamp
from sctrnn_ros.resources import share_path

MODEL = share_path("models", "nao_reach.safetensors")
GENERATE = [sys.executable, "-m", "sctrnn_ros", "generate"]
pytestmark = pytest.mark.timeout(180)


@contextmanager
def generating(*words, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen([*GENERATE, *words], start_new_session=True, **pipes, **options) as run:
        try:
            yield run
        finally:
            run.kill()


@pytest.mark.parametrize(
    ("words", "cure"),
    [
        (["--robot", "nao"], "no default model"),
        ([str(MODEL), "--robot", "nao"], "--allow-other-setup"),
        ([str(MODEL), "--camera", "front"], "bottom camera"),
        ([str(MODEL), "--playback", "bag"], "Give one"),
        (["missing.safetensors"], "sctrnn train"),
        (["--sequence", "999"], "sequence"),
        (["--correct", "bags", "--dry-run"], "can be corrected"),
        (["--nao-ip", "127.0.0.1"], "--robot nao"),
    ],
)
def test_a_mistake_is_one_line(domain, capsys, words, cure):
    assert main(["generate", *words]) == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert cure in line


@pytest.mark.parametrize(
    ("outcome", "status", "line"),
    [
        ("succeeded", 0, "finished, and succeeded"),
        ("unchecked", 3, "nothing shows whether it worked"),
        ("failed", 4, "holding: it slipped. It was tried once"),
    ],
)
def test_the_exit_status_and_the_diagnostics_tell_how_it_went(monkeypatch, outcome, status, line):
    def end_at_once(policy, *_, step=Policy.step, **options):
        targets = step(policy, *_, **options)
        policy.outcome, policy.failure = outcome, "it slipped"
        return targets

    reports = []
    monkeypatch.setattr(Policy, "step", end_at_once)
    monkeypatch.setattr(ControllerNode, "report", lambda _, *told, **x: reports.append((*told, x)))
    monkeypatch.setattr(host, "Host", partial(host.Host, lockstep=True))
    assert main(["generate", "--tries", "1", "--sequence", "0"]) == status
    _, message, values = reports[-1]
    assert (line in message, values["outcome"]) == (True, outcome)


def test_keys_hold_resume_and_end_the_simulated_robot():
    keyboard, terminal = pty.openpty()
    name = os.ttyname(terminal)
    script = [("approaching", b" "), ("key was pressed", b"\n"), ("approaching", b" ")]
    script += [("key was pressed", b"n"), ("approaching", b"q")]
    with generating(preexec_fn=lambda: os.close(os.open(name, os.O_RDWR))) as run:
        for cue, key in script:
            assert any(cue in line for line in run.stdout)
            os.write(keyboard, key)
        assert "told to end" in run.stdout.read()
        assert run.wait() == 0


def test_a_dry_run_follows_a_replayed_clock_and_commands_nothing(wall_host, listen):
    model, node = Model.load(MODEL), wall_host.node
    commands = listen(wall_host, JointAnglesWithSpeed, "/joint_angles")
    means = listen(wall_host, JointState, "/controller/mean")
    clock = node.create_publisher(Clock, "/clock", 10)
    states = node.create_publisher(JointState, "/joint_states", 10)
    state = JointState(name=model.channels, position=model.start.tolist())
    with generating("--dry-run") as run:
        replayed = 5000.0
        while len(means) < 5:
            replayed += 0.05
            state.header.stamp = to_stamp(replayed - 77)
            clock.publish(Clock(clock=to_stamp(replayed)))
            states.publish(state)
            time.sleep(0.02)
            wall_host.drain()
        run.send_signal(signal.SIGINT)
        assert "would command RShoulderPitch" in run.stdout.read()
        assert run.wait() == 0
    assert 5000 < to_seconds(means[-1].header.stamp) <= replayed
    assert not commands
