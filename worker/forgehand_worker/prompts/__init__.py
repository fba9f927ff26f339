"""What the supervisor itself says to the agent."""

from importlib.resources import files
from string import Template


def prompt(template: str, /, **values: object) -> str:
    return Template(files(__name__).joinpath(f"{template}.md").read_text()).substitute(values).strip()
