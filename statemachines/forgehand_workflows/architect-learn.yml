# What people's review of a finished pull request teaches becomes a pull request on the context repository.
name: architect-learn
actor: architect
role: roles/architect.md
opening: prompts/architect/feedback.md
briefings: [guidance, knowledge]

starts_when: [pull.merged, pull.closed]
only_if: [pull.has_context, pull.has_feedback]
at_any_wait: {pull.merged: merged, pull.closed: rejected}

steps:
  read_feedback: {action: lesson.read, outcomes: {nothing: no_lesson, private: kept_private}}
  learn:
    agent: prompts/architect/learn.md
    access: write
    returns: lesson
    status: I am looking for a lesson in the review.
  propose: {action: lesson.propose, outcomes: {nothing: no_lesson}}

  attend:
    action: attend.pull
    outcomes:
      commented: revise
      conflict: resolve_conflict
      ci_failed: fix_ci
      ci_exhausted: watch
      ready: watch
      merged: merged
      closed: rejected
  watch:
    wait:
      pull.commented: attend
      pull.pushed: attend
      ci.changed: attend
      branch.pushed: attend
    status: The lesson awaits review.

  revise:
    agent: prompts/architect/revise.md
    access: write
    status: I am revising the lesson.
    then: answer
  fix_ci:
    agent: prompts/fix-ci.md
    access: write
    status: I am fixing CI.
    then: answer
  resolve_conflict:
    agent: prompts/architect/resolve-conflict.md
    access: write
    merge_base: true
    status: I am checking for conflicts with other lessons.
    outcomes: {unneeded: attend}
  answer: {action: pull.answer, then: attend}

  merged: {end: done, status: The lesson was merged.}
  rejected: {end: done, status: The lesson was turned down.}
  no_lesson: {end: done, status: There was no lesson to keep.}
  kept_private:
    end: done
    status: A lesson would quote a private review in a public repository. `context.quote_in_public` allows that.
