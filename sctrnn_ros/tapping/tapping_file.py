"""The YAML form of a tapping."""

from pathlib import Path
from typing import Annotated, Any, TypeVar

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StrictInt

from sctrnn_ros.data.formats.yaml_file import read_yaml
from sctrnn_ros.files import write_atomically

Item = TypeVar("Item")
OneOrMore = Annotated[
    list[Item],
    Field(min_length=1),
    BeforeValidator(lambda value: value if isinstance(value, list) else [value]),
]


class _Description(BaseModel):
    """A key of `inputs` or `targets` is a channel, or a group defined under `groups`."""

    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    groups: dict[str, OneOrMore[str]] = {}
    inputs: dict[str, OneOrMore[StrictInt]]
    targets: dict[str, OneOrMore[StrictInt]]


def read_description(path: Path) -> dict[str, Any]:
    """Return the checked contents of a tapping file, ready for `Tapping.from_dict`."""
    return read_yaml(path, _Description).model_dump()


def write_description(path: Path, description: dict[str, Any]) -> None:
    """Write the result of `Tapping.to_dict` as a tapping file."""
    write_atomically(path, as_yaml(description).encode())


def as_yaml(description: dict[str, Any]) -> str:
    """Return the text of a tapping file, given the result of `Tapping.to_dict`."""
    return yaml.safe_dump(description, sort_keys=False, default_flow_style=None, allow_unicode=True)
