"""Choose a verb, run it, and turn a user's mistake into one line on standard error.

A verb is a module with `add_arguments(parser)` and `run(args)`. Only the chosen one is imported.
"""

import argparse
import atexit
import gc
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import NoReturn

from sctrnn_ros.cli.arguments import check_outputs
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.resources import version

VERBS = {
    "demo": "teach, train and reach in the embedded simulator",
    "record": "record demonstrations while the arm is guided",
    "markers": "write a sheet of markers and a calibration board, to print",
    "calibrate": "find a camera's lens and place, while you guide the arm",
    "generate": "let a trained model move the arm",
    "inspect": "show the duration, rate, gaps and ranges of demonstrations, or a model's skills",
    "export": "write demonstrations as CSV or as a LeRobot data set",
    "train": "learn a model from demonstrations",
    "predict": "predict each step of a demonstration from the steps before it",
    "sample": "run a model in closed loop, with no robot",
    "evaluate": "measure a model on demonstrations",
    "analyse": "show a network's attractors, Lyapunov exponents and initial states",
    "sweep": "train and evaluate a grid of settings and seeds",
    "recognise": "tell which of a model's skills a demonstration is",
    "tapping": "list, draw, apply, discover and fit tappings",
}

ROS_PACKAGES = {
    "rclpy",
    "rcl_interfaces",
    "naoqi_bridge_msgs",
    "diagnostic_msgs",
    "geometry_msgs",
    "sensor_msgs",
    "std_msgs",
    "std_srvs",
    "tf2_msgs",
    "trajectory_msgs",
    "visualization_msgs",
}
CURES = {
    "cv2": "Cameras and markers need it: run pip install '.[vision]' in the checkout.",
    "h5py": "HDF5 files need it: run pip install '.[hdf5]' in the checkout.",
    "pyarrow": "LeRobot data sets need it: run pip install '.[lerobot]' in the checkout.",
    **dict.fromkeys(
        ("dask", "distributed"), "Sweeps need it: run pip install '.[sweep]' in the checkout."
    ),
    **dict.fromkeys(
        ROS_PACKAGES,
        "Source ROS 2 or run pip install '.[ros]' in the checkout, "
        "then run python -m sctrnn_ros.build_messages.",
    ),
}
"""What to do about each library that may be missing."""


class Parser(argparse.ArgumentParser):
    """An argument parser whose complaints are one line."""

    def error(self, message: str) -> NoReturn:
        """Exit with the complaint and where to find help."""
        self.exit(2, f"{self.prog}: {message}. See '{self.prog} --help'.\n")


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line and return its exit status."""
    words = list(sys.argv[1:] if argv is None else argv)
    parser = Parser(prog="sctrnn", description="Teach a robot by hand with a stochastic CTRNN.")
    parser.add_argument("--version", action="version", version=f"sctrnn {version()}")
    verbs = parser.add_subparsers(dest="verb", metavar="VERB", required=True)
    for name, summary in VERBS.items():
        verb_parser = verbs.add_parser(name, help=summary, description=summary)
        if words[:1] == [name]:
            verb = import_module(f"sctrnn_ros.cli.{name}")
            verb.add_arguments(verb_parser)
    args = parser.parse_args(words)
    args.own_process = argv is None
    if args.own_process:  # Searching the libraries for garbage would take a fifth of a verb's time.
        gc.set_threshold(20_000)
        atexit.register(gc.freeze)
    try:
        check_outputs(args)
        return verb.run(args) or 0
    except SctrnnError as error:
        message = str(error)
    except OSError as error:
        message = f"{error.filename}: {error.strerror}." if error.filename else str(error)
    except ModuleNotFoundError as error:
        if error.name not in CURES:
            raise
        message = f"{error.name} is missing. {CURES[error.name]}"
    except KeyboardInterrupt:
        return 130
    print(f"sctrnn {args.verb}: {' '.join(message.splitlines())}", file=sys.stderr)
    return 1
