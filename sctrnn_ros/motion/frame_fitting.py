"""From aligned demonstrations to their frames: the evidence and the priors for each block."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
from scipy.linalg import null_space

from sctrnn_ros.motion.bodies import in_space
from sctrnn_ros.motion.contacts import Contacts
from sctrnn_ros.motion.frame_selection import (
    DOUBT,
    NEAR,
    Evidence,
    object_priors,
    plain_priors,
    select_weights,
)
from sctrnn_ros.motion.frames import START, WORLD, Frames
from sctrnn_ros.motion.phase import Circle, Phase
from sctrnn_ros.motion.task_space import Hand, TaskSpace


@dataclass(frozen=True, kw_only=True, eq=False)
class Aligned:
    """S demonstrations at the same N phases.

    Attributes:
        values: Shape (S, N, L).
        starts: Shape (S, L): how far each began from the mean start.
        scenes: Shape (S, N, O, 6): the objects' poses, each held from its contact on.
        places: Shape (S, K): the task parameters that vary.
        sizes: Shape (L,): how large the motion is.
        still: Shape (L,): the channels that no demonstration moves.
        switchings: The points at which a gripper changes.
        waits: The points at which the motion waits, each with the name of its cue.
    """

    space: TaskSpace
    phase: Phase
    values: np.ndarray
    starts: np.ndarray
    scenes: np.ndarray
    places: np.ndarray
    sizes: np.ndarray
    still: np.ndarray
    contacts: Contacts
    switchings: Sequence[int]
    waits: dict[int, str]

    @cached_property
    def contrasts(self) -> np.ndarray:
        """Shape (R, S): the differences that neither the mean nor the task parameters explain."""
        known = np.column_stack([np.ones(len(self.places)), self.places])
        return null_space(known.T, rcond=1e-2).T


def fit_frames(aligned: Aligned, frames: Frames, *, only_still: bool = False) -> Frames:
    """Return the frames with the weights that explain the demonstrations best.

    A channel that no demonstration moves stays where it starts. With `only_still`, and in a cyclic
    motion with no objects, all others follow the world.
    """
    space, count = aligned.space, frames.weights.shape[-1]
    starts = aligned.starts[:, None]
    displace = partial(frames.displacement, space, path=frames.path, scene=aligned.scenes)
    displacements = np.stack([displace(frame, start=starts) for frame in range(count)], axis=2)
    displacements = np.tensordot(aligned.contrasts, displacements, 1)
    values = np.tensordot(aligned.contrasts, aligned.values, 1)

    weights = np.zeros_like(frames.weights)
    weights[..., WORLD] = 1
    for block in space.blocks:
        hand = next((x for x in space.hands if block in (x.position, x.turn)), None)
        if _stays(aligned, block) and not (hand and space.objects):
            weights[:, block] = np.eye(count)[START]
        elif (hand and space.objects) or not (only_still or isinstance(aligned.phase, Circle)):
            path, level, priors, moments = _situation(aligned, frames, hand, block)
            is_position = hand is not None and block == hand.position
            evidence = Evidence(
                phase=aligned.phase,
                values=values[..., block],
                displacements=displacements[..., block],
                is_position=is_position,
                floor=(0.004 if is_position else 0.01) * aligned.sizes[block[0]],
                path=path,
                level=level,
                priors=priors,
            )
            weights[:, block] = select_weights(evidence, moments)
    return replace(frames, weights=weights)


def fit_leads(aligned: Aligned, frames: Frames, velocities: np.ndarray) -> Frames:
    """Return the frames with the lead on each moving object that explains the hand best.

    Args:
        aligned: Its scenes have the frames' present leads.
        frames: With their weights.
        velocities: Shape (S, N, O, 6): how fast the objects moved, in a second.
    """
    space, grid, leads = aligned.space, aligned.phase.grid(len(frames.path)), frames.leads.copy()
    columns = [column for hand in space.hands for column in hand.position]

    def contrasts(scenes: np.ndarray) -> np.ndarray:
        shifts = frames.shift(space, aligned.phase, grid, aligned.starts[:, None], scenes)
        return np.tensordot(aligned.contrasts, (aligned.values - shifts)[..., columns], 1)

    errors = contrasts(aligned.scenes)
    for index in np.flatnonzero(velocities.any(axis=(0, 1, 3))):
        own = velocities * (np.arange(len(leads)) == index)[:, None]
        effect = (errors - contrasts(aligned.scenes + 0.1 * own)) / 0.1
        effect *= frames.object_weights[:, index, None] > 0.95
        ridge = effect.size * (0.02 * aligned.contacts.size) ** 2 + np.finfo(float).tiny
        leads[index] += np.sum(errors * effect) / (np.sum(effect**2) + ridge)
    return replace(frames, leads=leads.clip(-0.5, 0.5))


def _stays(aligned: Aligned, block: list[int]) -> bool:
    """Tell whether a block never moves, and rests at values that the place does not explain."""
    starts = aligned.starts[:, block]
    unexplained = np.square(aligned.contrasts @ starts).sum()
    is_placed = len(aligned.contrasts) > 1 and unexplained < 0.02 * np.square(starts).sum()
    return bool(aligned.still[block].all() and not is_placed)


def _situation(
    aligned: Aligned, frames: Frames, hand: Hand | None, block: list[int]
) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[int]]:
    """Return the path that a block's keyframes lie on, its level axes, the priors, and those."""
    space, (points, _, count) = aligned.space, frames.weights.shape
    columns = (
        hand.position
        if hand
        else np.flatnonzero(~(aligned.still | space.is_switch)).tolist() or block
    )
    path = (frames.path / aligned.sizes)[:, columns]
    if not (hand and space.objects):
        level = np.arange(len(columns)) >= 0
        return path, level, plain_priors(points, count), _moments(aligned, path, [])

    nearness, touches = _nearness(aligned, frames, hand)
    turns = np.where([bool(body.rotation) for body in space.objects], 0, -np.inf)
    if block == hand.turn:
        priors = object_priors(nearness, moves=np.array(-np.inf), turns=turns)
    else:  # A hand that cannot turn seldom goes round an object that has.
        moves = np.where(np.isfinite(turns) & bool(hand.turn), -1, 0)
        priors = object_priors(nearness, moves=moves, turns=turns - (not hand.turn))
    if isinstance(aligned.phase, Circle):
        priors[:, START] = -np.inf
        apart = space.distances(frames.path[:, hand.position], aligned.scenes.mean(axis=0))
        nearest = int(apart.min(axis=1).argmin())
        moments = sorted([nearest, int(np.linalg.norm(path - path[nearest], axis=1).argmax())])
    else:
        moments = _moments(aligned, path, touches)
    return path, np.arange(len(columns)) < 2, priors, moments


