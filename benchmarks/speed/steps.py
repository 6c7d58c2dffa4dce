"""The seconds that one training step takes, optimiser included, by each contestant."""

import os
import subprocess
import tracemalloc
from collections.abc import Callable
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from timeit import repeat, timeit

import numpy as np
import torch
from tqdm import tqdm

from benchmarks.speed.shapes import Shape
from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.network.module import SCTRNN
from sctrnn_ros.training.batches import make_batches
from sctrnn_ros.training.blank import taught_region, untrained
from sctrnn_ros.training.descent import Descent, Round
from sctrnn_ros.training.rounds import Rounds
from sctrnn_ros.training.settings import Settings
from sctrnn_ros.training.soap import REFRESH_STEPS
from sctrnn_ros.training.training_set import TrainingSet, prepare

REPEATS = 9
TAU = 2
NEVER = 10**6


def seconds_a_call(action: Callable[[], object], *, calls: int) -> float:
    """Time REPEATS runs after one to warm up. Other work can only slow a run, so take the best."""
    return min(repeat(action, number=calls, repeat=1 + REPEATS)[1:]) / calls


def in_turns(*contestants: tuple[Shape, int], turns: int) -> np.ndarray:
    """Time our step on each (shape, threads) in turn, as the machine's own pace drifts.

    It is the step of `sctrnn train --epochs`: noise, forward pass, BPTT and SOAP. Returns seconds,
    shape (contestants, turns).
    """

    def timer(shape: Shape, threads: int) -> Callable[[], float]:
        descent, numbers = _descent(shape, threads), count(1)
        calls = REFRESH_STEPS * max(1, min(20, 10**9 // shape.operations()))
        return lambda: timeit(lambda: descent.step(next(numbers)), number=calls) / calls

    timers = [timer(*each) for each in contestants]
    return np.array([[each() for each in timers] for _ in range(1 + turns)][1:]).T


def our_megabytes(shape: Shape) -> float:
    """Return the most memory that is held while the data is prepared and ten steps are taken."""
    tracemalloc.start()
    descent = _descent(shape, threads=1)
    for number in range(1, 11):
        descent.step(number)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 1e6


def plain_torch(shape: Shape) -> float:
    """Time the torch module in float32, under autograd and momentum."""
    torch.set_num_threads(1)
    module = SCTRNN(_descent(shape, threads=1).objective.weights()).float()
    optimiser = torch.optim.SGD(module.parameters(), lr=1e-7, momentum=0.9)
    values = torch.tensor(shape.values(), dtype=torch.float32)

    def step() -> None:
        optimiser.zero_grad()
        (-module(values[:, :-1]).log_prob(values[:, 1:]).sum()).backward()
        optimiser.step()

    return seconds_a_call(step, calls=2)


def sgemm_rate() -> float:
    """Return the floating-point operations a second of a large float32 product."""
    size = 1024
    matrix = np.ones((size, size), np.float32)
    return 2 * size**3 / seconds_a_call(lambda: matrix @ matrix, calls=3)


def authors(shape: Shape, binary: Path) -> float:
    """Time their trainer on one thread, by the difference between a long run and a short one."""
    epochs = max(10, 5 * 10**8 // shape.operations())
    with TemporaryDirectory() as folder:
        rows = ("\n".join(" ".join(map(str, row)) for row in each) for each in shape.values())
        Path(folder, "data").write_text("\n\n".join(rows) + "\n")
        Path(folder, "config").write_text("fixed_tau\n")

        def run(epochs: int) -> float:
            options = ["-s", 1, "-n", shape.units, "-t", TAU, "-x", 1e-4, "-l", NEVER, "-e", epochs]
            words = [str(word) for word in (binary.resolve(), *options, "-c", "config", "data")]
            environment = os.environ | {"OMP_NUM_THREADS": "1"}
            return timeit(
                lambda: subprocess.run(words, cwd=folder, env=environment, check=True), number=1
            )

        short, long = (min(run(n) for _ in range(3)) for n in (1, 1 + epochs))
        return (long - short) / epochs


def _task(shape: Shape) -> tuple[TrainingSet, Settings]:
    """With no blends, a step goes through the very rows that the other contestants get."""
    channels = tuple(f"x{index}" for index in range(shape.channels))
    data = [Demonstration(source="sine", channels=channels, values=x) for x in shape.values()]
    settings = Settings(units=shape.units, tau=TAU, epochs=NEVER, blend=False, motion="cyclic")
    return prepare(data, settings), settings


def _descent(shape: Shape, threads: int) -> Descent:
    training_set, settings = _task(shape)
    batches = make_batches(training_set, settings, np.random.default_rng(0))
    region = taught_region(training_set.demonstrations, training_set)
    candidate = untrained(training_set, settings, batches, region)[0]
    rounds = Rounds(
        training_set=training_set, settings=settings, threads=threads, progress=tqdm(disable=True)
    )
    return rounds.descent(candidate, batches, Round(NEVER), np.random.default_rng(0))
