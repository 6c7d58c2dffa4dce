"""Reading objects' poses from a bag's pose topics and from its TF."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from sctrnn_ros.data.formats.bag_messages import JointStream, deserialize
from sctrnn_ros.data.formats.bag_storage import StoredMessage
from sctrnn_ros.data.transforms import TransformGraph, compose
from sctrnn_ros.errors import SctrnnError, UnknownNameError

POSE_TYPES = (
    "geometry_msgs/msg/PoseStamped",
    "geometry_msgs/msg/PoseWithCovarianceStamped",
    "geometry_msgs/msg/PointStamped",
    "geometry_msgs/msg/TransformStamped",
    "tf2_msgs/msg/TFMessage",
    "tf/msg/tfMessage",
)
_PARTS = ("x", "y", "z", "qx", "qy", "qz", "qw")


class Sighting(NamedTuple):
    """One pose as it was published: in which frame, and when, in nanoseconds."""

    frame: str
    stamp: int
    arrival: int
    pose: list[float]


class BagPoses:
    """The poses of a bag. A source is a pose topic, or `/tf:FRAME` for a frame of TF.

    Args:
        path: The bag, for messages.
        messages: Those of `POSE_TYPES`.
        root: The frame to give poses in, where TF leads to it. The default is the top of TF's tree.
    """

    def __init__(self, path: object, messages: Iterable[StoredMessage], root: str = "") -> None:
        self.path, self.root = path, root
        self.graph = TransformGraph(timeout=1.0)
        self.sources: dict[str, list[Sighting]] = defaultdict(list)
        self._points: set[str] = set()
        for stored in messages:
            if (message := deserialize(stored)) is None or stored.arrival >= 2**63:
                continue
            if not hasattr(message, "transforms"):
                topic = "/" + stored.topic.lstrip("/")
                self.sources[topic].append(_sighting(message, stored))
                if hasattr(message, "point"):
                    self._points.add(topic)
                continue
            for transform in message.transforms:
                seen, frame = _sighting(transform, stored), transform.child_frame_id.lstrip("/")
                is_static = stored.topic.endswith("_static")
                self.graph.add(seen.frame, frame, seen.pose, None if is_static else _time(seen))
                self.sources[f"/tf:{frame}"].append(seen)

    def objects_in_tf(self, joint_stamps: np.ndarray) -> list[str]:
        """Return the outermost moving frames, but for links, which have the joints' stamps."""
        parents = set(map(self.graph.parent, self.graph.frames))
        found = []
        for frame in self.graph.frames:
            if frame in parents or not (moving := self._moving(frame)):
                continue
            stamps = [each.stamp for each in self.sources[f"/tf:{moving}"]]
            if np.isin(stamps, joint_stamps).mean() < 0.9:
                found.append(f"/tf:{frame}")
        if not found:
            raise SctrnnError(
                f"{self.path}: no frame of TF moves apart from the joints. Name one, as in "
                f"--topic /tf:FRAME. It has: {', '.join(self.graph.frames) or 'none'}."
            )
        return found

    def source_of(self, channel: str) -> str | None:
        """Return the source that a channel such as `cube_x` or `CubeX` is a part of."""
        for source in self.sources:
            if _plain(channel) in (_plain(object_name(source) + part) for part in _PARTS):
                return source
        return None

    def stream(self, request: str, spellings: Sequence[str]) -> tuple[JointStream, str]:
        """Return the readings of a source, and the frame that they are in.

        Args:
            request: A source, perhaps with `@FRAME` after it for the frame to give them in.
            spellings: Channels that were asked for, whose spelling is kept.
        """
        source, _, reference = request.partition("@")
        if source not in self.sources:
            raise UnknownNameError("topic", source, self.sources, where=self.path)
        frame = source.partition("/tf:")[2]
        seen = self.sources[f"/tf:{self._moving(frame) or frame}" if frame else source]
        lineage = self.graph.lineage(seen[-1].frame)
        is_linked = self.root and self.graph.lineage(self.root)[-1] == lineage[-1]
        reference = reference or (self.root if is_linked else lineage[-1])
        times = np.array([_time(each) for each in seen])
        if frame:
            poses = self.graph.trace(frame, reference, times)
        else:
            poses = self._carried(seen, reference, times)
        if not (known := np.isfinite(poses[:, 0])).any():
            raise SctrnnError(
                f"{self.path}: TF never links {source} to the frame {reference!r}. "
                f"Record /tf and /tf_static, or name a frame, as in --topic {source}@{lineage[0]}."
            )
        spelled = {_plain(name): name for name in spellings}
        names = [f"{object_name(source)}_{x}" for x in _PARTS[: 3 if source in self._points else 7]]
        stream = JointStream(
            topic=source,
            channels=tuple(spelled.get(_plain(name), name) for name in names),
            positions=poses[known, : len(names)],
            stamps=np.array([each.stamp for each in seen])[known],
            arrivals=np.array([each.arrival for each in seen])[known],
            held=True,
        )
        return stream, reference

    def is_static(self, source: str) -> bool:
        """Tell whether a source is a frame that never moves, so that it is never hidden either."""
        return source.startswith("/tf:") and not self._moving(source.partition(":")[2])

    def _moving(self, frame: str) -> str | None:
        """Return the frame itself or the nearest ancestor that moves, whose stamps are its own."""
        return next(filter(self.graph.stamps, self.graph.lineage(frame)), None)

    def _carried(self, seen: list[Sighting], reference: str, times: np.ndarray) -> np.ndarray:
        own = np.array([each.pose for each in seen])
        frames = np.array([each.frame for each in seen])
        is_pose = (np.abs(own) < 1e30).all(axis=1) & (np.abs(own[:, 3:]) > 1e-6).any(axis=1)
        poses = np.full_like(own, np.nan)
        for frame in np.unique(frames[is_pose]).tolist():
            rows = np.flatnonzero(is_pose & (frames == frame))
            outer = self.graph.trace(frame, reference, times[rows])
            if (linked := np.isfinite(outer[:, 0])).any():
                poses[rows[linked]] = compose(outer[linked], own[rows[linked]])
        return poses


