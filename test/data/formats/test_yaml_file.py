import pytest
from pydantic import BaseModel

from sctrnn_ros.data.formats.yaml_file import read_yaml
from sctrnn_ros.errors import SctrnnError


class Part(BaseModel, extra="forbid"):
    width: float = 1.0


class Whole(BaseModel, extra="forbid"):
    units: int
    variance: float = 1.0
    parts: list[Part] | None = None


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_reads_however_it_was_saved(tmp_path, encoding):
    (tmp_path / "x.yaml").write_bytes("units: 3\r\nvariance: 1e-3\r\n".encode(encoding))
    assert read_yaml(tmp_path / "x.yaml", Whole) == Whole(units=3, variance=0.001)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("unist: 3", "unknown key 'unist'. Did you mean 'units'"),
        ("units: 3\nparts: [{widht: 2}]", "Did you mean 'width'"),
        ("", "'units' is missing"),
        ("units: many", "units is 'many'"),
        ("units: 3\nunits: 4", "line 2: 'units' is given twice"),
        ("units: 3\n\tvariance: 2", "line 2"),
        ("units: 2024-13-45", "month"),
        ("- 3", "holds no keys"),
        ("units:\n" + "- " * 5000, "nested"),
        ("#" * 300_000, "over 200 kB"),
    ],
    ids=lambda value: value[:20],
)
def test_a_mistake_is_named_in_one_line(tmp_path, text, message):
    (tmp_path / "x.yaml").write_text(text)
    with pytest.raises(SctrnnError, match=rf"x.yaml.*{message}"):
        read_yaml(tmp_path / "x.yaml", Whole)
