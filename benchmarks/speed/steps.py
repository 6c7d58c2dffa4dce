"""The seconds that one training step takes, optimiser included, by each contestant."""

import os
import subprocess
import time
import tracemalloc
from collections.abc import Callable
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from timeit import repeat, timeit

import numpy as np
import torch

from benchmarks.speed.shapes import Shape
from benchmarks.speed.waits import children_seconds
from sctrnn_ros.network.fused.batch import TrainingSequence
from sctrnn_ros.network.fused.objective import Objective
from sctrnn_ros.network.module import SCTRNN
from sctrnn_ros.network.weights import Weights
from sctrnn_ros.training.initialisation import initial_weights
from sctrnn_ros.training.settings import Settings
from sctrnn_ros.training.soap import REFRESH_STEPS, Soap

REPEATS = 9
TAU = 2
NEVER = 10**6


def seconds_a_call(action: Callable[[], object], *, calls: int) -> float:
    """Time REPEATS runs after one to warm up. Other work can only slow a run, so take the best."""
    return (
        min(repeat(action, timer=time.process_time, number=calls, repeat=1 + REPEATS)[1:]) / calls
    )


def in_turns(*contestants: tuple[Shape, int], turns: int, learn_tau: bool = False) -> np.ndarray:
    """Time our step on each (shape, threads) in turn, as the machine's own pace drifts.

    It is the step of `sctrnn train`: noise, forward pass, BPTT and SOAP. One thread alone is timed
    by the CPU's clock, and several by the wall's. Returns seconds, shape (contestants, turns).
    """
    clock = time.process_time if all(each[1] == 1 for each in contestants) else time.perf_counter

    def timer(shape: Shape, threads: int) -> Callable[[], float]:
        step = _stepper(shape, threads, learn_tau)
        calls = REFRESH_STEPS * max(1, min(20, 10**9 // shape.operations()))
        return lambda: timeit(step, timer=clock, number=calls) / calls

    timers = [timer(*each) for each in contestants]
    return np.array([[each() for each in timers] for _ in range(1 + turns)][1:]).T


def our_megabytes(shape: Shape) -> float:
    """Return the most memory that is held while the data is prepared and ten steps are taken."""
    tracemalloc.start()
    step = _stepper(shape, threads=1)
    for _ in range(10):
        step()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return peak / 1e6


def plain_torch(shape: Shape) -> float:
    """Time the torch module in float32, under autograd and momentum."""
    torch.set_num_threads(1)
    module = SCTRNN(_weights(shape)).float()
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
            before = children_seconds()
            subprocess.run(words, cwd=folder, env=environment, check=True)
            return children_seconds() - before

        short, long = (min(run(n) for _ in range(3)) for n in (1, 1 + epochs))
        return (long - short) / epochs


def _weights(shape: Shape) -> Weights:
    sizes = {"inputs": shape.channels, "targets": shape.channels, "sequences": shape.sequences}
    return initial_weights(Settings(units=shape.units, tau=TAU), **sizes, time_scale=TAU)


def _stepper(shape: Shape, threads: int, learn_tau: bool = False) -> Callable[[], None]:
    """Return a training step, through the very rows that the other contestants get."""
    rng, counted = np.random.default_rng(0), np.ones(shape.steps, bool)
    batch = [TrainingSequence(x[:-1], x[1:], counted, k) for k, x in enumerate(shape.values())]
    objective = Objective(
        _weights(shape),
        [batch],
        initial_variance=0.001,
        variance_floor=1e-5,
        noise=lambda steps: rng.normal(0, 0.05, (steps, shape.channels)),
        rng=rng,
        learn_tau=learn_tau,
        threads=threads,
    )
    optimiser = Soap(objective.parameters, objective.gradient, targets=shape.channels, decay=0.003)
    numbers = count(1)

    def step() -> None:
        number = next(numbers)
        objective.evaluate(number)
        optimiser.step(number, 0.001)

    return step
