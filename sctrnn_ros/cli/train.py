"""`sctrnn train`: learn a model from demonstrations."""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from dataclasses import replace
from pathlib import Path

from sctrnn_ros.cli.arguments import add_output, add_topic, at_least, names
from sctrnn_ros.outputs import MODEL


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the verb's arguments."""
    add = parser.add_argument
    add("data", type=Path, nargs="+", metavar="DATA", help="bags, CSV files or folders of them")
    add_output(parser, MODEL, required=True, metavar="MODEL")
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
        wrote = store_trained(args.out, replace(model, skill=name), keep_unnamed=bool(args.skill))
        kind = "one-shot" if model.motion == "once" else "cyclic"
        print(f"{wrote}, a {kind} motion. {model.verdict.summary}")


def _name(text: str) -> str:
    if not text.strip():
        raise ArgumentTypeError("the name is empty")
    return text.strip()
