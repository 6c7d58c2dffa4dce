"""The camera's figures: docs/benchmarks/camera.md. The exit status is 1 if a target is missed."""

import sys
import time
from argparse import ArgumentParser
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cv2
import numpy as np
from rclpy.logging import LoggingSeverity, set_logger_level
from sensor_msgs.msg import JointState

from benchmarks.markdown import print_markdown
from sctrnn_ros.experiments.camera.demo import CameraDemo
from sctrnn_ros.launching.hosting import host_nodes
from sctrnn_ros.launching.plans import Calibrate, Generate
from sctrnn_ros.nodes.host import Host
from sctrnn_ros.robot.frames import to_matrix
from sctrnn_ros.sim.desk_arm import DeskArm
from sctrnn_ros.sim.desk_camera import MARKERS, TOPIC, DeskCamera, robot_file
from sctrnn_ros.sim.layout import Reach
from sctrnn_ros.sim.pick_teacher import HOME, Teacher, pose_for
from sctrnn_ros.vision.calibration import Calibration, write_calibration
from sctrnn_ros.vision.detector import Detector
from sctrnn_ros.vision.lens import angle_between
from sctrnn_ros.vision.markers import dictionary


def picks(seeds: Sequence[int], out: Path) -> bool:
    """Run the demo for each seed, each with another camera."""
    rows, successes, count = [], 0, 0
    for seed in seeds:
        demo = CameraDemo(out / str(seed), seed=seed, camera=seed)
        if not demo.bags.exists():
            demo.teach()
        demo.learn().save(demo.model_file)
        attempts = demo.attempts([""] * demo.picks)
        for attempt in attempts:
            if not attempt.succeeded or attempt.tries > 1:
                print(attempt.summary(), flush=True)
        placed = sum(each.succeeded for each in attempts)
        misses = np.quantile([1e3 * each.miss for each in attempts], (0.5, 1))
        rows.append([str(seed), f"{placed} of {len(attempts)}", *(f"{x:.1f} mm" for x in misses)])
        successes, count = successes + placed, count + len(attempts)
    print_markdown(["Seed", "Lifted and placed", "Median miss", "Largest miss"], rows)
    return successes >= 0.95 * count


def calibration(seeds: Sequence[int], out: Path) -> bool:
    """Calibrate through the nodes, and then locate the cube from single images."""
    rows, is_met = [], True
    set_logger_level("calibrator", LoggingSeverity.ERROR)
    (out / "robot.yaml").write_text(robot_file())
    for on_wrist in (False, True):
        counts, errors = [], []
        for seed in seeds:
            bridge = {"seed": seed, "camera_seed": seed, "on_wrist": on_wrist}
            with Host(lockstep=True) as host:
                launch = Calibrate(robot=str(out / "robot.yaml"))
                calibrator = host_nodes(host, launch, camera_bridge=bridge)["calibrator"]
                while not calibrator.finished:
                    host.spin_once()
            counts.append(len(calibrator.survey.views))
            errors += _cube_errors(calibrator.calibration, seed=seed, on_wrist=on_wrist)
        found = np.array(errors)
        for is_oblique in (True, False):
            tried = found[(found[:, 2] >= 15) == is_oblique, :2]
            seen = tried[np.isfinite(tried).all(axis=1)]
            if not len(seen):
                continue
            millimetres, degrees = np.quantile(seen, (0.5, 1), axis=0).T
            row = ["on the wrist" if on_wrist else "fixed", ", ".join(map(str, counts))]
            row += ["15° or more" if is_oblique else "under 15°", f"{len(seen)} of {len(tried)}"]
            rows.append(
                [*row, *(f"{x:.1f} mm" for x in millimetres), *(f"{x:.2f}°" for x in degrees)]
            )
            is_met &= max(counts) <= 15 and millimetres[1] <= 3 and degrees[1] <= 1
    header = ["Camera", "Poses", "View from the marker's normal", "Seen"]
    print_markdown(header + ["Median error", "Largest"] * 2, rows)
    return is_met


def _cube_errors(found: Calibration, *, seed: int, on_wrist: bool) -> list[tuple[float, ...]]:
    """Return the error in millimetres and degrees, or NaN, and the angle of view, at 50 places."""
    rng, errors = np.random.default_rng(seed), []  # type: ignore[var-annotated]
    arm = DeskArm(pose_for(HOME), Reach().layout(rng))
    camera = DeskCamera(arm, number=seed, seed=seed + 100, on_wrist=on_wrist)
    arm.move_pad((-0.2, 0.3, 0))
    pose = camera.body_pose(found.link) @ to_matrix(found.pose)
    while len(errors) < 50:
        arm.move_cube(Reach().place(rng))
        true = camera.marker_pose("Cube")
        if camera.shows_round(true[:3, 3]):
            seen = Detector(MARKERS).look(camera.shoot(), stamp=0, lens=found.lens, camera=pose)
            cube = pose @ seen.poses.get("Cube", np.full((4, 4), np.nan))
            distance = np.linalg.norm(cube[:3, 3] - true[:3, 3])
            sight = camera.pose()[:3, 3] - true[:3, 3]
            angles = angle_between(cube, true), np.arccos(sight[2] / np.linalg.norm(sight))
            errors.append((1e3 * distance, *np.degrees(angles)))
    return errors


