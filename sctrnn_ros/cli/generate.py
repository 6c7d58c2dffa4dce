"""`sctrnn generate`: let a model, or a recorded demonstration, move the arm."""

import os
from argparse import ArgumentParser, Namespace
from functools import partial

from sctrnn_ros.errors import SctrnnError

EXIT_STATUS = {None: 0, "succeeded": 0, "unchecked": 3, "failed": 4}


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the verb's arguments."""
    add = parser.add_argument
    add("model", nargs="?", default="", metavar="MODEL", help="in simulation, the shipped one")
    add("--robot", metavar="sim|nao|ROBOT.yaml", help="what to move (default: sim)")
    add("--scene", default="", metavar="YAML", help="the simulated NAO's bench and places")
    add("--skill", metavar="A[,B...]", help="which of the model's skills to run, in this order")
    add("--take-over", action="store_true", help="let a person begin a motion, and finish it")
    add("--correct", default="", metavar="DIR", help="correct it by hand, and keep that in DIR")
    add("--noise", type=float, default=1.0, metavar="X", help="scales the variation; 0 is none")
    add("--speed", type=float, default=1.0, metavar="X", help="from 0.1 to 1 of the taught speed")
    add(
        "--dry-run",
        action="store_true",
        help="command nothing; without --robot sim, follow a running driver or 'ros2 bag play'",
    )
    add("--playback", default="", metavar="DATA", help="play one demonstration back instead")
    add("--nao-ip", default="", metavar="ADDRESS", help="the NAO's address, for stiffness")
    add("--nao-port", type=int, default=9559, metavar="PORT", help="default: 9559")
    add("--viewer", action="store_true", help="watch the simulated robot in a window")
    add("--camera", choices=("front", "bottom"), default="bottom", help="default: bottom")
    add("--compliant", action="store_true", help="be firm where precise, and soft elsewhere")
    add("--allow-other-setup", action="store_true", help="accept another robot's or camera's model")
    add("--sequence", type=int, metavar="K", help="begin as demonstration K did, counting from 0")
    add("--tries", type=int, default=3, metavar="N", help="before a motion has failed (default: 3)")
    add("--picture", metavar="FILE.jpg", help="keep this file showing what the detector sees")
    add("--seed", type=int, default=0, help="seeds the network's noise")


def run(args: Namespace) -> int:
    """Host the nodes until the motion is done or the user ends them, and tell how it went."""
    from sctrnn_ros.launching.arguments import from_options
    from sctrnn_ros.launching.hosting import host_nodes
    from sctrnn_ros.launching.plans import Generate
    from sctrnn_ros.nodes.console import ConsoleNode
    from sctrnn_ros.nodes.host import Host
    from sctrnn_ros.robot.description import read_robot

    robot = read_robot(args.robot or "sim")
    simulated = bool(robot.simulator and (args.robot or not args.dry_run))
    if args.nao_ip and (robot.simulator or robot.driver != "naoqi"):
        raise SctrnnError("--nao-ip is for a physical NAO. Add --robot nao.")
    if args.viewer and not simulated:
        raise SctrnnError("--viewer shows the simulator. Leave it out, or use --robot sim.")
    launch = from_options(Generate, vars(args), start_driver=False)
    simulator = {robot.simulator or "": {"viewer": args.viewer} if simulated else None}
    os.environ.setdefault("RCUTILS_CONSOLE_OUTPUT_FORMAT", "{name}: {message}")
    with Host(private=simulated, own_process=args.own_process) as host:
        nodes = host_nodes(host, launch, **simulator)
        controller = nodes["controller"]
        if "tracker" in nodes and not controller.needs_tracker:
            host.remove(nodes["tracker"])
        host.add(partial(ConsoleNode, controller, nodes.get(robot.simulator or "")))
        try:
            host.spin()
        finally:
            host.remove(controller)  # The hold goes out before anything else is closed.
        host.status = EXIT_STATUS[controller.loop.outcome]
    return host.status
