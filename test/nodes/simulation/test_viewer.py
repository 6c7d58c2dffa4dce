import shutil
import signal
import subprocess

import pytest
from geometry_msgs.msg import PointStamped
from naoqi_bridge_msgs.msg import HeadTouch
from std_msgs.msg import Bool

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
