"""`sctrnn tapping list`: show the paper's catalogue, or write one of its tappings as YAML."""

from argparse import ArgumentParser, Namespace
from collections.abc import Mapping, Sequence

from sctrnn_ros.cli.arguments import add_output
from sctrnn_ros.cli.tapping.arguments import add_preset_options, chosen_preset
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.outputs import TAPPING
from sctrnn_ros.tapping.presets import catalogue


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the action's arguments."""
    parser.add_argument("preset", nargs="?", metavar="PRESET", help="print this one as YAML")
    add_preset_options(parser)
    add_output(parser, TAPPING, metavar="TAPPING.yaml", help="write it here")


def run(args: Namespace) -> None:
    """Print the catalogue or the chosen preset."""
    from sctrnn_ros.tapping.tapping_file import as_yaml, write_description

    if args.preset and args.out:
        write_description(args.out, chosen_preset(args.preset, args).to_dict())
        print(f"Wrote {args.out}.")
    elif args.preset:
        print(as_yaml(chosen_preset(args.preset, args).to_dict()), end="")
    elif args.out or args.group:
        raise SctrnnError("--group and -o need a preset, as in 'sctrnn tapping list forward'.")
    else:
        for name, preset in catalogue(steps=args.steps).items():
            print(f"{name:16}{preset.summary}")
            print(f"{'':16}{_taps(preset.inputs)} -> {_taps(preset.targets)}")


def _taps(offsets: Mapping[str, Sequence[int]]) -> str:
    return " ".join(f"{group}{list(each)}" for group, each in offsets.items())
