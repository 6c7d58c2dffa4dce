"""Telling from names and readings which channels are a rotation, and in which form.

Quaternions and matrices are known by their lengths. Any three numbers could be a rotation vector,
Euler angles or three joints, so those are known by their names, or by how they jump.
"""

import math
import re
from collections.abc import Iterator, Sequence

import numpy as np

from sctrnn_ros.data.channels import Kind, Kinds
from sctrnn_ros.data.rotations import EulerAngles, RotationVector, named_alike
from sctrnn_ros.data.wrapping import wraps_after
from sctrnn_ros.errors import SctrnnError

Candidate = tuple[list[int], Kind]


def detect_rotations(
    sequences: Sequence[np.ndarray], channels: Sequence[str], known: Kinds
) -> dict[str, Kind]:
    """Return the kinds of the rotations among the channels that are not `known`.

    Args:
        sequences: The readings of each demonstration, of shape (steps, channels).
        channels: The name of each column.
        known: The kinds of the channels that need no telling.

    Raises:
        SctrnnError: The convention of three angles is unknown, and it matters.
    """
    found: dict[str, Kind] = {}

    def take(columns: list[int], kind: Kind | None) -> None:
        if kind and free(columns):
            found.update({channels[column]: kind for column in columns})

    def free(columns: list[int]) -> bool:
        return all(channels[x] not in known and channels[x] not in found for x in columns)

    sample = np.concatenate([rows[:: 1 + len(rows) // 2000] for rows in sequences])
    for columns, kind in (*_matrices(sample), *_quaternions(sample, channels)):
        take(columns, kind)
    for tell, triples in (
        (_roll_pitch_yaw, _named_roll_pitch_yaw(channels)),
        (_rx_ry_rz, named_rx_ry_rz(channels)),
    ):
        for names in triples:
            if free(columns := [channels.index(name) for name in names]):
                take(columns, tell(names, [rows[:, columns] for rows in sequences]))
    told = {name for names in named_rx_ry_rz(channels) for name in names}
    for columns in _leaping_triples(sequences):
        names = [channels[column] for column in columns]
        if free(columns) and told.isdisjoint(names):
            take(columns, _unnamed(names, [rows[:, columns] for rows in sequences]))
    return found


def named_rx_ry_rz(channels: Sequence[str]) -> Iterator[list[str]]:
    """Yield names such as rx, ry and rz, which makers of robots give to different conventions."""
    word = r"(r|(rot|rotation|rotvec|rotation_vector|axis_?angle)[\W_]?)x([\W_]|$)"
    lower = {name.lower() for name in channels}
    for names in named_alike(channels, "xyz"):
        words = re.sub(r"(?<=[a-z0-9])R", "_r", names[0]).lower()
        is_right_side = "rx" in words and names[0].lower().replace("rx", "lx") in lower
        if re.search(rf"(^|[\W_]){word}", words) and not is_right_side:
            yield names


def ask_for_convention(names: Sequence[str], cause: str, *, degrees: bool) -> SctrnnError:
    """Return the request to name the convention of three angles."""
    unit = "_degrees" if degrees else ""
    example = ", ".join(f"{name}: euler_xyz{unit}" for name in names)
    return SctrnnError(
        f"{', '.join(names)} {cause}, so their convention matters. Name it in a config, as in "
        f"'kinds: {{{example}}}'. Others are rotation_vector{unit}, euler_XYZ{unit}, "
        f"euler_ZYZ{unit} and so on, or {'degrees' if degrees else 'radians'} for three joints."
    )


def _matrices(rows: np.ndarray) -> Iterator[Candidate]:
    """Yield nine orthonormal channels: neighbours, or the corner of a matrix of four columns."""
    corner = np.arange(12).reshape(3, 4)[:, :3]
    bounded = np.abs(rows).max(axis=0) < 1.01
    for layout in (np.arange(9).reshape(3, 3), corner):
        for first in range(rows.shape[1] - layout.max()):
            if not bounded[first + layout].all():
                continue
            matrices = rows[:, first + layout]
            error = np.abs(matrices @ matrices.swapaxes(1, 2) - np.eye(3)).max(axis=(1, 2))
            if np.mean((error < 0.02) & (np.linalg.det(matrices) > 0)) > 0.95:
                is_by_column = layout is corner and not rows[:, first + 3 : first + 12 : 4].any()
                yield (first + (layout.T if is_by_column else layout)).ravel().tolist(), "matrix"


def _quaternions(rows: np.ndarray, channels: Sequence[str]) -> Iterator[Candidate]:
    """Yield four of unit length that are named so, then neighbours that keep it as they change."""

    def error(four: list[int]) -> float:
        return float(np.quantile(np.abs(np.linalg.norm(rows[:, four], axis=1) - 1), 0.95))

    for names in named_alike(channels, "wxyz"):
        if error(four := sorted(map(channels.index, names))) < 0.05:
            yield four, "quaternion"
    changes = np.ptp(np.abs(rows), axis=0)
    found = []
    for first in range(rows.shape[1] - 3):
        four = list(range(first, first + 4))
        if error(four) < min(0.002, np.sort(changes[four])[-2] / 50):
            found.append(four)
    for four in sorted(found, key=lambda four: (error(four), -changes[four].sum())):
        yield four, "quaternion"


def _named_roll_pitch_yaw(channels: Sequence[str]) -> Iterator[list[str]]:
    """A wrist's or a shoulder's joints have such names too, but no position beside them."""
    lower = {name.lower() for name in channels}
    for names in named_alike(channels, ("roll", "pitch", "yaw")):
        prefix = names[0].lower().partition("roll")[0]
        has_position = any(re.match(rf"{re.escape(prefix)}(pos\w*\W?)?x\b", x) for x in lower)
        if not prefix or has_position or re.search("euler|rpy|orientation|pose", prefix):
            yield names


def _roll_pitch_yaw(names: list[str], triples: list[np.ndarray]) -> Kind | None:
    """Take ROS's convention, fixed axes x, y and z, unless the readings speak against it."""
    degrees = _in_degrees(names, triples)
    unit = "_degrees" if degrees else ""
    fixed, moving = (EulerAngles([0, 1, 2], f"euler_{axes}{unit}") for axes in ("xyz", "XYZ"))
    for values in triples:
        pitch = np.abs(values[:, 1]) / fixed.turn
        if not degrees and pitch.max() > 0.26 and not _flips(values, fixed.turn).any():
            return None  # They may as well be a few degrees.
        suspects = np.flatnonzero((np.abs(pitch[1:] - 0.25) < 0.03) | _flips(values, fixed.turn))
        if not len(suspects):
            continue
        own, other = (_step_angles(form, values, suspects) for form in (fixed, moving))
        if own.sum() > max(3 * other.sum(), 2.0) or (own > 2.0).any():
            raise ask_for_convention(names, "jump as ROS's angles would not", degrees=degrees)
    return fixed.kind


def _rx_ry_rz(names: list[str], triples: list[np.ndarray]) -> Kind | None:
    """Take them for a rotation vector, as a UR's are, unless they are in degrees or wrap singly."""
    degrees = _in_degrees(names, triples)
    vector = RotationVector([0, 1, 2], "rotation_vector" + "_degrees" * degrees)
    as_vector, as_angles = _jump_sizes(vector, triples)
    if re.search("vec|axis", names[0], re.IGNORECASE):
        return vector.kind
    flips = any(_is_euler_flip(values, vector) for values in triples)
    # A vector that flips is never longer than half a turn, while three angles may be.
    is_short = np.linalg.norm(np.concatenate(triples), axis=1).max() < 0.502 * vector.turn
    may_be = not degrees and (not as_vector or (is_short and as_vector <= 2 * as_angles))
    fits = may_be or 2 * as_vector < as_angles
    if fits and not flips:
        return vector.kind
    pitch = np.abs(np.concatenate(triples)[:, 1]) / vector.turn
    if flips or (np.abs(pitch - 0.25) < 0.03).any():
        raise ask_for_convention(names, "pass a singularity of Euler angles", degrees=degrees)
    return None


def _unnamed(names: list[str], triples: list[np.ndarray]) -> Kind | None:
    """Three neighbours are a rotation vector if they change sign together at half a turn."""
    degrees = _in_degrees(names, triples)
    vector = RotationVector([0, 1, 2], "rotation_vector" + "_degrees" * degrees)
    values = np.concatenate(triples) / vector.turn
    if np.linalg.norm(values, axis=1).max() < 0.502:
        as_vector, as_angles = _jump_sizes(vector, triples, between=False)
        if 0 < as_vector < 0.3 and 2 * as_vector < as_angles:
            return vector.kind
        turns_off_axis = np.sort(np.abs(values), axis=1)[:, 1].max() > 0.05
        if 0 < as_vector < min(0.3, 2 * as_angles) and turns_off_axis:
            raise ask_for_convention(names, "may be one rotation, which flips", degrees=degrees)
    if any(_is_euler_flip(each, vector) for each in triples):
        if re.search("pitch", names[1], re.IGNORECASE) and re.search("roll", names[0], re.I):
            return _roll_pitch_yaw(names, triples)
        raise ask_for_convention(names, "jump as Euler angles do at a singularity", degrees=degrees)
    return None


def _leaping_triples(sequences: Sequence[np.ndarray]) -> list[list[int]]:
    """Return neighbours of which one leaps. Those that come nearest to changing sign lead."""
    width = sequences[0].shape[1]
    leaps = np.zeros(width)
    pairs = np.zeros((width, 2, width))
    for rows in sequences:
        for column in range(width if len(rows) > 1 else 0):
            steps = np.diff(rows[:, column])
            np.abs(steps, out=steps)
            if steps[at := steps.argmax()] > leaps[column]:
                leaps[column], pairs[column] = steps[at], rows[at : at + 2]
    ranked = []
    for first in range(width - 2):
        column = first + int(leaps[first : first + 3].argmax())
        if 2.5 < leaps[column] < 361:
            ranked.append((np.abs(pairs[column].sum(axis=0)[first : first + 3]).sum(), -first))
    return [[-first, 1 - first, 2 - first] for _, first in sorted(ranked)]


def _in_degrees(names: list[str], triples: list[np.ndarray]) -> bool:
    if stated := re.search(r"(?<![a-z])(deg|rad)|°", names[0].lower()):
        return stated[0] != "rad"
    if max(np.abs(values).max() for values in triples) < 1.1 * math.tau:
        return False
    signals = ([values[:, column] for values in triples] for column in range(3))
    return not any(wraps_after(each, math.tau) for each in signals)


def _jump_sizes(
    vector: RotationVector, triples: list[np.ndarray], *, between: bool = True
) -> tuple[float, float]:
    """Return the mean jump in radians, read as a rotation vector and as three angles that wrap.

    With `between`, the way from one demonstration's start to the next one's may be a jump too.
    """
    starts = [np.array([values[0] for values in triples])] if between else []
    as_vector, as_angles = [], []
    for values in (*triples, *starts):
        steps = np.diff(values, axis=0) / vector.turn
        jumps = np.flatnonzero(np.linalg.norm(steps, axis=1) > 0.7)
        if len(jumps):
            as_vector += list(_step_angles(vector, values, jumps))
            as_angles += list(math.tau * np.linalg.norm(steps - steps.round(), axis=1)[jumps])
    noise = 0.01
    return (noise + np.mean(as_vector), noise + np.mean(as_angles)) if as_vector else (0.0, 0.0)


def _is_euler_flip(values: np.ndarray, vector: RotationVector) -> bool:
    """Tell whether the outer angles leap by half a turn, which is a leap as a vector too."""
    flips = np.flatnonzero(_flips(values, vector.turn))
    return bool(len(flips) and _step_angles(vector, values, flips).max() > 0.5)


def _flips(values: np.ndarray, turn: float) -> np.ndarray:
    """Return the steps of a smooth motion in which two angles, only, change by half a turn."""
    steps = np.diff(values, axis=0) / turn
    steps = np.abs(steps - steps.round())
    is_smooth = len(steps) > 10 and np.mean(steps.max(axis=1) < 0.03) > 0.8
    return ((steps > 0.4).sum(axis=1) == 2) & (steps.min(axis=1) < 0.03) & is_smooth


def _step_angles(
    form: EulerAngles | RotationVector, values: np.ndarray, steps: np.ndarray
) -> np.ndarray:
    return (form.read(values[steps + 1]) * form.read(values[steps]).inv()).magnitude()
