# Updates the dependencies on a project's schedule, and has the agent mend what that breaks.
name: dependency-update
title: Update the dependencies
actor: smithy
role: roles/smithy.md
briefings: [guidance]

starts_when: schedule

steps:
  read: {action: repository.read}
  name_branch: {action: branch.name}
  update:
    command: sh scripts/update-dependencies.sh
    access: write
    outcomes: {unchanged: up_to_date}
  open_pull: {action: pull.open_draft}
  adapt:
    agent: prompts/adapt.md
    access: write
  describe: {action: pull.deliver}
  proposed: {end: done, status: The update awaits review.}
  up_to_date: {end: done, status: Everything is up to date.}
