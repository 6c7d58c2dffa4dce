"""Run the paper's experiments, for docs/benchmarks/reproduction.md, and write a report."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from tqdm import tqdm

from benchmarks.markdown import print_markdown
from benchmarks.reproduce import figures, inference, table_1
from benchmarks.reproduce.experiments import EXPERIMENTS, Outcome, papers_settings, run
from benchmarks.workers import worker_pool
from sctrnn_ros.cli.arguments import at_least
from sctrnn_ros.data.formats.yaml_file import read_yaml
from sctrnn_ros.report.page import write_page
from sctrnn_ros.resources import share_path
from sctrnn_ros.training.settings import Settings

VARIATIONS = {  # Factors on the noise, the units and the time constant.
    "noise x 3": (3, 1, 1),
    "units - 30 %": (1, 0.7, 1),
    "units + 30 %": (1, 1.3, 1),
    "tau - 30 %": (1, 1, 0.7),
    "tau + 30 %": (1, 1, 1.3),
}
MOMENTUM_STEPS = {1: 100_000, 2: 30_000, 3: 100_000}
"""The paper takes 500,000 for experiments 2 and 3."""

MOMENTUM = "momentum"
SHARE_OF_SEEDS = 0.8

Outcomes = dict[tuple[int, int | str], Outcome]
"""By experiment, and then by seed, variation or MOMENTUM."""

Tables = dict[str, tuple[Sequence[str], list[list[str]]]]


def main() -> None:
    """Fail unless each experiment meets its targets on four seeds in five."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.reproduce", description=__doc__)
    parser.add_argument("--out", type=Path, default="out/reproduce.html", metavar="REPORT.html")
    parser.add_argument("--seeds", type=at_least(1), default=5)
    parser.add_argument("--first-seed", type=at_least(0), default=0)
    parser.add_argument(
        "--targets-only", action="store_true", help="leave out the paper's optimiser and robustness"
    )
    args = parser.parse_args()
    seeds = range(args.first_seed, args.first_seed + args.seeds)
    outcomes = _run_all(seeds, targets_only=args.targets_only)

    tables = _tables(outcomes, seeds)
    if not args.targets_only:
        tables |= _variation_tables(outcomes, seeds[0])
    for header, rows in tables.values():
        print_markdown(header, rows)
    first = {number: outcomes[number, seeds[0]] for number in EXPERIMENTS}
    curves = None
    if not args.targets_only:
        curves = figures.learning_curves(first, {n: outcomes[n, MOMENTUM] for n in EXPERIMENTS})
    args.out.parent.mkdir(parents=True, exist_ok=True)
    write_page(
        args.out,
        Path(__file__).with_name("report.html"),
        title="The S-CTRNN paper, reproduced",
        tables=tables,
        table_1=(table_1.HEADER, table_1.rows(first[2])),
        figures={
            3: figures.figure_3(first[1]),
            4: figures.figure_4(first[2]),
            5: figures.figure_5(first[2]),
            6: figures.figure_6(first[3]),
            7: figures.figure_7(first[3]),
        },
        curves=curves,
    )
    print(f"Wrote {args.out}.")
    shares = [np.mean([outcomes[number, seed].met() for seed in seeds]) for number in EXPERIMENTS]
    sys.exit(bool(min(shares) < SHARE_OF_SEEDS))


def _run_all(seeds: range, *, targets_only: bool) -> Outcomes:
    momentum = read_yaml(share_path("config", "paper_optimiser.yaml"), Settings)
    with worker_pool() as pool:
        pending = {}
        for number in (2, 3, 1):  # The longest first.
            paper = papers_settings(number).model_dump(exclude_unset=True) | {"seed": seeds[0]}
            jobs: dict[int | str, tuple[dict, float]] = {
                MOMENTUM: (momentum.model_dump() | paper | {"epochs": MOMENTUM_STEPS[number]}, 1)
            }
            for seed in seeds:
                jobs[seed] = paper | {"seed": seed}, 1
            for name, (noise, units, tau) in VARIATIONS.items():
                changes = {"units": round(units * paper["units"]), "tau": tau * paper["tau"]}
                jobs[name] = paper | changes, noise
            for key, (settings, factor) in jobs.items():
                if key in seeds or not targets_only:
                    job = pool.submit(run, number, Settings(**settings), noise=factor)
                    pending[number, key] = job
        return {key: each.result() for key, each in tqdm(pending.items(), "Training", disable=None)}


def _tables(outcomes: Outcomes, seeds: range) -> Tables:
    targets = []
    for number, experiment in EXPERIMENTS.items():
        runs = [outcomes[number, seed] for seed in seeds]
        for name, (low, high) in experiment.targets.items():
            found = [each.figures()[name] for each in runs]
            met = f"{sum(low <= x <= high for x in found)} of {len(found)}"
            targets.append([f"{number}: {name}", _span([low, high]), _span(found), met])
        passed = f"{sum(each.model.verdict.passed for each in runs)} of {len(runs)}"
        targets.append([f"{number}: verdict", "passed", "", passed])
    inferred = [inference.measure(outcomes[2, seed].model, seed) for seed in seeds]
    regression = [[name, _span([each[name] for each in inferred])] for name in inferred[0]]
    return {
        "Targets": (("Experiment", "Target", "Measured", "Seeds within"), targets),
        "Error regression": (("On Experiment 2's networks", "Measured"), regression),
    }


def _variation_tables(outcomes: Outcomes, seed: int) -> Tables:
    errors = []
    for number, experiment in EXPERIMENTS.items():
        ours, papers = _errors(outcomes[number, seed]), _errors(outcomes[number, MOMENTUM])
        steps = f"{MOMENTUM_STEPS[number]:,}"
        errors.append([str(number), experiment.papers_error, ours, f"{papers} after {steps} steps"])
    robustness = [
        [name, *(_summary(outcomes[number, name]) for number in EXPERIMENTS)] for name in VARIATIONS
    ]
    labels = [f"{number}: {', '.join(each.targets)}" for number, each in EXPERIMENTS.items()]
    return {
        "Mean squared error": (("Experiment", "Paper", "Default", "Paper's optimiser"), errors),
        "Robustness": (("Change", *labels), robustness),
    }


def _span(values: Sequence[float]) -> str:
    return " to ".join(dict.fromkeys(f"{pick(values):.3g}" for pick in (min, max)))


def _errors(outcome: Outcome) -> str:
    """Experiment 2 has an error for each of its four levels of noise."""
    groups = outcome.errors.reshape(-1, 4 if outcome.number == 2 else 1).mean(axis=0)
    return ", ".join(np.format_float_positional(x, 3, fractional=False) for x in groups)


def _summary(outcome: Outcome) -> str:
    figures = ", ".join(f"{x:.3g}" for x in outcome.figures().values())
    return figures if outcome.met() else f"{figures} (missed)"


if __name__ == "__main__":
    main()
