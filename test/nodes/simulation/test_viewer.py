import shutil
import signal
import subprocess

import pytest
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus
from geometry_msgs.msg import PointStamped
from naoqi_bridge_msgs.msg import HeadTouch
from std_msgs.msg import Bool
from std_srvs.srv import Trigger

from sctrnn_ros.nodes.runtime.base import status

pytestmark = pytest.mark.skipif(
    not (shutil.which("Xvfb") and shutil.which("xdotool")),
    reason="a real window needs Xvfb and xdotool",
)


@pytest.fixture
def _display(monkeypatch):
    command = ["Xvfb", "-displayfd", "1", "-screen", "0", "960x600x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        monkeypatch.setenv("DISPLAY", f":{server.stdout.readline().strip()}")
        monkeypatch.setenv("WAYLAND_DISPLAY", "none")
        yield
        server.terminate()


def xdotool(words):
    subprocess.run(["xdotool", *words.split()], check=True)


@pytest.mark.usefixtures("_display")
def test_keys_and_mouse_move_the_sphere_tap_the_head_and_make_a_touch(wall_host, listen, spawn):
    bridge = spawn("bridge", viewer=True, position=1)
    hands = listen(wall_host, PointStamped, "/sim/hand")
    spheres = listen(wall_host, PointStamped, "/sim/sphere")
    taps = listen(wall_host, HeadTouch, "/head_touch")
    touches = listen(wall_host, Bool, "/sim/touch")

    def eventually(condition):
        assert wall_host.run_until(condition, timeout=120)

    def repeat(words, until):
        for _ in range(200):
            xdotool(words)
            if wall_host.run_until(until, timeout=0.3):
                return
        pytest.fail(f"{words} had no effect")

    eventually(lambda: spheres and hands and hands[-1].point.z > 0.15)
    repeat("mousemove 320 150 key Return", until=lambda: taps)
    xdotool("key Left")
    eventually(lambda: spheres[-1].point.y == pytest.approx(-0.14))
    xdotool("keydown ctrl")
    wall_host.run_for(1)
    xdotool("mousedown 3")
    repeat("mousemove_relative 1 6", until=lambda: touches)
    bridge.send_signal(signal.SIGINT)
    assert bridge.wait(120) == 0


@pytest.mark.usefixtures("_display")
def test_enter_starts_an_arm_at_rest_and_pauses_a_running_one_with_no_overlay(wall_host, spawn):
    spawn("arm_bridge", viewer=True)
    calls = []
    for name in ("start", "correct"):
        wall_host.node.create_service(
            Trigger, f"/controller/{name}", lambda _, reply, name=name: calls.append(name) or reply
        )
    reports = wall_host.node.create_publisher(DiagnosticArray, "/diagnostics", 10)
    for state, service in (("running", "correct"), ("guided", "start")):
        calls.clear()
        for _ in range(200):
            entry = status("sctrnn: controller", DiagnosticStatus.OK, state, state=state)
            reports.publish(DiagnosticArray(status=[entry]))
            xdotool("mousemove 320 150 key Return")
            if wall_host.run_until(lambda service=service: service in calls, timeout=0.5):
                break
        assert service in calls