def add_poses(
    path: object,
    messages: Iterable[StoredMessage],
    streams: list[JointStream],
    requests: list[str],
    channels: Sequence[str],
    setup: dict[str, str],
    notes: list[str],
) -> tuple[list[JointStream], set[str]]:
    """Return the streams with the poses that are asked for, and the channels of static frames.

    With no joints among the streams, the first pose is the motion.

    Args:
        path: The bag, for messages.
        messages: Those of `POSE_TYPES`.
        streams: The bag's joints, commands and sensed channels.
        requests: Pose topics, `/tf` or `/tf:FRAME`, each perhaps with `@FRAME` after it.
        channels: The channels that are asked for. A part of a pose asks for that pose.
        setup: The poses are noted in it as sensed.
        notes: A note on each pose is added to them.
    """
    poses = BagPoses(path, messages, _root_link(setup))
    joints = [each for each in streams if not each.held]
    known = [name for each in streams for name in each.channels]
    topics = [source for source in poses.sources if not source.startswith("/tf:")]
    sources = []
    for request in requests:
        source, at, frame = request.partition("@")
        if source == "/tf":
            stamps = np.concatenate([[0], *(each.stamps for each in joints)])
            sources += [each + at + frame for each in poses.objects_in_tf(stamps)]
        elif source in poses.sources:
            sources.append(request)
        else:
            valid = [*(each.topic for each in joints), *poses.sources]
            raise UnknownNameError("topic", source, valid, where=path)
    sources += filter(None, (poses.source_of(name) for name in channels if name not in known))
    if not joints and not sources and len(topics) > 1:
        raise SctrnnError(
            f"{path} has no joints, and several poses: {', '.join(topics)}. "
            "Choose with --topic, and name the hand's first."
        )
    added, frames = {}, {}
    for request in sources or topics * (not joints):
        if (source := request.partition("@")[0]) not in added:
            added[source], frames[object_name(source)] = poses.stream(request, channels)
            notes.append(f"Read {source} in the frame {frames[object_name(source)]!r}.")
    if added and not joints:
        hand = next(iter(added))
        joints = [replace(added.pop(hand), held=False)]
        streams = [*joints, *streams]
    if added:
        sensed = [name for each in added.values() for name in each.channels]
        setup.setdefault("joints", ",".join(name for each in joints for name in each.channels))
        setup["sensed"] = ",".join(filter(None, [setup.get("sensed"), *sensed]))
        setup.setdefault("frames", json.dumps(frames))
    static = {name for x, each in added.items() if poses.is_static(x) for name in each.channels}
    return [*streams, *added.values()], static


def _root_link(setup: dict[str, str]) -> str:
    """Return the link of the stored URDF that is no joint's child."""
    parents, children = (
        re.findall(rf"""<{tag}\s+link=["']([^"']+)""", setup.get("urdf", ""))
        for tag in ("parent", "child")
    )
    return min(set(parents) - set(children), default="")


def object_name(source: str) -> str:
    """Return `cube` for `/cube/pose`, for `/cube_pose` and for `/tf:cube`."""
    words = re.findall(r"[^\W_]+", source.removeprefix("/tf:"))
    general = ("pose", "point", "position", "stamped", "transform")
    return "_".join([word for word in words if word.lower() not in general] or words)


def _plain(name: str) -> str:
    return name.lower().replace("_", "")


def _time(seen: Sighting) -> float:
    return (seen.stamp or seen.arrival) / 1e9


def _sighting(message: Any, stored: StoredMessage) -> Sighting:
    if hasattr(message, "point"):
        pose = [message.point.x, message.point.y, message.point.z, 0, 0, 0, 1]
    else:
        if hasattr(message, "transform"):
            place, turn = message.transform.translation, message.transform.rotation
        else:
            inner = getattr(message.pose, "pose", message.pose)
            place, turn = inner.position, inner.orientation
        pose = [place.x, place.y, place.z, turn.x, turn.y, turn.z, turn.w]
    header = message.header
    stamp = header.stamp.sec * 10**9 + header.stamp.nanosec
    return Sighting(header.frame_id.lstrip("/"), stamp, stored.arrival, pose)
