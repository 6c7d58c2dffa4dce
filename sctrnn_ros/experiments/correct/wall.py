"""Picks across the wall, and the scripted teacher's correction of one."""

import numpy as np

from sctrnn_ros.control.loop import State
from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.experiments.pick.attempt import Attempt
from sctrnn_ros.experiments.pick.experiment import JOINT_RATE, Desk
from sctrnn_ros.nodes.simulation.world import GRIP_PERIOD
from sctrnn_ros.sim.desk_arm import CUBE, ROBOT, WALL
from sctrnn_ros.sim.layout import Layout, Reach
from sctrnn_ros.sim.pick_teacher import ABOVE, Teacher, pose_for


def across_the_wall(reach: Reach, rng: np.random.Generator, *, room: float = 0.09) -> Layout:
    """Draw a cube from all of the reach on the right, and a pad from all of it on the left.

    Both are at least `room` metres from the wall, which the open gripper needs.
    """
    while True:
        layout = reach.layout(rng)
        if layout.cube[1] <= -room and layout.pad[1] >= room:
            return layout


def pick(desk: Desk, layout: Layout) -> Attempt:
    """Let the controller pick. It is stopped, and has failed, once anything touches the wall."""
    wall, controller = desk.body.model.body("wall").geomadr[0], desk.nodes["controller"]

    def watch() -> None:
        if controller.loop.is_engaged and wall in desk.body.data.contact.geom:
            controller.stop("it hit the wall.")

    timer = desk.host.node.every(1 / JOINT_RATE, watch)
    attempt = desk.pick(layout)
    desk.host.node.destroy_timer(timer)
    return attempt


def correct(desk: Desk, layout: Layout, rng: np.random.Generator) -> None:
    """Pause a pick once the cube is in the air, guide it over the wall, and give the arm back.

    The teacher uses the controller's services, as a person's key would. The pick then ends alone.
    """
    host, body, loop = desk.host, desk.body, desk.nodes["controller"].loop

    def wait_for(state: State) -> None:
        if not host.run_until(lambda: loop.state is state, timeout=60):
            why = loop.fault.message if loop.fault else "Try another seed."
            raise SctrnnError(f"the correction failed: the arm is {loop.state.value}. {why}")

    desk.lay(layout)
    host.call("/controller/start")
    host.run_until(lambda: body.cube()[2] > 1.5 * CUBE, timeout=60)
    host.call("/controller/correct")
    wait_for(State.GUIDED)

    joints = body.positions()
    here = np.array([*body.gripper()[0], joints[0] - joints[4], joints[5]])
    teacher, height = Teacher(here, rng=rng, step=GRIP_PERIOD), WALL.size[2] + 2 * CUBE
    stages = (
        (here[[0, 1, 3]], height, 1.0),
        (layout.pad, height, 2.0),
        (layout.pad, ABOVE, 1.0),
    )
    for place, level, seconds in stages:
        for point in teacher.move(teacher.aim(place, level, teacher.loose / 2), seconds):
            desk.bridge.guide(dict(zip(ROBOT.joints, pose_for(point)[:-1], strict=True)))
            host.run_for(GRIP_PERIOD)
    host.run_for(0.3)
    host.call("/controller/correct")
    wait_for(State.FINISHED)
