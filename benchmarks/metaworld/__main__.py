"""Learn Meta-World's tasks from a few demonstrations: `python -m benchmarks.metaworld`.

It needs the `metaworld` package, which pins another MuJoCo, so install that apart. Each result is
a line of JSON in `--results`, and one that is there already is not measured again.
"""

import argparse
import json
import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

import sctrnn_ros
from benchmarks.markdown import print_markdown
from benchmarks.metaworld.rivals import Cloning, Regression, Values
from benchmarks.metaworld.world import DRIVEN, Player, World, task_names
from sctrnn_ros.data.demonstration import Demonstration

Result = dict[str, Any]


class Ours:
    """The project's learner with its default settings, run through its policy alone."""

    def __init__(self, demonstrations: Sequence[Demonstration], sensed: Sequence[str]) -> None:
        channels = (*DRIVEN, *sensed)
        taught = [
            replace(each, channels=channels, values=each.values[:, : len(channels)])
            for each in demonstrations
        ]
        self.model = sctrnn_ros.train(taught, sensed=sensed, threads=1)

    def player(self, start: Values, place: Values, seed: int) -> Player:
        """Return a policy that begins at `start`."""
        return self.model.policy(seed=seed, start=start)


def measure(world: World, method: str, taught: list[Demonstration], episodes: int) -> Result:
    """Train one method, and play the episodes whose seeds are 0 to `episodes` - 1."""
    result: Result = {"passed": True, "summary": "", "failed": list(range(episodes))}
    began = time.process_time()
    learner: Ours | Cloning | Regression
    if method == "sctrnn":
        try:
            learner = Ours(taught, world.sensed)
        except sctrnn_ros.SctrnnError as error:
            return result | {"passed": False, "summary": str(error)}
        result |= {"passed": learner.model.verdict.passed, "summary": learner.model.verdict.summary}
    else:
        learner = Cloning(taught) if method == "cloning" else Regression(taught)
    trained = time.process_time()
    for episode in range(episodes):
        start, place = world.begin(episode)
        if world.play(learner.player(start, place, episode)):
            result["failed"].remove(episode)
    seconds = {"training": trained - began, "playing": time.process_time() - trained}
    return result | {key: round(value, 1) for key, value in seconds.items()}


def results(args: argparse.Namespace) -> Iterator[Result]:
    """Yield each wanted result, from the file or by measuring it."""
    lines = args.results.read_text().splitlines() if args.results.exists() else []
    known = [json.loads(line) for line in lines]
    groups = {"all": task_names(), "development": task_names()[::2]}
    for task in (task for name in args.tasks for task in groups.get(name, [name])):
        world = None
        for method, count in ((x, count) for x in args.methods for count in args.demonstrations):
            key = {"task": task, "method": method, "demonstrations": count}
            key |= {"episodes": args.episodes, "seed": args.seed}
            result = next((each for each in known if key.items() <= each.items()), None)
            if result is None:
                world = world or World(task)
                taught = world.demonstrations(count, args.cache, seed=args.seed)
                result = key | measure(world, method, taught, args.episodes)
                with args.results.open("a") as file:
                    print(json.dumps(result), file=file)
            refusal = "" if result["passed"] else f"  refused: {result['summary']}"
            print(f"{task:26}{method:11}{count:3}{share(result):6.0%}{refusal}", flush=True)
            yield result


def share(result: Result) -> float:
    """Return the share of episodes that succeeded, whatever the verdict."""
    return 1 - len(result["failed"]) / result["episodes"]


def summarise(group: list[Result]) -> list[str]:
    """Return a row of the table. A task works if four in five of its episodes succeed."""
    shares = np.array([share(each) for each in group])
    passed = np.array([each["passed"] for each in group])
    return [
        group[0]["method"],
        str(group[0]["demonstrations"]),
        f"{np.mean(shares * passed):.1%}",
        f"{np.mean(shares):.1%}",
        f"{np.sum(~passed)} of {len(group)}",
        str(np.sum(~passed & (shares >= 0.8))),
        str(np.sum(passed & (shares < 0.5))),
    ]


def main() -> None:
    """Print a line for each task, and then the table."""
    methods = ["sctrnn", "cloning", "regression"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--tasks",
        nargs="+",
        default=["development"],
        choices=["development", "all", *task_names()],
        metavar="TASK",
        help="names, `all`, or `development`: the first, third and so on in sorted order",
    )
    parser.add_argument("--demonstrations", nargs="+", type=int, default=[1, 3, 10])
    parser.add_argument("--episodes", type=int, default=50)
    parser.add_argument("--methods", nargs="+", choices=methods, default=methods[:1])
    parser.add_argument("--seed", type=int, default=0, help="chooses the demonstrations")
    parser.add_argument("--results", type=Path, default=Path("out/metaworld/results.jsonl"))
    parser.add_argument("--cache", type=Path, default=Path("out/metaworld"))
    args = parser.parse_args()
    args.results.parent.mkdir(parents=True, exist_ok=True)
    groups: dict[tuple[str, int], list[Result]] = {}
    for result in results(args):
        groups.setdefault((result["method"], result["demonstrations"]), []).append(result)
    header = ["Method", "Demonstrations", "Success", "With the verdict ignored", "Refused"]
    header += ["Refused, though they work", "Passed, though most episodes fail"]
    print()
    print_markdown(header, map(summarise, groups.values()))


if __name__ == "__main__":
    main()
