"""An App cannot be assigned or asked to review, so a label or a mention must start each actor as well."""

import pytest
import yaml

from forgehand.events import Account, Comment, Event
from forgehand.routing import triggers
from forgehand.subjects import Subject
from forgehand.workflows.loading import load_catalog

ACTORS = [
    ("smithy", "smithy-development", "issue"),
    ("coordinator", "feature-coordinator", "issue"),
    ("architect", "architect-review", "pull"),
]


@pytest.fixture(scope="module")
def catalog(tmp_path_factory):
    secret = {"env": "SECRET"}
    actors = {name: {"username": f"acme-{name}", "app": {"id": 1, "private-key": secret}} for name, _, _ in ACTORS}
    connector = {"provider": "GitHub", "repositories": "acme/*", "webhook-secret": secret, "actors": actors}
    config = tmp_path_factory.mktemp("summoning") / "forgehand.yml"
    config.write_text(yaml.safe_dump({"connectors": {"main": connector}, "model": {"api-key": secret}}))
    return load_catalog(config)


def labeled(kind, label, change="labeled"):
    subject = Subject("main", "acme/app", kind, 1)
    return Event(key=change, kind=f"{kind}.{change}", subject=subject, at=0, order="", target=label)


def commented(kind, text):
    subject, author = Subject("main", "acme/app", kind, 1), Account(id="1", username="maintainer")
    return Event.of_comment(Comment(id="1", subject=subject, author=author, text=text, url="", at=0, order=""))


def started(catalog, event, *later):
    connector = catalog.settings.connectors["main"]
    workflows = (each for each in catalog.workflows.values() if triggers.may_start(event.kind, each))
    return [each.name for each in workflows if triggers.starts(event, list(later), each, connector)]


@pytest.mark.parametrize(("actor", "workflow", "kind"), ACTORS)
def test_a_label_or_a_mention_starts_that_actor_alone(catalog, actor, workflow, kind):
    assert started(catalog, labeled(kind, actor.title())) == [workflow]
    for text in (f"@acme-{actor}", f"@Acme-{actor}[bot], please.", f"Over to you.\r\n@acme-{actor}: go"):
        assert started(catalog, commented(kind, text)) == [workflow]
    for text in (f"> @acme-{actor} go", f"Ask @acme-{actor} later.", f"@acme-{actor}-two go", f"@{actor} go"):
        assert started(catalog, commented(kind, text)) == []


def test_a_label_that_was_taken_off_again_starts_nothing(catalog):
    assert started(catalog, labeled("issue", "smithy"), labeled("issue", "smithy", "unlabeled")) == []
