"""One motion, in each layout that programs write, reads the same."""

import numpy as np
import pytest

from sctrnn_ros.data.reader import read_demonstrations
from sctrnn_ros.errors import SctrnnError

EPOCH = 1_700_000_000
MOTION = np.column_stack([np.sin(np.arange(80) / 9), np.cos(np.arange(80) / 7)]).round(6)
ROSTOPIC = "%time,field.header.seq,field.header.stamp,field.header.frame_id,"
BAGPY = "Time,header.seq,header.stamp.secs,header.stamp.nsecs,header.frame_id,name,"


@pytest.fixture
def read(tmp_path):
    def read_rows(header, row, *, takes=1, suffix="", **options):
        lines = [header] if header else []
        for take in range(takes):
            for n, (a, b) in enumerate(MOTION + take):
                ns = EPOCH * 10**9 + n * 20_000_000
                clocks = {"t": n / 50, "ms": n * 20, "ns": ns, "us": ns // 1000}
                clocks |= {"sec": ns // 10**9, "nsec": ns % 10**9, "late": ns + n % 3 * 4_000_000}
                lines.append(row.format(a=a, b=b, n=n, take=take, **clocks))
        (tmp_path / "log.csv").write_text("\n".join(lines))
        return read_demonstrations(f"{tmp_path}/log.csv{suffix}", **options)

    return read_rows


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("timestamp,a,b", "{t},{a},{b}"),
        ("timestamp,a,b", "{ms},{a},{b}"),
        ("timestamp,a,b", "{us},{a},{b}"),
        ("time,a,b", "{ns},{a},{b}"),
        ("timeMs,a,b", "{ms},{a},{b}"),
        ("a,b,t [s]", "{a},{b},{t}"),
        ("Unnamed: 0,frame,elapsed_time,a,b", "{n},{n},{t},{a},{b}"),
        ("time_s,wall_time,a,b", "{t},{late},{a},{b}"),
        ("sec,nanosec,a,b", "{sec},{nsec},{a},{b}"),
        ("time,header.stamp.sec,header.stamp.nanosec,a,b", "{t},0,0,{a},{b}"),
        (
            ROSTOPIC + "field.name0,field.name1,field.position0,field.position1,field.velocity0",
            "{late},{n},{ns},base,a,b,{a},{b},9",
        ),
        (
            ROSTOPIC + "field.name0,field.position0",
            "{ns},{n},0,,a,{a}\n{ns},{n},0,,b,{b}",
        ),
        ("", "{sec},{nsec},,a,b,{a},{b},,"),
        (
            "WARNING: topic is not published yet",
            "{sec},{nsec},base_link,a,b,{a},{b},0.0,0.0,nan,nan",
        ),
        ("", "{sec},{nsec},,a,{a},0.0,\n{sec},{nsec},,b,{b},0.0,"),
        (
            BAGPY + "position_0,position_1,velocity_0",
            "{t},{n},{sec},{nsec},,\"['a', 'b']\",{a},{b},9",
        ),
        (
            "__time,/js/header/stamp,/js/a/position,/js/a/velocity,/js/b/position,/wrench/force/x",
            "{t:.2f},{t},{a},9,{b},\n{t:.2f}7,,,,,5",
        ),
        (
            "," + ROSTOPIC + "field.name0,field.position0",
            "0,{ns},{n},0,,a,{a}\n0,{ns},{n},0,,b,{b}",
        ),
        ("My log,,,,,,", "{sec}.0,{nsec}.0,,a,b,{a},{b}"),
        ("time,joint_name,position,temperature", "{t},a,{a},40\n{t},b,{b},41"),
        ("time,joint,position", "{t},a,{a}\n{t},b,{b}"),
        ("index;Name;Timestamp;Angle (rad);velocity", "{n};a;{t};{a};9\n{n};b;{t};{b};9"),
    ],
)
def test_the_clock_is_the_clock_and_the_positions_are_the_channels(read, header, row):
    (found,) = read(header, row)
    assert (found.channels, found.rate) == (("a", "b"), 50)
    np.testing.assert_allclose(found.values, MOTION)


def test_an_rtde_log_gives_the_measured_joints_unless_more_is_asked_for(read):
    log = "timestamp target_q_0 actual_q_0 actual_q_1 actual_qd_0", "{t} 9 {a} {b} {a}"
    assert read(*log)[0].channels == ("actual_q_0", "actual_q_1")
    assert read(*log, channels=["actual_qd_0"])[0].values[:, 0].tolist() == MOTION[:, 0].tolist()


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("episode_index,frame_index,timestamp,a,b,task_index", "{take},{n},{t},{a},{b},0"),
        ("Trial,a,b", "take {take},{a},{b}"),
        ("time,a,b", "{t},{a},{b}"),
        ("step,a,b", "{n},{a},{b}"),
        ("demo,time,joint,value", "{take},{t},a,{a}\n{take},{t},b,{b}"),
    ],
)
def test_each_episode_of_a_file_is_a_demonstration(read, header, row):
    found = read(header, row, takes=3)
    np.testing.assert_allclose([each.values for each in found], [MOTION + n for n in range(3)])


def test_an_episode_can_be_named_as_a_path(read):
    table = "episode,a,b", "{take},{a},{b}"
    (second,) = read(*table, takes=2, suffix="#1")
    np.testing.assert_allclose(second.values, MOTION + 1)
    with pytest.raises(SctrnnError, match=r"no episode '5'.*log.csv#1"):
        read(*table, takes=2, suffix="#5")


@pytest.mark.parametrize("name", ["time_to_contact", "t_x", "T", "step", "position"])
def test_a_channel_stays_one_whatever_it_is_called(read, name):
    assert read(f"time,name,{name},b", "{t},left,{a},{b}")[0].channels == (name, "b")


def test_a_folder_of_text_tables_is_read_without_its_notes(tmp_path):
    (tmp_path / "take.txt").write_text("a\tb\n1.25\t2.5\n3.75\t4.5\n", encoding="utf-16")
    (tmp_path / "notes.txt").write_text("Recorded on the left arm, take 2.")
    assert len(read_demonstrations(tmp_path)) == 1


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("name", ["Winkel (°)", "é", "µ"])
def test_a_name_survives_each_way_that_excel_saves(tmp_path, encoding, name):
    (tmp_path / "take.csv").write_text(f"{name},b\n" + "0.25,1\n0.5,2\n" * 200, encoding=encoding)
    assert read_demonstrations(tmp_path)[0].channels == (name, "b")


def test_a_clock_with_points_may_stand_beside_decimal_commas(tmp_path):
    (tmp_path / "take.csv").write_text("time;a\n0.0;0,25\n0.1;1,125\n")
    assert read_demonstrations(tmp_path)[0].values.tolist() == [[0.25], [1.125]]
