"""The pick demo over several seeds. The exit status is 1 if under 95 % of the picks succeed."""

import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import sctrnn_ros
from benchmarks.markdown import print_markdown
from sctrnn_ros.experiments.pick.attempt import Attempt
from sctrnn_ros.experiments.pick.demo import PICKS, describe
from sctrnn_ros.experiments.pick.experiment import perform, teach


def main() -> None:
    """Teach, train and pick for each seed, and print a row for it."""
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=range(5))
    parser.add_argument("--picks", type=int, default=PICKS, help="for each seed")
    parser.add_argument("--out", type=Path, default="out/picks", help="bags here are used again")
    args = parser.parse_args()
    everything: list[Attempt] = []

    def rows() -> Iterator[list[str]]:
        for seed in args.seeds:
            bags, model = args.out / f"bags_{seed}", args.out / f"model_{seed}.safetensors"
            if not bags.exists():
                teach(bags, seed=seed)
            sctrnn_ros.train(sctrnn_ros.read(bags), seed=seed).save(model)
            attempts = list(perform(model, picks=args.picks, seed=seed))
            everything.extend(attempts)
            misses = np.quantile([1e3 * each.miss for each in attempts], (0.5, 1))
            successes = f"{sum(each.succeeded for each in attempts)} of {len(attempts)}"
            yield [str(seed), successes, *(f"{miss:.1f} mm" for miss in misses)]

    print_markdown(["Seed", "Lifted and placed", "Median miss", "Largest miss"], rows())
    print(describe(everything))
    sys.exit(int(np.mean([each.succeeded for each in everything]) < 0.95))


if __name__ == "__main__":
    main()
