"""Temporal registration: fit frames and a template, warp the demonstrations onto them, repeat."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.interpolate import PchipInterpolator

from sctrnn_ros.data.motion import path_length, time_scale
from sctrnn_ros.data.stillness import ROUND_OFF, sensor_noise
from sctrnn_ros.motion.contacts import Contacts, find_contacts
from sctrnn_ros.motion.cycles import guess_phases
from sctrnn_ros.motion.frame_fitting import Aligned, fit_frames, fit_leads
from sctrnn_ros.motion.frames import NEVER, OBJECTS, Frames
from sctrnn_ros.motion.motion import Motion
from sctrnn_ros.motion.phase import Circle
from sctrnn_ros.motion.preparation import Motions
from sctrnn_ros.motion.regression import Fit, regress
from sctrnn_ros.motion.template import Template, motion_sizes
from sctrnn_ros.motion.tracking import track
from sctrnn_ros.motion.warping import features, warp


@dataclass(frozen=True, kw_only=True, eq=False)
class Alignment:
    """Trajectories on the time base of a template, and brought into its scene.

    The lists have an entry for each trajectory.

    Attributes:
        phases: Shape (T,): the phase of each step.
        sequences: Shape (T, L): the values, less what the trajectory's own scene adds.
        repetitions: Shape (R, N, L): each cycle of those, or the one-shot motion, as a table.
        shifts: Shape (N, L): what its scene adds.
        fit: The template's regression, if it was fitted to these trajectories.
    """

    motions: Motions
    contacts: Contacts
    template: Template
    frames: Frames
    phases: list[np.ndarray]
    sequences: list[np.ndarray]
    repetitions: list[np.ndarray]
    shifts: np.ndarray
    fit: Fit | None = None

    def placed(self) -> np.ndarray:
        """Return the mean motion in each trajectory's own scene, shape (S, N, L)."""
        return self.template.at(self.template.places(self.sequences)) + self.shifts


def align(motions: Motions, *, rounds: int = 3, use_frames: bool = True) -> Alignment:
    """Return the frames and the template of some motions, with the phases that go with them."""
    registration = _Registration(motions)
    alignment = registration.fit(registration.first_guess(), None, use_frames=use_frames)
    is_alone = len(motions.trajectories) == 1 and not isinstance(motions.phase, Circle)
    for number in range(0 if is_alone else rounds):
        means = alignment.placed()
        if not number and not isinstance(motions.phase, Circle):
            # The mean of ill-aligned rhythms is flat, and one demonstration's own are not.
            residuals = np.concatenate(alignment.repetitions) + alignment.shifts - means
            means = (
                means
                + residuals[
                    np.abs(residuals * alignment.template.weights[: means.shape[-1]])
                    .sum((1, 2))
                    .argmin()
                ]
            )
        phases = _at_usual_pace(registration.warp(alignment.template, means), motions)
        alignment = registration.fit(phases, alignment.frames, use_frames=use_frames)
    return alignment


def register(motions: Motions, motion: Motion) -> Alignment:
    """Return other motions on the time base of a model's."""
    registration, template, frames = _Registration(motions), motion.template, motion.frames
    phases = [np.linspace(0, 1, len(each)) for each in motions.trajectories]
    for _ in range(1 + bool(motions.space.objects)):
        phases = registration.warp(template, registration.apply(phases, template, frames).placed())
    return registration.apply(phases, template, frames)


def refit(alignment: Alignment, kept: dict[int, int]) -> Alignment:
    """Return the template of fewer steps: of each trajectory that is `kept`, the first so many."""
    motions = alignment.motions
    fewer = [motions.trajectories[index].at(np.arange(end)) for index, end in kept.items()]
    registration = _Registration(replace(motions, trajectories=fewer), len(alignment.frames.path))
    phases = [alignment.phases[index][:end] for index, end in kept.items()]
    return registration.with_template(phases, alignment.frames)


