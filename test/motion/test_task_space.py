import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from sctrnn_ros import Demonstration, SctrnnError
from sctrnn_ros.motion.bodies import rotate
from sctrnn_ros.motion.grouping import find_task_space
from sctrnn_ros.motion.tracking import track
from sctrnn_ros.robot.nao.joints import URDF
from sctrnn_ros.sim.body import ARM

seeded = settings(max_examples=20, deadline=None, derandomize=True)


def space_of(driven, sensed, **options):
    channels = (*driven.split(), *sensed.split())
    kinds = {
        name: "quaternion" for name in channels if name[-2:-1] in ("q", "Q") or "orient" in name
    }
    shown = Demonstration(
        source="", channels=channels, values=np.ones((9, len(channels))), kinds=kinds
    )
    return find_task_space([shown], sensed=sensed.split(), **options)


@pytest.mark.parametrize(
    ("driven", "sensed", "objects"),
    [
        ("x y z", "CubeX CubeY CubeZ CubeQx CubeQy CubeQz CubeQw speed", {"Cube": 7}),
        ("ee_x ee_y ee_yaw", "cube_x cube_y cube_yaw pad_x pad_y", {"cube": 3, "pad": 2}),
        (
            "x y",
            "m.position.x m.position.y " + " ".join(f"m.orientation.{part}" for part in "xyzw"),
            {"m": 6},
        ),
        ("x y z", "fx fy fz HeadYaw", {}),
        ("pan lift", "cube_x cube_y", {}),
    ],
    ids=["pose", "plane", "message", "forces", "no hand"],
)
def test_channels_are_grouped_by_their_names(driven, sensed, objects):
    assert {body.name: len(body.channels) for body in space_of(driven, sensed).objects} == objects


def test_a_config_can_say_otherwise():
    space = space_of(
        "east north", "u v cube_x cube_y", hand=("east", "north"), objects={"ball": ("u", "v")}
    )
    assert [body.position for body in (*space.bodies, *space.objects)] == [
        ("east", "north"),
        ("u", "v"),
    ]
    with pytest.raises(SctrnnError, match="List x, y"):
        space_of("x y", "u v", objects={"ball": ("u",)})


@seeded
@given(st.integers(0, 2**32))
def test_decoding_undoes_encoding(seed):
    rng, space = np.random.default_rng(seed), space_of("x y z qx qy qz qw", "cube_x cube_y")
    rows = np.hstack(
        [
            rng.normal(size=(5, 3)),
            Rotation.from_rotvec(rng.normal(size=(5, 3))).as_quat(),
            np.ones((5, 2)),
        ]
    )
    np.testing.assert_allclose(
        space.decode(space.encode(rows), like=rows, posture=rows), rows, atol=1e-9
    )


@seeded
@given(st.integers(0, 2**32))
def test_vectors_turn_as_scipy_turns_them(seed):
    turns, vectors = np.random.default_rng(seed).normal(size=(2, 6, 3))
    np.testing.assert_allclose(
        rotate(turns, vectors), Rotation.from_rotvec(turns).apply(vectors), atol=1e-9
    )


def test_tracking_averages_noise_believes_a_jump_and_follows_a_hidden_belt():
    times, noise = np.arange(100) / 20, np.full(3, 0.001)
    true = np.column_stack([0 * times, 0.2 * (times > 2), 0.05 * times])
    readings = np.random.default_rng(0).normal(true, noise)
    errors = np.abs(track(readings, times < 4, noise, 20)[0] - true)
    assert np.median(errors[20:80, 0]) < 0.0004
    assert errors[20:].max() < 0.004


def test_an_arm_of_four_joints_is_predicted_to_put_position_before_orientation():
    space = space_of(" ".join(ARM), "CubeX CubeY CubeZ", urdf=URDF, hand=("right_hand",))
    row = np.array([0.5, -0.3, 1.0, 0.9, 0, 0, 0])
    values, change = space.encode(row), np.array([0.001, -0.001, 0.001, 0.02, -0.02, 0.02])
    predicted, _ = space.to_channels(row, change, 0 * change)
    assert (space.encode(predicted) - values)[:3] == pytest.approx(change[:3], abs=3e-4)
