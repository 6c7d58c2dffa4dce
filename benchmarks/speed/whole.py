"""Whole default trainings, and how they grow: `python -m benchmarks.speed.whole`."""

import multiprocessing
import resource
import time
from concurrent.futures import ProcessPoolExecutor

import numpy as np

from benchmarks.markdown import print_markdown
from benchmarks.tasks import pick, reach, trainings
from sctrnn_ros.training.settings import Settings
from sctrnn_ros.training.trainer import train

SIZES = {
    "As taught": (1, 1),
    "Ten times the demonstrations": (10, 1),
    "Ten times their length": (1, 10),
}


def measure(task: str, count: int, length: int) -> tuple[float, float]:
    """Return the CPU seconds of one training, and the megabytes that it adds to the peak."""
    rng = np.random.default_rng(0)
    if task == "reach":
        shown, settings, _ = trainings.reaches(
            rng, np.tile(reach.LINE, (2 * count, 1)), count=15 * length
        )
    else:
        cubes = np.vstack([pick.places(rng) for _ in range(count)])
        shown = [pick.demonstrate(cube, rng, rate=10 * length) for cube in cubes]
        settings = {"sensed": pick.SENSED}
    train([pick.demonstrate(pick.TABLE[0], rng)], Settings(units=2, epochs=1))  # Loads the kernel.
    before, began = _peak(), time.process_time()
    train(shown, Settings(**settings), threads=1)
    return time.process_time() - began, _peak() - before


def main() -> None:
    """Train each in a process of its own, one at a time."""
    rows = []
    for label, size in SIZES.items():
        rows.append([label])
        for task in ("reach", "pick"):
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
                rows[-1].append(
                    "{:.1f} s, {:.0f} MB".format(*process.submit(measure, task, *size).result())
                )
    print_markdown(("Data", "Reach", "Pick"), rows)


def _peak() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1000


if __name__ == "__main__":
    main()
