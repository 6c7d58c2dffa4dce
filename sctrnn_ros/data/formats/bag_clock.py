"""Putting a bag's messages on one trustworthy clock.

Header stamps say when a joint was read, so they are preferred. Arrival times carry the network's
jitter, and are wall time even when the robot was simulated; they stand in where stamps fail.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.ndimage import median_filter

from sctrnn_ros.data.formats.bag_messages import SENSED_TOPIC, JointStream
from sctrnn_ros.data.recording import listing, longest_interval
from sctrnn_ros.errors import SctrnnError

NANOSECONDS = 1e9


class Timing(NamedTuple):
    """Each stream's times in seconds (NaN for a dropped message), or message counts if untimed."""

    times: list[np.ndarray]
    timed: bool
    notes: list[str]


def time_streams(
    source: object, streams: Sequence[JointStream], fastest_rate: float = 2500.0
) -> Timing:
    """Time the busiest well-stamped stream, and bring the others on to its clock.

    Args:
        source: The bag, for messages.
        streams: At least one.
        fastest_rate: Hertz. Messages that arrive faster were written by a script, and their
            arrival is no clock.
    """
    main = max(streams, key=lambda each: (not each.held, _stamped(each), len(each.stamps)))
    notes: list[str] = []
    arrivals = _seconds(main.arrivals, main.arrivals[0])
    origin = int(np.median(main.stamps))
    timed = True
    if _stamped(main):
        clock = _mend(source, main, _stamps(main, origin), notes)
    elif np.ptp(arrivals) * fastest_rate >= len(arrivals):
        notes.append("The header stamps are zero or stand still, so arrival times are used.")
        clock = _mend(source, main, arrivals, notes)
    else:
        notes.append(
            "It has no usable clock (header stamps are zero or stand still, and the messages were "
            "written all at once), so each message is one step."
        )
        clock, timed = np.arange(len(arrivals), dtype=float), False
    known = np.isfinite(clock)
    landmarks, offsets = np.maximum.accumulate(arrivals[known]), (clock - arrivals)[known]
    times = []
    for stream in streams:
        arrived = _seconds(stream.arrivals, main.arrivals[0])
        estimate = arrived + np.interp(arrived, landmarks, offsets)
        stamps = _stamps(stream, origin)
        delays = (stream.arrivals - stream.stamps) / NANOSECONDS
        if stream is main:
            times.append(clock)
        elif not timed:
            times.append(np.linspace(0, clock[-1], len(stamps)))
        elif _stamped(main) and _agree(stamps, estimate):
            times.append(stamps)
        elif stream.topic == SENSED_TOPIC and ((delays >= 0) & (delays < 60)).all():
            times.append(estimate - delays)  # The recorder stamps when a picture was taken.
        else:
            times.append(estimate)
            if _stamped(main):
                notes.append(
                    f"The stamps of {listing(list(stream.channels))} are zero or on another "
                    "clock, so their arrival times are used."
                )
    return Timing(times, timed, notes)


def _seconds(nanoseconds: np.ndarray, origin: int) -> np.ndarray:
    return (nanoseconds - origin) / NANOSECONDS


def _stamps(stream: JointStream, origin: int) -> np.ndarray:
    """Return header times, NaN where unset. A simulation's very first stamp may truly be zero."""
    unset = stream.stamps == 0
    unset[0] &= not (len(unset) > 1 and 0 < stream.stamps[1] <= NANOSECONDS)
    return np.where(unset, np.nan, _seconds(stream.stamps, origin))


def _stamped(stream: JointStream) -> bool:
    """Tell whether nearly all stamps are set, and they advance about as often as messages come."""
    stamps = stream.stamps
    are_set = np.count_nonzero(stamps[1:]) >= 0.9 * len(stamps[1:])
    return bool(are_set and len(np.unique(stamps[stamps != 0])) > max(len(stamps) / 3, 1))


def _agree(stamps: np.ndarray, estimate: np.ndarray) -> bool:
    """Stamps may trail their arrival in a stall, but on a shared clock nine in ten match it."""
    error = np.abs(stamps - estimate)
    return bool(np.quantile(error, 0.9) < 0.25 and error.max() < 2.0)


def _mend(source: object, stream: JointStream, times: np.ndarray, notes: list[str]) -> np.ndarray:
    """Drop stray stamps, and close up jumps of the clock that the motion ran straight through."""
    known = np.flatnonzero(np.isfinite(times))
    intervals = np.diff(times[known])
    period = float(np.median(np.abs(intervals[intervals != 0])))
    jump = longest_interval(period)
    usual = median_filter(times[known], 5, mode="nearest")
    known = known[np.abs(times[known] - usual) <= jump]
    if len(known) < len(times):
        notes.append(f"Dropped {len(times) - len(known)} message(s) with a zero or stray stamp.")

    intervals, waits = np.diff(times[known]), np.diff(stream.arrivals[known])
    arrived_on_time = np.abs(waits) < 4.5 * np.median(waits)
    longest_stall = 1.0  # Messages that were queued in one arrive together, with a sound clock.
    leaps_ahead = arrived_on_time & (intervals > max(jump, longest_stall))
    suspects = np.flatnonzero((intervals < -1.5 * period) | leaps_ahead)
    positions = np.nan_to_num(stream.positions[known if len(suspects) else []])
    for index in suspects.tolist():
        leap, when = intervals[index], intervals[:index].sum()
        if _runs_through(positions, index):
            intervals[index] = period
            notes.append(
                f"The clock jumps {'back' if leap < 0 else 'ahead'} {abs(leap):.3g} s at "
                f"{when:.1f} s while the motion runs on, so the two parts are joined."
            )
        elif leap < -jump:
            raise SctrnnError(
                f"{source}: the clock jumps back {-leap:.3g} s at {when:.1f} s and the joints jump "
                "too, as when a simulator is reset or a bag is played in a loop. "
                "Record each demonstration in a bag of its own."
            )
    if late := np.count_nonzero(intervals < 0):
        notes.append(f"Put {late} message(s) that came out of order back in order.")
    mended = np.full(len(times), np.nan)
    mended[known] = times[known[0]] + np.concatenate([[0], np.cumsum(intervals)])
    return mended


def _runs_through(positions: np.ndarray, index: int, neighbours: int = 5) -> bool:
    """Tell whether the step after message `index` is no larger than the steps around it."""
    first = max(index - neighbours, 0)
    steps = np.abs(np.diff(positions[first : index + neighbours + 2], axis=0)).max(axis=1)
    around = np.delete(steps, index - first)
    return bool(len(around) and steps[index - first] <= 1.5 * around.max() + 1e-3)
