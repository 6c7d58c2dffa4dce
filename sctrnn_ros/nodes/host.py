"""Run one node or several in a single executor, in wall time or in lockstep."""

import math
import signal
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import rclpy
from rclpy.client import Client
from rclpy.duration import Duration
from rclpy.executors import SingleThreadedExecutor, TimeoutException
from rclpy.parameter import Parameter
from rclpy.signals import SignalHandlerOptions
from rclpy.task import Task
from std_srvs.srv import SetBool, Trigger

from sctrnn_ros.errors import SctrnnError, UnknownNameError
from sctrnn_ros.nodes.runtime.base import BaseNode
from sctrnn_ros.nodes.runtime.leaving import leaving_dds
from sctrnn_ros.nodes.runtime.lockstep import REPEAT, Follower, Leader, LeadingNode
from sctrnn_ros.nodes.runtime.loopback import private_domain

N = TypeVar("N", bound=BaseNode)


class Host:
    """A ROS context and an executor. Use it in a `with` block, which closes its nodes, last first.

    Args:
        private: Keep to loopback and an unused domain. Turn it off only to reach other processes.
        lockstep: Run on simulated time, as fast as the nodes can. A host that holds the bridge
            leads; any other follows.
        args: A command line with `--ros-args`.
        own_process: The process has nothing more to do once the nodes are closed. So if DDS then
            deadlocks, it exits all the same, with `status`.
    """

    def __init__(
        self,
        *,
        private: bool = True,
        lockstep: bool = False,
        args: Sequence[str] = (),
        own_process: bool = False,
    ) -> None:
        self._lockstep, self._own_process = lockstep, own_process
        self.status = 0
        self._stack = ExitStack()
        if private:
            self._stack.enter_context(private_domain())
        self.context = rclpy.Context()
        try:
            rclpy.init(
                args=[*args], context=self.context, signal_handler_options=SignalHandlerOptions.NO
            )
        except RuntimeError as error:
            self._stack.close()
            raise SctrnnError(
                f"ROS did not start: {str(error).partition(', at /')[0]}. "
                "Check ROS_DOMAIN_ID, and give parameters as --ros-args -p NAME:=VALUE."
            ) from error
        self._stack.callback(self.context.try_shutdown)
        self.executor = SingleThreadedExecutor(context=self.context)
        self._stack.callback(self.executor.shutdown)
        self._nodes: list[BaseNode] = []
        self._closed: set[BaseNode] = set()
        self._leader: Leader | None = None
        self._followers: dict[BaseNode, Follower] = {}
        self._suspended: set[Task] = set()

    def __enter__(self) -> "Host":
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        with ExitStack() as deadline, self._stack, ExitStack() as ending:
            for node in self._nodes:  # Nodes go first, while signals are still caught.
                ending.callback(self.remove, node)
            self.close_nodes()
            if self._own_process:
                deadline.enter_context(leaving_dds(status=1 if failure else self.status))

    @cached_property
    def node(self) -> BaseNode:
        """A bare node, for the caller's own publishers and subscriptions."""
        return self.add(lambda **options: BaseNode("host", **options))

    def add(self, node_class: Callable[..., N], /, **parameters: Any) -> N:
        """Make a node with these ROS parameters, and run it from now on."""
        if self._lockstep:
            parameters["lockstep"] = True
        overrides = [
            Parameter(name, value=str(value) if isinstance(value, Path) else value)
            for name, value in parameters.items()
        ]
        node = node_class(context=self.context, parameter_overrides=overrides)
        self._nodes.append(node)
        for name in parameters:
            if not node.has_parameter(name):
                known = node.get_parameters_by_prefix("")
                raise UnknownNameError("parameter", name, known, where=node.get_name())
        if node.lockstep:
            self._lockstep = True
            if isinstance(node, LeadingNode):
                self._leader = node.leader
        self.executor.add_node(node)
        return node

    def close_nodes(self) -> None:
        """Let every node finish its work, last first. Nothing that follows can then lose any."""
        with ExitStack() as closing:
            for node in self._nodes:
                closing.callback(self._close, node)

    def remove(self, node: BaseNode) -> None:
        """Close a node, and take it off the network."""
        if node not in self._nodes:
            return
        self._nodes.remove(node)
        try:
            self._close(node)
        finally:
            self._closed.remove(node)
            self.executor.remove_node(node)
            node.destroy_node()

    def _close(self, node: BaseNode) -> None:
        """Close a node once, and see that its last messages arrive."""
        if node in self._closed:
            return
        self._closed.add(node)
        node.close()
        if node in self._followers:
            self._followers.pop(node).leave()
        deadline = time.monotonic() + 1.0
        for publisher in node.publishers:
            publisher.wait_for_all_acked(Duration(seconds=max(deadline - time.monotonic(), 0)))

    def drain(self) -> None:
        """Run callbacks until none is ready."""
        worked = False
        while True:
            try:
                task, _, _ = self.executor.wait_for_ready_callbacks(timeout_sec=0)
            except TimeoutException:  # Raised at the end of each pass over what is ready.
                if not worked:
                    return
                worked = False
                continue
            task()
            if task.done():
                self._suspended.discard(task)
                task.result()
                worked = True
            elif task not in self._suspended:  # A coroutine that goes on waiting is not work.
                self._suspended.add(task)
                worked = True

    def spin_once(self) -> None:
        """Do the next piece of work, or wait a moment for one."""
        if not self._lockstep:
            self.executor.spin_once(timeout_sec=REPEAT)
        elif self._leader is None:
            self.executor.spin_once(timeout_sec=REPEAT)
            self.drain()
            for node in self._nodes:
                if node not in self._followers:
                    self._followers[node] = Follower(node)
                self._followers[node].answer()
        else:
            if not self._leader.try_step():
                self.executor.spin_once(timeout_sec=REPEAT)
            self.drain()

    def run_until(self, condition: Callable[[], object], *, timeout: float = math.inf) -> bool:
        """Spin until `condition` holds or `timeout` seconds of the nodes' time pass; say which.

        A clock that jumps back takes no time.
        """
        clock = self.node.now if self._lockstep else time.monotonic
        elapsed, before = 0.0, clock()
        while not condition():
            if elapsed >= timeout - 1e-6:
                return False
            self.spin_once()
            now = clock()
            elapsed += max(now - before, 0.0) if before else 0.0
            before = now
        return True

    def run_for(self, seconds: float) -> None:
        """Spin for some seconds of the nodes' time."""
        self.run_until(lambda: False, timeout=seconds)

    def call(self, service: str, data: bool | None = None, *, timeout: float = 30.0) -> Any:
        """Call a Trigger service, or a SetBool one with `data`, and spin until it replies."""
        client: Client = self.node.create_client(Trigger if data is None else SetBool, service)
        request = Trigger.Request() if data is None else SetBool.Request(data=data)
        try:
            if client.wait_for_service(timeout_sec=timeout):
                reply = client.call_async(request)
                if self.run_until(reply.done, timeout=timeout):
                    return reply.result()
            raise SctrnnError(f"{service} does not answer. Check that its node is running.")
        finally:
            self.node.destroy_client(client)

    def spin(self) -> None:
        """Spin until SIGINT, SIGTERM, a lost terminal or a node that has finished."""
        signals: list[int] = []
        under_nohup = signal.getsignal(signal.SIGHUP) is signal.SIG_IGN
        for number in (signal.SIGINT, signal.SIGTERM, *(() if under_nohup else [signal.SIGHUP])):
            handler = signal.signal(number, lambda number, _: signals.append(number))
            self._stack.callback(signal.signal, number, handler)
        while not signals and not any(node.finished for node in self._nodes):
            self.spin_once()


def run_node(node_class: type[BaseNode]) -> None:
    """Be a node's executable: obey `--ros-args`, end cleanly, and make a mistake one line."""
    try:
        with Host(private=False, args=sys.argv, own_process=True) as host:
            host.add(node_class)
            host.spin()
    except (SctrnnError, OSError) as error:
        sys.exit(f"{node_class.__name__}: {' '.join(str(error).splitlines())}")
    except KeyboardInterrupt:
        sys.exit(130)
