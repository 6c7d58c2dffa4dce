import subprocess
import sys

import pytest

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.launching.arguments import parse
from sctrnn_ros.launching.plans import Generate, Record
from sctrnn_ros.resources import share_path

NAO = {"robot": "nao", "nao_ip": "127.0.0.1"}


@pytest.mark.parametrize(
    ("kind", "texts", "nodes"),
    [
        (Record, {}, "bridge tracker recorder teacher"),
        (Record, {"teacher": "person"}, "bridge tracker recorder session"),
        (Record, {"robot": "webots"}, "webots tracker recorder teacher"),
        (Record, {"robot": "nao"}, "stiffness tracker recorder session"),
        (Record, NAO, "driver stiffness tracker recorder session"),
        (Generate, {"robot_name": "of an including file"}, "bridge tracker controller"),
        (Generate, {"robot": "webots"}, "webots tracker controller"),
        (Generate, NAO, "driver stiffness tracker controller"),
        (Generate, NAO | {"start_driver": "False"}, "stiffness tracker controller"),
        (Generate, {"robot": "nao", "dry_run": "true"}, "tracker controller"),
    ],
)
def test_arguments_choose_the_nodes(kind, texts, nodes):
    assert list(parse(kind, texts).nodes()) == nodes.split()


@pytest.mark.parametrize("plan", [Record(**NAO), Generate(**NAO), Generate(dry_run=True)])
def test_the_head_waits_on_a_nao_and_in_a_dry_run(plan):
    assert plan.nodes()["tracker"]["autostart"] is False


@pytest.mark.parametrize(
    ("texts", "said"),
    [
        ({"robot": "noa"}, "Did you mean 'nao'"),
        ({"noa_ip": "127.0.0.1"}, "Did you mean 'nao_ip'"),
        ({"headless": "yes"}, "Choose from: true, false"),
        ({"reaches": "1.5"}, "Give a whole number"),
        ({"nao_ip": "127.0.0.1"}, "Add robot:=nao"),
        (NAO | {"use_sim_time": "true"}, "no /clock"),
        ({"robot": "nao", "domain": "3"}, "set ROS_DOMAIN_ID"),
        ({"robot": "nao", "teacher": "scripted"}, "only a simulated robot"),
    ],
)
def test_a_mistaken_argument_is_refused_with_its_cure(texts, said):
    with pytest.raises(SctrnnError, match=said):
        parse(Record, texts).nodes()


def test_a_scene_reaches_every_node_that_needs_it():
    nodes = Record(scene="s.yaml", position=2).nodes() | Generate(scene="s.yaml").nodes()
    assert {name for name in nodes if "scene" in nodes[name]} == {"bridge", "teacher", "controller"}


def test_a_later_session_gets_another_seed(tmp_path):
    plan = Record(out=str(tmp_path))
    first = plan.nodes()["teacher"]["seed"]
    (tmp_path / "demo_001").mkdir()
    assert plan.nodes()["teacher"]["seed"] != first


def test_only_teaching_that_nobody_watches_outruns_the_clock(monkeypatch):
    monkeypatch.setenv("DISPLAY", ":0")
    assert Record(headless=True).nodes()["bridge"]["lockstep"]
    for plan in (Record(), Record(headless=True, teacher="person"), Generate(headless=True)):
        assert "lockstep" not in plan.nodes()["bridge"]


def test_what_the_launch_files_import_needs_no_library():
    modules = "sctrnn_ros.launching.plans, sctrnn_ros.nodes.runtime.loopback"
    code = f"import {modules}, sctrnn_ros.sim.webots_installation"
    assert subprocess.call([sys.executable, "-S", "-c", code], cwd=share_path()) == 0


@pytest.mark.parametrize("plan", [Record, Generate], ids=["record", "generate"])
def test_a_marker_or_a_colour_starts_the_detector(plan, tmp_path):
    robot = tmp_path / "arm.yaml"
    for entry, is_started in {"marker: 0": True, "colour: red": True, "frame: tag": False}.items():
        robot.write_text(f"driver: ros2_control\nsensed: {{Cube: {{{entry}}}}}")
        assert ("detector" in plan(robot=str(robot)).nodes()) == is_started
