"""`sctrnn calibrate`: find a camera's lens and place, while the user guides the arm."""

import os
import shlex
from argparse import ArgumentParser, Namespace

from sctrnn_ros.errors import SctrnnError


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the verb's arguments."""
    add = parser.add_argument
    add("--robot", required=True, metavar="ROBOT.yaml", help="the result goes beside this file")
    add("--square", type=float, metavar="MM", help="the side of the board's squares; default: 26")
    add("--poses", type=int, metavar="N", help="how many are needed at least; default: 15")
    add("--tolerance", type=float, metavar="MM", help="the largest error to accept; default: 5")
    add("--hand", metavar="LINK", help="what holds the board or the camera; default: the hand")
    add("--picture", metavar="FILE.jpg", help="keep this file showing what the camera sees")


def run(args: Namespace) -> None:
    """Take poses until the calibration is good, or the user gives up."""
    from sctrnn_ros.launching.arguments import from_options
    from sctrnn_ros.launching.hosting import host_nodes
    from sctrnn_ros.launching.plans import Calibrate
    from sctrnn_ros.nodes.host import Host
    from sctrnn_ros.robot.description import shipped_robots

    if shipped := shipped_robots().get(args.robot):
        raise SctrnnError(
            f"a calibration is kept beside its robot file. Copy {shipped} to a folder of your own, "
            "and give that copy."
        )
    launch = from_options(Calibrate, vars(args))
    os.environ.setdefault("RCUTILS_CONSOLE_OUTPUT_FORMAT", "{message}")
    with Host(
        private=launch.simulated, lockstep=launch.simulated, own_process=args.own_process
    ) as host:
        calibrator = host_nodes(host, launch)["calibrator"]
        print(
            "Fix the board to the gripper or, if the arm carries the camera, to the table. Guide "
            "the arm so that the camera sees the board, and rest for a second in each pose.",
            flush=True,
        )
        host.spin()
        if not calibrator.calibration:
            needs = "; ".join(calibrator.survey.needs())
            raise SctrnnError(f"nothing was written. It still needed {needs}.")
        print(f"Next: sctrnn record --robot {shlex.quote(args.robot)}", flush=True)