class _Registration:
    """What stays the same from round to round."""

    def __init__(self, motions: Motions, points: int = 0) -> None:
        self._motions, self._phase, self._space = motions, motions.phase, motions.space
        self._trajectories, self._points = motions.trajectories, points
        self._contacts = find_contacts(self._trajectories, self._space, motions.rate)
        self._tracks = list(map(self._track, range(len(self._trajectories))))

    def first_guess(self) -> list[np.ndarray]:
        """Return phases from the cycles' rises, or from the changes of the gripper and contacts."""
        trajectories, moving = self._trajectories, self._motions.moving
        if isinstance(self._phase, Circle):
            phases = self._padded(
                guess_phases([x.values[x.lead_in :, moving] for x in trajectories])
            )
        else:
            phases = _at_usual_pace(self._between_events(), self._motions)
        steps = self._duration(phases)
        # A sine gets 75 points a period, between which interpolation errs by a ten-thousandth.
        points = 12 * steps / time_scale([each.values[:, moving] for each in trajectories])
        self._points = int(np.clip(np.clip(points, min(steps, 300), 3 * steps), 24, 1000))
        return phases

    def warp(self, template: Template, means: np.ndarray) -> list[np.ndarray]:
        """Return each trajectory's phases on its own mean motion."""
        sequences = [each.values[each.lead_in :] for each in self._trajectories]
        return self._padded(warp(template, sequences, means))

    def fit(self, phases: list[np.ndarray], last: Frames | None, *, use_frames: bool) -> Alignment:
        """Return the frames and the template at these phases. `last` are the last round's."""
        motions, space = self._motions, self._space
        values = self._means([each.values for each in self._trajectories], phases)
        frames = last or Frames.world(values.mean(axis=0))
        firsts = np.array([each.values[0] for each in self._trajectories])
        scenes = self._means(self._scenes(frames), phases)
        contacts = np.median([x[t] for x, t in zip(phases, self._contacts.steps, strict=True)], 0)
        is_touched = np.less(self._contacts.steps.T, [len(x) - 1 for x in phases]).any(axis=1)
        frames = replace(
            frames,
            path=self._mean_path(values, firsts, scenes, last),
            weights=np.zeros((*frames.path.shape, OBJECTS + 2 * len(space.objects))),
            origins=frames.origins if last else scenes[..., :3].mean(axis=(0, 1)),
            contacts=np.where(is_touched & (not isinstance(self._phase, Circle)), contacts, NEVER),
            leads=frames.leads if last else np.zeros(len(space.objects)),
            noise=self._contacts.noise,
        )
        places = values[..., space.is_sensed].mean(axis=1)
        places = places[:, _varied([each.values for each in self._trajectories], space.is_sensed)]
        aligned = Aligned(
            space=space,
            phase=self._phase,
            values=values,
            starts=firsts - firsts.mean(axis=0),
            scenes=scenes,
            places=(places - places.mean(axis=0)) / places.std(axis=0),
            sizes=self._shared(np.ptp(values, axis=1).mean(axis=0) + 1e-30, values),
            still=~motions.moving,
            contacts=self._contacts,
            switchings=self._usual([x.switchings(space) for x in self._trajectories], phases),
            waits=dict(
                zip(
                    self._usual([x.waits for x in self._trajectories], phases),
                    [wait.name for wait in motions.waits],
                    strict=False,
                )
            ),
        )
        frames = fit_frames(aligned, frames, only_still=not use_frames)
        if space.objects:
            velocities = self._means([velocity for _, velocity in self._tracks], phases)
            frames = fit_leads(aligned, frames, velocities)
        scenes = self._means(self._scenes(frames), phases)
        return self.with_template(
            phases, replace(frames, path=self._mean_path(values, firsts, scenes, frames))
        )

    def _mean_path(
        self, values: np.ndarray, firsts: np.ndarray, scenes: np.ndarray, frames: Frames | None
    ) -> np.ndarray:
        """Return the mean of tables, (S, N, L), each taken to the mean scene."""
        if frames:
            grid, starts = self._phase.grid(self._points), (firsts - firsts.mean(axis=0))[:, None]
            values = values - frames.shift(self._space, self._phase, grid, starts, scenes)
        return values.mean(axis=0)

    def with_template(self, phases: list[np.ndarray], frames: Frames) -> Alignment:
        """Return the template of the trajectories in the mean scene."""
        motions, phase, sensed = self._motions, self._phase, self._space.is_sensed
        sequences, repetitions, shifts = self._in_mean_scene(phases, frames)
        places = np.array([values[:, sensed].mean(axis=0) for values in sequences])
        means = self._means(sequences, phases)
        means[..., sensed] -= places[:, None]
        varied = _varied(sequences, sensed)
        fit = regress(places, means, varied=varied, is_switch=self._space.is_switch)

        # Scatter within demonstrations is the better measure: one that disagrees cannot widen it.
        within = [
            (each - each.mean(axis=0)) * np.sqrt(len(each) / (len(each) - 1))
            for each in repetitions
            if len(each) > 1
        ]
        scatter = np.concatenate(within) if within else fit.residuals
        noise = np.square(features(scatter, phase)).mean(axis=(0, 1))
        signal = features(means + shifts, phase).var(axis=1).mean(axis=0)
        # No feature counts as more exact than a tenth of its variation, or it alone would decide.
        variance = noise + 0.1**2 * signal + np.finfo(float).tiny
        # The root mean square, but at most twice what the median makes of it (1.48 of it).
        spread = np.minimum(np.sqrt(np.square(scatter).mean(0)), 3 * np.median(abs(scatter), 0))
        template = Template(
            phase=phase,
            steps=self._duration(phases),
            sensed=sensed,
            regression=fit.regression,
            spread=spread,
            sizes=self._shared(
                motion_sizes(means + shifts, spread, motions.moving), means + shifts
            ),
            weights=np.tile(motions.moving, 2) * (variance > 1e-50) / np.sqrt(variance),
        )
        return Alignment(
            motions=motions,
            contacts=self._contacts,
            template=template,
            frames=frames,
            phases=phases,
            sequences=sequences,
            repetitions=repetitions,
            shifts=shifts,
            fit=fit,
        )

    def apply(self, phases: list[np.ndarray], template: Template, frames: Frames) -> Alignment:
        """Return the trajectories at these phases, in the mean scene."""
        self._points = len(frames.path)
        sequences, repetitions, shifts = self._in_mean_scene(phases, frames)
        return Alignment(
            motions=self._motions,
            contacts=self._contacts,
            template=template,
            frames=frames,
            phases=phases,
            sequences=sequences,
            repetitions=repetitions,
            shifts=shifts,
        )

    def _in_mean_scene(
        self, phases: list[np.ndarray], frames: Frames
    ) -> tuple[list[np.ndarray], list[np.ndarray], np.ndarray]:
        sequences, repetitions, shifts = [], [], []
        for each, own, scene in zip(self._trajectories, phases, self._scenes(frames), strict=True):
            start = each.values[0] - frames.path[0]
            shifts.append(frames.shift(self._space, self._phase, own, start, scene))
            sequences.append(each.values - shifts[-1])
            on_cycle = sequences[-1][each.lead_in :], own[each.lead_in :]
            repetitions.append(self._phase.repetitions(*on_cycle, self._points))
        return sequences, repetitions, self._means(shifts, phases)

    def _track(self, number: int) -> tuple[np.ndarray, np.ndarray]:
        """Return the objects' poses and velocities as a policy would have them: held at contact."""
        trajectory = self._trajectories[number]
        poses, velocities = np.zeros((2, *trajectory.poses.shape))
        for index, noise in enumerate(self._contacts.noise):
            readings, seen = trajectory.poses[:, index], trajectory.seen[:, index]
            steps = np.arange(len(trajectory))
            if not isinstance(self._phase, Circle):
                steps = steps.clip(max=self._contacts.steps[number, index])
            pose, velocity = track(readings, seen, noise, self._motions.rate)
            poses[:, index], velocities[:, index] = pose[steps], velocity[steps]
        return poses, velocities

    def _scenes(self, frames: Frames) -> list[np.ndarray]:
        leads = frames.leads[:, None] if len(frames.leads) else 0
        return [poses + leads * velocities for poses, velocities in self._tracks]

    def _means(self, sequences: Sequence[np.ndarray], phases: list[np.ndarray]) -> np.ndarray:
        """Return each trajectory's sequence of anything as a table, shape (S, N, ...)."""
        triples = zip(sequences, phases, [each.lead_in for each in self._trajectories], strict=True)
        return np.array([self._phase.mean(x[n:], at[n:], self._points) for x, at, n in triples])

    def _padded(self, phases: list[np.ndarray]) -> list[np.ndarray]:
        """A lead-in gets the phases that lead up to its cycle at the usual pace."""
        padded = []
        for own, each in zip(phases, self._trajectories, strict=True):
            before = np.arange(-each.lead_in, 0) * np.ptp(own) / max(len(own) - 1, 1)
            padded.append(np.append(own[0] + before, own))
        return padded

    def _duration(self, phases: list[np.ndarray]) -> float:
        steps = [len(each) - 1 for each in self._trajectories]
        if isinstance(self._phase, Circle):
            return sum(steps) / max(sum(map(np.ptp, phases)), 1)
        return float(np.mean(steps))

    def _shared(self, sizes: np.ndarray, motions: np.ndarray) -> np.ndarray:
        """A hand's axes share one size. An orientation's is a radian at least."""
        space = self._space
        for hand in space.hands:
            largest = sizes[hand.position].max()
            sizes[hand.position] = self._contacts.size if space.objects else largest
        for turn in filter(None, map(space.turn_of, space.bodies)):
            sizes[turn] = max(1, np.ptp(motions[..., turn], axis=1).mean(axis=0).max())
        return sizes

    def _usual(
        self, events: Sequence[Sequence[int] | np.ndarray], phases: list[np.ndarray]
    ) -> list[int]:
        """Return the points of events, from the trajectories that have the usual number."""
        counts = [len(each) for each in events]
        usual = max(counts, key=lambda count: (counts.count(count), count > 0))
        pairs = zip(phases, events, strict=True)
        at = [own[list(steps)] for own, steps in pairs if len(steps) == usual]
        return np.round(np.median(at, axis=0) * (self._points - 1)).astype(int).tolist()

    def _between_events(self) -> list[np.ndarray]:
        """Return phases that rise by time and travel alike, and meet at the shared events."""
        moving = self._motions.moving & ~self._space.is_switch
        scale = (
            np.concatenate([each.values[:, moving] for each in self._trajectories]).std(axis=0)
            + 1e-30
        )
        progress, events = [], []
        for each, contacts in zip(self._trajectories, self._contacts.steps, strict=True):
            travel = path_length(each.values[:, moving] / scale)
            progress.append((np.linspace(0, 1, len(each)) + travel / (travel[-1] or 1)) / 2)
            progress[-1] /= progress[-1][-1]
            pushes = contacts[~self._contacts.is_grasped & (self._contacts.hands >= 0)]
            steps = np.unique([0, *each.switchings(self._space), *pushes, len(each) - 1])
            events.append(progress[-1][steps])
        counts = [len(each) for each in events]
        usual = max(counts, key=counts.count)
        alike = [each for each in events if len(each) == usual]
        return [
            np.interp(own, at, np.mean(alike, axis=0)) if len(at) == usual else own
            for own, at in zip(progress, events, strict=True)
        ]


def _varied(sequences: Sequence[np.ndarray], sensed: np.ndarray) -> np.ndarray:
    """Return which task parameters differ between the sequences by more than noise."""
    readings = [values[:, sensed] for values in sequences]
    places = np.array([each.mean(axis=0) for each in readings])
    noise = sensor_noise(readings, robust=True) + ROUND_OFF * np.abs(places).max(axis=0)
    return places.std(axis=0) > 2 * noise


def _at_usual_pace(phases: list[np.ndarray], motions: Motions) -> list[np.ndarray]:
    """Make a line's phase proportional to the median time, which is free of hesitations."""
    if isinstance(motions.phase, Circle):
        return phases
    even = np.linspace(0, 1, 41 if len(phases) > 2 else 1001)
    times = np.array([np.interp(even, each, np.linspace(0, 1, len(each))) for each in phases])
    usual = np.append(0, np.median(np.diff(times, axis=1), axis=0).cumsum())
    smooth = PchipInterpolator(even, usual / usual[-1] if usual[-1] > 0 else even)
    return [smooth(each.clip(0, 1)) for each in phases]
