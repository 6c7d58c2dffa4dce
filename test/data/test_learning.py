"""What is read is learned as it was meant, and no table crashes the learner."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import sctrnn_ros
from sctrnn_ros.cli.main import main
from sctrnn_ros.data.formats.csv_file import write_csv
from sctrnn_ros.data.rotations import find_rotations

FORMS = {
    "qx qy qz qw": lambda turns: turns.as_quat(canonical=True),
    "rx ry rz": lambda turns: turns.as_rotvec(),
    "roll pitch yaw": lambda turns: turns.as_euler("xyz", degrees=True),
    "r11 r12 r13 r21 r22 r23 r31 r32 r33": lambda turns: turns.as_matrix().reshape(-1, 9),
}


def rise(steps):
    phase = np.linspace(0, 1, steps)[:, None]
    return 10 * phase**3 - 15 * phase**4 + 6 * phase**5


def taught(folder, names, takes):
    folder.mkdir()
    for number, rows in enumerate(takes):
        timed = np.column_stack([np.arange(len(rows)) / 10, rows])
        write_csv(folder / f"{number}.csv", ["time", *names], timed.tolist())
    return folder


def rollout(model, steps):
    policy = model.policy(noise=0)
    targets = [policy.step({}) for _ in range(steps)]
    return np.array([[each[name] for name in model.channels] for each in targets])


@pytest.mark.parametrize(
    ("seed", "midway"),
    [(0, [180, 0, 30]), (1, [0, 89, 0]), (2, None)],
    ids=["half a turn", "upright", "anywhere"],
)
def test_the_same_rotations_in_any_form_give_the_same_motion(tmp_path, seed, midway):
    rng = np.random.default_rng(seed)
    middle = Rotation.from_euler("xyz", midway or rng.uniform(-180, 180, 3), degrees=True)
    turn, places, turns = rng.normal(0, 0.6, 3), [], []
    for steps in (36, 40, 44):
        places.append(rise(steps) * [0.2, 0.3, 0.1] + rng.normal(0, 2e-4, (steps, 3)))
        wobble = rng.normal(0, 0.005, 3) + rng.normal(0, 5e-4, (steps, 3))
        turns.append(Rotation.from_rotvec((rise(steps) - 0.5) * turn + wobble) * middle)
    learned = []
    for names, write in FORMS.items():
        takes = [np.hstack([x, write(each)]) for x, each in zip(places, turns, strict=True)]
        folder = taught(tmp_path / names, ["x", "y", "z", *names.split()], takes)
        model = sctrnn_ros.train(sctrnn_ros.read(folder), threads=1)
        assert model.verdict.passed, names
        rows = rollout(model, 60)
        (rotation,) = find_rotations(model.channels, model.kinds)
        learned.append((rows[:, :3], rotation.read(rows)))
    for place, orientation in learned:
        assert np.abs(place - learned[0][0]).max() < 0.002
        assert np.degrees((orientation * learned[0][1].inv()).magnitude()).max() < 1
        assert np.degrees((orientation[-1] * turns[0][-1].inv()).magnitude()) < 2


@pytest.mark.parametrize(("low", "period"), [(0, 4096), (-100, 200)])
def test_a_servo_is_never_sent_through_the_middle_of_its_range(tmp_path, low, period):
    rng = np.random.default_rng(0)
    shares = [rise(n) * [0.2, 0.18] + [0.3, 0.91] + rng.normal(0, 2e-4, (n, 2)) for n in (36, 44)]
    folder = taught(tmp_path / "servo", ["pan", "roll"], [low + period * (x % 1) for x in shares])
    model = sctrnn_ros.train(sctrnn_ros.read(folder), threads=1)
    share = (rollout(model, 60)[:, 1] - low) / period
    assert model.verdict.passed
    assert 0.9 < share.min() < 0.92 and 1.08 < share.max() < 1.1  # noqa: PT018


SHAPES = {
    "constant": lambda steps, rng: np.ones(steps),
    "zero": lambda steps, rng: np.zeros(steps),
    "rise": lambda steps, rng: rise(steps)[:, 0],
    "line": lambda steps, rng: np.arange(steps) / 10,
    "wave": lambda steps, rng: np.sin(np.arange(steps) * rng.uniform(0.1, 2)),
    "noise": lambda steps, rng: rng.normal(size=steps),
    "walk": lambda steps, rng: rng.normal(size=steps).cumsum(),
    "switch": lambda steps, rng: np.arange(steps) >= rng.integers(steps),
    "spike": lambda steps, rng: np.arange(steps) == rng.integers(steps),
    "saw": lambda steps, rng: np.arange(steps) / 17 % 1,
}
NAMES = [
    "a",
    "a b",
    "a b gripper",
    "x y z",
    "x y z rx ry rz",
    "roll pitch yaw",
    "x y cube_x cube_y",
]


def any_table(folder, seed):
    """Write a few takes whose columns have awkward shapes and sizes, and return train's options."""
    rng = np.random.default_rng(seed)
    names = rng.choice(NAMES).split()
    sizes = rng.choice(
        [1e-300, 1e-20, 1e-9, 0.01, 0.01, 1, 1, 1, 1, 90, 90, 4096, 1e11, 1e25], len(names)
    )
    offsets = rng.choice([0, 0, 0, 45, -1e9], len(names))
    usual, takes = rng.choice(list(SHAPES), len(names)), []
    for _ in range(rng.integers(1, 5)):
        steps = rng.choice([1, 2, 3, 6, 7, 12, 12, 30, 30, 30, 45, 45])
        shapes = np.where(rng.random(len(names)) < 0.2, rng.choice(list(SHAPES), len(names)), usual)
        takes.append(np.column_stack([SHAPES[x](steps, rng) for x in shapes]) * sizes + offsets)
    taught(folder, names, takes)
    sensed = [name for name in names[1:] if "cube" in name or rng.random() < 0.15]
    return ["--sensed", ",".join(sensed)] if sensed else []


@pytest.mark.parametrize("seed", [*range(30), 123, 169, 174])
def test_any_finite_table_trains_or_gets_a_one_line_refusal(tmp_path, capsys, seed):
    options, out = any_table(tmp_path / "takes", seed), tmp_path / "model.safetensors"
    main(["train", str(tmp_path / "takes"), "-o", str(out), "--epochs=3", "--threads=1", *options])
    if out.exists():
        model = sctrnn_ros.load(out)
        sensed = dict.fromkeys(model.sensed, 0.0)
        assert np.isfinite([*model.policy().step(sensed).values()]).all()
    else:
        assert capsys.readouterr().err.splitlines()[-1].startswith("sctrnn train: ")
