"""`sctrnn tapping discover`: find the channels and lags that carry information about a target."""

import json
import sys
from argparse import ArgumentParser, Namespace

import numpy as np

from sctrnn_ros.cli.arguments import add_output, at_least, names
from sctrnn_ros.cli.tapping.arguments import add_data, read_data
from sctrnn_ros.outputs import PICTURE, TAPPING


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the action's arguments."""
    add_data(parser)
    add = parser.add_argument
    add("--target", required=True, metavar="NAME", help="the channel to explain")
    add("--max-lag", type=at_least(1), required=True, metavar="N", help="the oldest step to scan")
    add("--min-lag", type=at_least(0), default=1, metavar="N", help="0 also scans the present")
    add("--joints", type=names, metavar="A,B", help="the channels to scan (default: all)")
    add("--seed", type=at_least(0), default=0, metavar="N", help="seeds the shuffles")
    add("--json", action="store_true", help="print the taps as JSON")
    add_output(
        parser, PICTURE, "--plot", metavar="SCAN.svg", help="draw the scan; also .png or .pdf"
    )
    add_output(parser, TAPPING, metavar="TAPPING.yaml", help="write the tapping that was found")


def run(args: Namespace) -> None:
    """Scan, print the significant taps best first, and write the files asked for."""
    from sctrnn_ros.cli.tables import print_table
    from sctrnn_ros.tapping.delay import delay_of
    from sctrnn_ros.tapping.diagram import check_picture_path, save_figure
    from sctrnn_ros.tapping.discovery import discover
    from sctrnn_ros.tapping.scan_plot import draw_scan, scan_as_text
    from sctrnn_ros.tapping.tapping_file import write_description

    if args.plot:
        check_picture_path(args.plot)
    channels = args.joints and list(dict.fromkeys([*args.joints, args.target]))
    data = read_data(args, channels)
    rng = np.random.default_rng(args.seed)
    found = discover(data, target=args.target, max_lag=args.max_lag, min_lag=args.min_lag, rng=rng)

    if args.json:
        taps = [{**tap._asdict(), "score": nats} for tap, nats in found.taps.items()]
        print(json.dumps({"taps": taps}))
    elif found.taps:
        print(scan_as_text(found), end="\n\n")
        rows = [[tap.channel, str(tap.offset), f"{nats:.3f}"] for tap, nats in found.taps.items()]
        print_table(["channel", "offset", "nats"], rows)
        if delay := delay_of(found, rate=data[0].rate):
            print(delay)
    else:
        print(f"No tap tells more about {args.target} than shuffled data does.")
    if not found.complete:
        print("The search stopped at its limit, so there may be more taps.", file=sys.stderr)
    if args.plot:
        save_figure(draw_scan(found), args.plot)
    if args.out and found.taps:
        write_description(args.out, found.tapping().to_dict())
    elif args.out:
        print(f"{args.out} was not written, as there are no taps.", file=sys.stderr)
