import asyncio
import json
import subprocess

import pytest

from forgehand_cli import children
from forgehand_worker.git.mirror import Mirror
from forgehand_worker.git.tree import Tree
from forgehand_worker.mapping.code_map import code_map
from forgehand_worker.mapping.languages import LANGUAGES
from forgehand_worker.mapping.outline import outline
from forgehand_worker.surveys.scans import alerts_in
from forgehand_worker.surveys.stack import detect

SAMPLES = {
    "python": "def pay():\n    pass",
    "javascript": "export const pay = () => 1",
    "typescript": "interface pay { a: number }",
    "tsx": "function pay() { return <a/> }",
    "go": "func pay() {}",
    "rust": "pub fn pay() {}",
    "java": "public class pay {}",
    "csharp": "public record pay(int A);",
    "php": "<?php function pay() {}",
    "kotlin": "fun pay() {}",
    "swift": "func pay() {}",
    "scala": "object pay {}",
    "ruby": "def pay\nend",
    "c": "int pay(void) { return 1; }",
    "cpp": "class pay {};",
    "bash": "pay() { true; }",
}


@pytest.fixture
def committed(tmp_path):
    def git(*arguments):
        command = ["git", "-c", "user.name=t", "-c", "user.email=t@example.invalid", *arguments]
        subprocess.run(command, cwd=tmp_path, env=children.environment(), check=True, capture_output=True)

    def commit(*changes):
        git("init")
        for files in changes:
            for path, text in files.items():
                (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
                (tmp_path / path).write_bytes(text if isinstance(text, bytes) else text.encode())
            git("add", "--all")
            git("commit", "--message", "Change")
        return Tree(Mirror(tmp_path / ".git"), "HEAD")

    return commit


@pytest.mark.parametrize("language", LANGUAGES, ids=lambda language: language.grammar)
def test_every_language_has_an_outline(language):
    [line] = outline(f"\n{SAMPLES[language.grammar]}\n", language, 5)
    assert line.startswith("2: ") and "pay" in line


def test_the_map_puts_first_what_is_imported_and_what_changes(committed):
    files = {f"shop/page{n}.py": "import json\nfrom shop.core import money\n" for n in range(6)} | {
        "shop/core/money.py": "\ufeffclass Money:\r\n    def add(self): ...\r\n    def _round(self): ...\r\n",
        "shop/formats/json.py": "def dump(): ...\n",
        "web/cart é.ts": "export function show() {}\n",
        "web/empty.py": "",
        "web/binary.c": bytes(range(256)),
        "tests/test_paying.py": "from shop.core.money import Money\n",
        "node_modules/left/index.js": "function pad() {}\n",
    }
    tree = committed(files, *({"web/cart é.ts": f"export function show{n}() {{}}\n"} for n in range(3)))

    text = asyncio.run(code_map(tree, 1000))

    hot_spots, ranked = text.partition("Hot spots")[2].split("The files that matter most")
    assert hot_spots.strip().splitlines()[1:] == ["web/cart é.ts (imported by 0, changed 4x, no test found)"]
    assert ranked.splitlines()[1:5] == [
        "shop/core/money.py (imported by 6, changed 1x, tested)",
        "  1: class Money",
        "  2:     def add(self): ...",
        "web/cart é.ts (imported by 0, changed 4x, no test found)",
    ]
    assert "json.py (imported by 0" in ranked and "node_modules" not in text


@pytest.mark.parametrize("tokens", [500, 4000])
def test_the_map_fills_its_budget_and_stays_inside(committed, tokens):
    module = "".join(f"def handle_order_{n}(order, customer): ...\n" for n in range(30))
    tree = committed({f"app/part{n}/module.py": module for n in range(100)})
    assert 2 * tokens < len(asyncio.run(code_map(tree, tokens))) <= 3 * tokens


def test_a_repository_without_source_has_no_map(committed):
    assert asyncio.run(code_map(committed({"README.md": "# App"}), 500)) == ""


def test_the_stack_is_told_from_the_files(committed):
    files = {
        "api/main.go": "package main\n" * 9,
        "api/go.mod": "require github.com/gin-gonic/gin v1.9.0\n",
        "web/app.tsx": "export {}\n",
        "web/package.json": '{"description": "An express checkout", "dependencies": {"preact": "10"}}',
        "web/yarn.lock": 'vue@3:\n  version "3"\n',
    }
    assert asyncio.run(detect(committed(files))) == {
        "languages": ["Go", "TypeScript"],
        "frameworks": ["Preact", "Gin"],
        "build_systems": ["Go modules", "npm", "Yarn"],
        "has_interface": True,
    }


def test_sarif_gives_failures_with_their_level_and_whether_they_are_suppressed():
    place = [{"physicalLocation": {"artifactLocation": {"uri": "app.py"}}}]
    results = [
        {"ruleId": "S1", "message": {"text": "Injection"}, "locations": place, "suppressions": [{"kind": "external"}]},
        {"ruleId": "S2", "message": {"text": "Fine"}, "kind": "pass"},
    ]
    tool = {"driver": {"rules": [{"id": "S1", "defaultConfiguration": {"level": "error"}}]}}
    assert list(alerts_in(json.dumps({"runs": [{"tool": tool, "results": results}, {"results": None}]}))) == [
        {"title": "S1: Injection", "severity": "error", "state": "suppressed", "path": "app.py"}
    ]
