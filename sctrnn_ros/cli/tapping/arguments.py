"""How the `tapping` actions are told of a tapping and of data."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Sequence
from pathlib import Path

from sctrnn_ros.cli.arguments import add_topic, at_least, names
from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.errors import SctrnnError, UnknownNameError
from sctrnn_ros.tapping.presets import DEFAULT_STEPS, catalogue, preset
from sctrnn_ros.tapping.tapping import Tapping, read_tapping

YAML_SUFFIXES = (".yaml", ".yml")


def add_tapping(parser: ArgumentParser) -> None:
    """Declare TAPPING, and the options of a preset."""
    parser.add_argument("tapping", metavar="TAPPING", help="a YAML file, a model file or a preset")
    add_preset_options(parser)


def add_preset_options(parser: ArgumentParser) -> None:
    """Declare --group and --steps."""
    parser.add_argument(
        "--group",
        type=_group,
        action="append",
        default=[],
        metavar="NAME=A,B",
        help="the channels of one of a preset's groups (default: the channel called NAME)",
    )
    parser.add_argument(
        "--steps",
        type=at_least(1),
        default=DEFAULT_STEPS,
        metavar="K",
        help="how far the multi-step preset reaches each way (default: %(default)s)",
    )


def add_data(parser: ArgumentParser) -> None:
    """Declare DATA, --rate and --topic."""
    parser.add_argument("data", type=Path, nargs="+", metavar="DATA", help="bags or CSV files")
    parser.add_argument("--rate", type=float, metavar="HZ", help="default: the data's own")
    add_topic(parser)


def chosen_preset(name: str, args: Namespace) -> Tapping:
    """Return a preset, filled in by --group and --steps."""
    if len(dict(args.group)) < len(args.group):
        raise SctrnnError("a group is given twice. List its channels in one --group NAME=A,B.")
    return preset(name, dict(args.group), steps=args.steps)


def is_model(path: Path) -> bool:
    """Tell a model file from a tapping file by its name."""
    return path.suffix.lower() not in YAML_SUFFIXES


def chosen_tapping(args: Namespace) -> Tapping:
    """Return the tapping that TAPPING names."""
    path = Path(args.tapping)
    if args.tapping in catalogue():
        return chosen_preset(args.tapping, args)
    if not path.suffix and not path.exists():
        raise UnknownNameError("file or preset", args.tapping, catalogue())
    if args.group:
        raise SctrnnError(f"--group fills in a preset. {path} has its own groups; leave it out.")
    if is_model(path):
        from sctrnn_ros.network.model import Model

        return Model.load(path).tapping
    return read_tapping(path)


def read_data(args: Namespace, channels: Sequence[str] | None) -> list[Demonstration]:
    """Read DATA, commands included."""
    from sctrnn_ros.cli.tables import print_notes
    from sctrnn_ros.data.reader import read_demonstrations

    demonstrations = read_demonstrations(
        args.data, channels=channels, rate=args.rate, topics=args.topic, commands=not channels
    )
    print_notes(demonstrations)
    return demonstrations


def read_tapped_data(args: Namespace, tapping: Tapping) -> list[Demonstration]:
    """Read the channels of DATA that the tapping needs."""
    try:
        return read_data(args, tapping.channels)
    except UnknownNameError as error:
        groups = catalogue()[args.tapping].groups if args.tapping in catalogue() else ()
        cure = " ".join(f"--group {name}=A,B" for name in groups if name not in tapping.groups)
        if not cure:
            raise
        raise SctrnnError(f"{error} Name the preset's channels with {cure}.") from error


def _group(text: str) -> tuple[str, list[str]]:
    name, _, channels = text.partition("=")
    if not all(names(channels)):
        raise ArgumentTypeError(f"{text!r} is not of the form NAME=A,B")
    return name.strip(), names(channels)
