"""Our exponents beside the authors': `python -m benchmarks.speed.lyapunov RNN-LYAPUNOV`."""

import argparse
import struct
import subprocess
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.markdown import print_markdown
from benchmarks.reproduce.signals import lissajous
from benchmarks.speed.waits import children_seconds
from sctrnn_ros.analysis.dynamics import Dynamics
from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.network.network import Network
from sctrnn_ros.training.settings import Settings
from sctrnn_ros.training.trainer import train

STEPS = 10_000
"""The default of both programs, as is a transient of 1,000 before them."""


def one_curve(units: int) -> Network:
    """Train the paper's network on one curve. Their program starts at random, and must find it."""
    values = lissajous(np.random.default_rng(0)).values[2]
    shown = Demonstration(source="curve", channels=("y1", "y2"), values=values)
    settings = Settings(units=units, tau=2, carry=0, blend=False, epochs=2000)
    return train([shown], settings, threads=1).network


def authors_file(network: Network) -> bytes:
    """Return the weights as their trainer would have saved them, with no training sequences."""
    weights = network.weights
    channels, units = weights.input.shape
    fed_back = network.readout.span[:, None] * weights.input

    def doubles(*parts: np.ndarray) -> bytes:
        return np.concatenate(parts, axis=-1).astype("<f8").tobytes()

    def joined(size: int) -> np.ndarray:
        """Return the ranges of a unit that is connected to all of `size` sources."""
        return np.array([[0, size]] + [[-1, -1]] * size, "<i4")

    # Each parameter is followed by its momentum and its prior, which analysis does not read.
    context = np.hstack([fed_back.T, weights.recurrent.T])
    output = np.hstack(np.split(weights.output.T, 2))
    biases = np.concatenate([weights.bias, weights.output_bias, weights.tau])
    return b"".join(
        [
            struct.pack("<11i2d", 1, channels, units, channels, 1, 0, 0, 0, 0, 0, 1, 1, 0),
            bytes(4 * (units + channels)),
            doubles(context, 0 * context, context),
            doubles(output, 0 * output, output),
            doubles(biases, 1 / weights.tau, 0 * biases, biases, np.zeros(3 * units)),
            np.vstack([joined(channels), joined(units)]).tobytes() * units,
            np.hstack([joined(units), joined(units)]).tobytes() * channels,
            struct.pack("<i", 0),
        ]
    )


def theirs(binary: Path, file: Path, count: int, steps: int) -> tuple[np.ndarray, float]:
    """Return their exponents, and the CPU seconds of their whole process."""
    words = [binary.resolve(), "-s", 1, "-l", count, "-n", steps, "-m", steps, file]
    before = children_seconds()
    output = subprocess.run(list(map(str, words)), check=True, capture_output=True).stdout
    seconds = children_seconds() - before
    return np.array(output.split(), float), seconds


def ours(network: Network, count: int, steps: int) -> tuple[np.ndarray, float]:
    """Return our exponents, and the CPU seconds from the network to them."""
    before = time.process_time()
    exponents = Dynamics(network).lyapunov_spectrum(count, steps=steps)
    return exponents, time.process_time() - before


def race(binary: Path, file: Path, network: Network, count: int) -> list[str]:
    """Return a row of the table. The time that their process takes to start is not counted."""
    slow = count > 10  # Their time grows with the cube of the count.
    steps, turns = (STEPS // 5, 1) if slow else (STEPS, 7)
    ours(network, count, 1)
    empty = min(theirs(binary, file, 0, 1)[1] for _ in range(5))
    our_times, their_times = [], []
    for _ in range(turns):
        their_exponents, seconds = theirs(binary, file, count, steps)
        their_times.append(seconds - empty)
        our_exponents, seconds = ours(network, count, steps)
        our_times.append(seconds)
    times = [f"{1000 * min(each):,.1f} ms" for each in (our_times, their_times)]
    ratio = min(their_times) / min(our_times)
    difference = np.abs(our_exponents - their_exponents).max()
    return [str(count), f"{steps:,}", *times, f"{ratio:,.1f}", f"{difference:.4f}"]


def main() -> None:
    """Time both in turn on the same weights, for one exponent, for three, and for all."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.speed.lyapunov")
    parser.add_argument("binary", type=Path, metavar="RNN-LYAPUNOV", help="their built program")
    binary, rows = parser.parse_args().binary, []
    with TemporaryDirectory() as folder:
        for units in (10, 30, 60):
            network, file = one_curve(units), Path(folder, "rnn.dat")
            file.write_bytes(authors_file(network))
            rows += [[str(units), *race(binary, file, network, count)] for count in (1, 3, units)]
    header = ("Units", "Exponents", "Steps", "Ours", "Authors'", "Ratio", "Largest difference")
    print_markdown(header, rows)


if __name__ == "__main__":
    main()
