"""`sctrnn record`: host the nodes of a teaching session in one process."""

import argparse
import os
import shlex

from sctrnn_ros.errors import SctrnnError

OPTIONS_OF = {
    "a NAO": ("nao_ip", "nao_port"),
    "a person": ("metronome",),
    "the scripted teacher": ("demonstrations", "reaches", "seed"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the verb's arguments."""
    add = parser.add_argument
    add("--robot", default="sim", metavar="sim|nao|ROBOT.yaml", help="default: sim")
    add("--scene", metavar="YAML", help="the simulated NAO's bench and places")
    add("--skill", metavar="NAME", help="a name for the motion, which is noted in the bags")
    add("--out", default="demonstrations", metavar="DIR", help="default: %(default)s")
    add("--camera", choices=("front", "bottom"), default="bottom", help="default: bottom")
    add("--picture", metavar="FILE.jpg", help="keep this file showing what the detector sees")
    add("--viewer", action="store_true", help="teach the simulated robot yourself, in a window")
    add("--metronome", type=float, metavar="SECONDS", help="have the robot speak a beat")
    add = parser.add_argument_group("a NAO, whose driver is already running").add_argument
    add("--nao-ip", metavar="ADDRESS", help="lets the session set stiffness itself")
    add("--nao-port", type=int, metavar="PORT", help="default: 9559")
    add = parser.add_argument_group("the scripted teacher, in simulation").add_argument
    add("--demonstrations", type=int, metavar="N", help="at each place; default: 2")
    add("--reaches", type=int, metavar="N", help="in each demonstration; default: 15")
    add("--seed", type=int, metavar="N", help="default: the number of bags already in DIR")


def run(args: argparse.Namespace) -> None:
    """Record until the scripted teacher has finished or the user quits."""
    from sctrnn_ros.launching.arguments import from_options
    from sctrnn_ros.launching.hosting import host_nodes
    from sctrnn_ros.launching.plans import Record
    from sctrnn_ros.nodes.host import Host
    from sctrnn_ros.robot.description import read_robot

    robot = read_robot(args.robot)
    if args.viewer and not robot.simulator:
        raise SctrnnError("--viewer shows the simulator. Leave it out, or use --robot sim.")
    teacher = "person" if args.viewer else "auto"
    scripted = Record(robot=args.robot, teacher=teacher).scripted
    _check_options(args, nao=robot.driver == "naoqi" and not robot.simulator, scripted=scripted)
    launch = from_options(Record, vars(args), teacher=teacher, start_driver=False)
    reaching = scripted and launch.outline.tracked
    simulator = {"viewer": args.viewer} | ({"image_width": 160} if reaching else {})
    os.environ.setdefault("RCUTILS_CONSOLE_OUTPUT_FORMAT", "{name}: {message}")
    with Host(private=launch.simulated, lockstep=scripted, own_process=args.own_process) as host:
        recorder = host_nodes(host, launch, **{robot.simulator or "": simulator})["recorder"]
        host.spin()
        host.close_nodes()
        print(f"Demonstrations added to {args.out}: {len(recorder.kept)}", flush=True)
        if recorder.kept:
            model = shlex.quote(f"{args.skill or ('reach' if reaching else 'motion')}.safetensors")
            print(f"Next: sctrnn train {shlex.quote(args.out)} -o {model}", flush=True)


def _check_options(args: argparse.Namespace, *, nao: bool, scripted: bool) -> None:
    """Refuse an option that would do nothing: it shows that the user expects another session."""
    for user, applies, cure in (
        ("a NAO", nao, "Add --robot nao"),
        ("a person", not scripted, "Add --viewer or --robot nao"),
        ("the scripted teacher", scripted, "Leave it out"),
    ):
        for name in OPTIONS_OF[user]:
            if vars(args)[name] is not None and not applies:
                raise SctrnnError(f"--{name.replace('_', '-')} is for {user}. {cure}.")
