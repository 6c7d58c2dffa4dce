"""Telling the NAO's reach for a sphere from other data, and what of the sphere it should sense."""

from collections.abc import Sequence

import numpy as np

from sctrnn_ros.data.demonstration import Demonstration

DISTANCE = "SphereDistance"
POSITION = ("SphereX", "SphereY", "SphereZ")


def is_reach(
    demonstrations: Sequence[Demonstration], joints: Sequence[str], *, noted: Sequence[str]
) -> bool:
    """Tell whether some data is of the reach.

    Args:
        demonstrations: The data.
        joints: The reach's.
        noted: The channels that the recorder noted as guided or sensed. With none, the data must
            have the joints, and move no other by over a quarter as much.
    """
    first = demonstrations[0]
    if noted:
        return {*noted} - {DISTANCE} == {*joints}
    if not set(joints) <= set(first.channels):
        return False
    ranges = np.max([np.ptp(each.values, axis=0) for each in demonstrations], axis=0)
    inside = np.isin(first.channels, joints)
    return "robot" in first.setup or bool((ranges[~inside] < ranges[inside].max() / 4).all())


def sensed_in_reach(
    demonstrations: Sequence[Demonstration], noted: Sequence[str], *, gaze: Sequence[str]
) -> list[str]:
    """Return those of the `noted` sensed channels that a motion should depend on.

    On a table the gaze tells where the sphere is, as in the paper. Places that differ in depth make
    the sphere an object or, in bags with no URDF, its distance one more task parameter.
    """
    first = demonstrations[0]
    if DISTANCE not in noted or not _differ_in_depth(demonstrations, gaze):
        return [name for name in noted if name != DISTANCE]
    if "urdf" in first.setup and set(POSITION) <= set(first.channels):
        return [*POSITION, *(name for name in noted if name not in (*gaze, DISTANCE))]
    return list(noted)


def _differ_in_depth(
    demonstrations: Sequence[Demonstration],
    gaze: Sequence[str],
    *,
    depth: float = 0.008,
    same_gaze: float = 0.03,
) -> bool:
    """Tell whether a place lies `depth` metres off the plane of the others.

    That is more than a tracker errs by. Directions within `same_gaze` radians count as one.
    """
    columns = [demonstrations[0].channels.index(name) for name in (*gaze, DISTANCE)]
    places = np.array([np.median(each.values[:, columns], axis=0) for each in demonstrations])
    directions, depths = np.split(places - places.mean(axis=0), [len(gaze)], axis=1)
    ridge = same_gaze**2 * len(places) * np.eye(len(gaze))
    slopes = np.linalg.solve(directions.T @ directions + ridge, directions.T @ depths)
    return bool(np.abs(depths - directions @ slopes).max() > depth)
