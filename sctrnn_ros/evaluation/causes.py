"""What in the demonstrations themselves keeps a model from being right, in words."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.linalg import orth
from scipy.spatial.distance import cdist

from sctrnn_ros.data.recording import listing
from sctrnn_ros.evaluation.goals import find_goals, length
from sctrnn_ros.evaluation.limits import ErrorLimits, limits_of
from sctrnn_ros.motion.alignment import Alignment
from sctrnn_ros.motion.description import describe
from sctrnn_ros.motion.groups import LEAST_GAP, Split, find_split
from sctrnn_ros.motion.motion import Motion
from sctrnn_ros.motion.phase import Line
from sctrnn_ros.motion.regression import LENGTH
from sctrnn_ros.motion.template import draw_places


def judged_coordinates(alignment: Alignment, loose: Sequence[str] = ()) -> np.ndarray:
    """Return those that are driven, and neither switches nor `loose`, unless that leaves none."""
    space = alignment.motions.space
    judged = space.is_controlled & ~space.is_switch & ~np.isin(space.names, loose)
    return judged if judged.any() else ~space.is_sensed


def find_strays(alignment: Alignment) -> dict[int, str]:
    """Return the demonstrations that are unlike the rest, by their index, each with how.

    More than a fifth of them that agree with each other are a second motion, and no slip.
    """
    motions, space = alignment.motions, alignment.motions.space
    indices = np.array([each.index for each in motions.trajectories])
    few = max(1, len(indices) / 5)
    counts = np.array([len(each.switchings(space)) for each in motions.trajectories])
    if isinstance(motions.phase, Line) and 0 < (odd := counts != np.median(counts)).sum() <= few:
        names = ", ".join(np.array(space.names)[space.is_switch])
        return dict.fromkeys(
            indices[odd].tolist(), f"{names} does not open and close as often as in the others"
        )
    judged = judged_coordinates(alignment)
    if (split := split_among(alignment, judged & motions.moving)) and split.minority.sum() <= few:
        reason = (
            f"it strays from the others, by {100 * split.gap:.0f} % of the motion's size in "
            f"{space.names[split.channel]}"
        )
        return dict.fromkeys(indices[split.minority].tolist(), reason)
    limits = limits_of(alignment.template, space, judged=judged)
    return _detours(alignment) or _off_at_a_goal(alignment, limits)


def split_among(alignment: Alignment, judged: np.ndarray) -> Split | None:
    """Return the two groups that the demonstrations form, if they do.

    Groups that differ by little more than their scenes and starts do are one and the same motion.
    """
    sizes = alignment.template.sizes
    motions = np.array([each.mean(axis=0) for each in alignment.repetitions])
    split = find_split(motions / sizes * judged, _standard_places(alignment))
    if split:
        fewer, more = (alignment.shifts[split.minority == x].mean(axis=0) for x in (True, False))
        if split.gap < LEAST_GAP + np.abs((fewer - more) / sizes * judged).max():
            return None
    return split


def data_faults(alignment: Alignment, limits: ErrorLimits, motion: Motion) -> Iterator[str]:
    """Yield a sentence for each thing that is wrong with the demonstrations, with its cure."""
    space, sources = (
        alignment.motions.space,
        np.array([x.source for x in alignment.motions.trajectories]),
    )
    if split := split_among(alignment, np.isfinite(limits.widths[0])):
        fewer, more = (listing(sources[split.minority == each].tolist()) for each in (True, False))
        yield (
            "The demonstrations show two motions or routes, which differ by "
            f"{100 * split.gap:.0f} % of their size in {space.names[split.channel]}: one in "
            f"{fewer}, and another in {more}. Train on one at a time."
        )
    for column in np.flatnonzero(space.is_switch):
        used = np.array([np.ptp(values[:, column]) for values in alignment.sequences])
        if (unused := used <= used.max() / 4).any() and used.any():
            yield (
                f"{space.names[column]} never closes or opens in "
                f"{listing(sources[unused].tolist())}, but does in the others. Record those again."
            )
    if space.objects:
        yield from _loose_goals(alignment, limits, motion)
    else:
        yield from _different_goals(alignment, limits, sources)


def has_loose_goals(alignment: Alignment) -> bool:
    """Tell whether some goal of a motion among objects scatters in every frame."""
    limits = limits_of(
        alignment.template, alignment.motions.space, judged=judged_coordinates(alignment)
    )
    return any(_loose_goals(alignment, limits, describe(alignment)))


def is_explained_by_places(alignment: Alignment) -> bool:
    """Tell whether the task parameters predict each hand's goals within 3 % of the size."""
    template = alignment.template
    limits = limits_of(template, alignment.motions.space, judged=judged_coordinates(alignment))
    return len(alignment.sequences) > 4 and all(
        np.median(goal.misses) < 0.03 * template.sizes[goal.hand.position].max()
        for goal in find_goals(alignment, limits.goals)
    )


