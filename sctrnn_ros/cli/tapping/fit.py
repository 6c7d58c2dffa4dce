"""`sctrnn tapping fit`: train a memoryless learner and report its held-out error."""

import json
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from ast import literal_eval

from sctrnn_ros.cli.arguments import at_least
from sctrnn_ros.cli.tapping.arguments import add_data, add_tapping, chosen_tapping, read_tapped_data


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the action's arguments."""
    add_tapping(parser)
    add_data(parser)
    parser.add_argument(
        "--learner",
        default="ridge",
        metavar="NAME",
        help="ridge (the default), knn, or a scikit-learn regressor such as RandomForestRegressor",
    )
    parser.add_argument(
        "--option",
        type=_option,
        action="append",
        default=[],
        metavar="KEY=VALUE",
        help="one of the learner's parameters, such as n_neighbors=3",
    )
    parser.add_argument("--seed", type=at_least(0), default=0, metavar="N")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def run(args: Namespace) -> None:
    """Fit, and print each target's error beside that of always answering the mean."""
    from sctrnn_ros.cli.tables import print_table
    from sctrnn_ros.tapping.fit import fit, make_learner

    tapping = chosen_tapping(args)
    learner = make_learner(args.learner, options=dict(args.option), seed=args.seed)
    result = fit(tapping, read_tapped_data(args, tapping), learner)
    errors = list(zip(tapping.targets, result.rmse, result.baseline_rmse, strict=True))
    if args.json:
        targets = [
            {**tap._asdict(), "rmse": rmse, "baseline_rmse": base} for tap, rmse, base in errors
        ]
        rows = {"training_rows": result.training_rows, "held_out_rows": result.held_out_rows}
        print(json.dumps({"learner": args.learner, **rows, "targets": targets}))
        return
    print(f"Trained on {result.training_rows} rows and held out {result.held_out_rows}.")
    print_table(
        ["target", "held-out RMSE", "RMSE of the mean"],
        [[str(tap), f"{rmse:.4g}", f"{base:.4g}"] for tap, rmse, base in errors],
    )


def _option(text: str) -> tuple[str, object]:
    key, equals, value = text.partition("=")
    if not equals:
        raise ArgumentTypeError(f"{text!r} is not of the form KEY=VALUE")
    try:
        return key, literal_eval(value)
    except (SyntaxError, ValueError):
        return key, value
