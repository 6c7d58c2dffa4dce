"""The paper's NAO example: babble, then reach with models of more and more of the babbles."""

from pathlib import Path

import numpy as np
from tqdm import tqdm

from sctrnn_ros.data.formats.csv_file import write_csv
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.experiments.babbling.curve import METHODS, draw_curve, errors
from sctrnn_ros.experiments.babbling.experiment import GOAL_AREA, VISION, babble, reach, start_robot
from sctrnn_ros.experiments.babbling.poses import JOINTS, random_poses
from sctrnn_ros.nodes.host import Host
from sctrnn_ros.tapping.diagram import save_figure

STAGES = (5, 10, 20, 50, 100, 200, 500, 1000)
"""The numbers of babbles after which the robot is tested. The paper's robot makes five."""

FILES = EPISODE, REACHES, PLOT = "episode.csv", "reaches.csv", "error.png"


def babble_and_reach(
    out: Path, *, babbles: int, goals: np.ndarray | int, seed: int
) -> dict[int, list[float]]:
    """Write FILES into `out`, and return each of METHODS' median error after each stage.

    `goals` is points in the image, shape (N, 2), or how many to draw at random.
    """
    out.mkdir(parents=True, exist_ok=True)
    for path in (out / name for name in FILES):
        if path.exists():
            raise SctrnnError(f"{path} would be replaced. Move it, or choose another --out.")
    rng = np.random.default_rng(seed)
    points = rng.uniform(*GOAL_AREA, (goals, 2)) if isinstance(goals, int) else goals
    stages = [*(count for count in STAGES if count < babbles), babbles]
    with Host(lockstep=True) as host:
        robot = start_robot(host, seed=seed)
        episode = babble(robot, tqdm(random_poses(babbles, rng), "babbling", disable=None))
        reaches = {
            count: reach(robot, episode[: count + 1], points, rng)
            for count in tqdm(stages, "reaching", disable=None)
        }

    write_csv(out / EPISODE, [*JOINTS, *VISION], episode.tolist())
    rows = (
        [count, method, *goal, *hand]
        for count in stages
        for method in METHODS
        for goal, hand in zip(points.tolist(), reaches[count][method].tolist(), strict=True)
    )
    write_csv(out / REACHES, ["babbles", "method", "goal_u", "goal_v", *VISION], rows)
    save_figure(draw_curve(reaches, goals=points, babbled=episode[1:, -2:]), out / PLOT)
    return {
        count: [float(np.median(errors(by[method], points))) for method in METHODS]
        for count, by in reaches.items()
    }
