"""The reaching experiment against its targets: the tables of docs/benchmarks/reach.md.

python -m benchmarks.reach seeds
python -m benchmarks.reach paper --model models/nao_reach.safetensors
"""

import argparse
import shutil
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from benchmarks.workers import worker_pool
from sctrnn_ros.experiments.reach import demo
from sctrnn_ros.experiments.reach.experiment import learn, perform, teach
from sctrnn_ros.experiments.reach.score import Score, Trial, describe, score

TOUCH_RATE = {True: 0.95, False: 0.90}  # At a taught position, and at an untaught one.
P95_MISS_MM = {True: 8.0, False: 15.0}  # With the paper's protocol.
SPREAD_RATIO = 0.5


class Protocol(NamedTuple):
    """How many models, from how many demonstrations a position, each tried for how many reaches."""

    seeds: int
    demonstrations: int
    reaches: int


PROTOCOLS = {
    "seeds": Protocol(seeds=5, demonstrations=demo.DEMONSTRATIONS, reaches=demo.REACHES),
    "paper": Protocol(seeds=1, demonstrations=10, reaches=60),
}


def taught_bags(name: str, out: Path, seed: int) -> Path:
    """Return the folder of a protocol's demonstrations, teaching unless an earlier run has."""
    bags = out / f"{name}_{seed}"
    if not bags.exists():
        out.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=out) as draft:
            teach(Path(draft, "bags"), demonstrations=PROTOCOLS[name].demonstrations, seed=seed)
            Path(draft, "bags").rename(bags)
    return bags


def experiment(name: str, out: Path, seed: int) -> Trial:
    """Teach, train and reach."""
    bags = taught_bags(name, out, seed)
    path = bags.with_suffix(".safetensors")
    learn(bags, seed=seed)[1].save(path)
    return perform(path, reaches=PROTOCOLS[name].reaches, seed=seed)


def missed_targets(result: Score, *, precise: bool) -> Iterator[str]:
    """Name each target that was missed. `precise` adds those for the commanded position."""
    for position in result.positions:
        place, taught = describe(position.sphere), position.taught
        if position.touches < TOUCH_RATE[taught] * position.reaches:
            yield f"{place}: under {TOUCH_RATE[taught]:.0%} of reaches touch"
        if precise and position.p95_miss_mm > P95_MISS_MM[taught]:
            yield f"{place}: under 95% of reaches come within {P95_MISS_MM[taught]:g} mm"
    if result.second_reach_touches < result.jumps:
        yield "a second reach after a jump does not touch"
    if result.spread_at_touch >= SPREAD_RATIO * result.spread_at_retreat:
        yield "the spread at the touch is not under half of that at the retreat"


def main() -> None:
    """Print the table, and fail if a target is missed."""
    parser = argparse.ArgumentParser(description="Measure the simulated robot's reaching.")
    add = parser.add_argument
    add("protocol", choices=PROTOCOLS)
    add("--out", type=Path, default="out/reach", help="bags found here are used again")
    add("--first-seed", type=int, default=0)
    add("--model", type=Path, help="copy the first seed's model here")
    args = parser.parse_args()
    seeds = range(args.first_seed, args.first_seed + PROTOCOLS[args.protocol].seeds)
    with worker_pool() as pool:
        result = score(list(pool.map(partial(experiment, args.protocol, args.out), seeds)))
    if args.model:
        shutil.copy(args.out / f"{args.protocol}_{seeds[0]}.safetensors", args.model)
    print(result.markdown())
    if missed := list(missed_targets(result, precise=args.protocol == "paper")):
        sys.exit("\n".join(f"Target missed: {target}." for target in missed))


if __name__ == "__main__":
    main()
