"""The paper's figures 3 to 7, and the learning curves, drawn from our models."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure

from benchmarks.reproduce.experiments import Outcome
from benchmarks.reproduce.signals import PERIOD, STEPS, cycle_deviation, next_hidden

BLUE, RED = "#1f5fa8", "#c8372d"
TRUTH = {"color": RED, "linestyle": "--", "linewidth": 1, "label": "true"}
LINE = {"color": BLUE, "linewidth": 0.9}
THIN = {"color": BLUE, "linewidth": 0.3}


def figure_3(outcome: Outcome) -> Figure:
    """Experiment 1. The closed loop drifts in phase, so the true variance follows its own clock."""
    return _time_series(outcome, outcome.signal.variance[0, 1:, 0], steps=8 * PERIOD)


def figure_4(outcome: Outcome) -> Figure:
    """Experiment 2's phase plots: a row for each pair of frequencies, a column for each noise."""
    figure = Figure(figsize=(12, 3.6), layout="constrained")
    loop = outcome.closed_loop
    panels = {
        "training data": outcome.signal.values,
        "closed loop": loop.values[:, :STEPS],
        "two context units": _two_units(loop.context[:, :STEPS]),
    }
    for part, (title, runs) in zip(
        figure.subfigures(1, 3, squeeze=False)[0], panels.items(), strict=True
    ):
        part.suptitle(title)
        for axes, run in zip(part.subplots(3, 4, sharex=True, sharey=True).flat, runs, strict=True):
            axes.plot(*run.T, **THIN)
            axes.set(xticks=[], yticks=[])
    return figure


def figure_5(outcome: Outcome) -> Figure:
    """Experiment 2's predicted variance of the first channel, at steps 500 to 700."""
    figure = Figure(figsize=(10, 4.5), layout="constrained")
    steps = np.arange(500, 701)
    for index, axes in enumerate(figure.subplots(3, 4, sharex=True).flat):
        true = outcome.signal.variance[index, 0, 0]
        axes.plot(steps, outcome.closed_loop.variance[index, steps - 1, 0], **LINE)
        axes.axhline(true, **TRUTH)
        axes.set(ylim=(0, 2 * true), yticks=[0, true])
        axes.set_title(f"sequence {index + 1}", fontsize="medium")
    figure.supxlabel("step", fontsize="medium")
    return figure


def figure_6(outcome: Outcome) -> Figure:
    """Experiment 3. The true variance is equation 31 of the network's own output."""
    fed = np.append(outcome.model.starts[0], outcome.closed_loop.values[0])
    return _time_series(outcome, cycle_deviation(fed) ** 2, steps=400)


def figure_7(outcome: Outcome) -> Figure:
    """Experiment 3's phase plots. The output's z is integrated from it, by equation 29."""
    signal, loop = outcome.signal, outcome.closed_loop
    assert signal.hidden is not None
    output, hidden = (
        np.append(signal.values[0, 0], loop.values[0, :STEPS]),
        [signal.hidden[0, 0, 0]],
    )
    for y in output[:-1]:
        hidden.append(next_hidden(y, hidden[-1]))
    figure = Figure(figsize=(10, 3.4), layout="constrained")
    taught, generated, context = figure.subplots(1, 3)
    taught.plot(signal.values[0], signal.hidden[0], **THIN)
    taught.set(title="training data", xlabel="y", ylabel="z")
    generated.plot(output, hidden, **THIN)
    generated.set(title="closed loop", xlabel="y", ylabel="z")
    generated.sharex(taught)
    generated.sharey(taught)
    context.plot(*_two_units(loop.context[:1, :STEPS])[0].T, **THIN)
    context.set(title="two context units")
    return figure


def learning_curves(ours: Mapping[int, Outcome], papers: Mapping[int, Outcome]) -> Figure:
    """The training loss under the default optimiser and under the paper's."""
    figure = Figure(figsize=(11, 3.2), layout="constrained")
    for axes, number in zip(figure.subplots(1, len(ours)), ours, strict=True):
        for label, outcomes, colour in (("default: SOAP", ours, BLUE), ("momentum", papers, RED)):
            curve = outcomes[number].model.history.learning_curve
            axes.semilogx(curve["step"], curve["loss"], color=colour, label=label)
        axes.set(title=f"Experiment {number}", xlabel="step", ylabel="-ln likelihood (nats)")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=2)
    return figure


def _time_series(outcome: Outcome, true_variance: np.ndarray, *, steps: int) -> Figure:
    figure = Figure(figsize=(10, 4.8), layout="constrained")
    taught, generated, variance = figure.subplots(3, sharex=True)
    taught.plot(outcome.signal.values[0, 1 : steps + 1], **LINE)
    taught.set(ylabel="training data")
    generated.plot(outcome.closed_loop.values[0, :steps], **LINE)
    generated.set(ylabel="closed loop")
    variance.plot(outcome.closed_loop.variance[0, :steps], **LINE, label="predicted")
    variance.plot(true_variance[:steps], **TRUTH)
    variance.set(ylabel="variance", xlabel="step")
    figure.legend(loc="outside lower right", ncols=2, frameon=False)
    return figure


def _two_units(context: np.ndarray) -> np.ndarray:
    """Select the unit that moves most in every run, and the one that adds most to it.

    A unit that saturates would draw a square, so it counts for less.
    """
    centred = (context - context.mean(axis=1, keepdims=True)) * (1 - context**2).min(1)[:, None]
    first = centred.std(axis=1).min(axis=0).argmax()
    leader = centred[..., first, None]
    slopes = (centred * leader).sum(axis=1, keepdims=True) / np.square(leader).sum(1, keepdims=True)
    second = (centred - slopes * leader).std(axis=1).min(axis=0).argmax()
    return context[..., [first, second]]
