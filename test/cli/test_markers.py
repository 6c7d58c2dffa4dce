import re
import zlib

import pytest

from sctrnn_ros.cli.main import main


def black_widths(pdf):
    """The width in millimetres of each shape that is made of many square cells."""
    widths = []
    for stream in re.findall(rb"(?s)stream\n(x.*?)\nendstream", pdf):
        for shape in re.findall(
            rb"(?:\S+ \S+ m\s+(?:\S+ \S+ l\s+){3,4}h\s+){20,}", zlib.decompress(stream)
        ):
            edges = [float(x) for x in re.findall(rb"(\S+) \S+ [ml]\s", shape)]
            widths.append((max(edges) - min(edges)) * 25.4 / 72)
    return widths


def test_a_robots_markers_and_the_board_are_at_their_true_size(tmp_path):
    robot, sheet = tmp_path / "arm.yaml", tmp_path / "markers.pdf"
    arm = "driver: ros2_control\ntrajectory_topic: /arm\njoints: [a]\n"
    robot.write_text(f"{arm}sensed: {{A$: {{marker: 3, size: 0.025, family: tag36h11}}}}")
    for _ in range(2):
        assert main(["markers", "--robot", str(robot), "-o", str(sheet)]) == 0
    assert black_widths(sheet.read_bytes()) == pytest.approx([25, 130], abs=0.01)


@pytest.mark.parametrize(
    ("words", "cure"),
    [
        (["--size", "0.04"], "millimetres"),
        (["--size", "200"], "does not fit"),
        (["--family", "36h11"], "Did you mean 'tag36h11'"),
        (["-o", "thesis.pdf"], "is not replaced"),
    ],
)
def test_a_mistake_is_one_line(tmp_path, monkeypatch, capsys, words, cure):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "thesis.pdf").write_bytes(b"%PDF-1.4")
    assert main(["markers", *words]) == 1
    assert cure in capsys.readouterr().err
    assert not (tmp_path / "markers.pdf").exists()
