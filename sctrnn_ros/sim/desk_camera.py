"""A webcam over the desk arm's table, what is printed for it, and poses that calibrate it."""

from collections.abc import Iterator
from itertools import count, product

import cv2
import numpy as np
import yaml
from scipy.spatial.transform import Rotation

from sctrnn_ros.robot.description import shipped_robots
from sctrnn_ros.robot.frames import Links, to_matrix
from sctrnn_ros.robot.sensor import Sensor
from sctrnn_ros.sim.desk_arm import CUBE, ROBOT, URDF, DeskArm
from sctrnn_ros.sim.webcam import Print, Webcam, printed
from sctrnn_ros.vision.board import Board
from sctrnn_ros.vision.lens import Lens
from sctrnn_ros.vision.markers import corner_points, pattern

MARKERS = {"Cube": Sensor(marker=0, size=0.0225), "Pad": Sensor(marker=1, size=0.03)}
"""The cube's covers its top, margin and all."""
TOPIC = "/webcam/image_raw"
LINKS = Links(URDF)


def robot_file() -> str:
    """Return the desk arm's robot file with this camera, and with its objects as markers."""
    content = yaml.safe_load(shipped_robots()[ROBOT.name].read_bytes())
    content["simulator"], content["urdf"] = "camera_bridge", str(ROBOT.urdf)
    content["camera"] = {"topic": TOPIC}
    content["sensed"] = {x: {"marker": y.marker, "size": y.size} for x, y in MARKERS.items()}
    return yaml.safe_dump(content, sort_keys=False, default_flow_style=None)


class DeskCamera:
    """A 640 x 480 webcam, 60 degrees wide.

    Args:
        arm: The scene.
        number: Which camera it is, and which table. Each has a lens and a mount of its own.
        seed: Draws the light and the noise.
        on_wrist: Whether the hand carries it. Otherwise it faces the arm across the table.

    Attributes:
        lens: The true one, which no node is told.
        link: What it is fixed to.
        mount: The true pose (4, 4) of its optical frame in that link.
        shows_board: Whether the calibration board is in the gripper, or on the table.
    """

    def __init__(
        self, arm: DeskArm, *, number: int = 0, seed: int = 0, on_wrist: bool = False
    ) -> None:
        self._arm, self._on_wrist = arm, on_wrist
        rng = np.random.default_rng([number, 1])
        focal = rng.normal(560, 10)
        self.lens = Lens(
            size=(640, 480),
            focal=(focal, focal * rng.normal(1, 0.002)),
            centre=tuple(rng.normal((319.5, 239.5), 6)),
            distortion=tuple(rng.normal((-0.2, 0.08, 0, 0, 0), (0.03, 0.02, 5e-4, 5e-4, 0.01))),
        )
        self.link = "palm" if on_wrist else LINKS.root
        eye, subject = ((0, 0, 0.06), (0.3, 0, 0)) if on_wrist else ((0.49, 0, 0.43), (0.19, 0, 0))
        self.mount = _aimed(rng.normal(eye, 0.005), rng.normal(subject, 0.005))
        self.shows_board = False
        self._markers = [_marker("cube", "Cube", CUBE / 2), _marker("pad", "Pad", 0.0005)]
        self._board = _board(arm, on_table=on_wrist)
        light = np.random.default_rng([seed, 4])
        self._webcam = Webcam(arm.model, self.lens, rng=light, backdrop=_table_top(arm, rng))

    def pose(self) -> np.ndarray:
        """Return the true pose (4, 4) of its optical frame in the root frame."""
        return self.body_pose(self.link) @ self.mount

    def shoot(self) -> np.ndarray:
        """Return an image of the scene as it stands."""
        prints = [*self._markers, self._board] if self.shows_board else self._markers
        return self._webcam.shoot(self._arm.data, self.pose(), prints)

    def marker_pose(self, name: str) -> np.ndarray:
        """Return the true pose (4, 4) of one of `MARKERS` in the root frame."""
        marker = self._markers[list(MARKERS).index(name)]
        return self.body_pose(marker.body) @ marker.pose

    def shows_round(self, point: np.ndarray) -> bool:
        """Return whether the image holds a level square of 5 cm round a point of the root frame."""
        return self._shows(point + corner_points(0.05), self.pose())

    def _shows(self, points: np.ndarray, camera: np.ndarray) -> bool:
        seen = (points - camera[:3, 3]) @ camera[:3, :3]
        if (np.abs(seen[:, :2]) > 0.8 * seen[:, 2:]).any():
            return False
        pixels = self.lens.project(seen)
        return bool((pixels > 0).all() and (pixels < self.lens.size).all())

    def calibration_poses(self, rng: np.random.Generator) -> Iterator[np.ndarray]:
        """Yield joints as a scripted user chooses them: the board all over the image, tilted."""
        parts = [(-1, -1), (1, 1), (0, 0), (1, -1), (-1, 1), (1, 0), (0, -1), (-1, 0), (0, 1)]
        rim = np.array(list(product((-0.45, 0.45), repeat=2))) * self._board.size
        roll = 0.0 if self._on_wrist else np.pi / 2
        for index in count():
            aim = np.multiply(parts[index % len(parts)], (0.4, 0.3))
            candidates: list[tuple[np.floating, np.ndarray]] = []
            while len(candidates) < 12:
                pan, lift, elbow, dip = rng.uniform((-0.9, -2.2, 0.5, 0), (0.9, -0.6, 2.4, 1.9))
                angles = np.array([pan, lift, elbow, dip - lift - elbow, rng.normal(roll, 0.5)])
                hand = LINKS.pose("palm", dict(zip(ROBOT.joints, angles, strict=True)))
                camera = hand @ self.mount if self._on_wrist else self.mount
                board = (self.body_pose("table") if self._on_wrist else hand) @ self._board.pose
                corners = board[:3, 3] + rim @ board[:3, :2].T
                seen = np.linalg.solve(camera, board)
                distance = np.linalg.norm(seen[:3, 3])
                is_facing = -seen[:3, 2] @ seen[:3, 3] > 0.7 * distance
                is_clear = hand[2, 3] > 0.14 and corners[:, 2].min() > 0 and abs(angles[3]) < 1.7
                if is_clear and is_facing and 0.2 < distance < 0.5 and self._shows(corners, camera):
                    candidates.append((np.linalg.norm(seen[:2, 3] / seen[2, 3] - aim), angles))
            yield np.append(min(candidates, key=lambda each: each[0])[1], 0.002)

    def body_pose(self, name: str) -> np.ndarray:
        """Return the true pose (4, 4) of a body or a link in the root frame."""
        if name == LINKS.root:
            return np.eye(4)
        body = self._arm.data.body(name)
        return to_matrix([*body.xpos, *np.roll(body.xquat, -1)])


