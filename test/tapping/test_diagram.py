from xml.etree import ElementTree

import pytest

from sctrnn_ros.errors import SctrnnError
from sctrnn_ros.tapping.diagram import INPUT_COLOUR, TARGET_COLOUR, draw_tapping, save_figure
from sctrnn_ros.tapping.grid import as_text
from sctrnn_ros.tapping.presets import preset
from sctrnn_ros.tapping.tapping import Tapping


def words(tapping):
    return [" ".join(line.split()) for line in as_text(tapping).splitlines()[:-1]]


def test_a_group_gets_one_row_unless_its_channels_are_tapped_differently():
    groups = {"arm": ["a", "b"], "eye": ["u", "v"]}
    tapping = Tapping.from_dict(
        {"groups": groups, "inputs": {"arm": [-2], "u": [0]}, "targets": {"eye": [0]}}
    )
    assert words(tapping) == ["offset -2 -1 0", "arm I . .", "u . . B", "v . . T"]


def test_a_long_window_is_shortened():
    tapping = preset("multi-step", {}, steps=500)
    assert words(tapping) == ["offset -500 ... -1 0 1 ... 499", "state I I T T T"]


def test_the_picture_has_an_arrow_from_the_input_to_the_target():
    (axes,) = draw_tapping(preset("forward", {})).axes
    nodes = {line.get_color(): line.get_xydata().tolist() for line in axes.lines}
    assert (nodes[INPUT_COLOUR], nodes[TARGET_COLOUR]) == ([[0, 0]], [[1, 1]])
    assert [label.get_text() for label in axes.get_yticklabels()] == ["motor", "sensor"]
    assert sum(hasattr(patch, "get_arrowstyle") for patch in axes.patches) == 1


def test_a_channels_name_is_neither_formula_nor_markup(tmp_path):
    path = tmp_path / "diagram.svg"
    save_figure(draw_tapping(Tapping.one_step(["$x^$", "--><script>"])), path)
    assert not any("script" in element.tag for element in ElementTree.parse(path).iter())


def test_a_diagram_that_nobody_could_read_is_refused():
    with pytest.raises(SctrnnError, match="too large to draw"):
        draw_tapping(Tapping.one_step([f"pixel{index}" for index in range(1000)]))
