"""The model file: safetensors, with the arrays of each skill and one JSON text for the rest.

The JSON lists the skills, each as the tree of a `Model`'s attributes. An array stands in it as
{"tensor": NAME}, and its name is its path in that tree, as in 0.network.weights.bias.
"""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy
from pydantic import BaseModel, ConfigDict, Field, JsonValue, TypeAdapter, ValidationError

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.files import write_atomically
from sctrnn_ros.network.model import Model
from sctrnn_ros.network.model_checks import check_model
from sctrnn_ros.outputs import MODEL, check_output

FORMAT_VERSION = 3
METADATA_KEY = "sctrnn"
"""The metadata is one JSON text: safetensors writes several keys in an order that varies."""

Tensors = dict[str, np.ndarray]


class _File(BaseModel, strict=True):
    format_version: int = Field(ge=1)
    skills: list[dict[str, JsonValue]] = []


def write_skills(path: Path, models: Sequence[Model]) -> None:
    """Write the models as the skills of one file, atomically. Only a model is ever replaced."""
    check_output(path, MODEL)
    tensors: Tensors = {}
    trees = _adapter().dump_python(list(models), warnings=False)
    skills = [_without_arrays(tree, str(number), tensors) for number, tree in enumerate(trees)]
    text = json.dumps({"format_version": FORMAT_VERSION, "skills": skills}, separators=(",", ":"))
    write_atomically(path, safetensors.numpy.save(tensors, {METADATA_KEY: text}))


def read_skills(path: Path) -> dict[str, Model]:
    """Return each skill by its name, refusing a file that is damaged or of a newer format."""
    if not path.is_file():
        raise SctrnnError(f"{path}: no such model file. Make one with 'sctrnn train'.")
    try:
        with safetensors.safe_open(path, framework="numpy") as file:
            text = (file.metadata() or {})[METADATA_KEY]
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        described = _File.model_validate_json(text)
        if described.format_version <= FORMAT_VERSION:
            return _models(described, text, tensors)
    except (safetensors.SafetensorError, LookupError, TypeError, ValueError, SctrnnError) as error:
        raise SctrnnError(
            f"{path}: not a whole S-CTRNN model ({_cause(error)}). "
            "Copy it again, or train it again."
        ) from error
    raise SctrnnError(
        f"{path}: model format {described.format_version} is newer than this release's, "
        f"{FORMAT_VERSION}. Upgrade sctrnn_ros."
    )


def _models(described: _File, text: str, tensors: Tensors) -> dict[str, Model]:
    if not all((np.abs(array) < 1e30).all() for array in tensors.values()):
        raise ValueError("it holds NaN or infinite numbers, or numbers past 1e+30")
    if described.format_version < FORMAT_VERSION:
        from sctrnn_ros.network.migrations import migrate

        models = migrate(described.format_version, text, tensors)
    else:
        models = _adapter().validate_python(_with_arrays(described.skills, tensors))
    for model in models:
        check_model(model)
    if not models or len({model.skill for model in models}) < len(models):
        raise ValueError("it has no skill, or two with the same name")
    return {model.skill: model for model in models}


@cache
def _adapter() -> TypeAdapter:
    return TypeAdapter(
        list[Model], config=ConfigDict(arbitrary_types_allowed=True, allow_inf_nan=False)
    )


def _without_arrays(tree: Any, name: str, tensors: Tensors) -> Any:
    """Move the arrays of a tree to `tensors`."""
    if isinstance(tree, np.ndarray):
        tensors[name] = np.array(tree, bool if tree.dtype == bool else float, order="C")
        return {"tensor": name}
    if isinstance(tree, dict):
        return {key: _without_arrays(x, f"{name}.{key}", tensors) for key, x in tree.items()}
    if isinstance(tree, list | tuple):
        return [_without_arrays(x, f"{name}.{number}", tensors) for number, x in enumerate(tree)]
    return tree


def _with_arrays(tree: Any, tensors: Tensors) -> Any:
    if isinstance(tree, dict):
        if tree.keys() == {"tensor"} and str(tree["tensor"])[0].isdigit():
            return tensors[tree["tensor"]]
        return {key: _with_arrays(branch, tensors) for key, branch in tree.items()}
    return [_with_arrays(branch, tensors) for branch in tree] if isinstance(tree, list) else tree


def _cause(error: Exception) -> str:
    if isinstance(error, ValidationError):
        fault = error.errors()[0]
        return f"{'.'.join(map(str, fault['loc'][:5])) or 'its description'}: {fault['msg']}"
    return f"it has no {error}" if isinstance(error, KeyError) else str(error)
