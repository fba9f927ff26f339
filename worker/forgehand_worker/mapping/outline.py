"""What a file defines, by ast-grep."""

from ast_grep_py import SgRoot

from forgehand_worker.mapping.languages import Language

_DEEPEST_INDENT = 8
_WIDEST = 110


def outline(text: str, language: Language, most: int) -> list[str]:
    """The line that names each public definition, with its number. The outermost come first where not all fit."""
    nodes = SgRoot(text, language.grammar).root().find_all(any=[{"kind": k} for k in language.definitions.split()])
    lines = text.split("\n")
    indents = {}
    for node in nodes:
        name = node.field("name")
        number = (name or node).range().start.line
        indent = len(lines[number]) - len(lines[number].lstrip())
        if indent <= _DEEPEST_INDENT and not (name and name.text().startswith("_")):
            indents[number] = indent
    kept = sorted(sorted(indents, key=lambda number: indents[number])[:most])
    return [f"{number + 1}: {lines[number].rstrip(' {:')[:_WIDEST]}" for number in kept]
