"""`sctrnn analyse`: a model's network as a dynamical system."""

import json
import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from sctrnn_ros.cli.arguments import add_output, add_sequence, add_skill, add_topic, at_least
from sctrnn_ros.outputs import REPORT


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the verb's arguments."""
    add = parser.add_argument
    add("model", type=Path, metavar="MODEL")
    add("data", type=Path, nargs="*", metavar="DATA", help="what error regression should explain")
    add("--json", action="store_true", help="print JSON instead of tables")
    add_output(
        parser, REPORT, "--report", metavar="OUT.html", help="also write a report with pictures"
    )
    add_sequence(parser)
    add(
        "--window",
        type=at_least(2),
        metavar="N",
        help="the steps that error regression explains at once (default: one period, or else 25)",
    )
    add_skill(parser)
    add_topic(parser)


def run(args: Namespace) -> None:
    """Print the findings. Standard output holds nothing else, so that the JSON can be piped."""
    from sctrnn_ros.analysis.survey import analyse
    from sctrnn_ros.cli.model_data import read_for
    from sctrnn_ros.cli.tables import print_table
    from sctrnn_ros.network.model import Model
    from sctrnn_ros.report.analysis_summary import findings, tables, to_json

    model = Model.load(args.model, skill=args.skill)
    demonstrations = read_for(model, args)[0] if args.data else []
    analysis = analyse(model, demonstrations, sequence=args.sequence, window=args.window)
    if args.json:
        print(json.dumps(to_json(analysis), indent=2))
    else:
        for table in tables(analysis).values():
            print_table(*table)
        print(*findings(analysis), sep="\n")
    if args.report:
        from sctrnn_ros.report.analysis_report import write_report

        write_report(args.report, analysis, model_name=args.model.name)
        print(f"Wrote {args.report}.", file=sys.stderr)
