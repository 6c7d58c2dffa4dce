"""`sctrnn evaluate`: measure a model on demonstrations that it has not learned from."""

import json
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from sctrnn_ros.cli.arguments import add_output, add_skill, add_topic, at_least
from sctrnn_ros.outputs import REPORT


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the verb's arguments."""
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL")
    add("data", type=Path, nargs="+", metavar="DATA", help="held-out bags, CSV files or folders")
    add("--json", action="store_true", help="print JSON instead of tables")
    add_output(
        parser, REPORT, "--report", metavar="OUT.html", help="also write a report with pictures"
    )
    add("--seed", type=at_least(0), default=0, metavar="N", help="for the rollouts' noise")
    add_skill(parser)
    add_topic(parser)


def run(args: Namespace) -> None:
    """Print the figures. Standard output holds nothing else, so that the JSON can be piped."""
    import numpy as np

    from sctrnn_ros.cli.model_data import read_for
    from sctrnn_ros.cli.tables import print_table
    from sctrnn_ros.evaluation.evaluation import evaluate
    from sctrnn_ros.network.model import Model
    from sctrnn_ros.report.evaluation_summary import banner, findings, tables, to_json
    from sctrnn_ros.training.correction import without_offsets

    model = Model.load(args.model, skill=args.skill)
    demonstrations, corrections = read_for(model, args)
    if corrections:
        print(
            "The data has corrections. They are left out of it and of the model.", file=sys.stderr
        )
        model = without_offsets(model)
    evaluation = evaluate(model, demonstrations, rng=np.random.default_rng(args.seed))
    if args.json:
        print(json.dumps(to_json(evaluation), indent=2))
    else:
        for table in tables(evaluation):
            print_table(*table)
        print(*findings(evaluation), f"Training's verdict: {model.verdict.summary}", sep="\n")
        print(f"\n{banner(evaluation)}")
    if args.report:
        from sctrnn_ros.report.evaluation_report import write_report

        write_report(args.report, [evaluation], model_name=args.model.name)
        print(f"Wrote {args.report}.", file=sys.stderr)
