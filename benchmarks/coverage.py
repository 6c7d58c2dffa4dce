"""How many steps of whole held-out demonstrations the 95 % intervals cover.

An array file holds several demonstrations, and each seed holds out another. Any other recording
is cut into six, of which each seed holds out another two.
"""

import argparse
from pathlib import Path

import numpy as np

import sctrnn_ros
from benchmarks.markdown import print_markdown
from benchmarks.tasks.recorded import demonstrations
from sctrnn_ros.cli.arguments import at_least, names
from sctrnn_ros.evaluation.evaluation import MODEL, REPEAT_LAST_STEP, evaluate


def trial(shown: list[sctrnn_ros.Demonstration], seed: int) -> tuple[str, float, float]:
    """Return the kind of motion, the coverage, and the lead over the better baseline in nats."""
    order = np.roll(np.arange(len(shown)), seed)
    held_out, taught = ([shown[x] for x in part] for part in np.split(order, [len(shown) // 3]))
    model = sctrnn_ros.train(taught, seed=seed, threads=1)
    figures = evaluate(model, held_out, rng=np.random.default_rng(seed)).overall()
    lead = (
        figures[REPEAT_LAST_STEP].negative_log_likelihood - figures[MODEL].negative_log_likelihood
    )
    return model.motion, figures[MODEL].coverage_95, lead


def read(path: Path, joints: list[str] | None) -> list[sctrnn_ros.Demonstration]:
    """Return the demonstrations of a file. Of an array, only the positions are used."""
    if path.suffix == ".npy":
        array = np.load(path)
        return demonstrations(array.reshape(len(array), -1, array.shape[-1])[..., :3])
    (whole,) = sctrnn_ros.read(path, joints=joints, rate=10)
    steps = len(whole.values) // 6
    return [whole.cut(first, first + steps) for first in range(0, 6 * steps, steps)]


def main() -> None:
    """Print a row for each file."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.coverage", description=__doc__)
    parser.add_argument("data", type=Path, nargs="+")
    parser.add_argument("--joints", type=names, metavar="A,B")
    parser.add_argument("--seeds", type=at_least(1), default=5)
    args = parser.parse_args()

    def row(path: Path) -> list[str]:
        shown = read(path, args.joints)
        motions, *figures = zip(*(trial(shown, seed) for seed in range(args.seeds)), strict=True)
        ranges = [f"{min(each):.2f} to {max(each):.2f}" for each in figures]
        return [path.stem, ", ".join(sorted(set(motions))), *ranges]

    print_markdown(("Recording", "Motion", "Coverage", "Lead (nats)"), map(row, args.data))


if __name__ == "__main__":
    main()
