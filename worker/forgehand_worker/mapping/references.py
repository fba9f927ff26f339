"""Which files import which, judged by the words of import lines. That is rough, and needs no parsing."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import pairwise, product

from forgehand_worker.git.tree import File
from forgehand_worker.mapping.languages import is_test

_IMPORT = re.compile(
    r"\n[ \t]{0,8}(?:(?:import|from|use|using|mod|pub use|pub mod|require\w*|#include|\} from)\b([^\n]{1,200})"
    r"|(?:const|let|var|export) [^\n]{0,120}?(?:require\(|from )([^\n]{1,200})"
    r'|(?:\w+ )?("[\w./-]+/[\w.-]+")(?=\n))'
)
_WORD = re.compile(r"[\w-]+")
_TEST_AFFIX = re.compile(r"^test_|[._](test|spec)$|Tests?$")
_STANDS_FOR_FOLDER = re.compile(r"__init__\.py|index\.\w+|mod\.rs|.*\.go")
_ROOTS = ("", "src", "lib", "app", "include")

Name = tuple[str, str]
"""A module with the folder that it lies in."""


@dataclass
class References:
    importers: dict[File, float] = field(default_factory=lambda: defaultdict(float))
    """How many files import each. An import that fits several is shared among them."""
    tested: set[File] = field(default_factory=set)
    """A test imports it, or is named after it."""


def find_references(heads: dict[File, str]) -> References:
    """`heads` has the beginning of each source file."""
    tests = {file for file in heads if is_test(file)}
    named: dict[Name, list[File]] = defaultdict(list)
    for file in heads.keys() - tests:
        named[_name(file)].append(file)
    modules = {module for _, module in named}
    imported: Counter[Name] = Counter()
    by_tests: set[Name] = set()
    for file, head in heads.items():
        (by_tests if file in tests else imported).update(named.keys() & _mentioned(file, head, modules))
    subjects = {_TEST_AFFIX.sub("", _stem(file)) for file in tests}
    found = References()
    for name, files in named.items():
        for file in files:
            found.importers[file] = imported[name] / len(files)
            if name in by_tests or _stem(file) in subjects:
                found.tested.add(file)
    return found


def _stem(file: File) -> str:
    return file.name.rpartition(".")[0]


def _name(file: File) -> Name:
    parts = ["", "", *file.path.split("/")[:-1]]
    if _STANDS_FOR_FOLDER.fullmatch(file.name):
        return parts[-2], parts[-1]
    return parts[-1], _stem(file)


def _mentioned(file: File, head: str, modules: set[str]) -> Iterator[Name]:
    """A word alone names only a module nearby, or else `import json` would count for any json.py."""
    alone: list[str] = []
    for groups in _IMPORT.findall(f"\n{head}"):
        path, _, members = "".join(groups).partition(" import ")
        words, taken = _WORD.findall(path), _WORD.findall(members)
        yield from pairwise(words)
        yield from product(words[-1:], taken)
        alone += (words[:1] or taken) if members else words
    yield from product((*file.path.split("/")[-3:-1], *_ROOTS), modules.intersection(alone))
