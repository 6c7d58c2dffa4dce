"""What a drill reports. A module of drills has `drills(folder) -> Iterator[Outcome]`."""

from typing import NamedTuple


class Outcome(NamedTuple):
    """One row of the table: the fault injected, what was measured, and whether that is enough."""

    fault: str
    observed: str
    passed: bool
