"""Sets up a repository on Forgejo."""

from forgehand.forges.forgejo.webhooks import RUN_EVENTS
from forgehand_cli.connecting import gitea


class Setup(gitea.Setup):
    events = [event for event in gitea.Setup.events if event != "status"] + RUN_EVENTS
