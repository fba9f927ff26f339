# An assigned issue becomes a plan, then a pull request that Smithy attends until the merge.
name: smithy-development
actor: smithy
role: roles/smithy.md
opening: prompts/issue.md
briefings: [guidance, knowledge]

starts_when: issue.assigned
only_if: issue.is_open
cancels_when: [issue.unassigned, issue.closed, pull.closed]
at_any_wait: {pull.merged: tidy_up}
approved_by: {label: $plan-approved-label}

steps:
  acknowledge:
    action: issue.acknowledge
    status: I am reading the issue and the code, and will post a plan here.
    wake_worker: true
  read_issue: {action: issue.read}

  plan:
    agent: prompts/plan.md
    returns: plan
    briefings: [guidance, knowledge, code_map]
    status: I am reading the issue and the code, and will post a plan here.
  commit_plan: {action: plan.commit}
  approval:
    gate: plan
    shows: plan
    optional: true
    events: {issue.commented: plan}
    status: The plan needs your approval, or your comments.

  open_pull: {action: pull.open_draft, wake_worker: true}
  implement:
    agent: prompts/implement.md
    access: write
    status: I am implementing the plan.
  deliver: {action: pull.deliver}

  attend:
    action: attend.pull
    outcomes:
      commented: respond
      ci_failed: fix_ci
      ci_exhausted: ci_gate
      conflict: resolve_conflict
      ready: remove_plan
      merged: tidy_up
      closed: rejected
  watch:
    wait:
      issue.commented: attend
      pull.commented: attend
      pull.pushed: attend
      pull.ready: attend
      ci.changed: attend
      branch.pushed: attend
    status: The pull request awaits review. I am watching its comments and its CI.

  respond:
    agent: prompts/respond.md
    access: write
    status: I am answering comments.
    then: answer
  fix_ci:
    agent: prompts/fix-ci.md
    access: write
    status: I am fixing CI.
    then: answer
  resolve_conflict:
    agent: prompts/resolve-conflict.md
    access: write
    merge_base: true
    status: I am checking for conflicts with the base branch.
    outcomes: {unneeded: attend}
  answer: {action: pull.answer, then: attend}

  ci_gate:
    gate: ci
    shows: ci
    events:
      issue.commented: forgive_ci
      pull.commented: forgive_ci
      pull.pushed: attend
      pull.ready: attend
      ci.changed: attend
      branch.pushed: attend
    status: CI keeps failing, and I need a person to look.
  forgive_ci: {action: attend.forgive_ci, then: attend}

  remove_plan: {action: plan.remove, then: attend, outcomes: {stop: handed_over}}
  tidy_up: {action: plan.follow_up}
  merged: {end: done, status: The pull request was merged.}
  handed_over: {end: done, status: The pull request is ready to merge.}
  rejected: {end: cancelled, status: The pull request was closed without merging.}
