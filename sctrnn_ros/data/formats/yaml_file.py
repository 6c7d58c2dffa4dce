"""Reading a YAML file that a person wrote into a validated pydantic model."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError

from sctrnn_ros.data.formats.yaml_loader import load_yaml
from sctrnn_ros.errors import SctrnnError, UnknownNameError

Schema = TypeVar("Schema", bound=BaseModel)


def read_yaml(path: Path | str, schema: type[Schema]) -> Schema:
    """Read `path` as an instance of `schema`, whose models should forbid extra keys."""
    content = _parse(Path(path))
    try:
        return schema.model_validate(content)
    except ValidationError as error:
        raise explain(error, schema, where=path) from None


def explain(error: ValidationError, schema: type[BaseModel], *, where: object) -> SctrnnError:
    """Put pydantic's complaint in one line. A misspelt key comes first, as it causes others."""
    fault = min(error.errors(), key=lambda fault: fault["type"] != "extra_forbidden")
    location = fault["loc"]
    if fault["type"] == "extra_forbidden":
        valid = _keys_at(schema, location[:-1])
        return UnknownNameError("key", str(location[-1]), valid, where=where)
    key = ".".join(map(str, location))
    if fault["type"] == "missing":
        return SctrnnError(f"{where}: the key {key!r} is missing. Add it.")
    complaint = fault["msg"].removeprefix("Value error, ").rstrip(".")
    if not key:
        return SctrnnError(f"{where}: {complaint}.")
    given = "" if isinstance(fault["input"], list | dict) else f" is {fault['input']!r}"
    return SctrnnError(f"{where}: {key}{given}: {complaint}.")


def _parse(path: Path) -> dict[str, Any]:
    content = load_yaml(path)
    if not isinstance(content, dict | None):
        raise SctrnnError(f"{path} holds no keys. Write one 'key: value' on each line.")
    return content or {}


def _keys_at(annotation: Any, location: Sequence[int | str]) -> list[str]:
    """Return the keys of the model that `location` leads to, through any lists and unions."""
    if not hasattr(annotation, "model_fields"):
        return [key for inner in get_args(annotation) for key in _keys_at(inner, location)]
    fields = {field.alias or name: field for name, field in annotation.model_fields.items()}
    for depth, key in enumerate(location, start=1):
        if key in fields:
            return _keys_at(fields[key].annotation, location[depth:])
    return list(fields)
