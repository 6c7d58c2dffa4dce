"""`sctrnn tapping babble`: the paper's NAO example, in the embedded simulator."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from pathlib import Path

import numpy as np

from sctrnn_ros.cli.arguments import at_least, names
from sctrnn_ros.errors import SctrnnError

STAGES = (5, 10, 20, 50, 100, 200, 500, 1000)
"""The numbers of babbles after which the robot is tested. The paper's robot makes five."""

EPISODE, REACHES, PLOT = "episode.csv", "reaches.csv", "error.png"


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the action's arguments."""
    add = parser.add_argument
    add("--out", type=Path, default=Path("babbling"), metavar="DIR", help="default: %(default)s")
    add("--babbles", type=at_least(STAGES[0]), default=200, metavar="N", help="default: 200")
    add("--goals", type=at_least(1), default=20, metavar="N", help="random points (default: 20)")
    add("--goal", type=_point, action="append", metavar="U,V", help="reach for this point instead")
    add("--seed", type=at_least(0), default=0, metavar="N")


def run(args: Namespace) -> None:
    """Babble, then reach with models learned from more and more of the babbles."""
    from tqdm import tqdm

    from sctrnn_ros.cli.tables import print_table
    from sctrnn_ros.data.formats.csv_file import write_csv
    from sctrnn_ros.experiments.babbling.curve import METHODS, draw_curve, errors
    from sctrnn_ros.experiments.babbling.experiment import (
        GOAL_AREA,
        VISION,
        babble,
        reach,
        start_robot,
    )
    from sctrnn_ros.experiments.babbling.poses import JOINTS, random_poses
    from sctrnn_ros.nodes.host import Host
    from sctrnn_ros.tapping.diagram import save_figure

    args.out.mkdir(parents=True, exist_ok=True)
    for path in (args.out / name for name in (EPISODE, REACHES, PLOT)):
        if path.exists():
            raise SctrnnError(f"{path} would be replaced. Move it, or choose another --out.")
    rng = np.random.default_rng(args.seed)
    goals = np.array(args.goal or rng.uniform(*GOAL_AREA, (args.goals, 2)))
    stages = [*(count for count in STAGES if count < args.babbles), args.babbles]
    with Host(lockstep=True) as host:
        robot = start_robot(host, seed=args.seed)
        episode = babble(robot, tqdm(random_poses(args.babbles, rng), "babbling", disable=None))
        reaches = {
            count: reach(robot, episode[: count + 1], goals, rng)
            for count in tqdm(stages, "reaching", disable=None)
        }

    write_csv(args.out / EPISODE, [*JOINTS, *VISION], episode.tolist())
    rows = (
        [count, method, *goal, *hand]
        for count in stages
        for method in METHODS
        for goal, hand in zip(goals.tolist(), reaches[count][method].tolist(), strict=True)
    )
    write_csv(args.out / REACHES, ["babbles", "method", "goal_u", "goal_v", *VISION], rows)
    save_figure(draw_curve(reaches, goals=goals, babbled=episode[1:, -2:]), args.out / PLOT)
    print("Median error, in per cent of the image's width:")
    print_table(
        ["babbles", *METHODS],
        [
            [str(count), *(f"{np.median(errors(hands, goals)):.1f}" for hands in by.values())]
            for count, by in reaches.items()
        ],
    )
    print(f"Wrote {EPISODE}, {REACHES} and {PLOT} in {args.out}.")


def _point(text: str) -> tuple[float, float]:
    try:
        u, v = map(float, names(text))
    except ValueError:
        raise ArgumentTypeError(f"{text!r} is not of the form 0.4,0.3") from None
    if not (0 <= u <= 1 and 0 <= v <= 0.75):
        raise ArgumentTypeError(f"{text} is outside the image, which runs from 0,0 to 1,0.75")
    return u, v
