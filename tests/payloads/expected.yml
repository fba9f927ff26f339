# By provider: an outcome, and patterns for the names of the files that have it. The first that fits counts.
gitea:
  issue.opened: 002-* 004-* 078-* 080-*
  issue.assigned: 003-* 006-* 007-* 010-* 012-* 079-*
  issue.unassigned: 008-* 009-* 011-*
  issue.labeled: 005-* 02[0-68]-* 081-*
  issue.unlabeled: 027-*
  issue.commented: 01[34]-* 076-* 08[2-4]-*
  issue.closed: 057-* 065-*
  issue.reopened: 066-*
  pull.opened: 031-* 062-*
  pull.labeled: 053-*
  pull.commented: 038-* 04[0-8]-* 067-* 069-* 072-* 091-*
  pull.review_requested: 037-* 061-* 068-* 071-* 092-*
  pull.pushed: 033-* 074-*
  pull.ready: 049-* 052-*
  pull.merged: 055-*
  pull.closed: 063-*
  pull.reopened: 064-*
  ci.changed: 03[56]-* 089-*
  branch.pushed: 001-* 030-* 032-* 056-* 060-* 073-* 086-*
  "Ignored: the check has not finished": 034-* 087-*
  "Ignored: this edit does not end a draft": 05[01]-*
  "Ignored: no workflow can act": "*"

github:
  issue.opened: issues.opened*
  issue.assigned: issues.assigned*
  issue.unassigned: issues.unassigned*
  issue.labeled: issues.labeled*
  issue.unlabeled: issues.unlabeled*
  issue.commented: issue_comment.created*
  issue.closed: issues.closed* issues.deleted* issues.transferred*
  issue.reopened: issues.reopened*
  pull.opened: pull_request.opened*
  pull.labeled: pull_request.labeled*
  pull.unlabeled: pull_request.unlabeled*
  pull.commented: pull_request_review.submitted* pull_request_review_comment.created*
  pull.review_requested: pull_request.review_requested*
  pull.pushed: pull_request.synchronize*
  pull.ready: pull_request.ready_for_review*
  pull.closed: pull_request.closed*
  pull.reopened: pull_request.reopened*
  ci.changed: check_run.completed* status.*
  branch.pushed: push.with-new-branch push.with-no-username-committer
  "Ignored: the push is not to a branch": push.*
  "Ignored: the check has not finished": check_run.*
  "Ignored: check_run tells of the same result": check_suite.* workflow_*
  "Ignored: no workflow can act": "*"

gitlab:
  # One event tells of an issue that is opened with an assignee, or a merge request with a reviewer.
  issue.assigned: issue.go-gitlab.issue issue.go-playground.issue-event
  pull.review_requested: "*.event-update-reviewer merge_request.go-gitlab.merge_request merge_request.*.merge-request-event"
  issue.opened: "*.confidential-issue-event *.issue_create"
  issue.labeled: "*.issue_labeled"
  issue.closed: "*.issue_closed"
  issue.reopened: "*.issue_reopen"
  issue.commented: note.*issue* note.*.confidential-comment-event
  "Ignored: the comment is on neither": note.*.note_commit
  pull.commented: note.*
  pull.opened: "*.event *.event-subgroup *.merge_request_subgroup *.pull_request_create"
  pull.labeled: "*.event-update-labels"
  pull.pushed: "*.event-update-new-commit"
  pull.ready: "*.event-mark-as-ready"
  pull.merged: "*.pull_request_merge"
  pull.closed: "*.pull_request_close"
  pull.reopened: "*.pull_request_reopen"
  ci.changed: pipeline.*
  branch.pushed: push.*
  "Ignored: a job may yet be retried": build.*
  "Ignored: the payload lacks a field": "*.group_merge_request"
  "Ignored: no workflow can act": "*"
