"""Reading Choregraphe's timelines: from a behaviour (.xar), an animation (.qianim) or a script.

Each joint has key frames of its own, joined by cubic Bezier curves.
"""

import json
import math
import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np

from sctrnn_ros.data.formats.array_files import damaged
from sctrnn_ros.data.formats.arrays import check_size
from sctrnn_ros.data.formats.table import Table
from sctrnn_ros.errors import SctrnnError

Handle = tuple[float, float] | str


class Curve(NamedTuple):
    """One joint's keys.

    Attributes:
        frames: Shape (keys,).
        values: Shape (keys,), as stored.
        scale: What takes a stored value to radians, or to a hand's 0 to 1.
        handles: By key and side (0 left, 1 right), a handle that was set by hand: its offset in
            frames and in value, or "linear" or "constant".
    """

    frames: np.ndarray
    values: np.ndarray
    scale: float
    handles: dict[tuple[int, int], Handle]


class Timeline(NamedTuple):
    """A motion: its name, its frames a second, the first and last frame to play, and its curves."""

    name: str
    fps: float
    span: tuple[float, float]
    curves: dict[str, Curve]


def read_timelines(path: Path) -> list[Timeline]:
    """Read the keys of each timeline that moves a joint, from XML."""
    found = []
    with damaged(path, "Choregraphe"):
        root = ElementTree.parse(path).getroot()
        space = root.tag[: root.tag.find("}") + 1]
        owners = [(root, root)] if root.tag == f"{space}Animation" else []
        owners += [(x, y) for x in root.iter(f"{space}Box") for y in x.findall(f"{space}Timeline")]
        for box, timeline in owners:
            lists = [timeline, *timeline.findall(f"{space}ActuatorList")]
            elements = [x for each in lists for x in each.findall(f"{space}ActuatorCurve")]
            played = [x for x in elements if len(x) and x.get("mute") not in ("1", "true")]
            if not played or timeline.get("enable") == "0":
                continue
            fps = float(played[0].get("fps") or timeline.attrib["fps"])
            first, last = (float(timeline.get(key, -1)) for key in ("start_frame", "end_frame"))
            curves = {each.attrib["actuator"]: _curve(each, fps) for each in played}
            span = (first, last if last > 0 else math.inf)
            found.append(Timeline(box.get("name", ""), fps, span, curves))
    if not found:
        raise SctrnnError(f"{path} holds no timeline that moves a joint. Give one with key frames.")
    return found


def read_script(path: Path, fps: float = 25.0) -> list[Timeline]:
    """Read the lists of a motion that was exported as Python. The script is never run."""
    lists = (
        r"""^[ \t]*names\.append\(["'](\w+)["']\)\s*times\.append\((.*)\)\s*keys\.append\((.*)\)"""
    )
    found: list[Timeline] = []
    with damaged(path, "Choregraphe"):
        for motion in re.split(r"names *= *(?:list\(\)|\[\])", path.read_text("latin-1")):
            curves = {}
            for name, times, text in re.findall(lists, motion, re.M):
                keys = [key if isinstance(key, list) else [key] for key in json.loads(text)]
                handles: dict[tuple[int, int], Handle] = {
                    (index, side): (float(handle[1]) * fps, float(handle[2]))
                    for index, key in enumerate(keys)
                    for side, handle in enumerate(key[1:3])
                }
                frames = np.round(np.array(json.loads(times), float) * fps, 3)
                curves[name] = Curve(frames, np.array([key[0] for key in keys], float), 1, handles)
            if curves:
                found.append(Timeline(str(len(found)), fps, (0, math.inf), curves))
    if not found:
        raise SctrnnError(f"{path} is a script with no exported motion. Give the .xar file.")
    return found


