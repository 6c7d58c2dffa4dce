"""`sctrnn demo`: teach, train and perform a task in the embedded simulator."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from pkgutil import resolve_name
from tempfile import TemporaryDirectory

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.experiments.folder import REPORT, prepare, publish

TASKS = {
    "reach": ("reach.demo:ReachDemo", "out/demo", "a NAO reaches for a sphere, as in the paper"),
    "volume": ("volume.demo:VolumeDemo", "out/volume", "the same, anywhere in a box"),
    "pick": ("pick.demo:PickDemo", "out/pick", "an arm puts a cube on a pad, anywhere in reach"),
    "camera": ("camera.demo:CameraDemo", "out/camera", "the same, from a webcam's pixels alone"),
    "correct": ("correct.demo:CorrectDemo", "out/correct", "a pick is corrected to clear a wall"),
    "skills": ("skills.demo:SkillsDemo", "out/skills", "a NAO finishes what a teacher begins"),
}
"""A subclass of `Demo` under experiments/, a default folder and a summary."""
MAX_SEED = 2**31 - 1


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the verb's arguments."""
    add = parser.add_argument
    summaries = "; ".join(f"{name}: {summary}" for name, (*_, summary) in TASKS.items())
    add("--task", choices=TASKS, default="reach", help=f"{summaries} (default: reach)")
    add("--out", type=Path, metavar="DIR", help="default: out/demo for the reach, else out/TASK")
    add("--seed", type=int, default=0, metavar="N", help="seeds teacher, training and robot")


def run(args: Namespace) -> None:
    """Do the experiment. The last run's files stay until this one has finished."""
    if not 0 <= args.seed <= MAX_SEED:
        raise SctrnnError(f"--seed is {args.seed}. Give 0 to {MAX_SEED}.")
    name, default_out, _ = TASKS[args.task]
    out = args.out or Path(default_out)
    prepare(out)
    with TemporaryDirectory(prefix=".draft_", dir=out) as draft:
        table = resolve_name(f"sctrnn_ros.experiments.{name}")(Path(draft), seed=args.seed).run()
        publish(Path(draft), out)
    print(f"\n{table}\n\nOpen {out / REPORT} to see the robot and the figures.")
