"""No motion is lost on the way to even steps: not of key frames, hidden objects or cut ranges."""

import numpy as np
import pytest

from sctrnn_ros.cli.main import main
from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.data.falls import before_fall
from sctrnn_ros.data.formats.csv_file import write_csv
from sctrnn_ros.data.idle import moving_channels, trim_idle
from sctrnn_ros.data.labels import sources_by_label
from sctrnn_ros.data.reader import read_demonstrations
from sctrnn_ros.data.selection import select
from sctrnn_ros.errors import SctrnnError

TIMES = np.arange(61) / 10
POSES = [1.4, 0.6, 0.3, 0.3, 0.7, 0.3, 0.9, 1.4]
HIDDEN = (np.abs(TIMES - 3) < 1.05) | (TIMES < 0.75) | (TIMES > 5.85)


def table(path, **columns):
    write_csv(path, list(columns), np.column_stack(list(columns.values())).tolist())
    return path


def miss(found, times, poses):
    steps = np.arange(len(found.values)) / found.rate
    return np.abs(np.interp(times, steps, found.values[:, 0]) - poses).max()


@pytest.mark.parametrize(
    ("times", "tolerance"),
    [
        ([0, 0.8, 1.2, 1.4, 1.6, 1.8, 3, 4.2], 1e-9),
        ([0, 0.52, 1.16, 1.24, 1.36, 1.8, 3.04, 4.2], 1e-9),
        ([0, 0.8137, 1.2291, 1.4173, 1.6049, 1.8711, 3.0303, 4.2127], 0.011),
        ([0, 1, 2, 3, 3.5, 4.5, 5.5, 6.5], 1e-9),
    ],
    ids=["fifths", "frames", "anywhere", "one early"],
)
def test_no_key_frame_is_missed(tmp_path, times, tolerance):
    (found,) = read_demonstrations(table(tmp_path / "keys.csv", time=times, a=POSES))
    assert miss(found, times, POSES) < tolerance


def test_key_frames_of_several_takes_share_a_rate_that_keeps_them_all(tmp_path):
    takes = np.array([0, 4, 6, 7, 8, 9, 15, 21]) / [[5], [4]]
    for number, times in enumerate(takes):
        table(tmp_path / f"{number}.csv", time=times, a=POSES)
    for found, times in zip(read_demonstrations(tmp_path), takes, strict=True):
        assert miss(found, times, POSES) < 1e-9


def test_a_noisy_log_in_bursts_keeps_its_rate(tmp_path):
    times = np.arange(300) // 2 / 15 + np.arange(300) % 2 * 0.01
    noise = np.random.default_rng(0).normal(0, 0.01, 300)
    (found,) = read_demonstrations(table(tmp_path / "a.csv", time=times, a=np.sin(times), b=noise))
    assert found.rate == pytest.approx(30, rel=0.01)


@pytest.mark.parametrize("seed", range(5))
def test_a_rough_motion_moves_and_noise_does_not(seed):
    rng = np.random.default_rng(seed)
    columns = {
        "smooth": np.sin(TIMES),
        "steps": np.pad(rng.uniform(0, 0.03, 51), 5),
        "shaky": 0.3 * np.sin(TIMES * 2) + rng.normal(0, 0.12, 61),
        "noise": rng.normal(0, 0.02, 61),
        "slow sensor": np.repeat(rng.normal(0, 0.004, 13), 5)[:61],
    }
    values = np.column_stack(list(columns.values()))
    rough = Demonstration(source="x", channels=tuple(columns), values=values, rate=6)
    assert moving_channels([rough]) == ("smooth", "steps", "shaky")


@pytest.mark.parametrize("steps", [2, 4, 8, 20])
def test_a_finger_with_no_noise_moves_and_a_flickering_encoder_does_not(steps):
    finger = np.interp(
        np.arange(61), [15, 15 + steps, 40, 40 + steps], [0.035, 0.015, 0.015, 0.035]
    )
    encoder = 0.00153 * np.round(np.random.default_rng(0).normal(0, 0.7, 61))
    values = np.column_stack([np.sin(TIMES), finger, encoder])
    pick = Demonstration(source="x", channels=("arm", "finger", "encoder"), values=values)
    assert moving_channels([pick]) == ("arm", "finger")


def test_a_constant_channel_hides_no_fall():
    falling = np.append(np.linspace(0, 1, 50), 1 - (np.arange(1, 6) / 3) ** 2)
    poses = np.column_stack([falling, np.full(55, 45.0)])
    assert before_fall(poses, 10) == before_fall(poses[:, :1], 10) < 55


