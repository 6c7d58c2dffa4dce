"""A URDF's links and collision shapes as a MuJoCo model, for clearance and for simulation."""

import os
from collections import Counter
from itertools import combinations
from pathlib import Path
from xml.etree import ElementTree

import mujoco
import numpy as np

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.robot.urdf import MOVABLE, Urdf

COMPILER = {
    "discardvisual": "false",
    "fusestatic": "false",
    "strippath": "false",
    "inertiafromgeom": "false",
    "balanceinertia": "true",
    "boundmass": "1e-6",
    "boundinertia": "1e-9",
}
POSES, ALWAYS = 40, 36  # Links that overlap in 36 of 40 random poses are built that way.


def build_spec(urdf: Urdf) -> tuple[mujoco.MjSpec, list[str]]:
    """Return the robot's model, and the links that lack a mesh which could not be read.

    Two links never collide in it if they nearly always overlap, or if at most one joint moves them
    against each other, as with neighbours or a gripper's fingers: its limits keep those apart.
    """
    root, shapeless = _collision_shapes_only(urdf)
    try:
        spec = mujoco.MjSpec.from_string(ElementTree.tostring(root, "unicode"))
        for mesh in spec.meshes:
            mesh.inertia = mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL  # Many enclose no volume.
        model = spec.compile()
    except ValueError as error:
        cause = " ".join(str(error).split())
        raise SctrnnError(f"{urdf.source} cannot be loaded: {cause}. Try check_urdf.") from None
    overlaps, movers = _count_overlaps(model), moving_joints(model, urdf)
    for pair in combinations(np.unique(model.geom_bodyid).tolist(), 2):
        if overlaps[pair] >= ALWAYS or len(movers[pair[0]] ^ movers[pair[1]]) <= 1:
            spec.add_exclude(bodyname1=model.body(pair[0]).name, bodyname2=model.body(pair[1]).name)
    return spec, shapeless


def moving_joints(model: mujoco.MjModel, urdf: Urdf) -> list[set[str]]:
    """Return the joints that move each body. A mimic joint counts as the one that it follows."""
    movers: list[set[str]] = [set() for _ in range(model.nbody)]
    for index in range(model.njnt):
        name = model.joint(index).name
        mimic = urdf.joints[name].mimic
        movers[model.jnt_bodyid[index]].add(mimic.joint if mimic else name)
    for body in range(1, model.nbody):
        movers[body] |= movers[model.body_parentid[body]]
    return movers


def _count_overlaps(model: mujoco.MjModel) -> Counter[tuple[int, ...]]:
    data, rng = mujoco.MjData(model), np.random.default_rng(0)
    ranges = np.where(model.jnt_limited[:, None], model.jnt_range, (-np.pi, np.pi))
    overlaps: Counter[tuple[int, ...]] = Counter()
    for _ in range(POSES):
        data.qpos = rng.uniform(*ranges.T)
        mujoco.mj_kinematics(model, data)
        mujoco.mj_collision(model, data)
        overlaps.update(set(map(tuple, np.sort(model.geom_bodyid[data.contact.geom]).tolist())))
    return overlaps


def _collision_shapes_only(urdf: Urdf) -> tuple[ElementTree.Element, list[str]]:
    given, root = ElementTree.fromstring(urdf.text), ElementTree.Element("robot", name="robot")
    ElementTree.SubElement(ElementTree.SubElement(root, "mujoco"), "compiler", COMPILER)
    shapeless = []
    for link in given.iterfind("link"):
        kept = ElementTree.SubElement(root, "link", name=link.attrib["name"])
        kept.extend(link.findall("inertial"))
        for collision in link.iterfind("collision"):
            collision.attrib.clear()  # Its name, which need not be unique.
            if (mesh := collision.find("geometry/mesh")) is not None:
                mesh.set("filename", str(_locate(mesh.get("filename", ""), urdf)))
                if not _is_readable(mesh.attrib["filename"]):
                    shapeless.append(link.attrib["name"])
                    continue
            kept.append(collision)
    for joint in given.iterfind("joint"):
        if joint.get("type") not in MOVABLE:
            joint.set("type", "fixed")
        joint[:] = [part for part in joint if part.tag != "mimic"]
        root.append(joint)
    return root, list(dict.fromkeys(shapeless))


def _locate(address: str, urdf: Urdf) -> Path:
    """Look for a package among the sourced ones, and in the folders that hold the URDF."""
    folder = urdf.source.parent if isinstance(urdf.source, Path) else Path()
    if not address.startswith("package://"):
        return folder / address.removeprefix("file://")
    prefixes = os.environ.get("AMENT_PREFIX_PATH", "").split(os.pathsep)
    shares = [*(Path(prefix, "share") for prefix in prefixes), *folder.parents]
    paths = [share / address.removeprefix("package://") for share in shares]
    return next(filter(Path.is_file, paths), paths[0])


def _is_readable(mesh: str) -> bool:
    spec = mujoco.MjSpec()
    spec.add_mesh(name="mesh", file=mesh, inertia=mujoco.mjtMeshInertia.mjMESH_INERTIA_SHELL)
    try:
        return Path(mesh).is_file() and bool(spec.compile())
    except ValueError:
        return False
