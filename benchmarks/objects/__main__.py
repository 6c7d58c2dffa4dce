"""Tasks with objects, on kinematics alone: `python -m benchmarks.objects`.

A model that fails its verdict, and a start that is refused, count as failures. Both are played all
the same, to show what they would have done.
"""

import argparse
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.markdown import print_markdown
from benchmarks.objects.arms import Arms, DeskArms, FreeHand, known_arms
from benchmarks.objects.picking import Belt, Pick
from benchmarks.objects.timing import Following, Handover, Stirring
from benchmarks.objects.world import Episode, World
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.robot.urdf import read_urdf
from sctrnn_ros.sim.layout import Reach

Tasks = dict[str, Callable[..., World]]
UNITS = {
    "grasp miss": (1e3, "mm"),
    "grasp angle": (180 / np.pi, "degrees"),
    "early": (1e3, "mm"),
    "miss": (1e3, "mm"),
    "turns": (1, "turns"),
    "radius error": (100, "%"),
}


def all_tasks(args: argparse.Namespace) -> Tasks:
    """Return a maker of each task's world, which takes a seed."""
    arms = known_arms(args.robots) if args.robots else {}
    if args.urdf:
        reach = Reach(nearest=args.reach[0], farthest=args.reach[1])
        arms[args.urdf.stem] = Arms(read_urdf(args.urdf), [args.hand], args.posture, reach)
    return {
        "pick": Pick,
        **{name: partial(Pick, mishap=name) for name in ("knocked", "moved", "heavy")},
        "hidden": partial(Pick, seen_in_hand=False),
        "hidden-knocked": partial(Pick, seen_in_hand=False, mishap="knocked"),
        "bystander": partial(Pick, bystander=True),
        "two-arms": partial(Pick, DeskArms(2)),
        "no-urdf": partial(Pick, FreeHand()),
        **{name: partial(Pick, arm) for name, arm in arms.items()},
        "teacher-retries": partial(Pick, slips=(1,)),
        "belt": Belt,
        "handover": Handover,
        "following": Following,
        "stir-4": partial(Stirring, turns=4),
        "stir-12": partial(Stirring, turns=12),
    }


def measure(
    name: str, make: Callable[..., World], args: argparse.Namespace, models: dict[bytes, Any]
) -> list[str]:
    """Train and play for each seed, and return the task's row."""
    episodes: list[Episode] = []
    passed = successes = 0
    for seed in args.seeds:
        world = make(seed=seed)
        model = None if args.teacher else train(world, models)
        if isinstance(model, SctrnnError):
            print(f"{name}, seed {seed}: {model}")
            continue
        is_trusted = model is None or model.verdict.passed
        passed += is_trusted
        if model and (args.verbose or not is_trusted):
            print(f"{name}, seed {seed}: {model.verdict.summary}")
        for index in range(args.episodes):
            episode = world.play(model, index) if model else world.rehearse(index)
            episodes.append(episode)
            is_good = episode.figures["succeeded"] and not episode.refusal
            successes += bool(is_good and is_trusted)
            if args.verbose and not is_good:
                figures = ", ".join(f"{key} {x:.3g}" for key, x in episode.figures.items())
                words = f"{episode.outcome}, try {episode.tries}: {episode.failure}"
                print(f"  episode {index}: {figures}; {words}; refusal: {episode.refusal}")
    failures = [each for each in episodes if not each.figures["succeeded"]]
    return [
        name,
        f"{passed} of {len(args.seeds)}",
        f"{successes} of {len(args.seeds) * args.episodes}",
        str(len(episodes) - len(failures)),
        str(sum(each.tries > 1 for each in episodes)),
        str(sum(each.outcome == "succeeded" for each in failures)),
        "; ".join(describe(episodes)),
    ]


def train(world: World, known: dict[bytes, Any]) -> Any:
    """Return the world's model or why there is none. The same demonstrations are learned once."""
    key = b"".join(each.values.tobytes() for each in world.demonstrations())
    if key not in known:
        try:
            known[key] = world.train()
        except SctrnnError as error:
            known[key] = error
    return known[key]


def describe(episodes: list[Episode]) -> Iterator[str]:
    """Yield each figure's median and 95th percentile, and then how surprised the policy was."""
    for key, (scale, unit) in UNITS.items():
        if values := [scale * each.figures[key] for each in episodes if key in each.figures]:
            median, most = np.quantile(values, (0.5, 0.95), method="higher")
            yield f"{key} {median:.1f}, {most:.1f} {unit}"
    calm: list[bool] = []
    delays = []
    for episode in episodes:
        since = np.array(episode.times) - episode.figures.get("pushed at", np.inf)
        surprised = np.array(episode.surprises) > 1
        calm.extend(surprised[since < 0])
        if since[-1] >= 0:
            delays.append(since[surprised & (since >= 0)].min(initial=np.inf))
    if calm:
        yield f"surprised in {np.mean(calm):.2%} of steps" + " before the push" * bool(delays)
    if delays:
        yield f"within 0.5 s of {np.sum(np.array(delays) <= 0.5 + 1e-9)} of {len(delays)} pushes"


def main() -> None:
    """Print a row for each task."""
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("tasks", nargs="*", help="default: all")
    add("--seeds", type=int, nargs="+", default=range(5))
    add("--episodes", type=int, default=20, help="for each seed")
    add("--robots", type=Path, help="example-robot-data's folder, for the UR5, Panda and SO-101")
    add("--urdf", type=Path, help="one more arm to pick with")
    add("--hand", help="its link between the fingers")
    add("--posture", type=float, nargs="+", help="its angles with the hand pointing down")
    add("--reach", type=float, nargs=2, default=(0.18, 0.38), help="its nearest and farthest pick")
    add("--teacher", action="store_true", help="let the scripted teacher play the episodes")
    add("--verbose", action="store_true", help="print each verdict and each failure")
    args = parser.parse_args()
    if args.urdf and not (args.hand and args.posture):
        parser.error("--urdf needs --hand and --posture")
    tasks = all_tasks(args)
    if unknown := set(args.tasks) - set(tasks):
        parser.error(f"there is no task {unknown.pop()}. Choose from {', '.join(tasks)}")
    header = ["Task", "Passed", "Successes", "With refusals ignored", "Tried again"]
    header += ["Failed, and said that it succeeded", "Median, 95th percentile"]
    models: dict[bytes, Any] = {}
    rows = (measure(name, tasks[name], args, models) for name in args.tasks or tasks)
    print_markdown(header, rows)


if __name__ == "__main__":
    main()
