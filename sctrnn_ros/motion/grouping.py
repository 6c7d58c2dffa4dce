"""Telling from the channels' names, and from a URDF, what the hands and the objects are."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
from scipy.spatial.transform import Rotation

from sctrnn_ros.data.channels import Kinds
from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.data.rotations import find_rotations
from sctrnn_ros.data.stillness import moves
from sctrnn_ros.errors import SctrnnError, UnknownNameError
from sctrnn_ros.motion.bodies import Body
from sctrnn_ros.motion.task_space import TaskSpace
from sctrnn_ros.robot.urdf import Urdf

SEPARATORS = "_./:- "


def find_task_space(
    demonstrations: Sequence[Demonstration],
    *,
    sensed: Sequence[str],
    urdf: Urdf | None = None,
    hand: Sequence[str] = (),
    objects: Mapping[str, Sequence[str]] | None = None,
) -> TaskSpace:
    """Return what the channels stand for. Without a hand there are no objects.

    Args:
        demonstrations: All with the same channels.
        sensed: The channels that are read from the world.
        urdf: The robot. Its joints stay the coordinates unless there is an object.
        hand: Links of the URDF, or the channels of one hand. Default: channels such as x, y and z,
            or else the tip of each arm.
        objects: The channels of each object: x, y, perhaps z, and perhaps an orientation.
            Default: those named as CubeX and CubeY are, or as cube_x and cube_y.
    """
    channels, kinds = demonstrations[0].channels, dict(demonstrations[0].kinds)
    driven = [name for name in channels if name not in sensed]
    if objects is None:
        things = _named_bodies([name for name in channels if name in sensed], kinds)
    else:
        things = [_stated(name, listed, sensed, kinds) for name, listed in objects.items()]
    hands, text = _named_bodies(driven, kinds), ""
    joints: tuple[str, ...] = ()
    if hand and (not urdf or set(hand) <= set(driven)):
        hands = [_stated("hand", hand, driven, kinds)]
    elif urdf and things and (hand or not hands):
        hands, joints, text = _links(urdf, hand, [x for x in driven if kinds.get(x) != "switch"])
    things = things if hands else []

    taken = {name for body in (*hands, *things) for name in body.channels}
    for names in _rotations([name for name in channels if name not in taken], kinds):
        hands.append(Body(name="/".join(names[:4]), rotation=names))
    space = TaskSpace(
        channels=channels,
        sensed=tuple(sensed),
        kinds=kinds,
        bodies=tuple(hands),
        objects=tuple(things),
        urdf=text,
        joints=joints,
    )
    others = [channels[x] for x in space.plain if channels[x] not in (*taken, *sensed)]
    grippers = [name for name in others if space.hands and _has_two_levels(demonstrations, name)]
    return _with_references(replace(space, grippers=tuple(grippers)), demonstrations)


def _has_two_levels(demonstrations: Sequence[Demonstration], channel: str) -> bool:
    """Tell whether a channel is seldom between its ends, as a gripper's measured width is."""
    columns = [x.values[:, x.channels.index(channel), None] for x in demonstrations]
    shares = np.concatenate([(x - x.min()) / (np.ptp(x) or 1) for x in columns])
    return bool(moves(columns)[0] and np.mean(np.abs(shares - 0.5) < 0.2) < 0.15)


