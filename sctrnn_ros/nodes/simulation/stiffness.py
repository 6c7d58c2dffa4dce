"""The stiffness interface of a simulated robot. On a real one the stiffness node serves it."""

from collections.abc import Sequence
from functools import partial

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from sensor_msgs.msg import JointState
from std_srvs.srv import SetBool

from sctrnn_ros.nodes.runtime.base import BaseNode
from sctrnn_ros.robot.nao.joints import PARTS
from sctrnn_ros.sim.motion import ORDER, Motion

SOFTEST = 0.1  # As on a robot, the topic can soften a stiff joint but never drop it.


class StiffnessServer:
    """Serves a service under /stiffness for each of `PARTS`, and obeys /joint_stiffness."""

    def __init__(self, node: BaseNode, motion: Motion) -> None:
        self._motion = motion
        self._waiting: dict[Future, Sequence[str]] = {}
        for part, joints in PARTS.items():
            purpose = f"Stiffens the {part.replace('_', ' ')}."
            name = node.parameter(f"{part}_service", f"/stiffness/{part}", purpose)
            serve = partial(self._serve, joints)
            node.create_service(SetBool, name, serve, callback_group=ReentrantCallbackGroup())
        levels = node.parameter("joint_stiffness_topic", "/joint_stiffness", "Levels, in `effort`.")
        node.create_subscription(JointState, levels, self._on_levels, 10)

    def answer(self) -> None:
        """Let the calls whose ramps have ended reply."""
        for ended, joints in list(self._waiting.items()):
            if not self._motion.ramping(joints):
                del self._waiting[ended]
                ended.set_result(None)

    async def _serve(
        self, joints: Sequence[str], request: SetBool.Request, reply: SetBool.Response
    ) -> SetBool.Response:
        self._motion.stiffen(dict.fromkeys(joints, float(request.data)))
        ended: Future = Future()
        self._waiting[ended] = joints
        await ended
        reply.success = self._is_stiff(joints[0]) == request.data
        reply.message = "" if reply.success else "A later call asked for the opposite."
        return reply

    def _on_levels(self, message: JointState) -> None:
        levels = {
            name: min(max(level, SOFTEST), 1.0)
            for name, level in zip(message.name, message.effort, strict=False)
            if name in ORDER and self._is_stiff(name) and not self._motion.ramping([name])
        }
        self._motion.stiffen(levels, ramp=False)

    def _is_stiff(self, joint: str) -> bool:
        return bool(self._motion.stiffness[ORDER.index(joint)] > 0)
