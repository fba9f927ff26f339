"""Tells source from other files, and knows how each language's grammar names a definition."""

import re
from dataclasses import dataclass

from forgehand_worker.git.tree import File


@dataclass(frozen=True)
class Language:
    name: str
    grammar: str
    extensions: str
    definitions: str


_SCRIPT = "function_declaration class_declaration method_definition export_statement"
_TYPED_SCRIPT = f"{_SCRIPT} interface_declaration type_alias_declaration enum_declaration"
_CLASSES = "class_declaration interface_declaration enum_declaration method_declaration"
LANGUAGES = (
    Language("Python", "python", "py", "class_definition function_definition"),
    Language("JavaScript", "javascript", "js jsx mjs cjs", _SCRIPT),
    Language("TypeScript", "typescript", "ts mts cts", _TYPED_SCRIPT),
    Language("TypeScript", "tsx", "tsx", _TYPED_SCRIPT),
    Language("Go", "go", "go", "function_declaration method_declaration type_spec"),
    Language("Rust", "rust", "rs", "function_item struct_item enum_item trait_item impl_item"),
    Language("Java", "java", "java", f"{_CLASSES} record_declaration"),
    Language("C#", "csharp", "cs", f"{_CLASSES} record_declaration struct_declaration"),
    Language("PHP", "php", "php", f"{_CLASSES} function_definition trait_declaration"),
    Language("Kotlin", "kotlin", "kt", "class_declaration object_declaration function_declaration"),
    Language("Swift", "swift", "swift", "class_declaration protocol_declaration function_declaration"),
    Language("Scala", "scala", "scala", "class_definition object_definition trait_definition function_definition"),
    Language("Ruby", "ruby", "rb", "class module method singleton_method"),
    Language("C", "c", "c h", "function_declarator type_definition"),
    Language("C++", "cpp", "cc cpp cxx hh hpp", "function_declarator class_specifier"),
    Language("Shell", "bash", "sh bash", "function_definition"),
)
_BY_EXTENSION = {extension: language for language in LANGUAGES for extension in language.extensions.split()}
_FOREIGN = re.compile(
    r"(^|/)(node_modules|_?vendor(ed)?|third_party|dist|\.venv|generated)/|\.min\.js$|_pb2\.py$|\.(pb|gen)\.\w+$"
)
_TEST = re.compile(r"(^|/)([Tt]ests?|__tests__|specs?)/|\.Tests?/|(^|/)test_|([._](test|spec)|[a-z]Tests?)\.\w+$")


def is_foreign(file: File) -> bool:
    """Copied in or generated."""
    return bool(_FOREIGN.search(file.path))


def is_test(file: File) -> bool:
    return bool(_TEST.search(file.path))


def sources(files: list[File]) -> dict[File, Language]:
    known = ((file, _BY_EXTENSION.get(file.name.rpartition(".")[2].lower())) for file in files if "." in file.name)
    return {file: language for file, language in known if language and not is_foreign(file)}
