"""Count how often discovery finds exactly the taps that were planted.

python -m benchmarks.tapping_discovery [--seeds 20] [--first-seed 0] [--steps 3000] [PROBLEM...]
"""

import argparse
from collections.abc import Callable

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.signal import lfilter

from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.tapping.discovery import discover
from sctrnn_ros.tapping.tapping import Tap

CHANNELS = ("a", "b", "c", "d", "e", "y")
MAX_LAG = 10


def remember(values: np.ndarray, share: float) -> np.ndarray:
    """Return y[t] = share * y[t - 1] + values[t]."""
    return lfilter([1], [1, -share], values, axis=0)


SIGNALS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "white": lambda noise: noise,
    "smooth": lambda noise: remember(noise, 0.95),
    "blurred": lambda noise: gaussian_filter1d(noise, 3, axis=0),
    "binary": np.sign,
    "walk": lambda noise: remember(noise, 1.0),
}

# Each problem: the inputs' kind, the channels that are tapped, and y from noise n and those taps.
PROBLEMS: dict[str, tuple[str, str, Callable[..., np.ndarray]]] = {
    "noise": ("white", "", lambda n: n),
    "noise among smooth": ("smooth", "", lambda n: n),
    "linear": ("white", "a", lambda n, a: a + 0.5 * n),
    "weak": ("white", "a", lambda n, a: 0.2 * a + n),
    "square": ("white", "a", lambda n, a: a**2 + 0.3 * n),
    "sine": ("white", "a", lambda n, a: np.sin(4 * a) + 0.3 * n),
    "product": ("white", "ab", lambda n, a, b: a * b + 0.3 * n),
    "exclusive or": ("binary", "ab", lambda n, a, b: a * b + 0.3 * n),
    "spread": ("white", "a", lambda n, a: a * n),
    "four taps": ("white", "aabc", lambda n, a, z, b, c: a - z + b**2 + np.tanh(c) + 0.3 * n),
    "smooth linear": ("smooth", "aab", lambda n, a, z, b: a + z - b + 0.3 * n),
    "smooth sine": ("smooth", "ab", lambda n, a, b: np.sin(3 * a) + np.abs(b) + 0.1 * n),
    "smooth product": ("smooth", "ab", lambda n, a, b: a * b + 0.1 * n),
    "smooth, no noise": ("smooth", "a", lambda n, a: np.tanh(2 * a)),
    "blurred": ("blurred", "ab", lambda n, a, b: a + b**2 + 0.1 * n),
    "own memory": ("smooth", "ya", lambda n, a: remember(np.tanh(a) + 0.3 * n, 0.8)),
    "only own memory": ("smooth", "y", lambda n: remember(n, 0.98)),
    "random walks": ("walk", "y", lambda n: remember(n, 1.0)),
}


def plant(problem: str, *, steps: int, rng: np.random.Generator) -> tuple[Demonstration, set[Tap]]:
    """Return data of six channels and the taps, at random lags, on which `y` truly depends."""
    kind, tapped, formula = PROBLEMS[problem]
    signals = SIGNALS[kind](rng.standard_normal((steps + MAX_LAG, len(CHANNELS) - 1)))
    signals /= signals.std(axis=0)
    lags = 1 + rng.permutation(MAX_LAG)
    taps = [Tap(name, -int(lag)) for name, lag in zip(tapped.replace("y", ""), lags, strict=False)]
    delayed = [np.roll(signals[:, CHANNELS.index(name)], -offset) for name, offset in taps]
    values = np.column_stack([signals, formula(rng.standard_normal(len(signals)), *delayed)])
    own = [Tap("y", -1)] if "y" in tapped else []
    return Demonstration(source=problem, channels=CHANNELS, values=values[MAX_LAG:]), {*taps, *own}


def main() -> None:
    """Print a line for each problem."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("problems", nargs="*", default=list(PROBLEMS), metavar="PROBLEM")
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--steps", type=int, default=3000)
    args = parser.parse_args()
    for problem in args.problems:
        misses = []
        for seed in range(args.first_seed, args.first_seed + args.seeds):
            rng = np.random.default_rng([seed, *problem.encode()])
            data, planted = plant(problem, steps=args.steps, rng=rng)
            found = set(discover([data], target="y", max_lag=MAX_LAG, rng=rng).taps)
            if found != planted:
                wrong = [f"+{tap}" for tap in found - planted] + [f"-{t}" for t in planted - found]
                misses.append(f"  seed {seed}: {' '.join(wrong)}")
        print(f"{problem:20}{args.seeds - len(misses)}/{args.seeds}", *misses, sep="", flush=True)


if __name__ == "__main__":
    main()
