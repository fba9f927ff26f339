"""A connector as people write it."""

import pytest

from forgehand.config.connectors import Connector
from forgehand.config.reading import ConfigError, read

START = "repositories: acme/*\nwebhook-secret: {env: HOOK}\n"
TOKEN = "actors: {smithy: {username: '@smithy', token: {env: TOKEN}}}\n"
APP = "actors: {smithy: {username: acme-smithy, app: {id: 12, private-key: {env: KEY}}}}\n"


def connector(text):
    return read("forgehand.yml", (START + text).encode(), Connector)


def test_the_hosted_forges_need_no_url_and_names_are_taken_as_they_are_shown():
    gitlab, github = connector(f"Provider: GitLab\nurl:\n{TOKEN}"), connector(f"provider: github\n{APP}")
    assert (gitlab.url, gitlab.actor_named("Smithy")) == ("https://gitlab.com", "smithy")
    assert (github.url, github.actor_named("acme-smithy[bot]")) == ("https://github.com", "smithy")
    assert [secret.env for secret in github.secrets()] == ["HOOK", "KEY"]
    assert Connector.model_validate(github.model_dump()) == github


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"provider: gitea\n{TOKEN}", "url: this key is required"),
        (f"provider: github\nurl: https://api.github.com/\n{TOKEN}", "line 4: url: this is the address of the API"),
        (f"provider: gitlab\nurl: https://git.example.com/api/v4\n{TOKEN}", "address of the API"),
        (f"provider: gitea\nurl: https://me:secret@git.example.com\n{TOKEN}", "give the address alone"),
        (f"provider: gitlab\n{APP}", "only GitHub has Apps"),
        ("provider: github\nactors: {smithy: {username: smithy}}", "give the actor a `token`"),
    ],
)
def test_a_mistake_is_named(text, message):
    with pytest.raises(ConfigError, match=message):
        connector(text)