def _aimed(eye: np.ndarray, subject: np.ndarray) -> np.ndarray:
    """Return the optical frame that looks from one point at another, with z at the image's top."""
    ahead = (subject - eye) / np.linalg.norm(subject - eye)
    right = np.cross(ahead, (0, 0, 1)) / np.hypot(*ahead[:2])
    pose = np.eye(4)
    pose[:3] = np.column_stack([right, np.cross(ahead, right), ahead, eye])
    return pose


def _marker(body: str, name: str, height: float) -> Print:
    cells = pattern(MARKERS[name].family, MARKERS[name].marker or 0)
    side = MARKERS[name].size * len(cells) / (len(cells) - 2)
    return Print(body, to_matrix([0, 0, height, 0, 0, 0, 1]), (side, side), printed(cells))


def _board(arm: DeskArm, *, on_table: bool) -> Print:
    board = Board()
    picture = printed(np.pad(board.pattern(), 3, constant_values=1), samples=8)
    size = (board.size[0] + 0.75 * board.square, board.size[1] + 0.75 * board.square)
    if on_table:
        place = np.array([0.27, 0, 0.001]) - arm.data.body("table").xpos
        return Print("table", to_matrix([*place, 0, 0, 1, 1]), size, picture)
    turn = Rotation.from_matrix([[0, 1, 0], [0, 0, 1], [1, 0, 0]]).as_quat()
    return Print("palm", to_matrix([0.065 + size[1] / 2, 0, 0, *turn]), size, picture)


def _table_top(arm: DeskArm, rng: np.random.Generator) -> Print:
    """Return a worn wooden top: a grain, and scratches and stains that a camera can go by."""
    half = arm.model.geom_size[arm.model.body("table").geomadr[0]]
    width, height = (2000 * half[:2]).astype(int)
    grain = cv2.resize(rng.normal(1, 0.07, (6, 90)), (width, height), interpolation=cv2.INTER_CUBIC)
    picture = (grain[..., None] * (150, 112, 72)).astype(np.uint8)
    for start in rng.uniform(0, (width, height), (500, 2)):
        ends = np.array([start, start + rng.normal(0, 6, 2)]).astype(int).tolist()
        colour = (rng.uniform(0.3, 0.8) * np.array([150, 112, 72])).tolist()
        cv2.line(picture, *ends, colour, int(rng.integers(1, 4)), cv2.LINE_AA)  # type: ignore[call-overload]
    return Print("table", to_matrix([0, 0, half[2], 0, 0, 0, 1]), tuple(2 * half[:2]), picture)
