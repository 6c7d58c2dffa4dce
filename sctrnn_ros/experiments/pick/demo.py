"""`sctrnn demo --task pick`: nine demonstrations, and then picks from untaught places."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

import sctrnn_ros
from sctrnn_ros.experiments.folder import BAGS, MODEL, REPORT, RESULT
from sctrnn_ros.experiments.pick.attempt import Attempt
from sctrnn_ros.experiments.pick.experiment import JOINT_RATE, perform, teach
from sctrnn_ros.experiments.pick.pictures import film, table_map
from sctrnn_ros.report.page import write_page

PICKS, FILMED = 20, 3


def run(folder: Path, *, seed: int) -> str:
    """Fill `folder`, and return the results in words."""
    print("1/3 A scripted teacher shows the desk arm nine picks.", flush=True)
    teach(folder / BAGS, seed=seed)

    print("2/3 The network learns from the recordings.", flush=True)
    model = sctrnn_ros.train(sctrnn_ros.read(folder / BAGS), seed=seed, progress=True)
    model.save(folder / MODEL)
    print(model.verdict.summary)

    print(f"3/3 The arm picks alone, from {PICKS} places that it was not taught.", flush=True)
    attempts = list(perform(folder / MODEL, picks=PICKS, seed=seed))

    result = {
        "seed": seed,
        "picks": len(attempts),
        "successes": sum(each.succeeded for each in attempts),
        "attempts": [each.summary() for each in attempts],
    }
    (folder / RESULT).write_text(json.dumps(result, indent=2) + "\n")
    write_page(
        folder / REPORT,
        "pick.html",
        title="A simulated arm learns to pick and place",
        model=model,
        results=describe(attempts),
        film=film(attempts[:FILMED], rate=JOINT_RATE),
        table_map=table_map(attempts),
    )
    return describe(attempts)


def describe(attempts: Sequence[Attempt]) -> str:
    """Return the successes, the precision and each kind of fault, as sentences."""
    successes, misses = sum(each.succeeded for each in attempts), [each.miss for each in attempts]
    faults = "".join(f" The arm was held: {x}" for x in {each.fault for each in attempts} if x)
    return (
        f"The cube was lifted and placed from {successes} of {len(attempts)} untaught places. "
        f"Its median distance from the pad's middle was {1e3 * np.median(misses):.1f} mm.{faults}"
    )
