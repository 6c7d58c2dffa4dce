"""Print the training step's tables of docs/benchmarks/speed.md. Run it on an idle machine."""

import argparse
import subprocess
import sys
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.markdown import print_markdown
from benchmarks.speed import steps, waits
from benchmarks.speed.shapes import SHAPES

PAPERS_STEPS = 500_000
LAPS, TURNS = 5, 60


def main() -> None:
    """Time every contestant in turn."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed", description=__doc__)
    parser.add_argument("--authors", type=Path, metavar="RNN-LEARN", help="their built trainer")
    binary = parser.parse_args().authors
    if binary and not binary.is_file():
        parser.error(f"{binary} is not a file. Give the path of the authors' rnn-learn")
    with threadpool_limits(1):
        ours, theirs = _race(binary)
        header = ["Shape", "Ours", "Authors'", "Ratio", "Plain torch", "At the sgemm rate"]
        print_markdown(header, _one_core(ours, theirs))
        header = ["Shape", "Two threads", "Gain over one", "Median gain", "Beside a busy process"]
        print_markdown(header, _two_cores())
        header = ["Ten times the", *(f"{name}: time, memory" for name in SHAPES)]
        print_markdown(header, _growth())
    with TemporaryDirectory() as folder:
        seconds = waits.experiment_2(Path(folder))
    print(f"Experiment 2 takes {seconds:.1f} s on one thread.")
    if theirs:
        print(f"The paper's steps would take their trainer {PAPERS_STEPS * theirs['B']:,.0f} s.")


def _race(binary: Path | None) -> tuple[dict[str, float], dict[str, float]]:
    """Return our best step and the authors', by shape, from laps in which they take turns."""
    ours: dict[str, float] = {}
    theirs: dict[str, float] = {}
    for _, (name, shape) in product(range(LAPS), SHAPES.items()):
        step = steps.in_turns((shape, 1), turns=steps.REPEATS).min()
        ours[name] = min(step, ours.get(name, np.inf))
        if binary:
            theirs[name] = min(steps.authors(shape, binary), theirs.get(name, np.inf))
    return ours, theirs


def _one_core(ours: dict[str, float], theirs: dict[str, float]) -> Iterator[list[str]]:
    rate = steps.sgemm_rate()
    for name, shape in SHAPES.items():
        rival = [_ms(theirs[name]), f"{theirs[name] / ours[name]:.1f}"] if theirs else ["", ""]
        bound = f"{_ms(shape.operations() / rate)} at {rate / 1e9:.0f} GFLOP/s"
        yield [f"{name}: {shape}", _ms(ours[name]), *rival, _ms(steps.plain_torch(shape)), bound]


def _two_cores() -> Iterator[list[str]]:
    for name in "BC":
        contestants = (SHAPES[name], 1), (SHAPES[name], 2)
        one, two = steps.in_turns(*contestants, turns=TURNS)
        with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as busy:
            try:
                crowded = np.divide(*steps.in_turns(*contestants, turns=TURNS // 4))
            finally:
                busy.kill()
        gains = (one.min() / two.min(), np.median(one / two), np.median(crowded))
        yield [name, _ms(two.min()), *(f"{gain:.2f}" for gain in gains)]


def _growth() -> Iterator[list[str]]:
    for label, field in (("sequences", "sequences"), ("length", "steps")):
        cells = []
        for shape in SHAPES.values():
            larger = shape._replace(**{field: 10 * getattr(shape, field)})
            before, after = steps.in_turns((shape, 1), (larger, 1), turns=steps.REPEATS).min(axis=1)
            memory = steps.our_megabytes(larger) / steps.our_megabytes(shape)
            cells.append(f"{after / before:.1f} x, {memory:.1f} x")
        yield [label, *cells]


def _ms(seconds: float) -> str:
    return f"{1000 * seconds:.3g} ms"


if __name__ == "__main__":
    main()
