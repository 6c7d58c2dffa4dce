"""`sctrnn sweep`: train and evaluate a grid of settings and seeds."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sctrnn_ros.cli.arguments import add_output, add_topic, at_least
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.outputs import PICTURE, SWEEP, check_output

SHOWN = 10


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the verb's arguments."""
    add = parser.add_argument
    add("data", type=Path, nargs="+", metavar="DATA", help="bags, CSV files or folders of them")
    add("--grid", type=Path, required=True, metavar="YAML", help="a config, with lists to try")
    add_output(parser, SWEEP, required=True, metavar="RESULTS.csv", help="its runs are not redone")
    add("--skill", metavar="NAME", help="needed if the data holds several")
    place = parser.add_mutually_exclusive_group().add_argument
    place("--scheduler", metavar="ADDRESS", help="a Dask scheduler (default: run on this machine)")
    place("--workers", type=at_least(1), metavar="N", help="on this machine (default: one a core)")
    add_topic(parser)


def run(args: Namespace) -> None:
    """Do the missing runs, draw the plot beside the table, and print the best settings."""
    from sctrnn_ros.cli.tables import print_notes, print_table
    from sctrnn_ros.report.sweep_plot import draw_sweep
    from sctrnn_ros.tapping.diagram import save_figure
    from sctrnn_ros.training.sweep.grid import read_grid
    from sctrnn_ros.training.sweep.summary import COMPARED, rank, varied
    from sctrnn_ros.training.sweep.sweep import read_for, sweep

    plot = args.out.with_name(f"{args.out.name.removesuffix('.csv')}.png")
    check_output(plot, PICTURE)
    grid = read_grid(args.grid)
    demonstrations = read_for(grid, args.data, topics=args.topic, skill=args.skill)
    print_notes(demonstrations)
    rows, new = sweep(
        demonstrations, grid, args.out, scheduler=args.scheduler, workers=args.workers
    )
    errors = [row["error"] for row in rows if "error" in row]
    if len(errors) == len(rows):
        raise SctrnnError(f"every run in {args.out} failed. The first says: {errors[0]}")
    save_figure(draw_sweep(grid, rows), plot)
    print_table(
        [*varied(grid), "passed", *COMPARED],
        (
            [*each.values, f"{each.passed} of {each.runs}", *(f"{x:.3g}" for x in each.medians)]
            for each in rank(grid, rows)[:SHOWN]
        ),
    )
    if errors:
        print(f"{len(errors)} run(s) failed. The first says: {errors[0]}")
    print(f"Did {new} of {len(rows)} run(s). The results are in {args.out} and {plot}.")
