"""Self-contained HTML pages. Users' text reaches them escaped, or as JSON for `textContent`."""

from functools import cache
from importlib.resources import files
from typing import Any

import msgspec


@cache
def asset(name: str) -> str:
    return files(__name__).joinpath("assets", name).read_text("utf-8")


def render(template: str, **values: Any) -> str:
    return str(_templates().get_template(template).render(**values))


def script_json(value: Any) -> str:
    """JSON that cannot end the script element in which it stands."""
    return msgspec.json.encode(value).decode().replace("<", "\\u003c")


@cache
def _templates() -> Any:
    from jinja2 import Environment, FunctionLoader, StrictUndefined

    templates = Environment(
        loader=FunctionLoader(asset), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    templates.globals["asset"] = asset
    templates.filters["percent"] = lambda share: f"{100 * share:.1f}"
    return templates
