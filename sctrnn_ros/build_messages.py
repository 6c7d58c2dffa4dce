"""`python -m sctrnn_ros.build_messages` gives this Python naoqi_bridge_msgs if it has none.

The definitions in resource/naoqi_bridge_msgs are the same on the wire as the real package's. They
are built against a sourced ROS 2, or else the ROS wheels, and land in one folder of site-packages.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.resources import share_path

PACKAGE = "naoqi_bridge_msgs"

# ROS opens type support by bare file name. Once loaded, it is found with nothing sourced.
LOAD_LIBRARIES = """
import ctypes as _ctypes, pathlib as _pathlib
for _library in _pathlib.Path(__file__).parent.glob("lib*__rosidl_typesupport_*.so"):
    _ctypes.CDLL(str(_library))
"""


def build_environment() -> dict[str, str]:
    """Return the variables with which CMake finds ROS and this Python's own programs."""
    prefixes = os.environ.get("AMENT_PREFIX_PATH") or sys.prefix
    return os.environ | {
        "AMENT_PREFIX_PATH": prefixes,
        "CMAKE_PREFIX_PATH": prefixes,
        "PATH": os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()]),
    }


def missing_build_tool() -> str:
    """Name what the build needs, this machine lacks and pip cannot bring. Empty if nothing."""
    for program, package in [("make", "make"), (os.environ.get("CXX") or "c++", "g++")]:
        if not shutil.which(program.split()[0]):
            return f"{program} is missing. Install it: sudo apt install {package}"
    if not Path(sysconfig.get_path("include"), "Python.h").is_file():
        package = f"python{sysconfig.get_python_version()}-dev"
        return f"Python's headers are missing. Install them: sudo apt install {package}"
    return ""


def build_messages(destination: Path) -> None:
    """Build the messages into `destination`, a Python package that holds its own libraries."""
    environment = build_environment()
    with TemporaryDirectory(dir=destination.parent) as scratch:
        build, prefix = Path(scratch, "build"), Path(scratch, "install")
        options = {
            "BUILD_TESTING": "OFF",
            "CMAKE_INSTALL_PREFIX": prefix,
            "CMAKE_INSTALL_RPATH": "$ORIGIN",
            "PYTHON_INSTALL_DIR": "python",
            "PYTHON_EXECUTABLE": sys.executable,  # Humble reads this one
            "Python3_EXECUTABLE": sys.executable,
        }
        definitions = [f"-D{name}={value}" for name, value in options.items()]
        for arguments in (
            ["-S", str(share_path("resource", PACKAGE)), "-B", str(build), *definitions],
            ["--build", str(build), "--target", "install", "--parallel", str(os.cpu_count())],
        ):
            step = subprocess.run(
                ["cmake", *arguments], env=environment, capture_output=True, text=True
            )
            if step.returncode:
                raise SctrnnError(f"{step.stdout}{step.stderr}CMake could not build {PACKAGE}.")
        package = prefix / "python" / PACKAGE
        for library in (prefix / "lib").glob("*.so"):
            library.replace(package / library.name)
        with (package / "__init__.py").open("a") as file:
            file.write(LOAD_LIBRARIES)
        package.rename(destination)


def main() -> None:
    """Build the messages unless they import already."""
    if find_spec(PACKAGE):
        print(f"{PACKAGE} is already installed.")
        return
    if not find_spec("rosidl_generator_py"):
        sys.exit("ROS 2 is missing. Source it, or install this package with its [ros] extra.")
    if problem := missing_build_tool():
        sys.exit(problem)
    print(f"Building {PACKAGE} ...", flush=True)
    try:
        build_messages(Path(sysconfig.get_path("platlib"), PACKAGE))
    except (SctrnnError, OSError) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