def least_known_place(
    alignment: Alignment, limits: ErrorLimits, rng: np.random.Generator
) -> tuple[str, bool] | None:
    """Return where to teach next, and whether the motion is too uncertain there to be trusted.

    It is, if the regression's standard deviation takes up 40 % of a limit.
    """
    fit, space = alignment.fit, alignment.motions.space
    if not fit or not fit.regression.inverse_lengths.any():
        return None
    places = draw_places(fit.regression.places, 300, rng)
    doubts = np.sqrt(fit.unexplored(places)) * (np.sqrt(fit.amplitude) / limits.widths).max()
    values = np.zeros(len(space.names))
    values[space.is_sensed] = places[doubts.argmax()]
    first = alignment.motions.trajectories[0]
    values = np.where(space.is_sensed, values, first.values[0])
    row = dict(
        zip(
            space.channels,
            space.decode(values, like=first.rows[0], posture=first.rows[0]),
            strict=True,
        )
    )
    in_objects = {name for body in space.objects for name in body.channels}
    names = [name for name in space.channels if name in space.sensed and name not in in_objects]
    return ", ".join(f"{name} {row[name]:.3g}" for name in names), doubts.max() > 0.4


def _loose_goals(alignment: Alignment, limits: ErrorLimits, motion: Motion) -> Iterator[str]:
    """Goals that scatter in every frame aim at something that is not sensed.

    A gripper may scatter by 6 % of the motion's size and a quarter radian, and the end of a push or
    a reach by 15 %. Of a push, that is the object's end and not the hand's.
    """
    size, space = alignment.contacts.size, alignment.motions.space
    cure = "and no sensed object says why. Sense what they aim at, or teach that more exactly."
    for goal in find_goals(alignment, limits.goals):
        miss, turn = (np.sqrt(np.square(each).mean()) for each in (goal.misses, goal.turns))
        allowed = 0.06 if goal.verb != "comes" else np.inf if motion.displacements else 0.15
        share = 100 * alignment.template.grid[goal.point]
        where = f"where {goal.hand.name} {goal.verb}, {share:.0f} % of the way through"
        if miss > allowed * size and _is_judged(limits, goal.hand.position):
            yield f"The demonstrations differ by {length(miss, size)} {where}, {cure}"
            return
        if turn > 0.25 and goal.verb == "closes" and _is_judged(limits, goal.hand.turn):
            yield (
                f"The hand's turn differs by {np.degrees(turn):.0f} degrees {where}, and no sensed "
                "object says why. Sense the object's orientation, or turn the hand alike each time."
            )
    for each in motion.displacements:
        if each.end_scatter > 0.15 * size:
            name, apart = space.objects[each.object].name, length(each.end_scatter, size)
            yield f"The places where {name} ends differ by {apart}, {cure}"


def _is_judged(limits: ErrorLimits, columns: list[int]) -> bool:
    return bool(np.isfinite(limits.widths[0, columns]).all())


def _detours(alignment: Alignment) -> dict[int, str]:
    """Name those that move an object as most do, but by another way, as in a second push.

    Their path is three times as far from the median path as is usual, and 5 % of the size.
    """
    if len(alignment.sequences) < 4 or (alignment.contacts.hands < 0).all():
        return {}
    template, size = alignment.template, alignment.contacts.size
    columns = [column for hand in alignment.motions.space.hands for column in hand.position]
    paths = np.array([each.mean(axis=0) for each in alignment.repetitions])
    paths = (paths - template.at(template.places(alignment.sequences)))[..., columns]
    apart = np.sqrt(np.square(paths - np.median(paths, axis=0)).sum(axis=2).mean(axis=1))
    return {
        each.index: f"its path is {length(distance, size)} from the others' on average"
        for each, distance in zip(alignment.motions.trajectories, apart, strict=True)
        if distance > max(3 * np.median(apart), 0.05 * size)
    }


