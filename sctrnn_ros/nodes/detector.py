"""The detector node: finds a robot file's markers and colours in its camera's images."""

from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from typing import Any

import cv2
import numpy as np
from diagnostic_msgs.msg import DiagnosticStatus, KeyValue
from geometry_msgs.msg import Point, PointStamped, Pose, PoseStamped, Quaternion
from std_msgs.msg import Header

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.nodes.drivers.choice import robot_of
from sctrnn_ros.nodes.host import run_node
from sctrnn_ros.nodes.imaging import Images, Monitor, Shot
from sctrnn_ros.nodes.runtime.base import BaseNode, to_stamp
from sctrnn_ros.nodes.runtime.locator import Locator
from sctrnn_ros.nodes.runtime.sensing import CHECKLIST
from sctrnn_ros.robot.frames import to_matrix, to_pose
from sctrnn_ros.robot.teaching.checklist import CAMERA
from sctrnn_ros.vision.calibration import Calibration, read_calibration
from sctrnn_ros.vision.detector import Detections, Detector, draw


class DetectorNode(BaseNode):
    """Publishes each object on /detector/NAME, with the stamp of its image.

    Images are worked on in another thread, and only the newest waits its turn, so the nodes that
    share this process are never kept waiting. In lockstep, the simulation waits instead.

    Attributes:
        detector: What finds the objects.
        seen: What the last image showed.
    """

    def __init__(self, **options: Any) -> None:
        super().__init__("detector", **options)
        robot = robot_of(self)
        self._sensors = {name: each for name, each in robot.sensed.items() if each.is_detected}
        if not self._sensors:
            raise SctrnnError(
                f"the robot {robot.name} senses no marker and no colour. Add a line such as "
                "'Cube: {marker: 0}' under 'sensed'."
            )
        self._cure = f"Run sctrnn calibrate --robot {self.get_parameter('robot').value}."
        self._calibration: Calibration | None = None
        reference = None
        if robot.camera.calibration and robot.camera.calibration.exists():
            self._calibration, reference = read_calibration(robot.camera.calibration)
        elif not robot.camera.topic:
            raise SctrnnError(f"the camera is not calibrated. {self._cure}")
        cv2.setNumThreads(1)  # Other cores are the controller's.
        self.detector, self.seen = Detector(self._sensors, reference=reference), Detections()
        self._locator, self._monitor = Locator(self, robot), Monitor(self)
        self._poses = {}
        for name, sensor in self._sensors.items():
            kind = PointStamped if sensor.type == "PointStamped" else PoseStamped
            self._poses[name] = self.create_publisher(kind, sensor.topic_of(name), 10)
        self._checklist = self.create_publisher(KeyValue, CHECKLIST, 10)
        self._worker = ThreadPoolExecutor(max_workers=1)
        self._done = self.create_guard_condition(self._on_done)
        self._work: tuple[Shot, Future[Detections]] | None = None
        self._next: Shot | None = None
        self._complaint = self._logged = ""
        self.every(0.5, self._report)
        self._images = Images(self, robot.camera, self._on_shot)

    def close(self) -> None:
        """Let go of the camera, and finish the image in hand."""
        self._images.close()
        self._next = None
        self._worker.shutdown()

    def _on_shot(self, shot: Shot) -> None:
        if self._work:
            self._next = shot
            return
        work = self._worker.submit(self._look, shot, self._camera_pose(shot))
        self._work = shot, work
        if self.lockstep:
            self._on_done()
        else:
            work.add_done_callback(lambda _: self._done.trigger())

    def _camera_pose(self, shot: Shot) -> np.ndarray | None:
        """Return where the camera was in the root frame, if that is known."""
        frame, mount = self._mount(shot)
        if frame == self._locator.root:
            return mount
        with suppress(SctrnnError):  # Whoever reads the objects says what is missing.
            return self._locator.pose(frame, self._locator.root, shot.stamp, slack=0.05) @ mount
        return None

    def _mount(self, shot: Shot) -> tuple[str, np.ndarray]:
        """Return the frame in which objects are published, and the camera's pose in it."""
        if self._calibration:
            return self._calibration.link, to_matrix(self._calibration.pose)
        return shot.frame, np.eye(4)

    def _look(self, shot: Shot, camera: np.ndarray | None) -> Detections:
        """Do the slow part. This runs in the worker's thread."""
        rgb = shot.rgb()
        size = (rgb.shape[1], rgb.shape[0])
        lens = self._calibration.lens if self._calibration else self._images.lens
        problem = ""
        if not lens:
            problem = "No CameraInfo gives the lens."
        elif lens.size != size:
            problem = "The images are {} x {}, but the lens is known for {} x {}."
            problem = problem.format(*size, *lens.size)
        elif not self._mount(shot)[0]:
            problem = "The images name no frame, so the camera's place is unknown."
        lens = None if problem else lens
        seen = self.detector.look(rgb, stamp=shot.stamp, lens=lens, camera=camera)
        if self.detector.has_moved and not problem:
            problem, seen.poses = "The camera has moved since it was calibrated.", {}
        if self._monitor.wants(shot.stamp):
            self._monitor.show(draw(rgb, seen, problem), shot)
        if problem:
            raise SctrnnError(f"{problem} {self._cure}")
        return seen

    def _on_done(self) -> None:
        if not self._work:
            return
        (shot, work), self._work = self._work, None
        try:
            self.seen, self._complaint = work.result(), ""
        except (SctrnnError, OSError, cv2.error) as error:
            self.seen, self._complaint = Detections(), str(error)
        frame, mount = self._mount(shot)
        header = Header(stamp=to_stamp(shot.stamp), frame_id=frame)
        for name, pose in self.seen.poses.items():
            x, y, z, *turn = to_pose(mount @ pose)
            point = Point(x=x, y=y, z=z)
            if self._sensors[name].type == "PointStamped":
                self._poses[name].publish(PointStamped(header=header, point=point))
            else:
                orientation = Quaternion(**dict(zip("xyzw", turn, strict=True)))
                placed = Pose(position=point, orientation=orientation)
                self._poses[name].publish(PoseStamped(header=header, pose=placed))
        if waiting := self._next:
            self._next = None
            self._on_shot(waiting)

    def _report(self) -> None:
        problem = self._images.problem() or self._complaint
        for name, outlines in self.seen.outlines.items():
            if len(outlines) > 1 and not problem:
                problem = f"{len(outlines)} things in view look like {name}. Take the others away."
        self._checklist.publish(KeyValue(key=CAMERA, value=problem))
        seen = ", ".join(self.seen.poses) or "nothing"
        level = DiagnosticStatus.ERROR if problem else DiagnosticStatus.OK
        self.report(level, problem or f"sees {seen}", seen=",".join(self.seen.poses))
        if problem != self._logged:
            self._logged = problem
            self.get_logger().info(problem or "The camera works again.")


def main() -> None:
    """Run the detector."""
    run_node(DetectorNode)


if __name__ == "__main__":
    main()
