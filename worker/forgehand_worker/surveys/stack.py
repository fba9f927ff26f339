"""The project's languages, frameworks and build systems, from its files."""

import re
from collections import Counter
from fnmatch import fnmatchcase
from typing import Any

from forgehand.jobs import Job
from forgehand_worker.git.tree import Tree
from forgehand_worker.mapping.languages import is_foreign, is_test, sources
from forgehand_worker.surveys import tree_of
from forgehand_worker.worker import Worker

_BUILD_SYSTEMS = {
    "pyproject.toml": "pyproject",
    "setup.py": "setuptools",
    "requirements*.txt": "pip",
    "uv.lock": "uv",
    "poetry.lock": "Poetry",
    "package.json": "npm",
    "pnpm-lock.yaml": "pnpm",
    "yarn.lock": "Yarn",
    "go.mod": "Go modules",
    "cargo.toml": "Cargo",
    "pom.xml": "Maven",
    "build.gradle*": "Gradle",
    "build.sbt": "sbt",
    "*.csproj": "MSBuild",
    "gemfile": "Bundler",
    "composer.json": "Composer",
    "package.swift": "SwiftPM",
    "cmakelists.txt": "CMake",
    "module.bazel": "Bazel",
    "makefile": "Make",
}
# By the name of the dependency.
_INTERFACES = {
    "react": "React",
    "preact": "Preact",
    "vue": "Vue",
    "svelte": "Svelte",
    "@angular/core": "Angular",
    "django": "Django",
    "rails": "Rails",
    "laravel/framework": "Laravel",
    "com.android.application": "Android",
}
_FRAMEWORKS = _INTERFACES | {
    "fastapi": "FastAPI",
    "flask": "Flask",
    "express": "Express",
    "fastify": "Fastify",
    "@nestjs/core": "NestJS",
    "gin-gonic/gin": "Gin",
    "labstack/echo": "Echo",
    "axum": "Axum",
    "actix-web": "Actix Web",
    "org.springframework.boot": "Spring Boot",
    "io.quarkus": "Quarkus",
    "microsoft.net.sdk.web": "ASP.NET Core",
    "symfony/framework-bundle": "Symfony",
    "aws-cdk-lib": "AWS CDK",
}
_MOST_MANIFESTS = 100
_MANIFEST_BYTES = 100_000
_LEAST_SHARE = 0.03


async def survey(worker: Worker, job: Job) -> dict[str, Any]:
    return await detect(tree_of(worker, job))


async def detect(tree: Tree) -> dict[str, Any]:
    files = await tree.files()
    sizes: Counter[str] = Counter()
    for file, language in sources(files).items():
        sizes[language.name] += file.size
    builds = {
        file: system
        for file in sorted(files, key=lambda file: file.path.count("/"))
        for pattern, system in _BUILD_SYSTEMS.items()
        if fnmatchcase(file.name.lower(), pattern) and not is_foreign(file) and not is_test(file)
    }
    # A lock file also names what the dependencies depend on.
    manifests = [file for file in builds if "lock" not in file.name][:_MOST_MANIFESTS]
    declared = "\n".join(await tree.read(manifests, _MANIFEST_BYTES)).lower()
    used = [name for name in _FRAMEWORKS if re.search(rf"(?<![\w-]){re.escape(name)}(?![\w-]| [a-z]{{2}})", declared)]
    return {
        "languages": [name for name, size in sizes.most_common() if size >= sizes.total() * _LEAST_SHARE],
        "frameworks": [_FRAMEWORKS[name] for name in used],
        "build_systems": list(dict.fromkeys(builds.values())),
        "has_interface": any(name in _INTERFACES for name in used),
    }
