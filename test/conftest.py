"""Fixtures for tests that use ROS: a private domain, hosts, and nodes as processes."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from sctrnn_ros.nodes.runtime.loopback import private_domain


@pytest.fixture(autouse=True, scope="session")
def _loopback():
    """No test can reach a real robot, even one that asks for no fixture."""
    with private_domain():
        yield


@pytest.fixture(autouse=True, scope="session")
def _signals():
    """Under nohup or `&` these are ignored, which the processes that tests signal would inherit."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGHUP, signal.SIG_DFL)


@pytest.fixture
def domain():
    """A ROS domain for this test alone, shared by its hosts and child processes."""
    with private_domain() as number:
        yield number


@pytest.fixture
def host(domain):
    """A host in lockstep. Time stands still until it, or a process, runs the bridge."""
    from sctrnn_ros.nodes.host import Host

    with Host(private=False, lockstep=True) as host:
        yield host


@pytest.fixture
def wall_host(domain):
    """A host in wall time."""
    from sctrnn_ros.nodes.host import Host

    with Host(private=False) as host:
        yield host


@pytest.fixture
def listen():
    """`listen(host, type, topic)` returns a list that fills with the topic's messages."""

    def subscribe(host, message_type, topic):
        messages = []
        host.node.create_subscription(message_type, topic, messages.append, 100)
        return messages

    return subscribe


@pytest.fixture
def spawn(domain, tmp_path):
    """`spawn("tracker", camera="front")` starts an executable. Its output is in `.log`, a path."""
    processes = []

    def start(name, **parameters):
        command = [sys.executable, "-m", f"sctrnn_ros.nodes.{name}", "--ros-args"]
        for key, value in parameters.items():
            text = json.dumps(str(value) if isinstance(value, Path) else value)
            command += ["-p", f"{key}:={text}"]
        log = tmp_path / f"{name}_{len(processes)}.log"
        with log.open("w") as file:
            process = subprocess.Popen(
                command, stdin=subprocess.DEVNULL, stdout=file, stderr=subprocess.STDOUT
            )
        process.log = log
        processes.append(process)
        return process

    yield start
    for process in processes:
        process.kill()
        process.wait()
        print(process.log.read_text())
