"""The model file: safetensors, with the arrays of each skill and one JSON text for the rest.

Format 2 lists its skills, and puts a skill's number before the names of its arrays. Format 1 holds
one skill, and is migrated as it is read.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import fields, is_dataclass
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy
from pydantic import BaseModel, ConfigDict, Field, JsonValue, ValidationError

from sctrnn_ros.data.alignment.regression import Regression
from sctrnn_ros.data.alignment.template import Template
from sctrnn_ros.data.channels import Kind
from sctrnn_ros.data.labels import DEFAULT_SKILL
from sctrnn_ros.data.outputs import MODEL, check_output
from sctrnn_ros.data.region import Region
from sctrnn_ros.data.scaling import Scaling
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.files import write_atomically
from sctrnn_ros.network.model import Model, Verdict, central_row
from sctrnn_ros.network.model_checks import check_arrays
from sctrnn_ros.network.readout import Readout
from sctrnn_ros.network.weights import Weights
from sctrnn_ros.tapping.tapping import Tapping

FORMAT_VERSION = 2
METADATA_KEY = "sctrnn"
"""The metadata is one JSON text: safetensors writes several keys in an order that varies."""

RATES = (1e-3, 1e6)
Tensors = dict[str, np.ndarray]


class _Strict(BaseModel):
    model_config = ConfigDict(strict=True, allow_inf_nan=False)


class _Version(_Strict):
    format_version: int = Field(ge=1)


class _Verdict(_Strict):
    passed: bool
    summary: str


class _Timing(_Strict):
    cyclic: bool
    steps: float = Field(gt=0, le=1e8)


class _Skill(_Strict):
    """All of a `Model` but its arrays. The defaults are what format 1 means."""

    skill: str = DEFAULT_SKILL
    channels: tuple[str, ...] = Field(min_length=1)
    sensed: tuple[str, ...]
    kinds: dict[str, Kind] = {}
    rate: float | None = Field(ge=RATES[0], le=RATES[1])
    tapping: dict[str, JsonValue]
    timing_noise: float = Field(ge=0, le=1e3, alias="tempo")
    inflates_variance: bool = True
    template: _Timing | None = None
    region: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    setup: dict[str, str]
    settings: dict[str, JsonValue]
    learning_curve: dict[str, list[float]]
    verdict: _Verdict


class _File(_Strict):
    format_version: int
    skills: list[_Skill] = Field(min_length=1)


def write_skills(path: Path, models: Sequence[Model]) -> None:
    """Write the models as the skills of one file, atomically. Only a model is ever replaced."""
    check_output(path, MODEL)
    text = _File(format_version=FORMAT_VERSION, skills=list(map(_describe, models)))
    tensors = {
        name: np.array(array, float, order="C")
        for number, model in enumerate(models)
        for name, array in _tensors(model, f"{number}.").items()
    }
    metadata = {METADATA_KEY: text.model_dump_json(by_alias=True)}
    write_atomically(path, safetensors.numpy.save(tensors, metadata))


def read_skills(path: Path) -> dict[str, Model]:
    """Return each skill by its name, refusing a file that is damaged or of a newer format."""
    if not path.is_file():
        raise SctrnnError(f"{path}: no such model file. Make one with 'sctrnn train'.")
    try:
        with safetensors.safe_open(path, framework="numpy") as file:
            text = (file.metadata() or {})[METADATA_KEY]
            tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        version = _Version.model_validate_json(text).format_version
        if version <= FORMAT_VERSION:
            if not all(np.isfinite(array).all() for array in tensors.values()):
                raise ValueError("it holds NaN or infinite numbers")
            if version == 1:
                return {DEFAULT_SKILL: _from_format_1(_Skill.model_validate_json(text), tensors)}
            return _from_format_2(_File.model_validate_json(text).skills, tensors)
    except (safetensors.SafetensorError, LookupError, TypeError, ValueError, SctrnnError) as error:
        raise SctrnnError(
            f"{path}: not a whole S-CTRNN model ({_cause(error)}). "
            "Copy it again, or train it again."
        ) from error
    raise SctrnnError(
        f"{path}: model format {version} is newer than this release's, {FORMAT_VERSION}. "
        "Upgrade sctrnn_ros."
    )


def _describe(model: Model) -> _Skill:
    template = model.template
    own = {
        "tempo": model.timing_noise,
        "tapping": model.tapping.to_dict(),
        "template": template and {"cyclic": template.cyclic, "steps": template.steps},
        "region": model.region.channels,
        "verdict": model.verdict._asdict(),
    }
    return _Skill.model_validate(vars(model) | own, strict=False)


def _tensors(part: Any, prefix: str) -> Tensors:
    """Return the arrays of a dataclass, and of those within it, by their dotted names."""
    found = {}
    for each in fields(part):
        value = getattr(part, each.name)
        if isinstance(value, np.ndarray):
            found[prefix + each.name] = value
        elif is_dataclass(value):
            found |= _tensors(value, f"{prefix}{each.name}.")
    return found


def _under(prefix: str, tensors: Tensors) -> Tensors:
    return {name[len(prefix) :]: x for name, x in tensors.items() if name.startswith(prefix)}


def _assemble(skill: _Skill, tensors: Tensors) -> Model:
    def part(kind: type, name: str, **others: Any) -> Any:
        wanted = (each.name for each in fields(kind) if each.name not in others)
        return kind(**{key: tensors[f"{name}.{key}"] for key in wanted}, **others)

    template = skill.template and part(
        Template,
        "template",
        **dict(skill.template),
        sensed=tensors["template.sensed"] > 0,
        regression=part(Regression, "template.regression"),
    )
    parts: dict[str, Any] = {
        "scaling": part(Scaling, "scaling"),
        "tapping": Tapping.from_dict(skill.tapping),
        "weights": part(Weights, "weights"),
        "readout": part(Readout, "readout"),
        "progress_unit": tensors["progress_unit"] if template and not template.cyclic else None,
        "template": template,
        "region": part(Region, "region", channels=skill.region),
        "verdict": Verdict(**dict(skill.verdict)),
        **{name: tensors[name] for name in ("starts", "start", "low", "high")},
    }
    model = Model(**dict(skill) | parts)
    check_arrays(model)
    return model


def _from_format_2(skills: Sequence[_Skill], tensors: Tensors) -> dict[str, Model]:
    if len({each.skill for each in skills}) < len(skills):
        raise ValueError("two of its skills have the same name")
    owned: dict[str, Tensors] = defaultdict(dict)
    for name, array in tensors.items():
        number, _, own_name = name.partition(".")
        owned[number][own_name] = array
    return {each.skill: _assemble(each, owned[str(n)]) for n, each in enumerate(skills)}


def _from_format_1(skill: _Skill, tensors: Tensors) -> Model:
    """Its noise is white. Its region is the hull of the starts, and the box of what then moved."""
    starts, low, high = tensors["starts"], tensors["low"], tensors["high"]
    sensed = [skill.channels.index(name) for name in skill.sensed]
    moved = [column for column in sensed if np.ptp(starts[:, column]) < (high - low)[column] / 2][
        :8
    ]
    corners = list(product(*zip(low[moved], high[moved], strict=True)))
    places = starts.repeat(len(corners), axis=0)
    places[:, moved] = np.tile(corners, (len(starts), 1))
    added = {
        "start": central_row(starts, Scaling(**_under("scaling.", tensors))),
        "readout.correlations": np.zeros((2, len(tensors["readout.span"]))),
        "readout.volatility": np.zeros_like(tensors["readout.span"]),
        "region.places": places[:, sensed],
    }
    return _assemble(skill.model_copy(update={"region": skill.sensed}), tensors | added)


def _cause(error: Exception) -> str:
    if isinstance(error, ValidationError):
        fault = error.errors()[0]
        return f"{'.'.join(map(str, fault['loc'][:4])) or 'its description'}: {fault['msg']}"
    return f"it has no {error}" if isinstance(error, KeyError) else str(error)
