"""What all the package's nodes share: described parameters, time in seconds and diagnostics."""

from collections.abc import Callable, Collection, Iterator
from typing import Any, TypeVar

from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.action import ActionClient, ActionServer
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.timer import Timer
from rclpy.waitable import Waitable

from sctrnn_ros.errors import SctrnnError, UnknownNameError

T = TypeVar("T")


def to_seconds(stamp: Time) -> float:
    """Return a message's stamp in seconds."""
    return stamp.sec + stamp.nanosec * 1e-9


def to_stamp(seconds: float) -> Time:
    """Return a time in seconds as a message's stamp."""
    sec, nanosec = divmod(round(seconds * 1e9), 10**9)
    return Time(sec=sec, nanosec=nanosec)


def status(name: str, level: bytes, message: str, /, **values: object) -> DiagnosticStatus:
    """Return one entry of /diagnostics."""
    pairs = [KeyValue(key=key, value=str(value)) for key, value in values.items()]
    return DiagnosticStatus(name=name, level=level, message=message, values=pairs)


class BaseNode(Node):
    """A node that runs alike in wall time, in simulated time and in lockstep.

    A subclass takes `**options` and passes them on; they are those of `rclpy.node.Node`.

    Attributes:
        lockstep: Whether the simulator waits for this node at every step.
        diagnostics_topic: Where it reports to people.
        finished: A node sets this when its work is done, and its host stops spinning.
    """

    def __init__(self, name: str, **options: Any) -> None:
        super().__init__(name, **options)
        self.finished = False
        self.diagnostics_topic = self.parameter(
            "diagnostics_topic", "/diagnostics", "Where reports go, and a NAO's come from."
        )
        self._diagnostics = self.create_publisher(DiagnosticArray, self.diagnostics_topic, 10)
        self.lockstep = self.parameter(
            "lockstep", False, "Run on simulated time, and have the simulator wait for this node."
        )
        if self.lockstep:
            self.set_parameters([Parameter("use_sim_time", value=True)])

    @property
    def waitables(self) -> Iterator[Waitable]:
        """In lockstep, only actions. The rest warn of mismatched QoS, and take half the time."""
        if not self.lockstep:
            return super().waitables
        return (x for x in super().waitables if type(x) in (ActionClient, ActionServer))

    def parameter(
        self,
        name: str,
        default: T,
        description: str,
        *,
        choices: Collection[str] | None = None,
        bounds: tuple[float, float] | None = None,
        on_change: Callable[[T], object] | None = None,
    ) -> T:
        """Declare a parameter and return its value, which has the type of `default`.

        Args:
            name: The parameter's name.
            default: A bool, int, float, str or list.
            description: A sentence for `ros2 param describe` and the docs.
            choices: The only strings allowed.
            bounds: The least and the greatest number allowed.
            on_change: Called with each later value. Without it the parameter is read-only.
        """

        def checked(value: Any) -> T:
            kind = type(default)
            if (kind, type(value)) in {(float, int), (str, int)}:  # As in `rate:=10`, `out:=2024`.
                value = kind(value)  # type: ignore[call-arg]
            if kind is list and hasattr(value, "tolist"):
                value = value.tolist()
            if type(value) is not kind:
                raise SctrnnError(f"parameter {name} is {value!r}. Give a {kind.__name__}.")
            if choices is not None and value not in choices:
                raise UnknownNameError(name, str(value), choices)
            if bounds is not None and not bounds[0] <= value <= bounds[1]:  # type: ignore[operator]
                low, high = bounds
                raise SctrnnError(f"parameter {name} is {value}. Give {low:g} to {high:g}.")
            return value

        def change(parameters: list[Parameter]) -> SetParametersResult:
            try:
                for parameter in parameters:
                    if parameter.name == name and on_change:
                        on_change(checked(parameter.value))
            except SctrnnError as error:
                return SetParametersResult(successful=False, reason=str(error))
            return SetParametersResult(successful=True)

        descriptor = ParameterDescriptor(
            description=description, dynamic_typing=True, read_only=on_change is None
        )
        if self.has_parameter(name):  # A node with several drivers declares theirs for each.
            return checked(self.get_parameter(name).value)
        value = checked(self.declare_parameter(name, default, descriptor).value)
        if on_change:
            self.add_on_set_parameters_callback(change)
        return value

    def now(self) -> float:
        """Return the node's time in seconds. Simulated time is 0 until /clock first speaks."""
        return self.get_clock().now().nanoseconds * 1e-9

    def every(self, period: float, callback: Callable[[], None]) -> Timer:
        """Call back every `period` seconds of the node's time. Missed ticks are not made up."""
        return self.create_timer(period, callback)

    def report(self, level: bytes, message: str, /, **values: object) -> None:
        """Publish the node's state on /diagnostics, as "sctrnn: NAME"."""
        entry = status(f"sctrnn: {self.get_name()}", level, message, **values)
        array = DiagnosticArray(status=[entry])
        array.header.stamp = to_stamp(self.now())
        self._diagnostics.publish(array)

    def close(self) -> None:
        """Do what must be done before the node ends. Publishing still works here."""
