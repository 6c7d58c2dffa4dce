"""`sctrnn tapping`: choose an action. Each is a module of this package, written like a verb."""

from argparse import ArgumentParser, Namespace
from importlib import import_module

ACTIONS = {
    "list": "list the paper's tappings, or write one as YAML",
    "draw": "draw a tapping, or the effective tapping of a trained network",
    "apply": "export the supervised set that a tapping makes of data",
    "fit": "train a memoryless learner on that set, and report its held-out error",
    "discover": "find which channels and lags carry information about a target",
    "babble": "let the simulated NAO babble, then bring its hand to points in the image",
    "delay": "record the simulated NAO, and measure its delay from command to motion",
}


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the actions and their arguments."""
    actions = parser.add_subparsers(dest="action", metavar="ACTION", required=True)
    for name, summary in ACTIONS.items():
        action = import_module(f"{__name__}.{name}")
        action_parser = actions.add_parser(name, help=summary, description=summary)
        action.add_arguments(action_parser)
        action_parser.set_defaults(run_action=action.run)


def run(args: Namespace) -> None:
    """Run the chosen action."""
    args.run_action(args)
