"""A model's policy as the source of targets."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from functools import cached_property

import numpy as np

from sctrnn_ros.control.source import Outlook, Plan, Proposal, SkillSource
from sctrnn_ros.data.region import Region
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.network.generation import sample
from sctrnn_ros.network.model import Model
from sctrnn_ros.network.policy import Policy


class NetworkSource(SkillSource):
    """Tells the policy what was sent and what is measured. One policy lasts through the holds.

    Args:
        model: One skill.
        rng: Draws the noise.
        noise: Scales the variation: 1 is as learned, and 0 sends the mean.
        sequence: The demonstration whose start and initial state to use, if not their mean.
        tries: How often the motion is tried before it has failed.
    """

    model: Model

    def __init__(
        self,
        model: Model,
        *,
        rng: np.random.Generator | None = None,
        noise: float = 1.0,
        sequence: int | None = None,
        tries: int = 3,
    ) -> None:
        if model.rate is None:
            raise SctrnnError(
                "the model has no rate, because its data had no time column. "
                "Train it again with --rate."
            )
        self.model, space = model, model.space
        self._rng, self._noise, self._tries = np.random.default_rng(rng), noise, tries
        self._sequence = model.default_sequence if sequence is None else sequence
        self._driven = [model.channels.index(name) for name in model.driven]
        switches = [name for name, on in zip(space.names, space.is_switch, strict=True) if on]
        self._is_arm = ~np.isin(model.driven, switches)
        hideable = {channel for channels in model.objects.values() for channel in channels}
        start = model.taught_start(self._sequence)
        taught = dict(zip(model.channels, start.tolist(), strict=True))
        self._parameters = {name: taught[name] for name in model.sensed if name not in hideable}
        inside = ((model.low <= model.starts) & (model.starts <= model.high)).all(axis=1)
        self._starts = np.vstack([start, model.starts[inside][:20]])
        rows, variance = self._usual_runs()
        self.plan = Plan(
            joints=model.driven,
            rate=model.rate,
            start=start[self._driven],
            low=model.low[self._driven],
            high=model.high[self._driven],
            poses=np.vstack([self._starts, rows])[:, self._driven],
            kinds=model.kinds,
            sensed=model.sensed,
            region=model.region if model.region.channels else None,
            setup=model.setup,
            hideable=frozenset(hideable),
            leaves_range=bool(model.objects) or model.starts_anywhere,
            starts=self._starts[:, self._driven] if model.starts_anywhere else None,
            failed_verdict="" if model.verdict.passed else model.verdict.summary or "It failed.",
        )
        self._width = np.linalg.norm(rows[:, self._driven] - self.plan.start, axis=1).mean()
        # The most exact fifth of the motion has precision 1, and the looser half has 0.
        self._spreads = np.quantile(self._spread(variance), (0.2, 0.5))
        self.begin(self.plan.start)

    @property
    def phase(self) -> float:
        """See `SkillSource`."""
        return self._policy.phase

    def needs(self, *, anew: bool) -> Collection[str]:
        """See `SkillSource`. A start needs each object that is followed before the first wait."""
        objects, motion = self.model.objects, self.model.learned
        if not objects:
            return ()
        names = self._policy.needs
        if anew:
            until = min((each.phase for each in motion.waits), default=np.inf)
            weights = motion.frames.object_weights[motion.template.grid < until]
            pairs = zip(objects, weights.max(axis=0, initial=0), strict=True)
            names = [name for name, weight in pairs if weight > 0.01]
        return [channel for name in names for channel in objects[name]]

    def preview(
        self, start: np.ndarray, measured: Mapping[str, float], margins: Mapping[str, float]
    ) -> Outlook:
        """See `SkillSource`."""
        readings = self._readings(measured)
        place = {name: readings[name] for name in self.model.sensed if name in readings}
        seen = self.model.preview(place, self._named(start), margins=margins)
        return Outlook(seen.rows[:, self._driven], seen.refusal)

    def taught_paths(self) -> Iterator[np.ndarray]:
        """See `SkillSource`."""
        for row in self._starts if self.model.space.urdf else ():
            place = dict(zip(self.model.channels, row.tolist(), strict=True))
            yield self.model.preview(place).rows[:, self._driven]

    def astray(self, pose: np.ndarray) -> float:
        """See `SkillSource`.

        A hand may be between the taught paths, as far from the nearest as their own mean is.
        """
        model = self.model
        if not (self.plan.leaves_range and model.space.hands):
            return 0.0
        values, farthest = model.space.encode(model.row(self._named(pose))), 0.0
        for hand, (region, gap) in zip(model.space.hands, self._taught_space, strict=True):
            position = values[hand.position]
            offsets = region.offset(dict(zip(region.channels, position, strict=True)))
            nearest = np.linalg.norm(region.places - position, axis=1).min()
            farthest = max(farthest, float(np.linalg.norm([*offsets.values()])), nearest - gap)
        return farthest

    def begin(self, start: np.ndarray) -> None:
        """See `SkillSource`."""
        self._policy: Policy = self.model.policy(
            start=self._named(start),
            sequence=self._sequence,
            seed=self._rng,
            noise=self._noise,
            tries=self._tries,
        )
        self._proposed: np.ndarray | None = None
        self._away = self._farthest = self._lap = 0.0
        self._steps, self.is_back = 0, False
        self.outcome, self.failure, self.attempt = None, None, 1

    def restart(self) -> None:
        """Go back to the taught start."""
        self.begin(self.plan.start)

    def entry(
        self, arm: np.ndarray, measured: Mapping[str, float], *, near: float
    ) -> tuple[float, np.ndarray] | None:
        """See `SkillSource`."""
        entry = self._policy.entry(self._readings(measured) | self._named(arm), near=near)
        return entry and (entry.phase, np.array([entry.pose[name] for name in self.plan.joints]))

    def join(self, phase: float, pose: np.ndarray, measured: Mapping[str, float]) -> None:
        """See `SkillSource`."""
        self._policy.join(phase, self._readings(measured) | self._named(pose))
        self._proposed, self._lap, self.outcome = None, 0.0, None

    def carry_on(self, pose: np.ndarray, measured: Mapping[str, float], *, near: float) -> None:
        """See `SkillSource`. The arm returns to the old path only as the corrected motion will."""
        readings = self._readings(measured) | self._named(pose)
        entry = self._policy.entry(readings, near=near, within=np.inf)
        self._policy.join(entry.phase if entry else near, readings, keep_offset=True)
        self._proposed = self.outcome = None

    def situation(self) -> str:
        """See `SkillSource`."""
        return self._policy.situation()

    def propose(self, sent: np.ndarray, measured: Mapping[str, float]) -> Proposal | None:
        """Step the policy. Return None once nothing more will be tried."""
        policy, channels = self._policy, self.model.channels
        if self.outcome:
            return None
        before = sent if self._proposed is None else self._proposed
        was_changed = np.abs(sent - before)[self._is_arm].max(initial=0) > 1e-5
        targets = policy.step(
            self._readings(measured), sent=self._named(sent) if was_changed else None
        )
        self.outcome, self.failure, self.attempt = policy.outcome, policy.failure, policy.attempt
        self._proposed = angles = np.array([targets[name] for name in self.plan.joints])
        self.is_back = self.model.motion == "cyclic" and self._has_come_round(angles)
        proposal = Proposal(angles=angles, context=policy.context, surprise=policy.surprise)
        if not self.predicts:
            return proposal
        mean, variance = policy.prediction
        return replace(
            proposal,
            mean=dict(zip(channels, mean.tolist(), strict=True)),
            variance=dict(zip(channels, variance.tolist(), strict=True)),
            precision=float(np.interp(self._spread(variance), self._spreads, (1, 0))),
        )

    def _usual_runs(self) -> tuple[np.ndarray, np.ndarray]:
        """Return the rows and the variances of runs with no noise, both of shape (steps, C)."""
        model = self.model
        if model.space.urdf:  # Inverse kinematics takes its time, so one run has to do.
            usual = model.preview({})
            return np.vstack([usual.rows, model.learned.posture]), usual.variance
        steps = int(np.clip(2 * model.learned.steps, 60, 3000))
        runs = sample(model, steps=steps, rng=np.random.default_rng(0), noise=0, start=self._starts)
        goes_on = ~runs.done | (np.arange(steps) == 0)
        return runs.values[goes_on], runs.variance[goes_on]

    @cached_property
    def _taught_space(self) -> list[tuple[Region, float]]:
        """For each hand, the taught places, and how far its mean path gets from all of them."""
        spaces = []
        for index, hand in enumerate(self.model.space.hands):
            places = self.model.taught.hands[:, index, : len(hand.position)]
            mean = self.model.learned.frames.path[:, hand.position]
            gap = np.linalg.norm(mean[:, None] - places, axis=2).min(axis=1).max()
            spaces.append((Region(tuple("xyz"[: len(hand.position)]), places), float(gap)))
        return spaces

    def _has_come_round(self, following: np.ndarray) -> bool:
        """Return whether a cycle has ended: by its phase, or where it is nearest to its start."""
        if self.model.network.knows_phase:
            before, self._lap = self._lap, np.floor(self._policy.phase)
            return bool(self._lap > before)
        before, self._away = self._away, float(np.linalg.norm(following - self.plan.start))
        self._farthest, self._steps = max(self._farthest, self._away), self._steps + 1
        overdue = max(1, self._steps / (3 * self.model.learned.steps))
        is_near = before < min(0.35 * self._farthest * overdue, self._away)
        if is_back := bool(is_near and self._farthest >= self._width):
            self._farthest, self._steps = 0.0, 0
        return is_back

    def _readings(self, measured: Mapping[str, float]) -> dict[str, float]:
        """A dry run goes on without a task parameter, which then has its taught value."""
        known = {name: measured[name] for name in self.model.channels if name in measured}
        return self._parameters | known

    def _named(self, pose: np.ndarray) -> dict[str, float]:
        return dict(zip(self.model.driven, pose.tolist(), strict=True))

    def _spread(self, variance: np.ndarray) -> np.ndarray:
        return np.sqrt(variance[..., self._driven][..., self._is_arm].sum(axis=-1))
