"""How exact the hand will be at the goals of a motion among objects, by cross-validation.

Each demonstration is left out in turn, and predicted from the others in its own scene. Its miss at
a goal is what to expect in a scene that was not taught.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from sctrnn_ros.motion.alignment import Alignment
from sctrnn_ros.motion.frames import OBJECTS
from sctrnn_ros.motion.task_space import Hand
from sctrnn_ros.robot.urdf import Urdf


class Goal(NamedTuple):
    """One hand at one of the points that a motion is about.

    Attributes:
        verb: What the hand does there: closes, opens or comes.
        target: The object whose frame it is in, or None.
        misses: Shape (S,): how far each demonstration is from what the others predict.
        turns: The same for the orientation, in radians.
    """

    hand: Hand
    point: int
    verb: str
    target: str | None
    misses: np.ndarray
    turns: np.ndarray


def find_goals(alignment: Alignment, points: np.ndarray) -> Iterator[Goal]:
    """Yield each hand at each of the points. A gripper is taken to be open at the start."""
    space, template = alignment.motions.space, alignment.template
    means = template.at(template.places(alignment.sequences))
    errors = np.array([each.mean(axis=0) for each in alignment.repetitions]) - means
    if alignment.fit and len(errors) > 1:
        errors = alignment.fit.left_out
    for point in points:
        before, after = means[0, [point, min(point + 1, len(means[0]) - 1)]][:, space.is_switch]
        away = np.abs([before, after] - means[0, 0, space.is_switch]).sum(axis=1)
        verb = "comes" if away[0] == away[1] else "closes" if away[1] > away[0] else "opens"
        for hand in space.hands:
            hand = hand if space.can_turn else hand._replace(turn=[])
            frame = alignment.frames.weights[point, hand.position[0]].argmax()
            target = space.objects[(frame - OBJECTS) // 2].name if frame >= OBJECTS else None
            misses, turns = (
                np.linalg.norm(errors[:, point, x], axis=1) for x in (hand.position, hand.turn)
            )
            yield Goal(hand, int(point), verb, target, misses, turns)


def expectation(goal: Goal, drawn: np.ndarray, size: float) -> str:
    """Say how near the hand will come: within twice the root mean square of all that errs.

    Args:
        goal: Where.
        drawn: Shape (runs, N, L): how far rollouts are from the template.
        size: The motion's, which tells whether the unit is the metre.
    """
    errors = []
    for shown, columns in ((goal.misses, goal.hand.position), (goal.turns, goal.hand.turn)):
        own = np.square(drawn[:, goal.point, columns]).sum(axis=1).mean()
        errors.append(2 * np.sqrt(max(own, np.square(shown).mean())))
    degrees = np.ceil(np.degrees(errors[1]))
    turn = f" and {degrees:.0f} degree{'s' * int(degrees != 1)}" if goal.turns.any() else ""
    where = f"its taught place at {goal.target}" if goal.target else "the taught place"
    return f"{goal.hand.name} {goal.verb} within {length(errors[0], size)}{turn} of {where}"


def joint_expectations(
    alignment: Alignment, drawn: Sequence[np.ndarray], points: np.ndarray
) -> Iterator[str]:
    """Say the same of a motion that is learned in joint angles, if its URDF is known.

    Args:
        alignment: The demonstrations.
        drawn: The rollouts for each of them, shape (runs, N, L).
        points: The goals.
    """
    space, setup = alignment.motions.space, alignment.motions.demonstrations[0].setup
    if "urdf" not in setup or space.hands:
        return
    from sctrnn_ros.robot.kinematics import Kinematics, find_hands

    urdf = Urdf(setup["urdf"], source="the URDF")
    joints = [
        x for x in np.array(space.names)[alignment.motions.moving].tolist() if x in urdf.movable
    ]
    if not (hands := find_hands(urdf, joints)):
        return
    kinematics = Kinematics(urdf, joints, hands)
    columns = [space.names.index(name) for name in kinematics.joints]
    squares = []
    for own, shown in zip(drawn, alignment.repetitions, strict=True):
        reached, aimed = (kinematics.forward(x[:, points][..., columns])[0] for x in (own, shown))
        squares.append(np.square(reached - aimed.mean(axis=0)).sum(axis=-1))
    for hand, square in zip(hands, np.concatenate(squares).mean(axis=0).max(axis=0), strict=True):
        yield f"{hand} comes within {length(2 * np.sqrt(square), 1)} of the taught goal"


def length(distance: float, size: float) -> str:
    """Return a distance in words: in millimetres if a motion of this size is likely in metres."""
    return f"{np.ceil(1000 * distance):.0f} mm" if size < 3 else f"{distance:.2g}"