def _moments(aligned: Aligned, path: np.ndarray, touches: list[int]) -> list[int]:
    """Return the keyframes of a one-shot motion. A gripper that changes in passing makes none."""
    speeds = np.linalg.norm(np.gradient(path, axis=0), axis=1)
    from_start = np.linalg.norm(path - path[0], axis=1)
    has_left = np.maximum.accumulate(from_start) > NEAR
    stops = [x for x in aligned.switchings if speeds[x] < 0.3 * speeds.max()]
    moments = [x for x in (*stops, *aligned.waits) if has_left[x]] + touches
    if not moments and not aligned.space.objects:
        moments = [int(from_start.argmax())]
    return sorted({*moments, len(path) - 1} - {0})


def _nearness(aligned: Aligned, frames: Frames, hand: Hand) -> tuple[np.ndarray, list[int]]:
    """Return the log of each object's odds, shape (N, O), and the points of this hand's contacts.

    The odds are even at a quarter of the motion's size, and fall with the square of the distance
    from the hand, or from what it carries. Only the nearest object has them in its favour, and none
    has near the start. An object that was touched keeps some as long as the hand stays about there.
    """
    space, size = aligned.space, aligned.contacts.size
    path, scene = aligned.values.mean(axis=0)[:, hand.position], aligned.scenes.mean(axis=0)
    apart = space.distances(path, scene)
    own = np.flatnonzero(aligned.contacts.hands == space.hands.index(hand))
    touches = {int(x): round(frames.contacts[x] * (len(path) - 1)) for x in own}
    for index, point in touches.items():
        carried = in_space(path[point:] - path[point]) + scene[point, index, :3]
        reached = space.distances(carried[:, : path.shape[1]], scene[point:])
        apart[point:] = np.minimum(apart[point:], reached)
    for index, point in touches.items():
        apart[point:, index] = np.inf

    def odds(distances: np.ndarray) -> np.ndarray:
        return -2 * np.log((4 * distances / size).clip(np.exp(-DOUBT / 2), np.exp(DOUBT / 2)))

    home = np.linalg.norm(path - path[0], axis=1, keepdims=True)
    is_nearest = (apart == apart.min(axis=1, keepdims=True)) & (apart < home)
    nearness = np.where(is_nearest, odds(apart), odds(apart).clip(max=-1))
    for index, point in touches.items():
        level = np.linalg.norm((path[point:] - path[point])[:, :2], axis=1)
        staying = np.where(home[point:, 0] < 1.5 * NEAR * size, -1, DOUBT / 2)
        nearness[point:, index] = np.minimum(odds(level / 2), staying)
        nearness[point, index] = DOUBT + 2
    names = [body.name for body in space.objects]
    for point, cue in aligned.waits.items():
        nearness[: point + 1, np.isin(names, cue)] = -np.inf
    return nearness, list(touches.values())
