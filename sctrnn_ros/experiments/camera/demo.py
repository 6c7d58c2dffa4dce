"""`sctrnn demo --task camera`: the pick, with the cube and the pad known only from a webcam."""

import io
from functools import cached_property
from pathlib import Path

import mujoco
import numpy as np
from PIL import Image
from rclpy.logging import LoggingSeverity, set_logger_level

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.experiments.demo import Results
from sctrnn_ros.experiments.pick.attempt import Attempt
from sctrnn_ros.experiments.pick.demo import PickDemo, describe
from sctrnn_ros.experiments.pick.experiment import JOINT_RATE
from sctrnn_ros.experiments.pick.pictures import table_map
from sctrnn_ros.launching.hosting import host_nodes
from sctrnn_ros.launching.plans import Calibrate
from sctrnn_ros.network.model import Model
from sctrnn_ros.nodes.host import Host
from sctrnn_ros.robot.frames import to_matrix
from sctrnn_ros.sim.desk_arm import CUBE, DeskArm
from sctrnn_ros.sim.desk_camera import MARKERS, DeskCamera, robot_file
from sctrnn_ros.sim.layout import Layout
from sctrnn_ros.sim.pick_teacher import HOME, pose_for
from sctrnn_ros.vision.calibration import read_calibration
from sctrnn_ros.vision.detector import Detector, draw


class CameraDemo(PickDemo):
    """The desk arm puts a cube on a pad, wherever its webcam shows them.

    Args:
        folder: Also gets the robot file and the calibration.
        seed: Seeds the teacher, the light, the noise, the training and the robot.
        camera: Which simulated camera it has. The default is the one that `generate` has.
    """

    title = "A simulated arm learns to pick and place with a webcam"
    template = "camera.html"
    teaching = "A scripted teacher calibrates the desk arm's webcam, and shows four picks."
    performing = "The arm picks alone, with the cube and the pad anywhere in view and in reach."
    mishaps = ()

    def __init__(self, folder: Path, *, seed: int, camera: int = 0) -> None:
        super().__init__(folder, seed=seed)
        self.robot, self._number = str(folder / "robot.yaml"), camera
        self.calibration_file = folder / "robot.camera.yaml"
        self.changes = {"camera_bridge": {"camera_seed": camera}}
        self._arm = DeskArm(pose_for(HOME), self.taught()[0])

    @cached_property
    def camera(self) -> DeskCamera:
        """A twin of the simulator's camera, which says what is in view and redraws it."""
        return DeskCamera(self._arm, number=self._number, seed=self.seed)

    def calibrate(self) -> int:
        """Write the robot file, do as `sctrnn calibrate` does, and return the number of poses."""
        self.folder.mkdir(parents=True, exist_ok=True)
        Path(self.robot).write_text(robot_file())
        set_logger_level("calibrator", LoggingSeverity.ERROR)
        bridge = {"seed": self.seed, **self.changes["camera_bridge"]}
        with Host(lockstep=True) as host:
            nodes = host_nodes(host, Calibrate(robot=self.robot), camera_bridge=bridge)
            if not host.run_until(lambda: nodes["calibrator"].finished, timeout=300):
                raise SctrnnError("the scripted teacher could not calibrate the camera.")
            return len(nodes["calibrator"].survey.views)

    def teach(self) -> None:
        """See `Demo`."""
        print(f"The camera is calibrated from {self.calibrate()} poses.", flush=True)
        super().teach()

    def untaught(self, count: int) -> list[Layout]:
        """Return layouts from all of the reach in which both markers lie within the image."""
        rng = np.random.default_rng([self.seed, 3])
        layouts: list[Layout] = []
        while len(layouts) < count:
            layout = self.reach.layout(rng)
            markers = np.r_[layout.cube[:2], CUBE], np.r_[layout.pad[:2], 0.0]
            if all(map(self.camera.shows_round, markers)):
                layouts.append(layout)
        return layouts

    def perform(self, model: Model) -> Results:
        """See `Demo`."""
        attempts = self.attempts([""] * self.picks)
        figures = {
            "picks": len(attempts),
            "successes": sum(each.succeeded for each in attempts),
            "attempts": [each.summary() for each in attempts],
        }
        page = {
            "film": self._film(attempts[0]),
            "film_type": "image/webp",
            "table_map": table_map(attempts, self.taught()),
        }
        return Results(figures, describe(attempts), page)

    def _film(self, attempt: Attempt, *, speed: float = 3.0, frame_time: float = 0.15) -> bytes:
        """Return an animated WebP of the camera's view of an attempt, with the detector's marks."""
        calibration, _ = read_calibration(self.calibration_file)
        detector, mount, arm = Detector(MARKERS), to_matrix(calibration.pose), self._arm
        arm.move_pad(attempt.layout.pad)
        frames = []
        for arm.data.qpos in attempt.states[:: round(speed * frame_time * JOINT_RATE)]:
            mujoco.mj_forward(arm.model, arm.data)
            rgb = self.camera.shoot()
            seen = detector.look(rgb, stamp=0.0, lens=calibration.lens, camera=mount)
            frames.append(Image.fromarray(draw(rgb, seen)))
        film, first, rest = io.BytesIO(), frames[0], frames[1:]
        first.save(
            film, "WEBP", save_all=True, append_images=rest, duration=1e3 * frame_time, method=0
        )
        return film.getvalue()
