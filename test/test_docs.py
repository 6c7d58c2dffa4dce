import re
from pathlib import Path

import numpy as np
import pytest

from benchmarks.tasks import reach
from sctrnn_ros.data.formats.csv_file import write_csv

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
EXAMPLE = re.compile(r"```python\n(.*?)```(?:\s*```text\n(.*?)```)?", re.DOTALL)


def name(page):
    return str(page.relative_to(ROOT))


@pytest.fixture
def bags(tmp_path, monkeypatch):
    """A folder that holds what the examples read: reaches, in `bags`."""
    monkeypatch.chdir(tmp_path)
    Path("bags").mkdir()
    rng, header = np.random.default_rng(0), ["time", *np.delete(reach.CHANNELS, 2)]
    for number, sphere in enumerate(reach.LINE):
        rows = np.delete(reach.demonstrate(sphere, rng).values, 2, axis=1)
        table = np.column_stack([np.arange(len(rows)) / 2, rows])
        write_csv(Path(f"bags/{number}.csv"), header, table.tolist())


@pytest.mark.usefixtures("bags")
@pytest.mark.parametrize("page", [x for x in PAGES if "```python" in x.read_text()], ids=name)
def test_every_python_example_runs_and_prints_what_the_page_says(page, capsys):
    names = {}
    for code, printed in EXAMPLE.findall(page.read_text()):
        exec(code, names)
        assert capsys.readouterr().out == printed


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_every_link_leads_somewhere(page):
    for link in re.findall(r"\]\((?!https:)([^)]+)\)", page.read_text()):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", x).replace(" ", "-") for x in headings], link
