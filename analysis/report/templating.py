"""Fill in the Jinja templates. HTML templates escape values, so users' text is never markup."""

from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined, select_autoescape
from markupsafe import Markup

# `Report` describes each notebook output under this metadata key, for the page builder to read.
METADATA_KEY = "gaze_analysis"

_templates = Environment(
    loader=PackageLoader("analysis.report"),
    autoescape=select_autoescape(["html"]),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render(template: str, **values: Any) -> Markup:
    """Return the named template, filled in with the values."""
    return Markup(_templates.get_template(template).render(**values))
