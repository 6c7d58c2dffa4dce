"""What every reader but that of bags returns: named columns of numbers, as the file has them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np


@dataclass(kw_only=True, eq=False)
class Table:
    """Columns that share their rows. Clocks, episodes and missing readings are not yet told apart.

    Attributes:
        columns: By name, each of shape (rows,), with NaN where a cell is empty.
        length: The number of rows.
        label: Its name, if the file holds several tables.
        layout: What the file was taken for, if it is no plain table.
        default: Matches the names of the columns that are read unless others are asked for.
        numbered: Whether the file had no names, so that the columns are `column_1` and so on.
        rate: Rows a second, if the file states it.
        frames: Each row's number at that rate, if the file states it.
        raw_rate: Whether a driver or a camera set the rate, and not the user.
        setup: What the file says of the robot and the skill.
        notes: What was repaired or left out.
        lines: Each row's line, in a text file.
        rows: For a column that is shorter than the table, the rising rows that it has cells in.
        faults: For a column that cannot be trusted, the line and the cause.
        words: The columns that hold only text.
        episodes: The rows that carry each label of a column of episodes, if that is text.
    """

    columns: dict[str, np.ndarray]
    length: int
    label: str = ""
    layout: str = ""
    default: str = "(?s).*"
    numbered: bool = False
    rate: float | None = None
    frames: np.ndarray | None = None
    raw_rate: bool = False
    setup: Mapping[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    lines: Sequence[int] = ()
    rows: dict[str, np.ndarray] = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict)
    words: Sequence[str] = ()
    episodes: dict[str, np.ndarray] = field(default_factory=dict)

    def place(self, row: int) -> str:
        """Say where a row is, as a user would look for it."""
        return f"line {self.lines[row]}" if len(self.lines) else f"row {row + 1}"


def numbered_names(count: int) -> list[str]:
    """Return the names of columns that have none."""
    return [f"column_{number}" for number in range(1, count + 1)]
