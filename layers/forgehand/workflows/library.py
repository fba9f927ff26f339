"""The shipped workflows and prompts, with the operator's folder laid over them."""

from dataclasses import dataclass, field, replace
from importlib.resources import files
from pathlib import Path

from forgehand.config.reading import MAX_BYTES, ConfigError, Source, suggest
from forgehand.workflows.extending import extend, folded
from forgehand.workflows.model import Workflow

SHIPPED = "shipped/"
"""Before a prompt's name, the shipped one even where it is overridden."""


@dataclass(frozen=True)
class Definition:
    workflow: Workflow
    source: Source


@dataclass
class Library:
    definitions: dict[str, Definition] = field(default_factory=dict)
    prompts: dict[str, str] = field(default_factory=dict)
    own_prompts: dict[str, Path] = field(default_factory=dict)
    whole: bool = True
    """False if the folder has workflows that were not read."""

    @classmethod
    def read(cls, own: Path | None = None, config: Path | None = None) -> "Library":
        """`own` is a folder or one file in it. `config` is the settings file, which may lie there too."""
        library = cls()
        library._add_workflows(_visible(shipped_folder(), "*", ".yml"))
        library.prompts = {name: _text(path) for name, path in _prompts(shipped_folder()).items()}
        if own:
            paths = _visible(own, "*", ".yml", ".yaml") if own.is_dir() else [own]
            library._add_workflows([path for path in paths if not (config and path.resolve() == config.resolve())])
            library.own_prompts = _prompts(own if own.is_dir() else own.parent)
            library.whole = own.is_dir()
            library.prompts |= {SHIPPED + name: text for name, text in library.prompts.items()}
            library.prompts |= {name: _text(path) for name, path in library.own_prompts.items()}
        return library

    def _add_workflows(self, paths: list[Path]) -> None:
        sources: dict[str, Source] = {}
        for path in paths:
            source = Source.parse(str(path), path.read_bytes())
            name = _word(source, "name") or _word(source, "extends") or str(path)
            if name in sources:
                raise ConfigError(source.at(("name",), f"{sources[name].name} defines {name} too. Keep one."))
            sources[name] = source
        while sources:
            self._add(next(iter(sources)), sources)

    def _add(self, name: str, pending: dict[str, Source]) -> None:
        """A workflow comes after the one that it extends, so that it has the operator's changes to that one."""
        source = pending.pop(name)
        if base := _word(source, "extends"):
            if base in pending:
                self._add(base, pending)
            if base not in self.definitions:
                advice = suggest(base, self.definitions)
                raise ConfigError(source.at(("extends",), f"there is no workflow {base} to extend. {advice}"))
            source = replace(source, values=extend(self.definitions[base].source.values, source))
        workflow = source.to(Workflow)
        self.definitions[workflow.name] = Definition(workflow, source)


def shipped_folder() -> Path:
    return Path(str(files("forgehand_workflows")))


def _word(source: Source, key: str) -> str:
    return str(folded(source.values).get(key, "")).strip()


def _prompts(folder: Path) -> dict[str, Path]:
    paths = (path for pattern in ("*", "prompts/**/*", "roles/**/*") for path in _visible(folder, pattern, ".md"))
    return {path.relative_to(folder).as_posix(): path for path in paths}


def _visible(folder: Path, pattern: str, *suffixes: str) -> list[Path]:
    """Editors and macOS leave hidden files beside the real ones."""
    return [
        path
        for path in sorted(folder.glob(pattern))
        if path.suffix.lower() in suffixes and "/." not in f"/{path.relative_to(folder).as_posix()}" and path.is_file()
    ]


def _text(path: Path) -> str:
    if path.stat().st_size > MAX_BYTES:
        raise ConfigError(f"{path} is larger than {MAX_BYTES // 1024} KB. Make it smaller.")
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise ConfigError(f"{path} is not UTF-8. Save it as that.") from None
