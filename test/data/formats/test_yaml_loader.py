import pytest

from sctrnn_ros.data.formats.yaml_loader import load_yaml
from sctrnn_ros.data.reader import read_demonstrations
from sctrnn_ros.errors import SctrnnError


def chain(link, count):
    rows = (f"k{n + 1}: &k{n + 1} {link.replace('*', f'*k{n}')}\n" for n in range(count))
    return "k0: &k0 {x: 1}\n" + "".join(rows)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (chain("[*, *, *, *, *, *, *, *, *]", 12), "aliases"),
        (chain("{<<: [*, *, *, *, *, *, *, *, *]}", 12), "aliases"),
        (chain("[*]", 2000), "nested too deeply"),
        ("a: &a [*a]", "nested too deeply"),
        ("a: " + "[" * 50_000, "nested too deeply"),
    ],
    ids=["lists", "merges", "chain", "cycle", "brackets"],
)
def test_yaml_that_would_blow_up_is_refused_in_a_config_and_in_a_bag(bags, text, cause):
    bag = bags.write(bags.motion())
    (bag / "metadata.yaml").write_text(text)
    with pytest.raises(SctrnnError, match=cause):
        load_yaml(bag / "metadata.yaml")
    with pytest.raises(SctrnnError, match=f"metadata.yaml: .*{cause}"):
        read_demonstrations(bag)


def test_an_ordinary_alias_is_read(tmp_path):
    (tmp_path / "a.yaml").write_text("joints: &arm [a, b]\nsensed: *arm\n")
    assert load_yaml(tmp_path / "a.yaml") == {"joints": ["a", "b"], "sensed": ["a", "b"]}
