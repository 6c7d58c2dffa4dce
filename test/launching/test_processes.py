"""The launch files' plans, with their executables started as processes and no launch."""

import signal

import pytest
from launch_behaviour import PATIENCE, check_bags, check_reaching, check_still_until_started

from sctrnn_ros.launching.plans import Generate, Record
from sctrnn_ros.resources import share_path


def start(plan, spawn):
    nodes = plan.nodes()
    nodes.get("bridge", {}).update(joint_rate=10, image_rate=5, image_width=160)  # To save time.
    return {name: spawn(name, **parameters) for name, parameters in nodes.items()}


def interrupt(processes):
    for process in processes.values():
        process.send_signal(signal.SIGINT)
    return {process.wait(PATIENCE) for process in processes.values()}


def test_record_leaves_a_bag_for_each_position(spawn, tmp_path):
    plan = Record(out=str(tmp_path), headless=True, demonstrations=1, reaches=1)
    processes = start(plan, spawn)
    processes["teacher"].wait(PATIENCE)
    assert interrupt(processes) == {0}
    check_bags(tmp_path, robot="sim")


def test_generate_touches_the_sphere_with_the_shipped_model(spawn, wall_host):
    processes = start(Generate(headless=True), spawn)
    check_reaching(wall_host, reaches=2)
    assert interrupt(processes) == {0}


@pytest.mark.parametrize("node", ["session", "controller"])
def test_a_nao_stays_still_until_it_is_started(node, spawn, wall_host, tmp_path):
    model = str(share_path("models", "nao_reach.safetensors"))
    plans = {
        "session": Record(robot="nao", out=str(tmp_path)),
        "controller": Generate(robot="nao", model=model, allow_other_setup=True),
    }
    start(plans[node], spawn)
    check_still_until_started(wall_host, node=node)
