"""Model formats 1 and 2, turned into today's models as they are read. No other file knows them.

Both learned the channels as they are, with no frames, and a network that keeps its own time.
Format 1 has one skill. Format 2 lists its skills, and puts a skill's number before the names of its
arrays. Their predicted means and their rollouts with no noise stay the same.
"""

from dataclasses import fields, replace
from itertools import product
from typing import Any

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, JsonValue

from sctrnn_ros.data.region import Region
from sctrnn_ros.data.scaling import Scaling
from sctrnn_ros.motion.frames import Frames
from sctrnn_ros.motion.motion import Motion
from sctrnn_ros.motion.phase import Circle, Line
from sctrnn_ros.motion.task_space import TaskSpace
from sctrnn_ros.motion.template import Regression, Template, motion_sizes
from sctrnn_ros.network.closed_loop import ClosedLoop
from sctrnn_ros.network.error_model import ErrorModel
from sctrnn_ros.network.model import History, Model, Taught, Verdict
from sctrnn_ros.network.model_checks import check_network
from sctrnn_ros.network.network import Network, Readout
from sctrnn_ros.network.stepper import why_open
from sctrnn_ros.network.weights import Weights
from sctrnn_ros.tapping.tapping import Tap, Tapping

Tensors = dict[str, np.ndarray]


class _Strict(BaseModel):
    model_config = ConfigDict(strict=True, allow_inf_nan=False)


class _Verdict(_Strict):
    passed: bool
    summary: str


class _Timing(_Strict):
    cyclic: bool
    steps: float


class _Skill(_Strict):
    """All of a skill but its arrays. The defaults are what format 1 means."""

    skill: str = "default"
    channels: tuple[str, ...] = Field(min_length=1)
    sensed: tuple[str, ...]
    kinds: dict[str, str] = {}
    rate: float | None = Field(ge=1e-3, le=1e6)
    tapping: dict[str, JsonValue]
    tempo: float
    inflates_variance: bool = True
    template: _Timing | None = None
    region: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    setup: dict[str, str]
    settings: dict[str, JsonValue]
    learning_curve: dict[str, list[float]]
    verdict: _Verdict


class _Format2(_Strict):
    skills: list[_Skill]


def migrate(version: int, text: str, tensors: Tensors) -> list[Model]:
    """Return the skills of a file of format 1 or 2, from its JSON text and its arrays."""
    if version == 1:
        skill = _Skill.model_validate_json(text)
        return [
            _model(skill.model_copy(update={"region": skill.sensed}), _as_format_2(skill, tensors))
        ]
    skills = _Format2.model_validate_json(text).skills
    owned: list[Tensors] = [{} for _ in skills]
    for name, array in tensors.items():
        number, _, own_name = name.partition(".")
        owned[int(number)][own_name] = array
    return list(map(_model, skills, owned))


def _as_format_2(skill: _Skill, tensors: Tensors) -> Tensors:
    """Its noise is white. Its region is the hull of the starts, and the box of what then moved."""
    starts, low, high = tensors["starts"], tensors["low"], tensors["high"]
    sensed = [skill.channels.index(name) for name in skill.sensed]
    moved = [column for column in sensed if np.ptp(starts[:, column]) < (high - low)[column] / 2][
        :8
    ]
    corners = list(product(*zip(low[moved], high[moved], strict=True)))
    places = starts.repeat(len(corners), axis=0)
    places[:, moved] = np.tile(corners, (len(starts), 1))
    return tensors | {
        "start": starts[_part(Scaling, "scaling", tensors).most_central(starts)],
        "readout.correlations": np.zeros((2, len(tensors["readout.span"]))),
        "readout.volatility": np.zeros_like(tensors["readout.span"]),
        "region.places": places[:, sensed],
    }


def _model(skill: _Skill, tensors: Tensors) -> Model:
    rows: dict[str, Any] = {name: tensors[name] for name in ("starts", "start", "low", "high")}
    space = TaskSpace(channels=skill.channels, sensed=skill.sensed, kinds=skill.kinds)
    errors = _part(ErrorModel, "readout", tensors, persistence=0.9)
    network = Network(
        channels=skill.channels,
        sensed=skill.sensed,
        kinds=skill.kinds,
        coordinates=len(skill.channels),
        phase=Circle(),
        steps=1,
        scaling=_part(Scaling, "scaling", tensors),
        tapping=Tapping.from_dict(skill.tapping),
        weights=_part(Weights, "weights", tensors),
        readout=_part(Readout, "readout", tensors, errors=errors),
        timing_noise=skill.tempo,
        **rows,
    )
    check_network(network)
    intervals = _intervals(network, adapts=skill.inflates_variance)
    if skill.template:
        template = _template(skill.template, tensors)
        network = _with_still_channels(network, template)
    else:
        template = _demonstrated(network, space)
    network = replace(network, phase=template.phase, steps=template.steps)
    if skill.template and not skill.template.cyclic:
        network = _with_progress(network, tensors["progress_unit"])

    path = template.at(template.regression.places).mean(axis=0)
    widths = rows["high"] - rows["low"] + 1e-9
    motion = Motion(
        space=space,
        template=template,
        frames=Frames.world(path),
        posture=path,
        speeds=np.where(template.sensed, 0.15 * widths + 0.01, widths + template.sizes),
        held=np.zeros(len(widths), bool),
    )
    region = Region(skill.region, tensors["region.places"])
    return Model(
        skill=skill.skill,
        rate=skill.rate,
        learned=motion,
        network=network,
        intervals=intervals,
        taught=Taught(**rows, hands=np.zeros((1, 0, 3)), region=region),
        setup=skill.setup,
        history=History(**{each.name: getattr(skill, each.name) for each in fields(History)}),
        verdict=Verdict(**dict(skill.verdict)),
    )


