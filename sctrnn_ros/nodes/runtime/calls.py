"""Awaiting another node's service, with a deadline."""

from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.client import Client

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.nodes.runtime.base import BaseNode

DEADLINE = 30.0
"""Seconds. It is longer than any ramp of stiffness, with its warning."""


async def ask(node: BaseNode, client: Client, **request: Any) -> str:
    """Call a Trigger or SetBool service, and return the message of its reply.

    Raises:
        SctrnnError: The service refused, is absent, or did not answer in time.
    """
    reply = None
    if client.service_is_ready():
        pending = client.call_async(client.srv_type.Request(**request))

        def give_up() -> None:
            if not pending.done():
                client.remove_pending_request(pending)
                pending.set_result(None)

        timer = node.create_timer(DEADLINE, give_up, callback_group=ReentrantCallbackGroup())
        reply = await pending
        node.destroy_timer(timer)
    if reply is None:
        raise SctrnnError(f"{client.srv_name} does not answer. Check that its node is running.")
    if not reply.success:
        raise SctrnnError(reply.message)
    return reply.message
