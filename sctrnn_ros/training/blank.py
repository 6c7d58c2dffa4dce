"""A candidate before training: all that its model takes from the demonstrations themselves."""

from collections.abc import Sequence

import numpy as np

from sctrnn_ros.data.alignment.regression import draw_places
from sctrnn_ros.data.channels import unwrap
from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.data.region import Region
from sctrnn_ros.network.model import Model, central_row
from sctrnn_ros.network.readout import Readout
from sctrnn_ros.training.batches import Batches, is_synthetic
from sctrnn_ros.training.candidate import Candidate, split_progress
from sctrnn_ros.training.initialisation import initial_weights
from sctrnn_ros.training.regularisation import candidates, carry_and_span
from sctrnn_ros.training.settings import Settings
from sctrnn_ros.training.task import noted
from sctrnn_ros.training.training_set import TrainingSet

REGION_PLACES = 120


def untrained(
    training_set: TrainingSet, settings: Settings, batches: Batches, region: Region
) -> list[Candidate]:
    """Return a candidate for each regularisation that is worth trying."""
    demonstrations, template = training_set.demonstrations, training_set.alignment.template
    targets = len(training_set.tapping.targets)
    weights = initial_weights(
        settings,
        inputs=len(training_set.tapping.inputs),
        targets=targets + (not training_set.cyclic),  # And the progress.
        sequences=len(demonstrations),
        time_scale=training_set.time_scale,
    )
    starts = np.array([rows[0] for rows in training_set.sequences.values()])
    low, high = _taught_range(training_set)
    uncalibrated = dict.fromkeys(("ceiling", "gain", "floor"), np.ones(targets))
    uncalibrated |= {"correlations": np.zeros((2, targets)), "volatility": np.zeros(targets)}

    found = []
    for regularisation in candidates(training_set, settings, batches):
        carry, span = carry_and_span(
            training_set, batches, driven=regularisation.carry, sensed=settings.sensed_carry
        )
        blank = Model(
            channels=training_set.channels,
            sensed=settings.sensed,
            kinds=demonstrations[0].kinds,
            rate=demonstrations[0].rate,
            scaling=training_set.scaling,
            tapping=training_set.tapping,
            **split_progress(weights, targets),
            readout=Readout(carry=carry, span=span, **uncalibrated),
            template=template,
            region=region,
            sources=tuple(each.source for each in demonstrations),
            notes=training_set.notes,
            starts=np.array([each.values[0] for each in demonstrations]),
            start=central_row(starts, training_set.scaling),
            low=low,
            high=high,
            setup={key: value for each in demonstrations for key, value in each.setup.items()},
            settings=settings.model_dump(mode="json") | regularisation._asdict(),
            learning_curve={"step": [], "loss": [], "held_out_step": [], "held_out": []},
        )
        found.append(
            Candidate(
                regularisation=regularisation,
                weights=weights,
                blank=blank,
                blended=is_synthetic(batches),
            )
        )
    return found


def taught_region(given: Sequence[Demonstration], training_set: TrainingSet) -> Region:
    """Return the sensed values that were taught, also on channels that the model does not read.

    Each demonstration adds its place and, if that moved, some of the values that it passed.
    """
    read = np.array(training_set.channels)[training_set.sensed].tolist()
    names = list(dict.fromkeys(read + noted(given, "sensed"))) if read else []
    places = [] if names else [np.empty(0)]
    left_out = {each.source for each in training_set.demonstrations}
    left_out -= {each.source for each in training_set.motions.demonstrations}
    for each in (each for each in given if each.source not in left_out and names):
        rows = unwrap(each.values[:, list(map(each.channels.index, names))], names, each.kinds)
        parts = np.array_split(rows, min(len(rows), max(3, REGION_PLACES // len(given))))
        places += [np.median(part, axis=0) for part in parts]
    return Region(tuple(names), np.array(places))


def _taught_range(training_set: TrainingSet) -> tuple[np.ndarray, np.ndarray]:
    """A joint may have to go further between the places than at any of them."""
    template = training_set.alignment.template
    rows = np.concatenate(list(training_set.sequences.values()))
    between = template.at(draw_places(template.regression.places, 200, np.random.default_rng(0)))
    free = training_set.moving & ~training_set.is_switch
    both = np.vstack([rows, np.where(free, np.concatenate(between), rows[0])])
    return both.min(axis=0), both.max(axis=0)
