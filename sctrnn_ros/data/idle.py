"""Finding the channels that move, and cutting the wait before and after a motion."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from sctrnn_ros.data.channels import switch_mask
from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.data.stillness import moves, quantum, white_noise


def moving_channels(demonstrations: Sequence[Demonstration]) -> tuple[str, ...]:
    """Return the channels that change by more than sensor noise during some demonstration."""
    first, sequences = demonstrations[0], [each.values for each in demonstrations]
    moving = moves(sequences)
    for column in np.flatnonzero(switch_mask(first.channels, first.kinds)):
        moving[column] |= any(np.ptp(rows[:, column]) > 0 for rows in sequences)
    return tuple(compress(first.channels, moving))


def busy_steps(
    demonstration: Demonstration,
    *,
    channels: Sequence[str] | None = None,
    kept: tuple[int, int] = (2, 5),
) -> slice:
    """Return the steps between the idle ends. With no idle end, or no motion, that is all.

    Args:
        demonstration: Pauses within its motion count as busy.
        channels: The channels whose motion counts. The default is all.
        kept: The still steps that stay before the motion, and after it. From the latter a model
            learns to stay at its goal.
    """
    steps, shortest_cut = len(demonstration.values), 3
    watched = [x for x in moving_channels([demonstration]) if channels is None or x in channels]
    if not watched or steps <= kept[0] + shortest_cut:
        return slice(0, steps)
    before = after = steps
    for name in watched:
        values = demonstration.values[:, demonstration.channels.index(name), None]
        (flicker,) = np.maximum(6 * white_noise([values], robust=True), 3.5 * quantum(values))
        before = min(before, _steps_at_rest(values[:, 0], flicker) - kept[0])
        after = min(after, _steps_at_rest(values[::-1, 0], flicker) - kept[1])
    before, after = (cut if cut >= shortest_cut else 0 for cut in (before, after))
    return slice(before, steps - after) if before + after < steps else slice(0, steps)


def trim_idle(
    demonstration: Demonstration, *, channels: Sequence[str] | None = None
) -> Demonstration:
    """Keep the `busy_steps` of `channels` (default: all), and say in a note what was cut."""
    busy = busy_steps(demonstration, channels=channels)
    before, after = busy.start, len(demonstration.values) - busy.stop
    if not before and not after:
        return demonstration
    rate = demonstration.rate
    cuts = " and ".join(
        f"{cut / rate:.3g} s at the {end}" if rate else f"{cut} steps at the {end}"
        for cut, end in ((before, "start"), (after, "end"))
        if cut
    )
    notes = (*demonstration.notes, f"Trimmed the idle {cuts}.")
    return replace(demonstration.cut(busy.start, busy.stop), notes=notes)


def _steps_at_rest(signal: np.ndarray, flicker: float) -> int:
    """Count the steps before a signal sets off.

    A motion has begun before it rises out of the flicker. The gentlest natural start, of minimum
    jerk, grows with the cube of time, so the onset is traced back along a cubic through the moments
    at which the signal passes two levels.
    """
    distance = np.abs(signal - np.median(signal[:3]))
    reach = distance.max()
    near = np.clip(flicker, 0.002 * reach, 0.2 * reach)
    far = min(8 * near, 0.5 * reach)
    passes_near, passes_far = np.argmax(distance > near), np.argmax(distance > far)
    hidden = (passes_far - passes_near) / (np.cbrt(far / near) - 1)
    unchanged = np.argmax(signal != signal[0])
    return int(max(passes_near - hidden, unchanged))
