"""The process that computes the controller's overlay. It ends when its standard input does."""

import os
import pickle
import sys
import textwrap
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from geometry_msgs.msg import Point, Vector3
from rclpy.serialization import serialize_message
from std_msgs.msg import ColorRGBA
from visualization_msgs.msg import Marker, MarkerArray

from sctrnn_ros.report.hands import Hands
from sctrnn_ros.report.overlay import Mark, Overlay
from sctrnn_ros.robot.frames import Links
from sctrnn_ros.robot.urdf import Urdf

TYPES = {
    "balls": Marker.SPHERE_LIST,
    "boxes": Marker.CUBE_LIST,
    "ellipsoid": Marker.SPHERE,
    "line": Marker.LINE_STRIP,
    "text": Marker.TEXT_VIEW_FACING,
}


def to_markers(marks: Sequence[Mark], frame: str) -> MarkerArray:
    """Return a message that replaces the last picture by this one."""
    markers = [Marker(action=Marker.DELETEALL)]
    for number, mark in enumerate(marks):
        marker = Marker(ns=mark.layer, id=number, type=TYPES[mark.kind])
        marker.header.frame_id = frame
        marker.color = ColorRGBA(**dict(zip("rgba", mark.colour, strict=True)))
        marker.text = "\n".join(textwrap.fill(line, 60) for line in mark.text.splitlines())
        x, y, z = np.broadcast_to(mark.size, 3).tolist()
        marker.scale = Vector3(x=x, y=y, z=z)
        points = [Point(x=x, y=y, z=z) for x, y, z in mark.points.tolist()]
        if mark.kind in ("text", "ellipsoid"):
            marker.pose.position = points[0]
        else:
            marker.points = points
        markers.append(marker)
    return MarkerArray(markers=markers)


def main() -> None:
    """Answer each request of `OverlayPublisher` with a serialised MarkerArray."""
    os.nice(10)
    replies = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)  # Whatever a library prints must not get among them.
    with suppress(EOFError, BrokenPipeError):
        while True:
            subject, values, state = pickle.load(sys.stdin.buffer)
            if subject:
                model, text, links = pickle.loads(subject)
                urdf = Urdf(text, source="the robot's URDF")
                overlay, root = Overlay(model, Hands(model, urdf, links)), Links(urdf).root
            pickle.dump(serialize_message(to_markers(overlay.marks(values, state), root)), replies)


if __name__ == "__main__":
    main()
