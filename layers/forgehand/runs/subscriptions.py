"""Which runs listen to which issue, pull request, branch or commit."""

import time
from typing import Literal

from forgehand.events import order_of
from forgehand.instance import Instance
from forgehand.receiving.hints import HINT, Hint
from forgehand.runs.run import Run
from forgehand.storage.table import Item, Key
from forgehand.subjects import Subject

_KEPT_SECONDS = 2 * 365 * 86400


class Subscription(Item):
    topic: str
    run: str
    attempt: int
    role: Literal["own", "child"] = "own"
    """A run acts on its own subjects' events. Of a child's it learns only that something changed."""
    after: str = ""
    """Events up to this place in the subject's history are not for this run."""
    heard: float
    """The history has been read up to this time."""

    @property
    def key(self) -> Key:
        return f"topic#{self.topic}", f"{self.run}#{self.attempt}"


def subscribe(
    instance: Instance,
    run: Run,
    topic: str,
    after: str = "",
    since: float | None = None,
    role: Literal["own", "child"] = "own",
) -> None:
    heard = time.time() if since is None else since
    save(instance, Subscription(topic=topic, run=run.id, attempt=run.attempt, role=role, after=after, heard=heard))


def unsubscribe(instance: Instance, run: Run, topic: str) -> None:
    instance.table.delete(Subscription(topic=topic, run=run.id, attempt=run.attempt, heard=0).key)


def follow(instance: Instance, run: Run, subject: Subject, since: float) -> None:
    """Listens from an earlier time on. What happened before this call found nobody listening, so it is read again."""
    subscribe(instance, run, subject.key, order_of(since), since)
    instance.aws.publish(HINT, Hint("followed", subject, run.id, since).to_detail())


def save(instance: Instance, subscription: Subscription) -> None:
    instance.table.put(subscription.key, subscription, expires=time.time() + _KEPT_SECONDS)


def listeners(instance: Instance, topic: str) -> list[tuple[Subscription, Run]]:
    """Drops the subscriptions of attempts that have ended."""
    live = []
    for subscription in instance.table.query(f"topic#{topic}", "", Subscription):
        run = instance.runs.find(subscription.run)
        if run and run.open and run.attempt == subscription.attempt:
            live.append((subscription, run))
        else:
            instance.table.delete(subscription.key)
    return live
