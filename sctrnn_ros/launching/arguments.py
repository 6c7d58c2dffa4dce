"""Launch arguments as the fields of a dataclass."""

from collections.abc import Mapping
from dataclasses import field, fields
from difflib import get_close_matches
from typing import Any, TypeVar

from sctrnn_ros.errors import SctrnnError, UnknownNameError

T = TypeVar("T")


def argument(default: Any, description: str, *choices: str) -> Any:
    """Declare a launch argument, which has the type of its default."""
    return field(default=default, metadata={"description": description, "choices": choices})


def from_options(kind: type[T], options: Mapping[str, Any], **more: Any) -> T:
    """Make a dataclass from those of a verb's options that it has, and that were given."""
    names = {entry.name for entry in fields(kind)}  # type: ignore[arg-type]
    given = {name: x for name, x in options.items() if name in names and x is not None}
    return kind(**given | more)


def parse(kind: type[T], texts: Mapping[str, str]) -> T:
    """Make a dataclass from launch arguments.

    Other names may belong to a file that includes ours. One that is nearly ours is a slip, and
    `dryrun:=true` must not pass for a real run.
    """
    entries = {entry.name: entry for entry in fields(kind)}  # type: ignore[arg-type]
    for name in texts.keys() - entries:
        if get_close_matches(name.lower(), entries, cutoff=0.8):
            raise UnknownNameError("argument", name, entries)
    values: dict[str, Any] = {}
    for name in texts.keys() & entries:
        text, choices = texts[name], entries[name].metadata["choices"]
        convert: Any = type(entries[name].default)
        if convert is bool:
            text, choices = text.lower(), ("true", "false")
        if choices and text not in choices:
            raise UnknownNameError(name, text, choices)
        try:
            values[name] = text == "true" if convert is bool else convert(text)
        except ValueError:
            wanted = "a whole number" if convert is int else "a number"
            raise SctrnnError(f"{name} is {text!r}. Give {wanted}.") from None
    return kind(**values)
