# An assigned story becomes an issue for each part, and those go to Smithy in the order of their dependencies.
name: feature-coordinator
actor: coordinator
role: roles/coordinator.md
opening: prompts/issue.md

starts_when: issue.assigned
only_if: issue.is_open
cancels_when: [issue.unassigned, issue.closed]
approved_by: {label: $plan-approved-label}

steps:
  check_settings: {action: story.check_settings, outcomes: {unconfigured: unconfigured}}
  acknowledge:
    action: issue.acknowledge
    status: I am reading the story.
  read_story: {action: issue.read}
  recall: {action: story.recall, outcomes: {unfinished: open_parts}}
  read_repositories: {action: story.read_repositories, wake_worker: true}

  split:
    agent: prompts/story/split.md
    returns: split
    status: I am reading the repositories, and will post a split here.
  approval:
    gate: split
    shows: split
    events: {issue.commented: split}
    status: The split needs your approval, or your comments.
  check_approver: {action: story.check_approver, outcomes: {refused: approval}}

  open_parts: {action: story.open_parts}
  hand_out: {action: story.hand_out, outcomes: {delivered: announce}}
  watch:
    wait:
      child.changed: hand_out
      issue.commented: respond
    status: I am handing out the parts as their dependencies are delivered.
  respond:
    agent: prompts/story/respond.md
    status: I am answering comments.
  answer: {action: pull.answer, then: hand_out}

  announce:
    action: comment.post
    options: {text: "Every part is delivered, so this story can be closed."}
  delivered: {end: done, status: Every part is delivered.}
  unconfigured: {end: cancelled, status: The setting coordinator.repositories is empty.}
