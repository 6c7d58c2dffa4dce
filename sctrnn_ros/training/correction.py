"""Learning corrections, and judging the corrected model. That needs no gradient, and no Numba."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydantic import BaseModel, FiniteFloat, ValidationError

from sctrnn_ros.data.channels import unwrap
from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.data.motion import distances
from sctrnn_ros.data.selection import select
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.evaluation.goals import length
from sctrnn_ros.motion.bodies import in_space, rotate
from sctrnn_ros.motion.correction import bent, gripper_changes, through
from sctrnn_ros.motion.motion import Motion
from sctrnn_ros.network.model import Model, Taught, Verdict

KEY = "correction"
"""The entry of a bag's set-up that marks it as a correction. See `Policy.situation`."""


class _Situation(BaseModel):
    phase: FiniteFloat
    values: dict[str, FiniteFloat]


class _Piece(NamedTuple):
    """A correction's rows, and its scene by channel. The rest is as `bent` names it."""

    rows: np.ndarray
    values: np.ndarray
    points: np.ndarray
    wanted: np.ndarray
    known: dict[str, float]
    start: np.ndarray
    scene: np.ndarray
    mean: np.ndarray


def split_corrections(
    demonstrations: Iterable[Demonstration],
) -> tuple[list[Demonstration], list[Demonstration]]:
    """Return the whole demonstrations, and the corrections."""
    given = list(demonstrations)
    return [x for x in given if KEY not in x.setup], [x for x in given if KEY in x.setup]


def check_correctable(model: Model) -> None:
    """Refuse a model that corrections cannot be learned for."""
    if model.motion != "once" or not model.network.reads_phase:
        raise SctrnnError(
            "only a one-shot motion that this release has trained can be corrected. Teach a cyclic "
            "one again, and train an older one again."
        )


def correct(model: Model, corrections: Sequence[Demonstration]) -> Model:
    """Return the model with these corrections, the later over the earlier, and with a new verdict.

    It passes if it had passed, and now does what each correction showed in that one's own scene.
    To undo a correction, correct the first model again without it.
    """
    for correction in corrections:
        piece = _locate(model, correction)
        motion = bent(
            model.learned,
            piece.points,
            piece.wanted,
            mean=piece.mean,
            start=piece.start,
            scene=piece.scene,
        )
        first, last = 100 * motion.template.grid[piece.points[[0, -1]]]
        name = Path(correction.source).name
        note = f"{name} corrects it from {first:.0f} to {last:.0f} % of the way."
        model = replace(
            model,
            learned=_with_new_grasps(model.learned, motion),
            taught=_also_taught(model, piece),
            history=replace(model.history, notes=(*model.notes, note)),
        )
        model = replace(model, verdict=_judge(model, name, piece.values, piece.known))
    return model


def guided_phases(model: Model, correction: Demonstration) -> tuple[float, float]:
    """Return the first and the last phase of a model's motion that a correction stands for."""
    first, last = model.learned.template.grid[_locate(model, correction).points[[0, -1]]]
    return float(first), float(last)


def without_offsets(model: Model) -> Model:
    """Return a corrected model with the path of its demonstrations, to be compared with those."""
    frames = replace(model.learned.frames, offset=np.zeros_like(model.learned.frames.offset))
    return replace(model, learned=replace(model.learned, frames=frames))


def _locate(model: Model, correction: Demonstration) -> _Piece:
    check_correctable(model)
    try:
        situation = _Situation.model_validate_json(correction.setup.get(KEY, ""))
    except ValidationError:
        raise SctrnnError(
            f"{correction.source} is no correction. Record one with 'sctrnn generate --correct'."
        ) from None
    motion, space, template = model.learned, model.space, model.learned.template
    (shown,) = select(
        correction, channels=model.channels, rate=model.rate, kinds=model.kinds, sensed=model.sensed
    )
    rows = unwrap(shown.values, space.channels, space.kinds, start=model.start)
    known = {name: x for name, x in situation.values.items() if name in model.channels}
    start, scene = space.encode(model.row(known)), space.poses(model.row(known))
    mean = template.at(start[None, template.sensed])[0]
    placed = mean + motion.shift(template.grid, start, scene)
    first = min(max(situation.phase, 0), 1)
    points, wanted, values = through(motion, space.encode_path(rows), placed, first=first)
    return _Piece(rows, values, points, wanted, known, start, scene, mean)


def _also_taught(model: Model, piece: _Piece) -> Taught:
    """The guards let the arm go wherever a teacher took it."""
    space, taught = model.space, model.taught
    switches = np.array(space.names)[space.is_switch]
    is_arm = np.isin(model.channels, model.driven) & ~np.isin(model.channels, switches)
    hands = [in_space(piece.values[:, hand.position]) for hand in space.hands]
    return replace(
        taught,
        low=np.where(is_arm, np.minimum(taught.low, piece.rows.min(axis=0)), taught.low),
        high=np.where(is_arm, np.maximum(taught.high, piece.rows.max(axis=0)), taught.high),
        hands=np.concatenate([taught.hands, np.stack(hands, axis=1)]) if hands else taught.hands,
    )


def _with_new_grasps(before: Motion, after: Motion) -> Motion:
    """An object that is grasped elsewhere rides elsewhere in the hand, and ends so much further."""
    displacements = []
    for each in after.displacements:
        hand = after.space.hands[each.hand]
        change = after.frames.offset - before.frames.offset
        # The contact is where the marker is last seen at rest, which may be well before the grasp.
        changes = after.template.grid[gripper_changes(after)]
        closing = np.min(changes[changes >= each.first], initial=each.last)
        closing = closing if closing < (each.first + each.last) / 2 else each.first
        grasp, release = in_space(
            after.at(change, np.array([closing, each.last]))[:, hand.position]
        )
        turn = after.at(after.frames.path, closing)[hand.turn] if hand.turn else np.zeros(3)
        tolerance = each.end_tolerance + float(np.linalg.norm(release - grasp))
        displacements.append(
            replace(each, offsets=each.offsets - rotate(-turn, grasp), end_tolerance=tolerance)
        )
    return replace(after, displacements=tuple(displacements))


def _judge(model: Model, source: str, values: np.ndarray, known: dict[str, float]) -> Verdict:
    """Run the corrected model in the correction's scene, and see how near it passes to that."""
    motion, space = model.learned, model.space
    preview = model.preview(known)
    if not model.verdict.passed:
        return model.verdict
    if preview.refusal:
        return Verdict(False, f"Do not trust this model. With {source}, {preview.refusal}")
    columns = [x for hand in space.hands for x in hand.position] or np.concatenate(space.blocks)
    run = (space.encode(preview.rows) / motion.template.sizes)[:, columns]
    run = np.linspace(run[:-1], run[1:], 8).reshape(-1, len(columns))
    miss = float(np.quantile(distances((values / motion.template.sizes)[:, columns], run), 0.9))
    apart = (
        length(miss * motion.size, motion.size)
        if space.hands
        else f"{100 * miss:.0f} % of its size"
    )
    if miss > 0.1:
        return Verdict(
            False,
            f"Do not trust this model. It passes {source} by {apart}. Undo that correction, and "
            "guide the arm through the part once, with no going back.",
        )
    return Verdict(True, f"{model.verdict.summary} It follows {source} within {apart}.")
