"""Self-contained HTML reports: one file, no scripts, nothing fetched, users' text escaped.

A report is a template in `templates/` that extends `page.html`, fills its `content` block, and
shows Matplotlib figures with the `figure(figure, caption)` macro.
"""

import base64
import io
from pathlib import Path
from typing import Any

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from matplotlib.figure import Figure

from sctrnn_ros.files import write_atomically

TEMPLATES = Path(__file__).with_name("templates")
DOTS_PER_INCH = 110


def write_page(path: Path, template: str | Path, *, title: str, **context: Any) -> None:
    """Fill a template, given by its path or its name in `templates/`, and write it atomically."""
    template = TEMPLATES / template
    environment = Environment(
        loader=FileSystemLoader([template.parent, TEMPLATES]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["image_uri"] = image_uri
    page = environment.get_template(template.name).render(title=title, **context)
    write_atomically(path, page.encode(errors="replace"))


def image_uri(image: Figure | bytes, media_type: str = "image/png") -> str:
    """Return a `data:` address for a figure, or for an encoded picture such as a GIF."""
    if isinstance(image, Figure):
        picture = io.BytesIO()
        image.savefig(picture, format="png", dpi=DOTS_PER_INCH)
        image = picture.getvalue()
    return f"data:{media_type};base64,{base64.b64encode(image).decode()}"


def plain(text: str) -> str:
    """Keep Matplotlib from reading a user's label as a formula."""
    return text.replace("$", r"\$")
