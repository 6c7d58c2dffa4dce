"""The table of a sweep. It is also the record of which runs are done."""

import csv
import hashlib
import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.data.formats.csv_file import write_csv
from sctrnn_ros.data.formats.csv_rows import number
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.evaluation.evaluation import OneStep
from sctrnn_ros.evaluation.measures import ClosedLoop

FIGURES = (*OneStep._fields, *ClosedLoop._fields, "seconds")
OUTCOME = ("passed", *FIGURES, "error")

Row = dict[str, Any]


class Results:
    """A row for each finished run, by an id made from the data and the settings."""

    def __init__(self, path: Path, demonstrations: Sequence[Demonstration]) -> None:
        self._path = path
        self._data = _digest(
            [[x.channels, x.rate, x.values.round(9).tolist()] for x in demonstrations]
        )
        lines = path.read_text("utf-8-sig").splitlines(keepends=True) if path.exists() else []
        self._rows = {row["id"]: _parsed(row) for row in csv.DictReader(lines)}
        if not all(key.startswith(self._data) for key in self._rows):
            raise SctrnnError(f"{path} holds a sweep of other data. Write to another file.")

    def key(self, settings: Mapping[str, Any]) -> str:
        """Return the id of the run with these settings."""
        return f"{self._data}-{_digest(settings)}"

    def get(self, settings: Mapping[str, Any]) -> Row | None:
        """Return the row of a finished run."""
        return self._rows.get(self.key(settings))

    def add(self, settings: Mapping[str, Any], outcome: Mapping[str, Any]) -> None:
        """Add a row, and write the whole table atomically."""
        cells = {name: as_cell(value) for name, value in settings.items()}
        self._rows[self.key(settings)] = {"id": self.key(settings), **cells, **outcome}
        rows = self._rows.values()
        names = dict.fromkeys(name for row in rows for name in row if name not in OUTCOME)
        header = [*names, *OUTCOME]
        write_csv(self._path, header, ([row.get(name, "") for name in header] for row in rows))


def as_cell(value: Any) -> Any:
    """Return a setting as the table shows it."""
    return value if isinstance(value, str | int | float) else json.dumps(value, default=str)


def _parsed(row: Mapping[str, str]) -> Row:
    """Numbers become numbers again, so that a negative one is not written back as text."""
    return {name: _value(cell) for name, cell in row.items() if name and cell} | {"id": row["id"]}


def _value(cell: str) -> Any:
    if (value := number(cell)) is None:
        return {"true": True, "false": False}.get(cell.lower(), cell)
    return int(cell) if cell.removeprefix("-").isdecimal() else value


def _digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True, default=str).encode()).hexdigest()[:10]
