"""The rows and columns of a tapping's diagram, and the diagram as text."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import groupby

from sctrnn_ros.tapping.tapping import Tap, Tapping, offsets_of

LONGEST_RUN = 12
"""A shortened grid shows only the first and the last of a longer run of like columns."""

ROLES = {
    (False, False): None,
    (True, False): "input",
    (False, True): "target",
    (True, True): "both",
}
SYMBOLS = {None: ".", "input": "I", "target": "T", "both": "B"}


@dataclass(frozen=True, kw_only=True)
class Grid:
    """Channels by time.

    Attributes:
        rows: The label of each row, a channel or a group, and a channel that stands for it.
        columns: The offset of each column, or None where like columns are left out.
        roles: "input", "target" or "both" for each tap.
    """

    rows: Mapping[str, str]
    columns: tuple[int | None, ...]
    roles: Mapping[Tap, str | None]

    @classmethod
    def of(cls, tapping: Tapping, *, shorten: bool = True) -> "Grid":
        """Lay a tapping out. A group whose channels are all tapped alike gets one row."""
        inputs, targets = set(tapping.inputs), set(tapping.targets)
        roles = {tap: ROLES[tap in inputs, tap in targets] for tap in inputs | targets}
        rows = _rows(tapping)

        def looks(offset: int) -> tuple:
            return offset == 0, *(roles.get(Tap(channel, offset)) for channel in rows.values())

        columns: list[int | None] = []
        offsets = range(min(tapping.window.start, 0), max(tapping.window.stop, 1))
        for _, alike in groupby(offsets, key=looks):
            run = list(alike)
            columns += [run[0], None, run[-1]] if shorten and len(run) > LONGEST_RUN else run
        return cls(rows=rows, columns=tuple(columns), roles=roles)

    def places(self) -> dict[Tap, tuple[int, int]]:
        """Return the (column, row) of every cell that is shown, tapped or not."""
        return {
            Tap(channel, offset): (column, row)
            for row, channel in enumerate(self.rows.values())
            for column, offset in enumerate(self.columns)
            if offset is not None
        }

    def headings(self) -> list[str]:
        """Return the label of each column."""
        return ["..." if offset is None else str(offset) for offset in self.columns]


def as_text(tapping: Tapping) -> str:
    """Return the diagram for a terminal, in ASCII."""
    grid = Grid.of(tapping)
    table = [["offset", *grid.headings()]]
    for label, channel in grid.rows.items():
        cells = [
            "" if offset is None else SYMBOLS[grid.roles.get(Tap(channel, offset))]
            for offset in grid.columns
        ]
        table.append([label, *cells])
    margin = max(len(row[0]) for row in table)
    width = 2 + max(map(len, grid.headings()))
    lines = [row[0].ljust(margin) + "".join(cell.rjust(width) for cell in row[1:]) for row in table]
    legend = "I input -> T target" + (", B both" if "both" in grid.roles.values() else "")
    return "\n".join([*lines, f"({legend})"])


def _rows(tapping: Tapping) -> dict[str, str]:
    inputs, targets = offsets_of(tapping.inputs), offsets_of(tapping.targets)
    labels = {channel: channel for channel in tapping.channels}
    for group, members in tapping.groups.items():
        patterns = {(*inputs.get(name, ()), None, *targets.get(name, ())) for name in members}
        if len(patterns) == 1 and all(labels.get(name) == name for name in members):
            labels.update(dict.fromkeys(members, group))
    return {label: channel for channel, label in labels.items()}
