"""A model before training: all that it takes from the demonstrations themselves."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sctrnn_ros.data.channels import unwrap
from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.data.region import Region
from sctrnn_ros.data.scaling import LIMIT, Scaling
from sctrnn_ros.motion.alignment import Alignment
from sctrnn_ros.motion.bodies import in_space
from sctrnn_ros.motion.description import describe, variation
from sctrnn_ros.motion.frames import START
from sctrnn_ros.motion.phase import Line
from sctrnn_ros.motion.template import draw_places
from sctrnn_ros.network.error_model import ErrorModel
from sctrnn_ros.network.model import History, Model, Taught
from sctrnn_ros.network.network import Network, Readout
from sctrnn_ros.tapping.tapping import Tap, Tapping
from sctrnn_ros.training.initialisation import initial_weights
from sctrnn_ros.training.recipe import Recipe
from sctrnn_ros.training.settings import Settings
from sctrnn_ros.training.task import noted

PHASE = "the phase"


def untrained(
    given: Sequence[Demonstration],
    alignment: Alignment,
    recipe: Recipe,
    settings: Settings,
    tapping: Tapping | None,
) -> Model:
    """Return a model whose network has its first weights, and whose readout has no span yet.

    Args:
        given: The demonstrations with all their channels.
        alignment: Those that are learned from.
        recipe: How they are to be learned.
        settings: The user's.
        tapping: The user's, if any.
    """
    motions, demonstrations = alignment.motions, alignment.motions.demonstrations
    network, central = _network(alignment, recipe, settings, tapping)
    kept = np.concatenate([demonstrations[each.index].values for each in motions.trajectories])
    low, high, plain = kept.min(axis=0), kept.max(axis=0), motions.space.plain
    low[plain] = np.minimum(low[plain], network.low[: len(plain)])
    high[plain] = np.maximum(high[plain], network.high[: len(plain)])
    values = np.concatenate([each.values for each in motions.trajectories])
    values = values[:: len(values) // 400 + 1]
    hands = [in_space(values[:, hand.position]) for hand in motions.space.hands]
    taught = Taught(
        starts=np.array([each.values[0] for each in demonstrations]),
        start=demonstrations[central].values[0],
        low=low,
        high=high,
        hands=np.stack(hands, axis=1) if hands else np.zeros((1, 0, 3)),
        region=_region(given, alignment),
        sequence=central if settings.own_states and not recipe.pieces else None,
    )
    chosen = {key: getattr(recipe, key) for key in ("carry", "input_noise", "weight_decay")}
    setup = {key: value for each in demonstrations for key, value in each.setup.items()}
    return Model(
        rate=demonstrations[0].rate,
        learned=describe(alignment),
        network=network,
        intervals=ErrorModel.white(len(low)),
        taught=taught,
        setup={key: value for key, value in setup.items() if key != "urdf"},
        history=History(
            sources=tuple(each.source for each in demonstrations),
            notes=motions.notes,
            settings=settings.model_dump(mode="json", exclude={"urdf"}) | chosen,
        ),
    )


def _network(
    alignment: Alignment, recipe: Recipe, settings: Settings, tapping: Tapping | None
) -> tuple[Network, int]:
    """Return the network, and the number of the demonstration whose start is the most central."""
    motions, template, space = alignment.motions, alignment.template, alignment.motions.space
    kinds = space.coordinate_kinds
    shown = [
        Demonstration(source="", channels=space.names, values=x, kinds=kinds)
        for x in alignment.sequences
    ]
    scaling = Scaling.fit(shown)
    firsts = np.array([values[0] for values in alignment.sequences])
    central = motions.trajectories[scaling.most_central(firsts)].index
    starts = np.tile(firsts[scaling.most_central(firsts)], (len(motions.demonstrations), 1))
    starts[[each.index for each in motions.trajectories]] = firsts

    names, centre, half_range = _phase_channels(alignment, recipe)
    stays = ~motions.moving & (alignment.frames.weights[..., START] == 1).all(axis=0)
    sensed = np.array(space.names)[space.is_sensed | stays].tolist() + names * recipe.reads_phase
    tapping = _with_phase(
        tapping or Tapping.one_step(space.names), names, is_read=recipe.reads_phase
    )
    low, high = _taught_range(alignment)
    targets = len(tapping.targets)
    network = Network(
        channels=(*space.names, *names),
        sensed=tuple(sensed),
        kinds=kinds,
        coordinates=len(space.names),
        phase=template.phase,
        steps=template.steps,
        scaling=Scaling(
            np.append(scaling.centre, [centre] * len(names)),
            np.append(scaling.half_range, [half_range] * len(names)),
        ),
        tapping=tapping,
        weights=initial_weights(
            settings,
            inputs=len(tapping.inputs),
            targets=targets,
            sequences=len(starts),
            time_scale=1 if recipe.reads_phase else motions.time_scale,
        ),
        readout=Readout(
            carry=_carry(tapping, sensed, driven=recipe.carry, read=settings.sensed_carry),
            span=np.ones(targets),
            ceiling=np.ones(targets),
            errors=ErrorModel.white(targets),
        ),
        variation=variation(alignment),
        starts=starts,
        start=starts[central],
        low=np.append(low, [-2] * len(names)),
        high=np.append(high, [2] * len(names)),
    )
    at_start = np.zeros(len(starts))
    at_start[[each.index for each in motions.trajectories]] = [x[0] for x in alignment.phases]
    starts = network.with_phase(starts, at_start)
    return replace(network, starts=starts, start=starts[central]), central


def _phase_channels(alignment: Alignment, recipe: Recipe) -> tuple[list[str], float, float]:
    """Return their names, and the centre and the half range that they are scaled by."""
    if recipe.reads_phase:
        count = int(np.clip(alignment.template.steps / recipe.phase_steps, 8, 150))
        return [f"{PHASE} {number + 1}" for number in range(count)], 0, LIMIT / 3
    if isinstance(alignment.template.phase, Line):
        return [PHASE], 0.625, 0.625
    return (
        [f"{PHASE}'s {part}" for part in ("cosine", "sine") if alignment.motions.space.objects],
        0,
        1,
    )


def _with_phase(tapping: Tapping, names: list[str], *, is_read: bool) -> Tapping:
    taps = tuple(Tap(name, tapping.targets[0].offset - is_read) for name in names)
    if is_read:
        return Tapping(
            tapping.inputs + taps, tapping.targets, {**tapping.groups, PHASE: tuple(names)}
        )
    return replace(tapping, targets=tapping.targets + taps)


def _carry(tapping: Tapping, sensed: list[str], *, driven: float, read: float) -> np.ndarray:
    """A target carries over the newest earlier input of its own channel, if there is one.

    By default a sensed channel is carried whole, so that the network does not spend itself on it.
    """
    carry = np.zeros((len(tapping.inputs), len(tapping.targets)))
    for column, target in enumerate(tapping.targets):
        share = read if target.channel in sensed else driven
        for row, source in enumerate(tapping.inputs):
            if source.channel == target.channel and source.offset < target.offset:
                carry[:, column] = 0
                carry[row, column] = share ** (target.offset - source.offset)
    return carry


def _taught_range(alignment: Alignment) -> tuple[np.ndarray, np.ndarray]:
    """A joint may have to go further between the places than at any of them."""
    template, motions = alignment.template, alignment.motions
    values = np.concatenate(alignment.sequences)
    count = 200 if template.regression.inverse_lengths.any() else 1
    between = template.at(draw_places(template.regression.places, count, np.random.default_rng(0)))
    free = motions.moving & ~motions.space.is_switch
    both = np.vstack([values, np.where(free, np.concatenate(between), values[0])])
    return both.min(axis=0), both.max(axis=0)


def _region(given: Sequence[Demonstration], alignment: Alignment, *, most: int = 120) -> Region:
    """Return the task parameters' taught values, and those of others that the recorder noted.

    Each demonstration adds its place and, if that moved, some of the values that it passed.
    """
    space = alignment.motions.space
    in_objects = {name for body in space.objects for name in body.channels}
    read = [name for name in space.channels if name in space.sensed and name not in in_objects]
    names = [
        x for x in dict.fromkeys(read + noted(given, "sensed")) if read and x not in in_objects
    ]
    kept = {each.source for each in alignment.motions.trajectories}
    places = [] if names else [np.empty(0)]
    for each in (each for each in given if names and each.source in kept):
        rows = unwrap(each.values[:, list(map(each.channels.index, names))], names, each.kinds)
        parts = np.array_split(rows, min(len(rows), max(3, most // len(given))))
        places += [np.median(part, axis=0) for part in parts]
    return Region(tuple(names), np.array(places))