def _named_bodies(names: Sequence[str], kinds: Kinds) -> list[Body]:
    """Return a body for each prefix that has an x and a y, with the orientation named likest."""
    rotations = _rotations(names, kinds)
    axes: dict[str, dict[str, str]] = defaultdict(dict)
    pattern = rf"(|.*[{re.escape(SEPARATORS)}])([xyz])|(.*)([XYZ])"
    for name in names:
        if kinds.get(name, "linear") == "linear" and (match := re.fullmatch(pattern, name)):
            axes[match[1] or match[3] or ""][name[-1].lower()] = name
    rotations += [(name,) for name in names if re.search("(yaw|theta|angle)$", name.lower())]

    bodies = []
    for prefix in sorted(axes, key=len, reverse=True):
        if "x" in axes[prefix] and "y" in axes[prefix]:
            stem = re.sub("(?i)(position|pos|translation)$", "", prefix.strip(SEPARATORS))
            stem = stem.strip(SEPARATORS)
            own = [each for each in rotations if _belongs(each, stem)][:1]
            rotations = [each for each in rotations if each not in own]
            position = tuple(axes[prefix][axis] for axis in "xyz" if axis in axes[prefix])
            name = stem or prefix.strip(SEPARATORS) or "hand"
            bodies.append(Body(name=name, position=position, rotation=sum(own, ())))
    return sorted(bodies, key=lambda body: names.index(body.position[0]))


def _belongs(rotation: tuple[str, ...], stem: str) -> bool:
    """A single angle must have no other word in its name, as any joint may be called a yaw."""
    rest = rotation[0].removeprefix(stem).strip(SEPARATORS).lower()
    return rotation[0].startswith(stem) and (len(rotation) > 1 or rest in ("yaw", "theta", "angle"))


def _rotations(names: Sequence[str], kinds: Kinds) -> list[tuple[str, ...]]:
    return [tuple(names[x] for x in each.columns) for each in find_rotations(names, kinds)]


def _stated(name: str, listed: Sequence[str], allowed: Sequence[str], kinds: Kinds) -> Body:
    for channel in listed:
        if channel not in allowed:
            raise UnknownNameError("channel", channel, allowed, where=name)
    rotation = sum(_rotations(listed, kinds)[:1], ())
    position = tuple(channel for channel in listed if channel not in rotation)
    if len(position) == 4 and not rotation:
        position, rotation = position[:3], position[3:]
    if len(position) not in (2, 3):
        raise SctrnnError(
            f"{name} has the channels {', '.join(listed)}. List x, y, perhaps z, and perhaps "
            "those of one rotation."
        )
    return Body(name=name, position=position, rotation=rotation)


def _links(
    urdf: Urdf, hand: Sequence[str], driven: Sequence[str]
) -> tuple[list[Body], tuple[str, ...], str]:
    """Return the hands, the channels that move them, and what a model keeps of the URDF."""
    from sctrnn_ros.robot.kinematics import Kinematics, find_hands, skeleton

    joints = [name for name in driven if name in urdf.movable]
    if not joints:
        raise SctrnnError(
            f"{urdf.source} has none of the joints {', '.join(driven)}. Give this robot's URDF."
        )
    kinematics = Kinematics(urdf, joints, hand or find_hands(urdf, joints))
    text = ElementTree.tostring(skeleton(urdf), "unicode")
    return [Body(name=name) for name in kinematics.hands], kinematics.joints, text


def _with_references(
    space: TaskSpace, demonstrations: Sequence[Demonstration], *, tilt: float = 0.25
) -> TaskSpace:
    """Give each body its mean orientation. An object that tilts by under `tilt` rad is upright."""
    rows = np.concatenate([x.values[:: len(x.values) // 50 + 1] for x in demonstrations])
    bodies = []
    for body, (_, rotation) in zip(space.bodies, space.read(rows), strict=True):
        bodies.append(body if rotation is None else replace(body, reference=_mean(rotation)))
    objects, firsts = [], np.array([each.values[0] for each in demonstrations])
    for body in space.objects:
        if form := body.form(space.channels, space.kinds):
            body = replace(body, reference=_mean(form.read(firsts)))
            tilts = np.linalg.norm(body.turn(form.read(firsts))[:, :2], axis=1)
            body = replace(body, upright=bool(tilts.max() < tilt))
        objects.append(body)
    return replace(space, bodies=tuple(bodies), objects=tuple(objects))


def _mean(rotations: Rotation) -> np.ndarray:
    return rotations.mean().as_quat(canonical=True)
