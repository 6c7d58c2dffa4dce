"""Picking and placing, with and without mishaps. Each hand has a cube and a pad of its own."""

from collections.abc import Iterator

import numpy as np

from benchmarks.objects.arms import FreeHand
from benchmarks.objects.cube import Cube, lying_at, place_of
from benchmarks.objects.world import Episode, World
from sctrnn_ros.sim.desk_arm import CUBE, OPEN
from sctrnn_ros.sim.layout import Layout
from sctrnn_ros.sim.pick_teacher import Teacher


class Pick(World):
    """Taught within 12 cm, and tried with the cube and the pad turned and anywhere in reach.

    Args:
        arm: What is driven. Default: the desk arm.
        seed: Chooses the demonstrations and the episodes.
        mishap: What happens in episodes. "knocked" takes the cube from the gripper within 3 s of
            its rising, "moved" pushes it within 3 s of the start, and "heavy" keeps it down.
        bystander: Whether a cup that does not matter is sensed too.
        seen_in_hand: Whether a marker shows again once its cube is lifted. The hand always hides
            it at the grasp, and a pad's is hidden by the hand and by the cube.
        slips: The demonstrations in which the cube slips, so that the teacher tries again.
    """

    def __init__(
        self,
        arm: FreeHand | None = None,
        *,
        seed: int = 0,
        mishap: str = "",
        bystander: bool = False,
        seen_in_hand: bool = True,
        slips: tuple[int, ...] = (),
    ) -> None:
        super().__init__(arm, seed=seed)
        self.mishap, self._bystander = mishap, bystander
        self._seen_in_hand, self._slips = seen_in_hand, slips

    def layouts(self, taught: int | None) -> list[Layout]:
        """Return each hand's layout, from its base."""
        reach, rng = self.arm.reach, np.random.default_rng(self.seed)
        if taught is None:
            return [reach.layout(self.rng) for _ in self.arm.bases]
        return [reach.taught(rng, count=self.count)[taught] for _ in self.arm.bases]

    def lay(self, taught: int | None) -> None:
        """See `World`."""
        self._mishap = self.mishap if taught is None else "knocked" * (taught in self._slips)
        self._delay = self.rng.uniform(0, 3) if taught is None else 0.1
        self._pushed_at, self._lowest = np.inf, np.inf
        layouts = np.array(self.layouts(taught)) + self.arm.bases[:, None]
        self._cubes = [Cube(place, heavy=self._mishap == "heavy") for place in layouts[:, 0]]
        self._pads = [lying_at(place, 0.0) for place in layouts[:, 1]]
        sides = [""] if len(layouts) == 1 else ["Left", "Right"]
        self.things = {}
        for side, cube, pad in zip(sides, self._cubes, self._pads, strict=True):
            self.things |= {f"{side}Cube": cube, f"{side}Pad": pad}
        if self._bystander:
            places = self.arm.reach.patch(0.1, self.count, np.random.default_rng([self.seed, 1]))
            cup = self.arm.reach.place(self.rng) if taught is None else places[taught]
            self.things["Cup"] = lying_at(cup, 0.04)

    def script(self, teacher: Teacher) -> Iterator[np.ndarray]:
        """Pick until the cube is in the air, put it on the pad, and go home."""
        yield from teacher.rest(0.3)
        for _ in range(3):
            yield from teacher.pick(lambda: np.array([cube.place for cube in self._cubes]))
            if all(cube.is_held for cube in self._cubes):
                break
            yield from teacher.rest(0.5)
        yield from teacher.place(np.array([place_of(pad) for pad in self._pads]))
        yield from teacher.move(teacher.home, 1.8)
        yield from teacher.rest(0.4)

    def act(self, seconds: float) -> None:
        """See `World`."""
        self._lowest = min(self._lowest, self.hands[:, 2].min())
        for hand, (cube, pad) in enumerate(zip(self._cubes, self._pads, strict=True)):
            point = self.hands[hand]
            self.openings[hand] = cube.step(point, self.turns[hand], self.openings[hand], seconds)
            is_shown = self._seen_in_hand and cube.position[2] > CUBE + 0.01
            cube.hidden = bool(np.linalg.norm(point - cube.position) < 0.04 and not is_shown)
            covers = np.array([point, cube.position]) - pad.position
            pad.hidden = bool(np.linalg.norm(covers, axis=1).min() < 0.04)
        first = self._cubes[0]
        is_waiting = self._mishap == "moved" or (self._mishap == "knocked" and first.lift > 0.005)
        self._delay -= seconds * is_waiting
        if is_waiting and self._delay < 0 and self._pushed_at == np.inf:
            self._push(first)

    def judge(self, episode: Episode) -> dict[str, float]:
        """Give the worse hand's errors at the grasp and on the pad, and when the cube was pushed.

        A success leaves each cube on its pad, having lifted it, with no finger on the table.
        """
        pairs = list(zip(self._cubes, self._pads, strict=True))
        miss = max(np.linalg.norm(cube.position[:2] - pad.position[:2]) for cube, pad in pairs)
        are_left = all(cube.lift >= CUBE and not cube.is_held for cube in self._cubes)
        is_clean = self._lowest > 0.009 and episode.outcome is not None
        return {
            "succeeded": bool(are_left and miss <= CUBE / 2 and is_clean),
            "miss": float(miss),
            "grasp miss": max(cube.grasp_miss for cube in self._cubes),
            "grasp angle": max(cube.grasp_angle for cube in self._cubes),
            "pushed at": self._pushed_at,
        }

    def _push(self, cube: Cube) -> None:
        is_enclosed = np.linalg.norm(self.hands[0] - cube.position) < CUBE + OPEN
        free_line = self.turns[0].as_rotvec()[2] if is_enclosed else None
        layout = Layout(*(np.array([cube.place, place_of(self._pads[0])]) - self.arm.bases[0]))
        way = self.arm.reach.shove(layout, self.rng, along=free_line)
        cube.push(np.append(1.3 * way, self.rng.uniform(-0.6, 0.6)))
        self._pushed_at = self.time


class Belt(Pick):
    """The cube comes from the right on a belt at 5 cm/s, and the pad lies beside the belt."""

    def layouts(self, taught: int | None) -> list[Layout]:
        """Return a cube at the belt's beginning."""
        cube = self.rng.uniform((0.22, -0.26, -0.5), (0.3, -0.18, 0.5))
        pad = self.rng.uniform((0.08, 0.22, -0.5), (0.14, 0.3, 0.5))
        return [Layout(cube, pad)]

    def act(self, seconds: float) -> None:
        """See `World`."""
        cube = self._cubes[0]
        if not cube.is_held and cube.position[0] > 0.18:
            cube.position = np.add(cube.position, (0, 0.05 * seconds, 0))
        super().act(seconds)
