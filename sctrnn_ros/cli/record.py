"""`sctrnn record`: host the nodes of a teaching session in one process."""

from __future__ import annotations

import argparse
import os
import shlex
from pathlib import Path
from typing import TYPE_CHECKING

from sctrnn_ros.errors import SctrnnError

if TYPE_CHECKING:
    from sctrnn_ros.nodes.host import Host

OPTIONS_OF = {
    "a NAO": ("nao_ip", "nao_port"),
    "a person": ("metronome",),
    "the scripted teacher": ("demonstrations", "reaches", "seed"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Declare the verb's arguments."""
    add = parser.add_argument
    add("--robot", choices=("sim", "nao"), default="sim", help="default: sim")
    add("--out", type=Path, default="demonstrations", metavar="DIR", help="default: %(default)s")
    add("--camera", choices=("front", "bottom"), default="bottom", help="default: bottom")
    add("--viewer", action="store_true", help="teach the simulated robot yourself, in a window")
    add("--metronome", type=float, metavar="SECONDS", help="have the robot speak a beat")
    add = parser.add_argument_group("a NAO, whose driver is already running").add_argument
    add("--nao-ip", metavar="ADDRESS", help="lets the session set stiffness itself")
    add("--nao-port", type=int, metavar="PORT", help="default: 9559")
    add = parser.add_argument_group("the scripted teacher, in simulation").add_argument
    add("--demonstrations", type=int, metavar="N", help="at each of three positions; default: 2")
    add("--reaches", type=int, metavar="N", help="in each demonstration; default: 15")
    add("--seed", type=int, metavar="N", help="default: the number of bags already in DIR")


def run(args: argparse.Namespace) -> None:
    """Record until the scripted teacher has finished or the user quits."""
    from sctrnn_ros.nodes.host import Host
    from sctrnn_ros.nodes.recorder import RecorderNode
    from sctrnn_ros.nodes.tracker import TrackerNode

    simulated = args.robot == "sim"
    scripted = simulated and not args.viewer
    _check_options(args, simulated=simulated, scripted=scripted)
    os.environ.setdefault("RCUTILS_CONSOLE_OUTPUT_FORMAT", "{name}: {message}")
    with Host(private=simulated, lockstep=scripted) as host:
        recorder = host.add(RecorderNode, out=args.out, robot=args.robot, camera=args.camera)
        (_add_simulator if simulated else _add_stiffness)(host, args)
        host.add(TrackerNode, camera=args.camera, autostart=simulated)
        (_add_teacher if scripted else _add_session)(host, args)
        host.spin()
    print(f"Demonstrations added to {args.out}: {len(recorder.kept)}")
    if recorder.kept:
        print(f"Next: sctrnn train {shlex.quote(str(args.out))} -o reach.safetensors")


def _check_options(args: argparse.Namespace, *, simulated: bool, scripted: bool) -> None:
    """Refuse an option that would do nothing: it shows that the user expects another session."""
    if args.viewer and not simulated:
        raise SctrnnError("--viewer shows the simulator. Leave it out, or use --robot sim.")
    for user, applies, cure in (
        ("a NAO", not simulated, "Add --robot nao"),
        ("a person", not scripted, "Add --viewer or --robot nao"),
        ("the scripted teacher", scripted, "Leave it out"),
    ):
        for name in _given(args, user):
            if not applies:
                raise SctrnnError(f"--{name.replace('_', '-')} is for {user}. {cure}.")


def _given(args: argparse.Namespace, user: str) -> dict[str, object]:
    return {name: value for name in OPTIONS_OF[user] if (value := vars(args)[name]) is not None}


def _add_simulator(host: Host, args: argparse.Namespace) -> None:
    from sctrnn_ros.nodes.bridge import BridgeNode

    host.add(BridgeNode, **({"viewer": True} if args.viewer else {"image_width": 160}))


def _add_stiffness(host: Host, args: argparse.Namespace) -> None:
    from sctrnn_ros.nodes.stiffness import StiffnessNode

    host.add(StiffnessNode, **_given(args, "a NAO"))


def _add_teacher(host: Host, args: argparse.Namespace) -> None:
    from sctrnn_ros.nodes.teacher import TeacherNode

    # A later session must not repeat the first one's demonstrations exactly.
    fresh = {"seed": len(list(args.out.glob("demo_*")))}
    host.add(TeacherNode, **fresh | _given(args, "the scripted teacher"))


def _add_session(host: Host, args: argparse.Namespace) -> None:
    from sctrnn_ros.nodes.session import SessionNode

    host.add(SessionNode, **_given(args, "a person"))