def _part(kind: type, name: str, tensors: Tensors, **others: Any) -> Any:
    wanted = (each.name for each in fields(kind) if each.name not in others)
    return kind(**{key: tensors[f"{name}.{key}"] for key in wanted}, **others)


def _intervals(network: Network, *, adapts: bool) -> ErrorModel:
    """They were the closed loop's errors. Format 1 widened them after a run of large ones."""
    errors, targets = network.readout.errors, [tap.channel for tap in network.tapping.targets]
    own = [targets.index(name) if name in targets else 0 for name in network.channels]
    return ErrorModel(
        gain=errors.gain[own],
        floor=network.scaling.unscale_variance(errors.floor[own]),
        correlations=errors.correlations[:, own],
        volatility=errors.volatility[own] + 0.08 * adapts,
        persistence=0.98 if adapts else errors.persistence,
    )


def _template(timing: _Timing, tensors: Tensors) -> Template:
    template = _part(
        Template,
        "template",
        tensors,
        phase=Circle() if timing.cyclic else Line(),
        steps=timing.steps,
        sensed=tensors["template.sensed"] > 0,
        regression=_part(Regression, "template.regression", tensors),
        sizes=None,
    )
    moving = template.weights[: len(template.sensed)] > 0
    sizes = motion_sizes(template.at(template.regression.places), template.spread, moving)
    return replace(template, sizes=sizes)


def _demonstrated(
    network: Network, space: TaskSpace, *, runs: int = 12, steps: int = 200
) -> Template:
    """Format 1 has no template, and so demonstrates its own motion to get one."""
    from sctrnn_ros.data.demonstration import Demonstration
    from sctrnn_ros.motion.alignment import align
    from sctrnn_ros.motion.preparation import isolate_motions

    rows = [
        np.resize(network.starts, (runs, len(network.channels))).clip(network.low, network.high)
    ]
    if not why_open(network.tapping, network.channels, network.sensed):
        loop = ClosedLoop(network, rng=np.random.default_rng(0))
        for _ in range(steps):
            rows.append(loop.step(rows[-1]))
    if not np.ptp(rows, axis=0).any():  # It cannot move, so any motion across its range will do.
        rows = list(np.linspace(network.low - 1, network.high + 1, steps)[:, None].repeat(runs, 1))
    shown = [
        Demonstration(source="", channels=space.channels, values=x) for x in np.swapaxes(rows, 0, 1)
    ]
    return align(isolate_motions(shown, space, motion=None), use_frames=False).template


def _with_still_channels(network: Network, template: Template) -> Network:
    """A channel that no demonstration moved stayed where it started, unless the places varied."""
    if template.regression.inverse_lengths.any():
        return network
    pairs = zip(network.channels, template.weights, template.sensed, strict=False)
    still = [
        x
        for x, moves, sensed in pairs
        if not (moves or sensed or network.kinds.get(x) == "quaternion")
    ]
    return replace(network, sensed=(*network.sensed, *still))


def _with_progress(network: Network, unit: np.ndarray) -> Network:
    """The progress unit becomes one more target, whose ±0.8 spanned the phases from 0 to 1.25."""
    name, tapping = "the phase", network.tapping
    tapping = replace(tapping, targets=(*tapping.targets, Tap(name, tapping.targets[0].offset)))
    at = [tap.channel for tap in tapping.targets].index(name)
    weights, readout, errors = network.weights, network.readout, network.readout.errors
    both = np.vstack([weights.output, weights.output_bias]).reshape(len(unit), 2, -1)
    output = np.insert(both, at, np.column_stack([unit, 0 * unit]), axis=2).reshape(len(unit), -1)

    def widened(array: np.ndarray, value: float) -> np.ndarray:
        return np.insert(array, at, value, axis=-1)

    errors = ErrorModel(
        gain=widened(errors.gain, 1),
        floor=widened(errors.floor, 1),
        correlations=widened(errors.correlations, 0),
        volatility=widened(errors.volatility, 0),
    )
    scaling = network.scaling
    return replace(
        network,
        channels=(*network.channels, name),
        variation=np.append(np.ones(10), 0),
        tapping=tapping,
        scaling=Scaling(np.append(scaling.centre, 0.625), np.append(scaling.half_range, 0.625)),
        weights=replace(weights, output=output[:-1], output_bias=output[-1]),
        readout=Readout(
            carry=widened(readout.carry, 0),
            span=widened(readout.span, 1),
            ceiling=widened(readout.ceiling, 1),
            errors=errors,
        ),
        starts=np.pad(network.starts, ((0, 0), (0, 1))),
        start=np.append(network.start, 0),
        low=np.append(network.low, 0),
        high=np.append(network.high, 1.25),
    )
