"""The babbling example's result: the error of a reach against the number of babbles."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure

from sctrnn_ros.tapping.diagram import INPUT_COLOUR, TARGET_COLOUR

METHODS = {"best match": INPUT_COLOUR, "inverse model": TARGET_COLOUR}

Reaches = Mapping[int, Mapping[str, np.ndarray]]
"""Where the hand went, shape (goals, 2) in image widths, by the number of babbles and method."""


def errors(hands: np.ndarray, goals: np.ndarray) -> np.ndarray:
    """Return each reach's distance from its goal, in per cent of the image's width."""
    return 100 * np.linalg.norm(hands - goals, axis=1)


def draw_curve(reaches: Reaches, *, goals: np.ndarray, babbled: np.ndarray) -> Figure:
    """Return the median and quartiles of the error, beside the image with the last reaches."""
    figure = Figure(figsize=(10, 3.8), layout="constrained")
    curve, image = figure.subplots(ncols=2)
    counts = list(reaches)
    image.plot(*babbled.T, ".", color="0.8", label="babble")
    for method, colour in METHODS.items():
        misses = [errors(reaches[count][method], goals) for count in counts]
        lower, median, upper = np.quantile(misses, [0.25, 0.5, 0.75], axis=1)
        curve.plot(counts, median, "o-", color=colour, label=method)
        curve.fill_between(counts, lower, upper, color=colour, alpha=0.2, linewidth=0)
        image.plot(*reaches[counts[-1]][method].T, "o", color=colour, markersize=4)
    image.plot(*goals.T, "k+", label="goal")
    curve.set(xscale="log", xlabel="babbles", ylabel="error (% of image width)", ylim=(0, None))
    curve.set_xticks(counts, map(str, counts))
    curve.minorticks_off()
    curve.set_title("Median and quartiles")
    image.set(xlim=(0, 1), ylim=(0.75, 0), aspect="equal", xlabel="u", ylabel="v")
    image.set_title(f"The hand in the image, after {counts[-1]} babbles")
    curve.legend(frameon=False)
    image.legend(frameon=False, loc="upper right")
    return figure