def _film(seed: int) -> tuple[list[np.ndarray], DeskCamera]:
    """Return the images of one taught pick, ten a second, and their camera."""
    rng = np.random.default_rng(seed)
    layout = Reach().taught(rng)[0]
    arm = DeskArm(pose_for(HOME), layout)
    camera, images = DeskCamera(arm, number=seed, seed=seed), []
    for point in Teacher(HOME, rng=rng, step=0.1).pick_and_place(*layout):
        arm.advance(pose_for(point), 0.1)
        images.append(camera.shoot())
    return images, camera


def cost(seeds: Sequence[int], _: Path) -> bool:
    """Time the detector and OpenCV's own detection in turn, on the same images."""
    cv2.setNumThreads(1)
    opencv = cv2.aruco.ArucoDetector(dictionary("4x4"))
    seconds, count = np.zeros(2), 0
    for seed in seeds:
        images, camera = _film(seed)
        detector = Detector(MARKERS, reference=cv2.cvtColor(images[0], cv2.COLOR_RGB2GRAY))
        for index, image in enumerate(images):
            began = time.process_time()
            detector.look(image, stamp=index / 10, lens=camera.lens, camera=camera.mount)
            between = time.process_time()
            opencv.detectMarkers(image)
            seconds += (between - began, time.process_time() - between)
        count += len(images)
    row = [*(f"{1e3 * x / count:.1f} ms" for x in seconds), f"{seconds[0] / seconds[1]:.2f}"]
    print_markdown(["The detector", "OpenCV's detectMarkers", "Ratio"], [row])
    return bool(seconds[0] <= 1.3 * seconds[1])


def delay(seeds: Sequence[int], out: Path) -> bool:
    """Time the controller's commands in one process with a camera that is ever slower."""
    images, camera = _film(seeds[0])
    video = cv2.VideoWriter(str(out / "film.avi"), cv2.VideoWriter.fourcc(*"MJPG"), 30, (640, 480))
    for image in images:
        video.write(image[..., ::-1].copy())
    video.release()
    arm = robot_file().replace("camera_bridge", "arm_bridge")
    (out / "robot.yaml").write_text(arm.replace(f"topic: {TOPIC}", "device: film.avi"))
    found = Calibration(link="base", pose=(0, 0, 0, 0, 0, 0, 1), lens=camera.lens)
    write_calibration(out / "robot.camera.yaml", found, images[0][..., 1].copy())
    rows = "".join(f"{step / 25},{0.2 * np.sin(step / 50)}\n" for step in range(1000))
    (out / "sway.csv").write_text(f"time,shoulder_pan\n{rows}")
    launch = Generate(robot=str(out / "robot.yaml"), playback=str(out / "sway.csv"), headless=True)
    cases = {"none": None, "a webcam at 30 Hz": 0.0, "the same, and 1 s of work an image": 1.0}
    periods = {name: _command_periods(launch, work) for name, work in cases.items()}
    table = [
        [name, *(f"{x:.0f} ms" for x in 1e3 * np.quantile(each, (0.5, 0.99, 1)))]
        for name, each in periods.items()
    ]
    print_markdown(["Camera", "Median period", "99th percentile", "Longest"], table)
    return all(each.max() < 2 * np.median(each) for each in periods.values())


def _command_periods(launch: Generate, work: float | None) -> np.ndarray:
    """Return the seconds between 300 commands. Each image takes `work` seconds more of OpenCV."""
    times: list[float] = []
    with Host() as host:
        nodes = host_nodes(host, launch, detector=None if work is None else {})
        if work:
            look = nodes["detector"].detector.look

            def slow_look(rgb: np.ndarray, **options: Any) -> Any:
                end = time.monotonic() + work
                while time.monotonic() < end:
                    cv2.medianBlur(rgb, 31)
                return look(rgb, **options)

            nodes["detector"].detector.look = slow_look
        topic = "/controller/target"
        host.node.create_subscription(
            JointState, topic, lambda _: times.append(time.monotonic()), 100
        )
        host.run_until(lambda: len(times) > 330, timeout=60)
    return np.diff(times[30:])


def main() -> None:
    """Print the tables that are asked for."""
    parts = {each.__name__: each for each in (picks, calibration, cost, delay)}
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--seeds", type=int, nargs="+", default=range(5))
    parser.add_argument("--out", type=Path, help="keep the picks' bags here, and use them again")
    args = parser.parse_args()
    missed = []
    for name in args.only:
        with TemporaryDirectory() as scratch:
            if not parts[name](args.seeds, args.out or Path(scratch)):
                missed.append(name)
    sys.exit(f"A target is missed: {', '.join(missed)}." if missed else None)


if __name__ == "__main__":
    main()
