"""What can be asked about a pull request before a run is made."""

from forgehand.config.reading import ConfigError
from forgehand.context import find_context
from forgehand.events import Event
from forgehand.forges.errors import NotFound
from forgehand.instance import Instance
from forgehand.reviewing.feedback import feedback_on
from forgehand.runs.run import Run
from forgehand.workflows.choosing import repository_settings
from forgehand.workflows.model import Workflow


def has_context(instance: Instance, workflow: Workflow, event: Event) -> bool:
    """Also true if its repository's settings are wrong or name one that cannot be read, so that a run says so."""
    subject = event.subject
    forge = instance.forge(subject.connector, workflow.actor)
    try:
        repository = forge.repository(subject.repository)
        wanted = repository_settings(instance.catalog, forge, repository).context
    except NotFound:
        return False
    except ConfigError:
        return True
    return find_context(forge, instance.settings.connectors[subject.connector], repository.name, wanted) is not None


def has_feedback(instance: Instance, workflow: Workflow, event: Event) -> bool:
    """From a person with write access, since this workflow last ran on it. The actor's own pull requests have none."""
    forge = instance.forge(event.subject.connector, workflow.actor)
    if forge.pull(event.subject).author.id == forge.account().id:
        return False
    earlier = instance.runs.find(Run.id_for(event.subject, workflow.name))
    after = earlier.trigger.order if earlier else ""
    return any(comment.order > after for comment in feedback_on(instance, forge, event.subject))
