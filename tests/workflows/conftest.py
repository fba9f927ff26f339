from textwrap import dedent

import pytest

from forgehand.workflows.loading import load_catalog

SETTINGS = """\
connectors:
  main:
    provider: gitea
    url: https://git.example.com
    repositories: acme/*
    webhook_secret: {env: HOOK}
    actors:
      smithy: {username: smithy, token: {env: SMITHY}}
      coordinator: {username: coordinator, token: {env: COORDINATOR}}
model: {api_key: {env: KEY}}
workflow: {folder: own, plan-approved-label: Go}
"""


@pytest.fixture
def load(tmp_path):
    """The catalog of an operator whose folder has these files."""

    def catalog(files, settings=""):
        (tmp_path / "own").mkdir(exist_ok=True)
        for name, text in files.items():
            (tmp_path / "own" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "own" / name).write_bytes(text if isinstance(text, bytes) else dedent(text).encode())
        (tmp_path / "forgehand.yml").write_text(SETTINGS + settings)
        return load_catalog(tmp_path / "forgehand.yml")

    return catalog