def play(path: Path, timelines: list[Timeline]) -> Iterator[Table]:
    """Yield each timeline's poses from its first key to its last, at 25 Hz or a little more.

    Several timelines are different motions, so each is the skill that its box is named after.
    """
    seen: Counter[str] = Counter()
    size = 0
    for name, fps, (first, last), curves in timelines:
        with damaged(path, "Choregraphe"), np.errstate(all="raise", under="ignore"):
            for joint, curve in curves.items():
                if curve.frames.shape != curve.values.shape or (np.diff(curve.frames) <= 0).any():
                    raise ValueError(f"the keys of {joint} are out of order")
            if not 0.1 <= fps <= 1000:
                raise ValueError(f"it has {fps} frames a second")
            first = max(first, min(curve.frames[0] for curve in curves.values()))
            last = min(last, max(curve.frames[-1] for curve in curves.values()))
            is_off_frame = any((curve.frames % 1).any() for curve in curves.values())
            between = math.ceil((100 if is_off_frame else 25) / fps)
            steps = max(math.ceil((last - first) * between - 1e-6), 0) + 1
            check_size(path, size := size + steps * len(curves))
            frames = first + np.arange(steps) / between
            columns = {x: curve.scale * _evaluate(curve, frames) for x, curve in curves.items()}
        table = Table(columns=columns, length=steps, rate=fps * between, frames=np.arange(steps))
        if len(timelines) > 1:
            seen[label := re.sub(r"[\s/#@]+", "_", name) or "timeline"] += 1
            table.label = label if seen[label] == 1 else f"{label}_{seen[label]}"
            table.setup = {"skill": table.label}
        yield table


def _curve(element: ElementTree.Element, timeline_fps: float) -> Curve:
    """Angles are stored in degrees. A curve with no unit is an angle unless it is a hand's."""
    pace = timeline_fps / float(element.get("fps") or timeline_fps)
    frames = np.array([key.attrib["frame"] for key in element], float)
    values = np.array([key.attrib["value"] for key in element], float)
    unit = element.get("unit", "-1")
    is_angle = unit == "-1" and element.get("actuator") not in ("LHand", "RHand")
    handles: dict[tuple[int, int], Handle] = {}
    for index, key in enumerate(element):
        for tangent in key:
            side, shape = int(tangent.get("side") == "right"), tangent.get("interpType", "bezier")
            if shape == "bezier":
                across, up = (float(tangent.attrib[x]) for x in ("abscissaParam", "ordinateParam"))
                handles[index, side] = (across * pace, up)
            elif shape in ("linear", "constant"):
                handles[index, side] = shape
    scale = math.radians(1) if is_angle or unit in ("0", "degree") else 1.0
    return Curve(frames if pace == 1 else frames * pace, values, scale, handles)


def _evaluate(curve: Curve, frames: np.ndarray) -> np.ndarray:
    """Return the curve's value at each frame. It rests before its first key and after its last.

    An automatic handle reaches a third of the way to the next key, along the slope between the
    two neighbours. It is level at a turning point, and never passes a neighbour's value.
    """
    keys, values = curve.frames, curve.values
    if len(keys) == 1:
        return np.full(len(frames), values[0])
    widths, rises = np.diff(keys), np.diff(values)
    chords = rises / widths
    slopes = (rises[:-1] + rises[1:]) / (widths[:-1] + widths[1:])
    steepest = 3 * np.minimum(np.abs(chords[:-1]), np.abs(chords[1:]))
    slopes = np.pad(np.clip(slopes, -steepest, steepest) * (chords[:-1] * chords[1:] > 0), 1)
    across = np.array([widths, -widths]) / 3  # The handles at each segment's start and end.
    up = across * [slopes[:-1], slopes[1:]]
    held = np.zeros(len(widths), bool)
    for (key, side), handle in curve.handles.items():
        if 0 <= (segment := key - 1 + side) < len(widths):
            if isinstance(handle, tuple):
                across[1 - side, segment], up[1 - side, segment] = handle
            else:
                up[1 - side, segment] = across[1 - side, segment] * chords[segment]
                held[segment] |= handle == "constant"

    at = np.clip(np.searchsorted(keys, frames, "right") - 1, 0, len(widths) - 1)
    elapsed = np.clip(frames - keys[at], 0, widths[at])
    share = elapsed / widths[at]
    if curve.handles:  # Time is then not linear in the curve's parameter, so that is bisected for.
        parameter = np.zeros(len(frames))
        for halving in range(1, 25):
            trial = parameter + 0.5**halving
            early = _bezier(trial, across[:, at], widths[at]) <= elapsed
            parameter = np.where(early, trial, parameter)
        share = np.where(share < 1, parameter * ~held[at], 1)
    return values[at] + _bezier(share, up[:, at], rises[at])


def _bezier(share: np.ndarray, handles: np.ndarray, end: np.ndarray) -> np.ndarray:
    rest = 1 - share
    return 3 * rest * share * (rest * handles[0] + share * (end + handles[1])) + share**3 * end
