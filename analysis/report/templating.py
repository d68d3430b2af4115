"""The templates. In HTML every value is escaped, so users' text stays text."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape
from markupsafe import Markup

# The key, in an output's metadata, under which the page builder finds what the output is.
METADATA_KEY = "gaze_analysis"

_templates = Environment(
    loader=PackageLoader("analysis.report"),
    autoescape=select_autoescape(["html"]),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render(template: str, **values: Any) -> Markup:
    """The template, filled in."""
    return Markup(_templates.get_template(template).render(**values))
