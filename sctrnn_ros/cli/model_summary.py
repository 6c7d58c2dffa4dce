"""What `inspect` prints of a model file."""

from pathlib import Path

from sctrnn_ros.cli.tables import print_table
from sctrnn_ros.network.model import Model
from sctrnn_ros.network.skills import Skills
from sctrnn_ros.report.segments import HEADER, segments

KINDS = {"once": "one-shot", "cyclic": "cyclic"}


def print_model(path: Path) -> None:
    """Print a row for each skill, and then what each was taught from."""
    skills = Skills.load(path).values()
    print_table(
        ("skill", "motion", "duration", "rate", "demonstrations", "verdict"), map(_row, skills)
    )
    for model in skills:
        setup = [model.setup[key] for key in ("robot", "camera") if key in model.setup]
        print(f"{model.skill}: {model.verdict.summary}")
        lines = {
            "Drives": ", ".join(model.driven),
            "Objects": ", ".join(model.objects),
            "Senses": ", ".join(model.sensed),
            "Set-up": ", ".join(setup),
            "Taught from": ", ".join(model.sources) or "not stated",
            "Notes": " ".join(model.notes),
        }
        print(*(f"  {title}: {text}" for title, text in lines.items() if text), "", sep="\n")
        print_table(HEADER, segments(model))


def _row(model: Model) -> list[str]:
    steps, rate = model.learned.steps, model.rate
    return [
        model.skill,
        KINDS[model.motion],
        f"{steps / rate:.1f} s" if rate else f"{steps:.0f} steps",
        f"{rate:g} Hz" if rate else "no clock",
        str(len(model.starts)),
        "passed" if model.verdict.passed else "failed",
    ]
