"""Parsing YAML within limits, since a few aliases of aliases can stand for gigabytes."""

from collections.abc import Hashable
from pathlib import Path
from typing import Any

import yaml

from sctrnn_ros.errors import SctrnnError

MAX_DEPTH = 40
MAX_EXPANDED = 2_000_000
"""Characters, with every alias written out."""


class YamlLimitError(SctrnnError):
    """A file that is nested too deeply, or that its aliases make too large."""


class _Loader(yaml.composer.Composer, yaml.CSafeLoader):
    """Parses in C, and composes here. It refuses a repeated key, which PyYAML would let pass."""

    def __init__(self, content: bytes) -> None:
        yaml.CSafeLoader.__init__(self, content)
        yaml.composer.Composer.__init__(self)
        self._nesting = 0
        self._extents: dict[yaml.Node, tuple[int, int]] = {}

    def compose_node(self, parent: Any, index: Any) -> Any:
        self._nesting += 1
        if self._nesting > MAX_DEPTH:
            raise YamlLimitError("it is nested too deeply")
        is_alias = self.check_event(yaml.AliasEvent)
        node = super().compose_node(parent, index)
        self._nesting -= 1
        if not is_alias:
            self._extents[node] = self._measure(node)
        return node

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, _ in node.value:
            if str(key.value) in seen:
                raise yaml.MarkedYAMLError(
                    problem=f"{str(key.value)[:40]!r} is given twice", problem_mark=key.start_mark
                )
            seen.add(str(key.value))
        return super().construct_mapping(node, deep)

    def _measure(self, node: Any) -> tuple[int, int]:
        """Return the size and depth of a node. A child not yet measured contains its parent."""
        if isinstance(node, yaml.ScalarNode):
            return len(node.value) + 1, 1
        children = node.value
        if isinstance(node, yaml.MappingNode):
            children = [child for pair in children for child in pair]
        extents = [self._extents.get(child, (0, MAX_DEPTH)) for child in children]
        size = 2 + sum(size for size, _ in extents)
        depth = 1 + max((depth for _, depth in extents), default=0)
        if depth > MAX_DEPTH:
            raise YamlLimitError("it is nested too deeply")
        if size > MAX_EXPANDED:
            raise YamlLimitError(f"its aliases stand for over {MAX_EXPANDED // 10**6} MB")
        return size, depth


def load_yaml(path: Path, *, max_bytes: int = 200_000) -> Any:
    """Return a file's plain values, or refuse it in one line."""
    if path.stat().st_size > max_bytes:
        raise SctrnnError(f"{path} is over {max_bytes // 1000} kB. Is it the right YAML file?")
    cure = "Write plain keys, numbers and lists."
    try:
        return yaml.load(path.read_bytes(), _Loader)
    except YamlLimitError as error:
        raise YamlLimitError(f"{path}: {error}. {cure}") from None
    except yaml.MarkedYAMLError as error:
        if "nesting depth" in str(error.problem):  # The parser looks ahead, and may tell first.
            raise YamlLimitError(f"{path}: it is nested too deeply. {cure}") from None
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise SctrnnError(
            f"{path}{line}: {error.problem}. Mend the YAML there; indent with spaces."
        ) from None
    except yaml.YAMLError:
        raise SctrnnError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except (ValueError, LookupError, AttributeError) as error:
        raise SctrnnError(f"{path}: {error}. {cure}") from None
