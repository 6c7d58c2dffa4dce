"""The session's executable in a terminal of its own."""

import fcntl
import os
import pty
import subprocess
import sys
import termios

from diagnostic_msgs.msg import DiagnosticArray
from reports import reports_of

from sctrnn_ros.nodes.bridge import BridgeNode
from sctrnn_ros.nodes.recorder import RecorderNode
from sctrnn_ros.nodes.tracker import TrackerNode


def test_keys_run_a_session_and_the_terminal_is_given_back(wall_host, listen, tmp_path):
    wall_host.add(BridgeNode, joint_rate=20, image_rate=5, image_width=160)
    wall_host.add(TrackerNode, autostart=False)
    wall_host.add(RecorderNode, out=tmp_path)
    reports = listen(wall_host, DiagnosticArray, "/diagnostics")
    keyboard, terminal = pty.openpty()
    settings = termios.tcgetattr(terminal)
    process = subprocess.Popen(
        [sys.executable, "-m", "sctrnn_ros.nodes.session"],
        stdin=terminal,
        start_new_session=True,
        preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
    )

    def reaches(state):
        def is_there():
            return any(report["state"] == state for report in reports_of("session", reports))

        reports.clear()
        return wall_host.run_until(is_there, timeout=60)

    try:
        assert reaches("not ready")
        for keys, state in [(b" ", "ready"), (b"\r", "recording"), (b"\x1b[D", "recording")]:
            os.write(keyboard, keys)
            assert reaches(state)
        os.write(keyboard, b"d")
        assert wall_host.run_until((tmp_path / ".discarded/demo_001").exists, timeout=60)
        assert reaches("ready")
        os.write(keyboard, b"U")
        assert wall_host.run_until((tmp_path / "demo_001").exists, timeout=60)
        os.write(keyboard, b"q")
        assert process.wait(timeout=60) == 0
        assert termios.tcgetattr(terminal) == settings
    finally:
        process.kill()
        os.close(keyboard)
        os.close(terminal)
