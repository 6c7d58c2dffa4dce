"""`sctrnn train`: learn a model from demonstrations."""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from dataclasses import replace
from pathlib import Path

from sctrnn_ros.cli.arguments import add_output, add_topic, at_least, names
from sctrnn_ros.data.labels import DEFAULT_SKILL
from sctrnn_ros.data.outputs import MODEL


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the verb's arguments."""
    add = parser.add_argument
    add("data", type=Path, nargs="+", metavar="DATA", help="bags, CSV files or folders of them")
    add_output(parser, MODEL, required=True, metavar="MODEL")
    add("--skill", type=_name, metavar="NAME", help="add or replace this one skill of MODEL")
    add("--config", type=Path, metavar="YAML", help="settings, which the options below override")
    add("--joints", type=names, metavar="A,B", help="the channels to learn")
    add("--sensed", type=names, metavar="A,B", help="those that are read, never driven")
    add("--rate", type=float, metavar="HZ", help="steps a second")
    add("--motion", choices=("once", "cyclic"), help="default: told from the data")
    add("--units", type=int, metavar="M", help="context units")
    add("--tau", type=float, metavar="T", help="their time constant, in steps")
    add("--initial-variance", type=float, metavar="S2", help="of the initial states' prior")
    add("--tapping", type=Path, metavar="YAML", help="what to read and predict")
    add("--epochs", type=int, metavar="N", help="exactly N steps on all data, with no selection")
    add("--threads", type=at_least(1), metavar="N", help="default: all cores")
    add("--seed", type=int, metavar="N", help="default: 0")
    add("--resume", action="store_true", help="carry on after Ctrl-C")
    add_topic(parser)


def run(args: Namespace) -> None:
    """Train each skill, write it as soon as it is done, and say what training thinks of it."""
    from sctrnn_ros.cli.task import read_tasks
    from sctrnn_ros.network.skills import Skills, check_none_is_lost, present_skills
    from sctrnn_ros.tapping.tapping import read_tapping

    tapping = read_tapping(args.tapping) if args.tapping else None
    tasks = read_tasks(args, tapping)
    if args.skill:
        present_skills(args.out)
    else:
        check_none_is_lost(args.out, tasks)

    from sctrnn_ros.training.trainer import train  # Numba loads slowly: refuse mistakes first.

    checkpoints = [_checkpoint(args.out, number) for number in range(len(tasks))]
    first = next((n for n, path in enumerate(checkpoints) if args.resume and path.exists()), 0)
    for number, (name, task) in list(enumerate(tasks.items()))[first:]:
        checkpoint = checkpoints[number]
        try:
            model = train(
                *task,
                tapping=tapping,
                threads=args.threads,
                progress=True,
                checkpoint=checkpoint,
                resume=args.resume and number == first,
            )
        except KeyboardInterrupt:
            if checkpoint.exists():
                print(f"Kept {checkpoint}. Add --resume to carry on.", file=sys.stderr)
            raise
        present = present_skills(args.out).values() if args.skill or len(tasks) > 1 else ()
        kept = [each for each in present if args.skill or each.skill in tasks]
        Skills([*kept, replace(model, skill=name)]).save(args.out)
        checkpoint.unlink(missing_ok=True)
        kind = "one-shot" if model.motion == "once" else "cyclic"
        what = args.out if name == DEFAULT_SKILL else f"{name} to {args.out}"
        print(f"Wrote {what}, a {kind} motion. {model.verdict.summary}")


def _checkpoint(out: Path, number: int) -> Path:
    return out.with_name(f"{out.name}.checkpoint{number or ''}")


def _name(text: str) -> str:
    if not text.strip():
        raise ArgumentTypeError("the name is empty")
    return text.strip()
