"""A ROS name in a robot file."""

from typing import Annotated

from pydantic import AfterValidator


def _absolute(topic: str) -> str:
    parts = topic.removeprefix("/").split("/")
    if not (topic.isascii() and all(part.isidentifier() for part in parts)):
        raise ValueError("that is no ROS name. Copy it from 'ros2 topic list'")
    return "/" + "/".join(parts)


Topic = Annotated[str, AfterValidator(_absolute)]