def _off_at_a_goal(alignment: Alignment, limits: ErrorLimits) -> dict[int, str]:
    """Name one that misses a goal by 2.5 % of the size, and by 3.5 times the others' scatter."""
    template, trajectories = alignment.template, alignment.motions.trajectories
    goals = list(find_goals(alignment, limits.goals))
    if len(trajectories) < 4 or template.regression.inverse_lengths.any() or not goals:
        return {}
    means = np.array([each.mean(axis=0) for each in alignment.repetitions])
    for goal in goals:
        worst, size = int(goal.misses.argmax()), template.sizes[goal.hand.position].max()
        others = np.delete(means, worst, axis=0).var(axis=0, ddof=1)
        scatter = np.sqrt(others[goal.point, goal.hand.position].sum())
        if goal.misses[worst] > max(3.5 * scatter, 0.025 * size):
            apart = length(goal.misses[worst], size)
            reason = f"{goal.hand.name} {goal.verb} {apart} from where it does in the others"
            return {trajectories[worst].index: reason}
    return {}


def _different_goals(
    alignment: Alignment, limits: ErrorLimits, sources: np.ndarray
) -> Iterator[str]:
    """Name the two demonstrations whose goals differ most beyond what their places explain.

    A regression can bend to fit any goals. So they are held against a straight one, unless that
    explains all but 15 % of their variance, as it does of an arm's kinematics.
    """
    space, sizes, places = (
        alignment.motions.space,
        alignment.template.sizes,
        _standard_places(alignment),
    )
    is_same = cdist(places, places) < 0.15
    linear = orth(np.column_stack([np.ones(len(places)), places - places.mean(axis=0)]), rcond=1e-2)
    apart = np.zeros((*is_same.shape, len(sizes)))
    poses = np.array([each.mean(axis=0) for each in alignment.repetitions])
    for goal in limits.goals:
        ratios = poses[:, goal] / limits.widths[goal]
        apart = np.maximum(apart, is_same[..., None] * np.abs(ratios[:, None] - ratios))
        ratios = poses[:, goal] / np.maximum(limits.widths[goal], 0.1 * sizes)
        left = ratios - linear @ linear.T @ ratios
        if left.var(axis=0).sum() > 0.15 * ratios.var(axis=0).sum():
            apart = np.maximum(apart, np.abs(left[:, None] - left))
    if apart.max() < 2:
        return
    first, second, column = np.unravel_index(apart.argmax(), apart.shape)
    cues = _cues(alignment, poses[:, limits.goals, column])
    cure = f"train with --sensed {cues}" if cues else "record what tells them apart, and sense it"
    alike = "the same sensed values" if is_same[first, second] else "no sensed value that says why"
    name = space.names[column]
    yield (
        f"{sources[first]} and {sources[second]} have different goals for {name}, but "
        f"{alike if space.sensed else 'nothing is sensed'}. Leave one goal out, or {cure}."
    )
    if name in space.channels and not cues:
        yield f"If {name} does not matter, add --loose {name}."


def _cues(alignment: Alignment, goals: np.ndarray) -> str:
    """Name the channels that rest in each demonstration, at values that explain the goals."""
    motions, space = alignment.motions, alignment.motions.space
    rests = np.array([each.values.mean(axis=0) for each in motions.trajectories])
    goal = goals[:, goals.std(axis=0).argmax()]
    cues = []
    for column in np.flatnonzero(~motions.moving & ~space.is_sensed & (np.ptp(rests, axis=0) > 0)):
        within = np.mean([each.values[:, column].std() for each in motions.trajectories])
        explains = len(goal) > 2 and abs(np.corrcoef(rests[:, column], goal)[0, 1]) > 0.95
        if (
            explains
            and rests[:, column].std() > 3 * within
            and space.names[column] in space.channels
        ):
            cues.append(space.names[column])
    return ",".join(cues)


def _standard_places(alignment: Alignment) -> np.ndarray:
    template = alignment.template
    return template.places(alignment.sequences) * template.regression.inverse_lengths * LENGTH
