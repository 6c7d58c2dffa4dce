"""A connection to NAOqi on which every call has a deadline."""

from typing import Any

from sctrnn_ros.errors import SctrnnError


class Naoqi:
    """Calls the robot's services through `qi`. It connects at need, so a lost link can come back.

    Args:
        url: Such as `tcp://nao.local:9559`.
        timeout: Seconds that the robot may take to answer.

    Raises:
        ImportError: The optional `qi` library is not installed.
    """

    def __init__(self, url: str, *, timeout: float) -> None:
        import qi

        qi.logging.setLevel(qi.logging.FATAL)  # It logs to stdout what it also raises.
        self._new_session = qi.Session
        self._url = url
        self._timeout = timeout
        self._session: Any = None

    def has(self, service: str) -> bool:
        """Say whether the robot offers a service."""
        services = self._wait(self._connected().services(_async=True), "listing services")
        return any(entry["name"] == service for entry in services)

    def call(self, service: str, method: str, *arguments: object, lasting: float = 0.0) -> Any:
        """Call a method that takes `lasting` seconds. Numbers must be Python's, not NumPy's."""
        proxy = self._wait(self._connected().service(service, _async=True), service)
        reply = getattr(proxy, method)(*arguments, _async=True)
        return self._wait(reply, f"{service}.{method}", lasting)

    def close(self) -> None:
        """Drop the connection."""
        if self._session:
            self._session.close()
        self._session = None

    def _connected(self) -> Any:
        if not (self._session and self._session.isConnected()):
            self._session = self._new_session()
            self._wait(self._session.connect(self._url, _async=True), "connecting")
        return self._session

    def _wait(self, future: Any, what: str, lasting: float = 0.0) -> Any:
        try:
            return future.value(round(1000 * (self._timeout + lasting)))
        except RuntimeError as error:
            self.close()
            cause = " ".join(str(error).split()).rstrip(".")
            raise SctrnnError(
                f"NAOqi at {self._url} failed ({what}: {cause}). "
                "Check the cable and nao_ip; the chest button makes the robot say its address."
            ) from error
