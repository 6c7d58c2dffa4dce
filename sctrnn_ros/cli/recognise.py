"""`sctrnn recognise`: tell which of a model's skills each demonstration is, or begins."""

import json
from argparse import ArgumentParser, Namespace
from pathlib import Path

from sctrnn_ros.cli.arguments import add_output, add_topic
from sctrnn_ros.outputs import FileKind

PROBABILITIES = FileKind("a result of recognise", rb"source,step,skill,")
SHOWN = 3


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the verb's arguments."""
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL")
    add("data", type=Path, nargs="+", metavar="DATA", help="whole motions, or their beginnings")
    add("--json", action="store_true", help="print JSON instead of a table")
    add_output(parser, PROBABILITIES, metavar="OUT.csv", help="also write them for every step")
    add_topic(parser)


def run(args: Namespace) -> None:
    """Print the answer for each demonstration. Standard output holds nothing else."""
    from sctrnn_ros.cli.tables import print_notes, print_table
    from sctrnn_ros.control.recognition.recogniser import Recogniser
    from sctrnn_ros.control.recognition.recordings import outcome, read_motions
    from sctrnn_ros.data.formats.csv_file import write_csv
    from sctrnn_ros.network.skills import Skills

    skills = Skills.load(args.model)
    recogniser = Recogniser(skills)
    demonstrations = read_motions(args.data, skills, topics=args.topic)
    print_notes(demonstrations)
    followed = [(each, recogniser.follow(each)) for each in demonstrations]
    if args.out:
        rows = (
            [motion.source, step, each.skill or "", *each.probabilities.values()]
            for motion, steps in followed
            for step, each in enumerate(steps)
        )
        write_csv(args.out, ["source", "step", "skill", *skills], rows)
    answers = [(motion.source, outcome(steps, motion)) for motion, steps in followed]
    if args.json:
        entries = [
            {"source": source, "skill": last.skill, "probabilities": last.probabilities}
            for source, last in answers
        ]
        print(json.dumps(entries, indent=2))
    else:
        print_table(
            ("demonstration", "skill", "probabilities"),
            (
                [source, x.skill or "none fits", _likeliest(x.probabilities)]
                for source, x in answers
            ),
        )


def _likeliest(probabilities: dict[str, float]) -> str:
    ranked = sorted(probabilities.items(), key=lambda pair: -pair[1])[:SHOWN]
    return ", ".join(f"{name} {share:.2f}" for name, share in ranked if share >= 0.005)
