"""`sctrnn train`: learn a model from demonstrations."""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from dataclasses import replace
from pathlib import Path
from typing import Any

from sctrnn_ros.cli.arguments import add_output, add_topic, at_least, names
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.outputs import MODEL, REPORT


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the verb's arguments."""
    add = parser.add_argument
    add("data", type=Path, nargs="+", metavar="DATA", help="bags, CSV files or folders of them")
    add_output(parser, MODEL, required=True, metavar="MODEL")
    add_output(parser, REPORT, "--report", metavar="OUT.html", help="also write a report")
    add("--skill", type=_name, metavar="NAME", help="add or replace this one skill of MODEL")
    add("--config", type=Path, metavar="YAML", help="settings, which the options below override")
    add("--joints", type=names, metavar="A,B", help="the channels to learn")
    add("--sensed", type=names, metavar="A,B", help="those that are read, never driven")
    add("--urdf", type=Path, metavar="FILE", help="the robot (default: the one in the bags)")
    add("--hand", type=names, metavar="LINK", help="its hand or hands (default: each arm's tip)")
    add("--loose", type=names, metavar="A,B", help="channels that the verdict is not to judge")
    add("--rate", type=float, metavar="HZ", help="steps a second")
    add("--motion", choices=("once", "cyclic"), help="default: told from the data")
    add("--units", type=int, metavar="M", help="context units")
    add("--tau", type=float, metavar="T", help="their time constant, in steps")
    add("--initial-variance", type=float, metavar="S2", help="of the initial states' prior")
    add("--tapping", type=Path, metavar="YAML", help="what to read and predict")
    add("--epochs", type=int, metavar="N", help="exactly N steps, with nothing held out")
    add("--threads", type=at_least(1), metavar="N", help="default: all cores")
    add("--seed", type=int, metavar="N", help="default: 0")
    add("--resume", action="store_true", help="carry on after Ctrl-C")
    add_topic(parser)


def run(args: Namespace) -> None:
    """Train each skill, write it as soon as it is done, and say what training thinks of it."""
    from sctrnn_ros.cli.task import read_tasks
    from sctrnn_ros.network.skills import (
        check_none_is_lost,
        checkpoint_path,
        present_skills,
        store_trained,
    )
    from sctrnn_ros.tapping.tapping import read_tapping

    if args.report and args.report.resolve() == args.out.resolve():
        raise SctrnnError(f"{args.out} is named for the model and for the report. Name two files.")
    tapping = read_tapping(args.tapping) if args.tapping else None
    tasks = read_tasks(args, tapping)
    if args.skill:
        present_skills(args.out)
    else:
        check_none_is_lost(args.out, tasks)

    from sctrnn_ros.training.trainer import train  # Numba loads slowly: refuse mistakes first.

    checkpoints = {name: checkpoint_path(args.out, name) for name in tasks}
    names = list(tasks)
    resumed = next((x for x in names if args.resume and checkpoints[x].exists()), names[0])
    trained = []
    for name in names[names.index(resumed) :]:
        try:
            model = train(
                *tasks[name],
                tapping=tapping,
                threads=args.threads,
                progress=True,
                checkpoint=checkpoints[name],
                resume=args.resume and name == resumed,
            )
        except KeyboardInterrupt:
            if checkpoints[name].exists():
                print(f"Kept {checkpoints[name]}. Add --resume to carry on.", file=sys.stderr)
            raise
        trained.append((replace(model, skill=name), tasks[name].demonstrations))
        wrote = store_trained(args.out, trained[-1][0], keep_unnamed=bool(args.skill))
        kind = "one-shot" if model.motion == "once" else "cyclic"
        print(f"{wrote}, a {kind} motion. {model.verdict.summary}")
    if args.report:
        _write_report(args, trained)


def _write_report(args: Namespace, trained: list[tuple[Any, Any]]) -> None:
    """Measure each model on its own demonstrations, which show nothing of its corrections."""
    import numpy as np

    from sctrnn_ros.evaluation.evaluation import evaluate
    from sctrnn_ros.report.evaluation_report import write_report
    from sctrnn_ros.training.correction import split_corrections, without_offsets

    evaluations = []
    for model, given in trained:
        demonstrations, _ = split_corrections(given)
        rng = np.random.default_rng(args.seed or 0)
        evaluations.append(evaluate(without_offsets(model), demonstrations, rng=rng))
    write_report(args.report, evaluations, model_name=args.out.name, after_training=True)
    print(f"Wrote {args.report}.")


def _name(text: str) -> str:
    if not text.strip():
        raise ArgumentTypeError("the name is empty")
    return text.strip()
