"""`sctrnn markers`: write a sheet of markers and a calibration board, to print."""

from argparse import ArgumentParser, Namespace

from sctrnn_ros.cli.arguments import add_output
from sctrnn_ros.errors import SctrnnError, UnknownNameError
from sctrnn_ros.outputs import FileKind

SHEET = FileKind("a sheet of markers", rb"(?s)%PDF.*sctrnn markers")


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the verb's arguments."""
    add = parser.add_argument
    add_output(parser, SHEET, default="markers.pdf", metavar="PDF", help="default: markers.pdf")
    add("--robot", metavar="ROBOT.yaml", help="print the markers that it names, at their sizes")
    add("--family", help="without --robot: 4x4 (the default), tag36h11, ...")
    add("--size", type=float, metavar="MM", help="without --robot: the black square; default: 40")
    add("--square", type=float, default=26.0, metavar="MM", help="the board's; default: 26")
    add("--paper", choices=("a4", "a3", "letter"), default="a4", help="default: a4")


def run(args: Namespace) -> None:
    """Write the PDF."""
    from sctrnn_ros.files import write_atomically
    from sctrnn_ros.robot.description import read_robot
    from sctrnn_ros.robot.sensor import FAMILIES, Sensor
    from sctrnn_ros.vision.board import Board
    from sctrnn_ros.vision.sheet import make_sheet

    if args.out.suffix.lower() != ".pdf":
        raise SctrnnError(f"{args.out} would be a PDF. End its name in .pdf.")
    family, size = args.family or "4x4", 40.0 if args.size is None else args.size
    if not (5 <= size <= 500 and 5 <= args.square <= 200):
        raise SctrnnError("--size and --square are in millimetres. Give 5 or more, and what fits.")
    if family not in FAMILIES:
        raise UnknownNameError("family", family, FAMILIES)
    if args.robot:
        if args.family or args.size:
            raise SctrnnError("the robot file gives each marker's family and size. Set them there.")
        sensed = read_robot(args.robot).sensed
        markers = {name: each for name, each in sensed.items() if each.marker is not None}
    else:
        markers = {
            f"Object{number}": Sensor(marker=number, family=family, size=size / 1000)
            for number in range(9)
        }
    write_atomically(args.out, make_sheet(markers, Board(args.square / 1000), paper=args.paper))
    print(f"Wrote {args.out}: {len(markers)} marker(s) and the board. Print it at 100 %.")
