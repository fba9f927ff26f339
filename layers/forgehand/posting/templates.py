"""The texts that actors post: `plan.proposal` is the macro `proposal` in `templates/plan.md`."""

from functools import cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from jinja2 import Environment


def render(name: str, *arguments: Any, **values: Any) -> str:
    file, macro = name.split(".")
    return str(getattr(_environment().get_template(f"{file}.md").module, macro)(*arguments, **values)).strip()


def proposals() -> list[str]:
    """What a gate can show."""
    names = _environment().list_templates(["md"])
    return [name.removesuffix(".md") for name in names if "proposal" in vars(_environment().get_template(name).module)]


def fenced(text: str, language: str = "") -> str:
    """A code block that the text cannot end."""
    fence = "```"
    while fence in text:
        fence += fence
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


@cache
def _environment() -> "Environment":
    # Most cold starts post nothing.
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("forgehand"), undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    environment.filters["fenced"] = fenced
    return environment
