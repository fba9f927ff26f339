# The Architect reviews a pull request when asked, and answers replies until it is merged or closed.
name: architect-review
actor: architect
role: roles/architect.md
opening: prompts/architect/pull.md
briefings: [guidance, knowledge]

starts_when: pull.review_requested
at_any_wait: {pull.merged: over, pull.closed: over}
approved_by: {comment: /continue}

steps:
  read_changes: {action: review.read, outcomes: {nothing: post_review}}
  review:
    agent: prompts/architect/review.md
    returns: review
    status: I am reviewing the changes.
  post_review: {action: review.post, outcomes: {over: over}}

  attend: {action: threads.attend, outcomes: {asked: read_changes, replied: reply}}
  watch:
    wait:
      pull.review_requested: attend
      pull.commented: attend
      pull.labeled: attend
    status: My review is posted. I answer replies, and review again when asked.

  reply:
    agent: prompts/architect/reply.md
    returns: replies
    status: I am answering replies.
  answer: {action: threads.answer, then: attend}

  over: {end: done, status: The pull request is no longer open.}
