"""Starts a project's workflow."""

from forgehand.errors import Problem, Refused
from forgehand.events import Event, order_of
from forgehand.instance import Instance
from forgehand.runs.run import Run
from forgehand.runs.starting import start
from forgehand.subjects import Subject


class NoSuchProject(Problem):
    pass


def start_project(instance: Instance, name: str, at: float, dry_run: bool = False) -> Run:
    """A project has one run for one time, however often that is asked for."""
    projects = instance.settings.projects
    if name not in projects:
        known = f"The projects are: {', '.join(sorted(projects))}." if projects else "forgehand.yml has no `projects`."
        raise NoSuchProject(f"There is no project {name}. {known}")
    project = projects[name]
    subject = Subject(project.home(instance.settings.connectors), project.repository)
    occasion = f"{name}/{at}"
    trigger = Event(key=occasion, kind="schedule", subject=subject, at=at, order=order_of(at), target=name)
    workflow = instance.catalog.workflow(project.pipeline)
    if dry_run and not any(step.action == "tickets.write" for step in workflow.steps.values()):
        raise Refused(f"The workflow {workflow.name} has no dry run, since it writes no tickets.")
    return start(instance, workflow, trigger, occasion=occasion, project=name, dry_run=dry_run)
