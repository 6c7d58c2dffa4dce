"""The calibrator node: takes a view of the board whenever the arm rests in a new pose.

It commands no motion. If the robot file names a guiding controller, Space switches to that.
"""

from pathlib import Path
from typing import Any

import cv2
import numpy as np
from diagnostic_msgs.msg import DiagnosticStatus

from sctrnn_ros.errors import SctrnnError, UnknownNameError
from sctrnn_ros.nodes.drivers.choice import guiding_of, robot_of
from sctrnn_ros.nodes.host import run_node
from sctrnn_ros.nodes.imaging import Images, Monitor, Shot
from sctrnn_ros.nodes.runtime.base import BaseNode
from sctrnn_ros.nodes.runtime.keys import Keys
from sctrnn_ros.nodes.runtime.locator import Locator
from sctrnn_ros.robot.frames import Links, to_pose
from sctrnn_ros.robot.teaching.guiding import Guiding
from sctrnn_ros.vision.board import Board
from sctrnn_ros.vision.calibration import Calibration, check_replaceable, write_calibration
from sctrnn_ros.vision.detector import draw_board
from sctrnn_ros.vision.hand_eye import Fit
from sctrnn_ros.vision.landmarks import Landmarks
from sctrnn_ros.vision.lens import angle_between
from sctrnn_ros.vision.survey import Survey

REST = 0.6
"""Seconds that the hand must have rested by an image's stamp. The image may be older than that."""


