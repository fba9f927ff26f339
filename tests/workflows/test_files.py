"""The three kinds of file that people write."""

import codecs
import json
import re

import jsonschema
import pytest
import yaml
from typer.testing import CliRunner

from forgehand.config.reading import ConfigError, read
from forgehand.workflows.library import shipped_folder
from forgehand.workflows.schemas import MODELS, schema_of
from forgehand_cli.main import cli
from tests.support.templates import EXAMPLES, ROOT

OWN = ROOT / "docs/examples/workflows"
SAMPLES = {
    "settings": EXAMPLES[0],
    "workflow": OWN / "triage.yml",
    "repository": ROOT / "docs/examples/repository.yml",
}
SAVED = {
    "bom": lambda text: codecs.BOM_UTF8 + text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "utf-16": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "no last newline": lambda text: text.rstrip().encode(),
    "trailing blanks": lambda text: re.sub(r"(?m)(?<=.)$", " \t", text).encode(),
    "markers": lambda text: f"---\n{text}...\n".encode(),
    "marker at the end": lambda text: f"---\n{text}---\n".encode(),
    "indented by four": lambda text: yaml.safe_dump(yaml.safe_load(text), indent=4, sort_keys=False).encode(),
    "json": lambda text: json.dumps(yaml.safe_load(text), indent=2).encode(),
    "capital keys": lambda text: re.sub(r"(?m)^\w+", lambda key: key[0].upper().replace("_", "-"), text).encode(),
    "empty key": lambda text: f"{text}left_empty:\n".encode(),
}
BOMBS = {
    "aliases": "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1},' * 9}]\n" for n in range(1, 12)),
    "merges": "a0: &a0 {x: y}\n" + "".join(f"a{n}: &a{n} {{<<: [{f'*a{n - 1},' * 9}]}}\n" for n in range(1, 9)),
    "long text": f"a: &a {'x' * 100_000}\nb: [{'*a,' * 10_000}]",
    "itself": "a: &a [*a]",
    "depth": "[" * 100_000,
    "size": "a: b\n" * 100_000,
}


@pytest.mark.parametrize("kind", SAMPLES)
@pytest.mark.parametrize("way", SAVED)
def test_a_file_means_the_same_however_it_was_saved(kind, way):
    text = SAMPLES[kind].read_text()
    assert read("file", SAVED[way](text), MODELS[kind]) == read("file", text.encode(), MODELS[kind])


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"limits:\n\trun_usd: 1\n", "line 2: .*tab"),
        ("verify: caf\u00e9".encode("cp1252"), "Save it as UTF-8"),
        (b"repairs: 1\nrepairs: 2\n", "line 2: repairs is given twice"),
        (b"repairs: 1\n---\nverify: make\n", "line 3: .*second document"),
        (b"verify: ! grep -r TODO .\n", "line 1: YAML takes ! for a tag"),
        ("setup:\u00a0a\nverify: b\n".encode(), "no-break spaces"),
        (b"```yaml\nverify: b\n```\n", "Remove the ``` lines"),
        (b"repairs: !!python/object/apply:os.getpid []\n", "line 1: repairs"),
    ],
)
def test_a_file_that_cannot_be_read_says_why(content, words):
    with pytest.raises(ConfigError, match=words):
        read("file", content, MODELS["repository"])


@pytest.mark.parametrize("bomb", BOMBS)
def test_a_yaml_bomb_is_refused(bomb):
    with pytest.raises(ConfigError, match=r"expands to more than|nest|larger than"):
        read("file", BOMBS[bomb].encode(), MODELS["repository"])


@pytest.mark.parametrize(
    ("kind", "paths", "mistakes"),
    [
        ("settings", EXAMPLES, [{"modle": {}}, {"model": {"api_key": "the-key"}}]),
        ("workflow", [*OWN.glob("*.yml"), *shipped_folder().glob("*.yml")], [{"steps": {"a": {"action": "no.such"}}}]),
        ("repository", [SAMPLES["repository"]], [{"after-ready": "never"}, {"workflows": {"a": {"steps": {}}}}]),
    ],
)
def test_a_schema_takes_the_real_files_and_no_mistaken_one(kind, paths, mistakes):
    schema = schema_of(kind)
    jsonschema.Draft202012Validator.check_schema(schema)
    validator = jsonschema.Draft202012Validator(schema)
    files = [yaml.safe_load(path.read_text()) for path in paths]
    for values in files:
        validator.validate(values)
    assert not any(validator.is_valid(files[0] | mistake) for mistake in mistakes)


def test_the_command_checks_and_draws_an_operators_files(tmp_path, monkeypatch):
    def run(*arguments):
        return CliRunner().invoke(cli, ["workflow", *map(str, arguments)], catch_exceptions=False).output

    monkeypatch.chdir(tmp_path)
    assert "triage is in order" in run("check", OWN)
    assert '-->|"unclear"|' in run("graph", OWN / "triage.yml")
    assert "approval" in json.loads(run("compile", "feature-coordinator"))["States"]
    assert "autonomous is in order" in run("check", OWN.parent / "forgehand.yml")
    (tmp_path / ".smithy").mkdir()
    (tmp_path / ".smithy/config.yml").write_text("verify: make\nverfy: make\n")
    with pytest.raises(ConfigError, match=r"line 2: .* Did you mean verify"):
        run("check", ".smithy/config.yml")
