"""What every demo does: teach, train, run and report."""

import json
from abc import ABC, abstractmethod
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import sctrnn_ros
from sctrnn_ros.data.demonstration import Demonstration
from sctrnn_ros.experiments.folder import BAGS, MODEL, REPORT, RESULT
from sctrnn_ros.network.skills import Skills
from sctrnn_ros.report.page import write_page


class Results(NamedTuple):
    """What the robot did on its own.

    Attributes:
        figures: The content of result.json.
        text: The same in words, for the terminal.
        page: What the report's template needs, besides `model` and `results`, which is `text`.
    """

    figures: dict[str, Any]
    text: str
    page: dict[str, Any]


class Demo(ABC):
    """One task in the embedded simulator. It fills a folder as experiments/folder.py lays it out.

    Attributes:
        title: The report's title.
        template: The report's file in report/templates.
        teaching: What `teach` does, in a sentence.
        performing: What `perform` does, in a sentence.
    """

    title: str
    template: str
    teaching: str
    performing: str

    def __init__(self, folder: Path, *, seed: int) -> None:
        self.folder, self.seed = folder, seed
        self.bags, self.model_file = folder / BAGS, folder / MODEL

    @abstractmethod
    def teach(self) -> None:
        """Record the scripted teacher's demonstrations in `bags`."""

    def learn(self) -> Any:
        """Return a model, or several skills, as `sctrnn train` would with default settings."""
        return sctrnn_ros.train(self.read(), seed=self.seed, progress=True)

    @abstractmethod
    def perform(self, model: Any) -> Results:
        """Let the controller run the model, which is also in `model_file`."""

    def read(self) -> list[Demonstration]:
        """Return the demonstrations, named from the folder on, as the folder may be a draft."""
        return [
            replace(each, source=str(Path(each.source).relative_to(self.folder)))
            for each in sctrnn_ros.read(self.bags)
        ]

    def run(self) -> str:
        """Do it all, and return the results in words."""
        print(f"1/3 {self.teaching}", flush=True)
        self.teach()

        print("2/3 The network learns from the recordings.", flush=True)
        model = self.learn()
        model.save(self.model_file)
        for name, skill in model.items() if isinstance(model, Skills) else [("", model)]:
            print(f"{name and name + ': '}{skill.verdict.summary}")

        print(f"3/3 {self.performing}", flush=True)
        figures, text, page = self.perform(model)

        result = json.dumps({"seed": self.seed, **figures}, indent=2)
        (self.folder / RESULT).write_text(result + "\n")
        report = self.folder / REPORT
        write_page(report, self.template, title=self.title, model=model, results=text, **page)
        return text
