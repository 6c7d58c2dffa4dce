"""Reading a YAML file that a person wrote into a validated pydantic model."""

from collections.abc import Hashable, Sequence
from pathlib import Path
from typing import Any, TypeVar, get_args

import yaml
from pydantic import BaseModel, ValidationError

from sctrnn_ros.errors import SctrnnError, UnknownNameError

MAX_BYTES = 200_000

Schema = TypeVar("Schema", bound=BaseModel)


class _Loader(yaml.SafeLoader):
    """A safe loader that refuses a repeated key, of which PyYAML would keep only the last."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(
                    problem=f"{key.value!r} is given twice", problem_mark=key.start_mark
                )
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)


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
    if path.stat().st_size > MAX_BYTES:
        raise SctrnnError(f"{path} is over {MAX_BYTES // 1000} kB. Is it the right YAML file?")
    try:
        content = yaml.load(path.read_bytes(), _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise SctrnnError(
            f"{path}{line}: {error.problem}. Mend the YAML there; indent with spaces."
        ) from None
    except yaml.YAMLError:
        raise SctrnnError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except (ValueError, RecursionError) as error:
        cause = "it is nested too deeply" if isinstance(error, RecursionError) else error
        raise SctrnnError(f"{path}: {cause}. Write plain keys, numbers and lists.") from None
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