@pytest.mark.parametrize("start", [2.4, 2.5, 2.8])
def test_a_quick_turn_of_the_wrist_during_a_reach_is_no_fall(start):
    phases = np.clip((TIMES[:51, None] - [0.5, start]) / [4, 0.8], 0, 1)
    reach, turn = (10 * phases**3 - 15 * phases**4 + 6 * phases**5).T
    poses = np.column_stack([reach, reach, reach, np.sin(np.pi * reach), turn, turn])
    assert before_fall(poses, 10) == 51


@pytest.fixture
def hidden(tmp_path):
    cube = np.where(HIDDEN, np.nan, TIMES)
    arm = np.maximum(TIMES - 1, 0) ** 2
    return table(tmp_path / "take.csv", time=TIMES, arm=arm, cube_x=cube, cube_y=-cube)


def test_a_hidden_object_is_held_and_marked(hidden):
    (found,) = read_demonstrations(hidden)
    assert found.unseen.T.tolist() == [[False] * 61, [*HIDDEN], [*HIDDEN]]
    assert found.values[[0, 19, 20, 40, 41, 60], 1].tolist() == [0.8, 1.9, 1.9, 1.9, 4.1, 5.8]
    trimmed = trim_idle(found, channels=["arm"])
    assert trimmed.unseen[:, 1].tolist() == [*HIDDEN[-len(trimmed.values) :]] != [*HIDDEN]


@pytest.mark.parametrize("rate", [2, 10, 40])
def test_a_hidden_object_is_never_interpolated(hidden, rate):
    later = select(read_demonstrations(hidden), rate=rate, channels=["cube_x", "arm"])
    for (found,) in (read_demonstrations(hidden, rate=rate), later):
        cube = found.take(["cube_x"])
        assert set(cube.values[cube.unseen]) == {0.8, 1.9, 5.8}
        assert cube.unseen[2 * rate : 4 * rate].all()


@pytest.mark.parametrize("form", ["csv", "lerobot", "lerobot-v2.1"])
def test_what_was_hidden_survives_an_export(hidden, form):
    out = hidden.with_name("out.csv" if form == "csv" else "out")
    assert main(["export", str(hidden), "-o", str(out), "--format", form]) == 0
    (before,), (after,) = read_demonstrations(hidden), read_demonstrations(out)
    np.testing.assert_array_equal(after.unseen, before.unseen)
    np.testing.assert_allclose(after.values, before.values, atol=1e-5)


def test_a_driven_channel_is_never_held(hidden):
    with pytest.raises(SctrnnError, match="cube_x has"):
        select(read_demonstrations(hidden), sensed=["cube_y"])


def test_a_slower_camera_is_not_hidden_between_its_pictures(tmp_path):
    cube = np.where(np.arange(61) % 3, np.nan, TIMES)
    path = table(tmp_path / "a.csv", time=TIMES, arm=np.sin(TIMES), CubeX=cube, CubeY=cube)
    assert read_demonstrations(path)[0].unseen is None


@pytest.mark.parametrize(("span", "rows"), [("1.5:3", (15, 31)), (":3", (0, 31)), ("3:", (30, 61))])
def test_a_range_of_time_cuts_a_file_or_each_file_of_a_folder(hidden, span, rows):
    expected = read_demonstrations(hidden)[0].cut(*rows)
    for path in (hidden, hidden.parent):
        (found,) = read_demonstrations(sources_by_label(f"{path}@{span}")["default"])
        assert found.source == f"{hidden}@{span}"
        np.testing.assert_array_equal(found.values, expected.values)
        np.testing.assert_array_equal(found.unseen, expected.unseen)


def test_a_range_cuts_a_bag_short_of_a_gap_and_keeps_its_skill(bags):
    times = np.arange(201) / 50
    bag = bags.write(bags.motion(np.concatenate([times, times + 6])), setup={"skill": "wave"})
    (found,) = read_demonstrations(sources_by_label(f"{bag}@1:4")["wave"])
    np.testing.assert_allclose(found.values, bags.truth(times[50:]), atol=1e-9)


def test_a_range_cuts_an_episode_and_counts_steps_where_there_is_no_clock(tmp_path):
    path = table(tmp_path / "log.csv", episode=np.arange(20) // 10, a=np.arange(20) ** 2)
    path.write_text(path.read_text().replace(".0", ""))
    assert read_demonstrations(f"{path}#1@2:4")[0].values[:, 0].tolist() == [144, 169, 196]


@pytest.mark.parametrize(("span", "cause"), [("3:2", "before it starts"), ("7:", "from 0 to 6 s")])
def test_a_range_with_nothing_in_it_is_refused(hidden, span, cause):
    with pytest.raises(SctrnnError, match=cause):
        read_demonstrations(f"{hidden}@{span}")


def test_a_cut_is_not_written_over_its_source(hidden):
    assert main(["export", f"{hidden}@1:2", "-o", str(hidden)]) == 1
