"""`sctrnn demo`: teach, train and reach in the embedded simulator."""

import json
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.experiments.folder import BAGS, MODEL, REPORT, RESULT, prepare, publish

DEMONSTRATIONS = 2  # For each taught position.
REACHES = 20  # About so many at each position, once the robot is on its own.
MAX_SEED = 2**31 - 1


def add_arguments(parser: ArgumentParser) -> None:
    """Declare the verb's arguments."""
    add = parser.add_argument
    add("--out", type=Path, default="out/demo", metavar="DIR", help="default: %(default)s")
    add("--seed", type=int, default=0, metavar="N", help="seeds teacher, training and robot")


def run(args: Namespace) -> None:
    """Do the experiment. The last run's files stay until this one has finished."""
    if not 0 <= args.seed <= MAX_SEED:
        raise SctrnnError(f"--seed is {args.seed}. Give 0 to {MAX_SEED}.")
    prepare(args.out)
    with TemporaryDirectory(prefix=".draft_", dir=args.out) as draft:
        table = _experiment(Path(draft), seed=args.seed)
        publish(Path(draft), args.out)
    print(f"\n{table}\n\nOpen {args.out / REPORT} to see the robot and the paper's figures.")


def _experiment(folder: Path, *, seed: int) -> str:
    """Fill `folder`, and return the table of results."""
    from sctrnn_ros.experiments.reach.experiment import learn, perform, teach
    from sctrnn_ros.experiments.reach.film import columns, film
    from sctrnn_ros.experiments.reach.report import write_reach_report
    from sctrnn_ros.experiments.reach.score import score
    from sctrnn_ros.sim.scene import read_scene

    print("1/3 A scripted teacher guides the limp arm to the sphere, at three places.", flush=True)
    teach(folder / BAGS, demonstrations=DEMONSTRATIONS, seed=seed, progress=True)

    print("2/3 The network learns from the recordings.", flush=True)
    demonstrations, model = learn(folder / BAGS, seed=seed, progress=True)
    model.save(folder / MODEL)
    print(model.verdict.summary)

    print("3/3 The robot reaches alone: there, in between, and as the sphere jumps.", flush=True)
    trial = perform(folder / MODEL, reaches=REACHES, seed=seed, progress=True)

    scene, result = read_scene(), score([trial])
    (folder / RESULT).write_text(json.dumps({"seed": seed, **asdict(result)}, indent=2) + "\n")
    write_reach_report(
        folder / REPORT,
        model=model,
        score=result,
        columns=columns(trial, demonstrations, scene),
        film=film(trial.jumping, scene),
    )
    return result.markdown()