class CalibratorNode(BaseNode):
    """Says which poses are needed, and finishes once it has written a good calibration.

    Attributes:
        survey: The poses so far.
        calibration: The result, or None until there is one.
    """

    def __init__(self, **options: Any) -> None:
        super().__init__("calibrator", **options)
        declare = self.parameter
        self._robot = robot = robot_of(self)
        square = declare("square", 26.0, "The side of the board's squares (mm).", bounds=(5, 200))
        poses = declare("poses", 15, "How many poses are needed at least.", bounds=(8, 50))
        tolerance = declare("tolerance", 5.0, "The largest error to accept (mm).", bounds=(0.5, 50))
        self._hand = declare("hand", "", "The link that holds the board or the camera.")
        self._path = Path(str(robot.camera.calibration))
        check_replaceable(self._path)
        self._board = Board(square / 1000)
        self.survey = Survey(self._board, poses=poses, tolerance=tolerance / 1000)
        self.calibration: Calibration | None = None
        self._locator, self._monitor = Locator(self, robot), Monitor(self)
        self._locator.hear_joints()
        self._obstacle = self._said = ""
        self._looked_at = 0.0
        self.every(2.0, self._report)
        self._images = Images(self, robot.camera, self._on_shot)
        self._guiding, self._keys, self._is_releasing = Guiding(), None, False
        if robot.guiding_controller and not robot.simulator:  # There, a script guides the arm.
            self._guiding, self._keys = guiding_of(self, robot, on_tap=lambda: None), Keys()
            self.every(0.05, self._read_keys)

    def close(self) -> None:
        """Have the arm hold itself again, and let go of the terminal and the camera."""
        self._guiding.close()
        if self._keys:
            self._keys.close()
        self._images.close()

    def _read_keys(self) -> None:
        """Space releases the arm or, during the warning, calls that off."""
        if not (self._keys and self.executor and " " in self._keys.pressed()):
            return
        if self._is_releasing:
            self._guiding.cancel()
        else:
            self._is_releasing = True
            self.executor.create_task(self._release)

    async def _release(self) -> None:
        try:
            await self._guiding.release()
        except SctrnnError as error:
            self.get_logger().info(str(error))
        self._is_releasing = False

    def _on_shot(self, shot: Shot) -> None:
        if self.finished or abs(shot.stamp - self._looked_at) < 0.15:
            return
        self._looked_at = shot.stamp
        hand = self._resting_hand(shot.stamp)
        is_new = hand is not None and self.survey.is_new(hand)
        if not (is_new or self._monitor.wants(shot.stamp)):
            return
        rgb = shot.rgb()
        grey = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
        view = self._board.find(grey)
        if hand is not None and is_new and not view:
            self._obstacle = "The board is not seen. Turn it to the camera, or bring it nearer."
        elif hand is not None and is_new and view:
            lens = self._images.lens
            self.survey.lens = lens if lens and lens.size == grey.shape[::-1] else None
            self.survey.add(grey, view, hand)
            if fit := self.survey.solve():
                self._finish(fit)
            else:
                self.get_logger().info(self._progress())
        if self._monitor.wants(shot.stamp):
            caption = f"Poses: {len(self.survey.views)}"
            self._monitor.show(draw_board(rgb, view, self.survey.views, caption), shot)

    def _resting_hand(self, stamp: float) -> np.ndarray | None:
        """Return the hand's pose, if it has kept within 1.5 mm and 0.3 degrees of it."""
        links, self._obstacle = self._locator.frames.links, ""
        if not links:
            topic = self._robot.description_topic
            self._obstacle = f"No URDF comes on {topic}. Start the arm, or give 'urdf' in its file."
            return None
        link = self._link(links)
        try:
            moments = stamp - np.linspace(0, REST, 5)
            pose, *earlier = (self._locator.pose(link, links.root, x, slack=0.1) for x in moments)
        except SctrnnError as error:
            self._obstacle = str(error)
            return None
        for other in earlier:
            distance = np.linalg.norm(pose[:3, 3] - other[:3, 3])
            if distance > 0.0015 or angle_between(pose, other) > np.radians(0.3):
                return None
        return pose

    def _link(self, links: Links) -> str:
        """Return the hand: the one that is named, or else the link that most taught joints move."""
        grippers = {each.joint for each in self._robot.grippers}
        arm = [name for name in self._robot.taught if name not in grippers]
        ends = [links.children[name] for name in arm if name in links.children]
        last = max(ends, key=lambda end: len(links.movers(end)), default=self._robot.joints[-1])
        link = self._hand or (self._robot.hand[0] if self._robot.hand else last)
        if link not in links.names:
            raise UnknownNameError("link", link, links.names)
        return link

    def _finish(self, fit: Fit) -> None:
        links, path = self._locator.frames.links, self._path
        assert links
        link = self._link(links) if fit.on_hand else links.root
        pose: Any = to_pose(fit.camera)
        view = self.survey.background()
        self.calibration = Calibration(link=link, pose=pose, lens=fit.lens, error=fit.error)
        write_calibration(path, self.calibration, view)
        x, y, z = pose[:3]
        lines = [
            f"The camera is {'carried by' if fit.on_hand else 'fixed to'} {link}, at "
            f"({x:.3f}, {y:.3f}, {z:.3f}) m. In {len(self.survey.views)} poses, the arm and the "
            f"camera agree within {1000 * fit.mismatch:.1f} mm.",
            f"Expect an error of {1000 * fit.error:.1f} mm at an object. Wrote {path}.",
        ]
        if not Landmarks(view).suffice:
            lines.append("The view has few fixed features, so a bumped camera will go unnoticed.")
        for line in lines:
            self.get_logger().info(line)
        self.finished = True

    def _progress(self) -> str:
        needs = "; ".join(self.survey.needs())
        return f"Poses: {len(self.survey.views)}. Still needed: {needs}."

    def _report(self) -> None:
        stiff = "".join(check.problem for check in self._guiding.checks())
        problem = self._images.problem() or stiff or self._obstacle
        level = DiagnosticStatus.WARN if problem else DiagnosticStatus.OK
        self.report(level, problem or self._progress(), poses=len(self.survey.views))
        if problem and problem != self._said:
            self.get_logger().info(problem)
        self._said = problem


def main() -> None:
    """Run the calibrator."""
    run_node(CalibratorNode)


if __name__ == "__main__":
    main()
