"""Where the package's config, models and resources are, in a checkout or an installation."""

from pathlib import Path
from xml.etree import ElementTree

from sctrnn_ros.errors import SctrnnError


def share_path(*parts: str) -> Path:
    """Return a path under the package's data, such as `share_path("config", "nao_reach.yaml")`."""
    ancestors = Path(__file__).resolve().parents
    for folder in (ancestors[1], *(prefix / "share" / "sctrnn_ros" for prefix in ancestors)):
        if (folder / "package.xml").is_file():
            return folder.joinpath(*parts)
    raise SctrnnError("share/sctrnn_ros is missing from this installation. Reinstall the package.")


def version() -> str:
    """Return the package's version, as package.xml states it."""
    return ElementTree.parse(share_path("package.xml")).findtext("version", "")
