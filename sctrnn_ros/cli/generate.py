"""`sctrnn generate`: let a model, or a recorded demonstration, move the arm."""

import os
from argparse import ArgumentParser, Namespace

from sctrnn_ros.errors import SctrnnError


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the verb's arguments."""
    add = parser.add_argument
    add("model", nargs="?", default="", metavar="MODEL", help="in simulation, the shipped one")
    add("--robot", choices=("sim", "nao"), help="what to move (default: sim)")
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
    add("--seed", type=int, default=0, help="seeds the network's noise")


def run(args: Namespace) -> None:
    """Host the nodes until the user ends them."""
    from sctrnn_ros.nodes.console import ConsoleNode
    from sctrnn_ros.nodes.controller import ControllerNode
    from sctrnn_ros.nodes.host import Host
    from sctrnn_ros.nodes.tracker import TrackerNode

    simulated = args.robot == "sim" or not (args.robot or args.dry_run)
    if args.nao_ip and args.robot != "nao":
        raise SctrnnError("--nao-ip is for a physical robot. Add --robot nao.")
    if args.viewer and not simulated:
        raise SctrnnError("--viewer shows the simulator. Leave it out, or use --robot sim.")
    os.environ.setdefault("RCUTILS_CONSOLE_OUTPUT_FORMAT", "{name}: {message}")
    with Host(private=simulated) as host:
        controller = host.add(
            ControllerNode,
            model=args.model,
            playback=args.playback,
            robot=args.robot or "sim",
            camera=args.camera,
            dry_run=args.dry_run,
            compliant=args.compliant,
            allow_other_setup=args.allow_other_setup,
            seed=args.seed,
        )
        if controller.loop.watchdog.needs_sphere:
            host.add(TrackerNode, camera=args.camera, autostart=simulated and not args.dry_run)
        bridge = None
        if simulated:
            from sctrnn_ros.nodes.bridge import BridgeNode

            bridge = host.add(BridgeNode, viewer=args.viewer)
        elif not args.dry_run:
            from sctrnn_ros.nodes.stiffness import StiffnessNode

            host.add(StiffnessNode, nao_ip=args.nao_ip, nao_port=args.nao_port)
        host.add(lambda **options: ConsoleNode(controller, bridge, **options))
        try:
            host.spin()
        finally:
            host.remove(controller)  # The hold goes out before anything else is closed.
