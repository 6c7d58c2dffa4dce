"""`sctrnn demo --task reach`: the paper's robot experiment."""

import json
from dataclasses import asdict
from pathlib import Path

from sctrnn_ros.experiments.folder import BAGS, MODEL, REPORT, RESULT
from sctrnn_ros.experiments.reach.experiment import learn, perform, teach
from sctrnn_ros.experiments.reach.film import columns, film
from sctrnn_ros.experiments.reach.report import write_reach_report
from sctrnn_ros.experiments.reach.score import score
from sctrnn_ros.sim.scene import read_scene

DEMONSTRATIONS = 2  # For each taught position.
REACHES = 20  # About so many at each position, once the robot is on its own.


def run(folder: Path, *, seed: int) -> str:
    """Fill `folder`, and return the table of results."""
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
