# Smithy's workflow, approved by comment, with a second gate before anything is implemented.
name: careful-development
extends: smithy-development
enabled: false
approved_by: {comment: /approve}
options: {second_approver: the security team}

steps:
  plan: {model: claude-sonnet-4-5, budget_usd: 3}
  approval: {optional: false}
  sign_off:
    after: approval
    gate: security
    says: "{{ run.approvals.plan.by }} approved the plan. It also needs a sign-off from {{ options.second_approver }}."
    approved_by: {comment: /sign-off}
    events: {issue.commented: plan}
