"""`sctrnn tapping draw`: the paper's diagram, as text or as a picture."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from sctrnn_ros.cli.arguments import add_output, add_topic, at_least
from sctrnn_ros.cli.tapping.arguments import add_tapping, chosen_tapping, is_model, read_data
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.outputs import PICTURE
from sctrnn_ros.tapping.grid import as_text


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the action's arguments."""
    add_tapping(parser)
    add_output(parser, PICTURE, metavar="OUT.svg", help="also .png or .pdf")
    effective = parser.add_argument_group("the effective tapping of a model")
    effective.add_argument(
        "--effective",
        dest="data",
        type=Path,
        nargs="+",
        metavar="DATA",
        help="measure along this data how much each past input moves each prediction",
    )
    effective.add_argument(
        "--memory",
        type=at_least(0),
        default=5,
        metavar="N",
        help="steps to look back beyond the declared inputs (default: %(default)s)",
    )
    add_topic(parser)


def run(args: Namespace) -> None:
    """Print the diagram, and write the picture if one is asked for."""
    if args.data:
        _draw_effective(args)
        return
    tapping = chosen_tapping(args)
    if args.out:
        from sctrnn_ros.tapping.diagram import draw_tapping, save_figure

        save_figure(draw_tapping(tapping), args.out)
    print(as_text(tapping))


def _draw_effective(args: Namespace) -> None:
    from sctrnn_ros.cli.tables import print_table
    from sctrnn_ros.evaluation.effective_tapping import effective_tapping
    from sctrnn_ros.network.model import Model
    from sctrnn_ros.report.influence import draw_influence
    from sctrnn_ros.tapping.diagram import save_figure
    from sctrnn_ros.tapping.tapping import Tap, offsets_of

    if not is_model(Path(args.tapping)):
        raise SctrnnError("--effective measures a trained network. Give a model file as TAPPING.")
    model = Model.load(args.tapping)
    args.rate = model.rate
    effective = effective_tapping(model, read_data(args, model.channels), memory=args.memory)
    if args.out:
        save_figure(draw_influence(effective), args.out)
    inputs = effective.tapping.inputs
    offsets = sorted({tap.offset for tap in inputs})
    for target, influence in zip(effective.tapping.targets, effective.influence.T, strict=True):
        cells = {tap: f"{slope:.3f}" for tap, slope in zip(inputs, influence, strict=True)}
        rows = [
            [name, *(cells.get(Tap(name, at), "") for at in offsets)] for name in offsets_of(inputs)
        ]
        print_table([f"slope of {target} by", *map(str, offsets)], rows)
