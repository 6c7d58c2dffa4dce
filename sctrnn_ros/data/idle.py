"""Finding the channels that move, and cutting the wait before and after a motion."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from sctrnn_ros.data.channels import switch_mask
from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.data.stillness import moves, quantum, white_noise

KEPT_BEFORE = 2
KEPT_AFTER = 5
"""Still steps left after the motion, from which a model learns to stay at its goal."""

SHORTEST_CUT = 3


def moving_channels(demonstrations: Sequence[Demonstration]) -> tuple[str, ...]:
    """Return the channels that change by more than sensor noise during some demonstration."""
    first, sequences = demonstrations[0], [each.values for each in demonstrations]
    changes = np.any([np.ptp(rows, axis=0) > 0 for rows in sequences], axis=0)
    switches = switch_mask(first.channels, first.kinds)
    return tuple(compress(first.channels, moves(sequences) | (switches & changes)))


def trim_idle(
    demonstration: Demonstration, *, channels: Sequence[str] | None = None
) -> Demonstration:
    """Cut the ends in which none of `channels` (default: all) moves, and say so in a note.

    Pauses within the motion stay. A demonstration with no idle end, or no motion, is returned as
    it is.
    """
    watched = [
        demonstration.channels.index(name)
        for name in moving_channels([demonstration])
        if channels is None or name in channels
    ]
    steps = len(demonstration.values)
    if not watched or steps <= KEPT_BEFORE + SHORTEST_CUT:
        return demonstration
    values = demonstration.values[:, watched]
    flicker = np.maximum(6 * white_noise([values], robust=True), 3.5 * quantum(values))
    before = min(map(_steps_at_rest, values.T, flicker)) - KEPT_BEFORE
    after = min(map(_steps_at_rest, values[::-1].T, flicker)) - KEPT_AFTER
    before, after = (cut if cut >= SHORTEST_CUT else 0 for cut in (before, after))
    if not before and not after:
        return demonstration
    rate = demonstration.rate
    cuts = " and ".join(
        f"{cut / rate:.3g} s at the {end}" if rate else f"{cut} steps at the {end}"
        for cut, end in ((before, "start"), (after, "end"))
        if cut
    )
    return replace(
        demonstration.cut(before, steps - after),
        notes=(*demonstration.notes, f"Trimmed the idle {cuts}."),
    )


def _steps_at_rest(signal: np.ndarray, flicker: float) -> int:
    """Count the steps before a signal sets off.

    A motion has begun before it rises out of the flicker. The gentlest natural start, of minimum
    jerk, grows with the cube of time, so the onset is traced back along a cubic through the moments
    at which the signal passes two levels.
    """
    distance = np.abs(signal - np.median(signal[:SHORTEST_CUT]))
    reach = distance.max()
    near = np.clip(flicker, 0.002 * reach, 0.2 * reach)
    far = min(8 * near, 0.5 * reach)
    passes_near, passes_far = np.argmax(distance > near), np.argmax(distance > far)
    hidden = (passes_far - passes_near) / (np.cbrt(far / near) - 1)
    unchanged = np.argmax(signal != signal[0])
    return int(max(passes_near - hidden, unchanged))
