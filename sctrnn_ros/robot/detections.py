"""Finding one entry in a detector's list. The packages agree on little but the word `pose`."""

from collections.abc import Iterator
from typing import Any


def find_entry(message: Any, wanted: int | str) -> tuple[Any, Any] | None:
    """Return the header and the Pose of the entry with an id, unless it is absent or there twice.

    This reads the lists of aruco_opencv, aruco_ros, ros2_aruco and mocap4r2, vision_msgs'
    Detection3DArray, and visualization_msgs' MarkerArray.
    """
    found = [(header, pose) for key, header, pose in _entries(message) if str(key) == str(wanted)]
    return found[0] if len(found) == 1 else None


def _entries(message: Any) -> Iterator[tuple[object, Any, Any]]:
    shared = getattr(message, "header", None)
    if hasattr(message, "marker_ids"):
        for key, pose in zip(message.marker_ids, message.poses, strict=False):
            yield key, shared, pose
    for field in ("markers", "boards", "rigidbodies", "detections"):
        for entry in getattr(message, field, ()):
            key = _first(entry, "marker_id", "board_name", "rigid_body_name", "id")
            pose = entry
            while pose is not None and not hasattr(pose, "orientation"):
                pose = _first(pose, "pose", "bbox", "center")
            own = getattr(entry, "header", None)
            header = own if own is not None and (own.frame_id or shared is None) else shared
            is_deleted = getattr(entry, "action", 0) != 0
            if pose is not None and header is not None and not is_deleted:
                yield key, header, pose


def _first(message: Any, *fields: str) -> Any:
    """Return the first of these fields that the message has, or None."""
    for field in fields:
        if hasattr(message, field):
            return getattr(message, field)
    return None
