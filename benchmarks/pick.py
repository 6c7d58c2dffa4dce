"""The pick demo through the nodes, over several seeds: docs/benchmarks/pick.md.

The exit status is 1 if a target is missed.
"""

import sys
from argparse import ArgumentParser
from pathlib import Path

import numpy as np

from benchmarks.markdown import print_markdown
from sctrnn_ros.experiments.pick.attempt import Attempt
from sctrnn_ros.experiments.pick.demo import PickDemo


def row(name: str, attempts: list[Attempt]) -> list[str]:
    """Return the figures of one kind of run."""
    misses = [1e3 * each.miss for each in attempts]
    return [
        name,
        f"{sum(each.succeeded for each in attempts)} of {len(attempts)}",
        *(f"{miss:.1f} mm" for miss in np.quantile(misses, (0.5, 0.95))),
        str(sum(each.tries > 1 for each in attempts)),
        str(sum(each.outcome == "failed" for each in attempts)),
        str(sum(map(is_false_success, attempts))),
    ]


def is_false_success(attempt: Attempt) -> bool:
    """Return whether the controller reported a failure as a success."""
    return attempt.outcome == "succeeded" and not attempt.succeeded


def main() -> None:
    """Teach, train and pick for each seed. Print each failure, and then the table."""
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=range(5))
    for name, default in {"calm": 20, "knocked": 10, "moved": 10, "heavy": 2}.items():
        parser.add_argument(f"--{name}", type=int, default=default, help="picks for each seed")
    parser.add_argument("--out", type=Path, default="out/picks", help="bags here are used again")
    args = parser.parse_args()
    counts = {"": args.calm, "knocked": args.knocked, "moved": args.moved, "heavy": args.heavy}
    found: dict[str, list[Attempt]] = {mishap: [] for mishap in counts}
    for seed in args.seeds:
        demo = PickDemo(args.out / str(seed), seed=seed)
        if not demo.bags.exists():
            demo.teach()
        model = demo.learn()
        model.save(demo.model_file)
        print(f"Seed {seed}: {model.verdict.summary}", flush=True)
        for attempt in demo.attempts([x for x, count in counts.items() for _ in range(count)]):
            found[attempt.mishap].append(attempt)
            if not attempt.succeeded or (attempt.tries > 1 and not attempt.mishap):
                print(attempt.summary(), flush=True)

    header = ["Cube", "Lifted and placed", "Median miss", "95th percentile", "Tried again"]
    header += ["Said that it failed", "Failed, and said that it succeeded"]
    print()
    print_markdown(header, (row(name or "left alone", x) for name, x in found.items() if x))
    calm, disturbed = found[""], found["knocked"] + found["moved"]
    met = [
        sum(each.succeeded for each in calm) >= 0.97 * len(calm),
        not calm or np.median([each.miss for each in calm]) <= 0.002,
        sum(each.tries > 1 for each in calm) <= 0.01 * len(calm),
        sum(each.succeeded for each in disturbed) >= 0.95 * len(disturbed),
        not any(map(is_false_success, calm + disturbed + found["heavy"])),
    ]
    sys.exit(None if all(met) else "A target is missed.")


if __name__ == "__main__":
    main()
